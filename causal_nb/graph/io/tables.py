"""A graph as a table: a row for each edge, or an adjacency matrix in which the row causes the column."""

import csv
import io
import re

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.graph.marks import LINKS, Listing

ENDS = (("from", "to"), ("cause", "effect"), ("source", "target"))
WEIGHTS = ("weight", "score", "coefficient")
KINDS = {
    "directed": "->",
    "undirected": "--",
    "bidirected": "<->",
    "partially directed": "o->",
    "nondirected": "o-o",
    "partially undirected": "o--",
}
NODE_KINDS = ("unconnected", "hidden")
NOT_TEXT = re.compile(r"[\s'=+\-@]|[$(.]?\d|(true|false)?$", re.IGNORECASE)
NUMBER = r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?"
CELL = re.compile(rf"{NUMBER}|true|false", re.IGNORECASE)
ZERO = re.compile(r"[-+]?0*[.,]?0+(?:[eE][-+]?\d+)?|false", re.IGNORECASE)
ONE = re.compile(r"1(?:[.,]0*)?(?:[eE]\+0+)?|true", re.IGNORECASE)


def spreadsheet_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would take for a formula or a number, or that has one."""
    return f"'{name}" if NOT_TEXT.match(name) else name


def write(graph: Listing) -> str:
    kind_of = {link: kind for kind, link in KINDS.items()}
    rows = [(spreadsheet_text(a), spreadsheet_text(b), kind_of[link]) for a, link, b in graph.marked]
    rows += [(spreadsheet_text(node), "", "unconnected") for node in graph.unconnected]
    rows += [(spreadsheet_text(node), "", "hidden") for node in sorted(graph.hidden)]
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([("from", "to", "kind"), *rows])
    return text.getvalue()


def adjacency(graph: Listing) -> pd.DataFrame:
    if graph.is_pag or any(link == "<->" for _, link, _ in graph.marked):
        raise DataError("A matrix of 0 and 1 cannot hold a PAG's circles or a ↔. Use to_csv(), which keeps every mark.")
    place = {node: at for at, node in enumerate(graph.nodes)}
    matrix = np.zeros((len(place), len(place)), int)
    for a, link, b in graph.marked:
        matrix[place[a], place[b]], matrix[place[b], place[a]] = 1, link == "--"
    return pd.DataFrame(matrix, pd.Index(graph.nodes, name="cause"), pd.Index(graph.nodes, name="effect"))


def read(text: str, needs_header: bool = True) -> Listing:
    """A matrix, or a list of edges. With no header, each line is a cause, its effect and perhaps a weight."""
    first = re.sub(r'"[^"]*"|\{.*\}', "", text.strip().partition("\n")[0])
    delimiter = next((mark for mark in "\t;," if mark in first), " ")
    unpadded = re.sub(r'(?m)("[^"]*")| +(?=[\t;,]|$)', r"\1", text)
    reader = csv.reader(io.StringIO(unpadded), delimiter=delimiter, skipinitialspace=True)
    rows = {number: row for number, row in enumerate(reader, 1) if any(row)}
    header = [cell.strip().lower() for cell in next(iter(rows.values()), [])]
    if any(set(ends) <= set(header) for ends in ENDS):
        return _from_edges(header, dict(list(rows.items())[1:]))
    if matrix := _from_matrix(list(rows.values())):
        return matrix
    if needs_header:
        raise DataError("The first line must be a header with the columns 'from,to' or 'cause,effect'. Add it.")
    for number, row in rows.items():  # networkx ends a line with the edge's attributes, in braces
        if len(row) < 2 or not re.fullmatch(rf"|{NUMBER}|\{{.*\}}", " ".join(row[2:])) or row[0].startswith("#"):
            raise DataError(f"Line {number} is not an edge. Write one edge a line, as 'a -> b' or as 'a b'.")
    return _from_edges(["from", "to", "weight"], {number: [*row, ""][:3] for number, row in rows.items()})


def _from_edges(header: list[str], rows: dict[int, list[str]]) -> Listing:
    if {"strength", "direction"} <= set(header):
        raise DataError("This lists how often a bootstrap found each pair. Export the arcs of its averaged network.")
    graph, edges, ends = Listing(), [], next(ends for ends in ENDS if set(ends) <= set(header))
    row_names = all(len(row) == len(header) + 1 for row in rows.values())  # R gives that column no heading
    for number, row in rows.items():
        cells = dict(zip(header, row[row_names:]))
        a, b = (cells.get(end, "") for end in ends)
        undirected = ZERO.fullmatch(cells.get("directed", "")) or cells.get("type", "").lower() == "undirected"
        kind = cells.get("kind", "unconnected" if not b else "undirected" if undirected else "directed").lower()
        if not a or kind not in (KINDS if b else NODE_KINDS):
            kinds = ", ".join([*KINDS, *NODE_KINDS])
            raise DataError(f"Line {number} needs two names, and any kind must be one of {kinds}.")
        names = [_name(cell) for cell in (a, b) if cell]
        graph.nodes += names
        graph.hidden.update(names * (kind == "hidden"))
        if b and not any(ZERO.fullmatch(cells.get(weight, "")) for weight in WEIGHTS):
            edges.append((names[0], cells["link"] if cells.get("link") in LINKS else KINDS[kind], names[1]))
    return graph.join(edges)


def _name(cell: str) -> str:
    return cell[1:] if spreadsheet_text(cell[1:]) == cell else cell


def _from_matrix(rows: list[list[str]]) -> Listing | None:
    """A square of numbers, with names above it or none, and perhaps a column of labels before it."""
    named = bool(rows) and not (len(rows) == len(rows[0]) and all(map(CELL.fullmatch, rows[0])))
    body, size = rows[named:], len(rows) - named
    numbers = all(CELL.fullmatch(cell) for row in body for cell in row[-size:])
    if size < 2 or not numbers or any(len(row) not in (size, size + named) for row in rows):
        return None
    names = [_name(cell) for cell in rows[0][-size:]] if named else [f"x{place}" for place in range(size)]
    labels = [_name(row[0]) for row in body if len(row) > len(names)]
    cells = {
        (a, b): cell
        for a, row in zip(labels if sorted(labels) == sorted(names) else names, body)
        for b, cell in zip(names, row[-len(names) :])
        if not ZERO.fullmatch(cell)
    }
    if odd := [cell for cell in cells.values() if not ONE.fullmatch(cell)]:
        raise DataError(
            f"This matrix holds {odd[0]}, and tools differ on what that means. "
            "Write 1 where the row causes the column and 0 elsewhere, or list the edges under the header 'from,to'."
        )
    return Listing(names).join((a, "->", b) for a, b in cells)
