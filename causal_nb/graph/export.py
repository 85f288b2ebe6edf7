"""A graph in the forms that other tools read. Each keeps undirected edges apart and unconnected nodes in."""

import csv
import io
import json
import re
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.files import replacing
from causal_nb.graph.graph import Graph

_NOT_TEXT = re.compile(r"[\s'=+\-@]|[$(.]?\d|(true|false)?$", re.IGNORECASE)
_NOT_DAGITTY = re.compile(r"^(graph|node)$|[\x00-\x1f\x7f]|\\$")
_NOT_BARE = re.compile(r'^$|^[\s"]|\s$|->|--|<-|→|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]')


def on_one_line(name: str) -> str:
    """A name as it is or, if it would break its line or pass for an edge, in JSON's quotes."""
    return json.dumps(name, ensure_ascii=not name.isprintable()) if _NOT_BARE.search(name) else name


def edge_line(a: str, link: str, b: str) -> str:
    return f"{on_one_line(a)} {link} {on_one_line(b)}"


def edge_lines(graph: Graph) -> list[str]:
    return sorted(edge_line(*edge) for edge in graph.marked)


def spreadsheet_text(name: str) -> str:
    """Put an apostrophe before a name that a spreadsheet would take for a formula or a number, or that has one."""
    return f"'{name}" if _NOT_TEXT.match(name) else name


def adjacency(graph: Graph) -> pd.DataFrame:
    place = {node: i for i, node in enumerate(graph.nodes)}
    matrix = np.zeros((len(place), len(place)), int)
    for a, b in graph.edges:
        matrix[place[a], place[b]] = not graph.has_arrow(b, a)
        matrix[place[b], place[a]] = not graph.has_arrow(a, b)
    return pd.DataFrame(matrix, pd.Index(graph.nodes, name="cause"), pd.Index(graph.nodes, name="effect"))


def edge_csv(graph: Graph) -> str:
    rows = [(a, b, "directed") for a, b in sorted(graph.directed)]
    rows += [(a, b, "undirected") for a, b in sorted(graph.undirected)]
    rows = [(spreadsheet_text(a), spreadsheet_text(b), kind) for a, b, kind in rows]
    rows += [(spreadsheet_text(node), "", "unconnected") for node in graph.nodes if not graph.neighbours(node)]
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n")
    writer.writerows([("from", "to", "kind"), *rows])
    return text.getvalue()


def _quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def dot(graph: Graph) -> str:
    # Graphviz would draw the name &lt; as <, unless its label is escaped.
    labels = {node: f" [label={_quoted(node.replace('&', '&amp;'))}]" for node in graph.nodes if "&" in node}
    lines = [_quoted(node) + labels.get(node, "") for node in graph.nodes]
    lines += [f"{_quoted(a)} -> {_quoted(b)}" for a, b in sorted(graph.directed)]
    lines += [f"{_quoted(a)} -> {_quoted(b)} [dir=none]" for a, b in sorted(graph.undirected)]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def dagitty(graph: Graph) -> str:
    if unfit := [node for node in graph.nodes if _NOT_DAGITTY.search(node)]:
        raise DataError(f"DAGitty cannot read the name {unfit[0]!r}. Rename that column, or use another format.")
    quoted = {node: '"' + node.replace('"', '\\"') + '"' for node in graph.nodes}
    lines = [*quoted.values(), *(f"{quoted[a]} -> {quoted[b]}" for a, b in sorted(graph.directed))]
    lines += [f"{quoted[a]} -- {quoted[b]}" for a, b in sorted(graph.undirected)]
    return ("pdag" if graph.undirected else "dag") + " {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def gml(graph: Graph) -> str:
    import networkx as nx

    return "".join(f"{line}\n" for line in nx.generate_gml(graph.to_networkx()))


def plain_text(graph: Graph) -> str:
    lines = [*edge_lines(graph), *(on_one_line(node) for node in graph.nodes if not graph.neighbours(node))]
    return "".join(f"{line}\n" for line in lines)


FORMATS = {".csv": edge_csv, ".txt": plain_text, ".dot": dot, ".gv": dot, ".gml": gml, ".dagitty": dagitty}


def write(graph: Graph, path: str | PathLike[str]) -> None:
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise DataError(f"The name {path.name!r} does not say which format to write. End it with {', '.join(FORMATS)}.")
    encoding = "utf-8-sig" if suffix == ".csv" else "utf-8"  # Excel needs the byte-order mark
    data = FORMATS[suffix](graph).encode(encoding)
    with replacing(path) as draft:
        draft.write_bytes(data)
