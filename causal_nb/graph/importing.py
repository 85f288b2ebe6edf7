"""A graph from networkx, or from a file in any format that `export` writes."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import product
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from causal_nb.errors import DataError
from causal_nb.graph.dag import CHOSEN
from causal_nb.graph.export import spreadsheet_text
from causal_nb.graph.graph import Graph

if TYPE_CHECKING:
    import networkx as nx

Statement = tuple[str, str, str]  # (a, "->" or "--", b), or (a, "", "") for a node alone

HEADERS = (["from", "to"], ["cause", "effect"], ["source", "target"])
KINDS = {"directed": "->", "undirected": "--", "unconnected": ""}
QUOTED = r'"(?:\\.|[^"\\])*"'
NAME = r'"(?:\\["\\/bfnrt]|\\u[0-9a-f]{4}|[^"\\])*"|(?!")(?:(?!->|--|<-|→).)+?'
LINE = re.compile(rf"({NAME})(?:\s+(->|--)\s+({NAME}))?")
TOKEN = re.compile(
    rf"//[^\n]*|/\*.*?\*/|{QUOTED}|\[(?:{QUOTED}|[^]])*]|[<@-]-[>@-]|[<@-]-|-[>@]|[\w.]+|[^\s;,]", re.DOTALL
)


def assemble(statements: Iterable[Statement]) -> Graph:
    """Two opposite arrows make an undirected edge."""
    listed = list(statements)
    graph = Graph(node for a, link, b in listed for node in ((a, b) if link else (a,)))
    arrows = {(a, b) for a, link, b in listed if link == "->"}
    for a, link, b in listed:
        if link and a == b:
            raise DataError(f"The graph has an edge from {a!r} to itself. Remove it.")
        if link == "->" and (b, a) not in arrows:
            graph.orient(a, b)
        elif link and not graph.adjacent(a, b):
            graph.add(a, b)
    return graph


def from_networkx(source: "nx.Graph") -> Graph:
    nodes = [(str(node), "", "") for node in source]
    if len(set(nodes)) < len(nodes):
        raise DataError("Two nodes have the same name once written as text, such as 1 and '1'. Rename one.")
    edges = source.edges(data="directed", default=True)
    return assemble(
        nodes + [(str(a), "->" if arrow and source.is_directed() else "--", str(b)) for a, b, arrow in edges]
    )


def read(path: str | PathLike[str]) -> Graph:
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in READERS:
        raise DataError(f"The name {path.name!r} does not say its format. Graph files end with {', '.join(READERS)}.")
    try:
        return READERS[suffix](path.read_text("utf-8-sig"))
    except OSError as error:
        raise DataError(f"Could not read {str(path)!r}: {error.strerror}. Check the path.") from None
    except (UnicodeError, csv.Error):
        raise DataError(f"{path.name} is not UTF-8 text. Save it again as that.") from None
    except DataError as error:
        raise DataError(f"In {path.name}: {error}") from None


def _from_lines(text: str) -> Graph:
    def statement(number: int, line: str) -> Statement:
        if not (parts := LINE.fullmatch(line.removesuffix(CHOSEN))):
            raise DataError(f"Line {number} reads {line[:60]!r}. Write one edge a line, as 'a -> b' or 'a -- b'.")
        a, link, b = (json.loads(part, strict=False) if part[:1] == '"' else part for part in parts.groups(""))
        return a, link, b

    return assemble(statement(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip())


def _from_csv(text: str) -> Graph:
    reader = csv.reader(io.StringIO(text), skipinitialspace=True)
    header = [cell.strip().lower() for cell in next(reader, [])]
    if header[:2] not in HEADERS:
        raise DataError("The first line must be the header 'from,to' or 'cause,effect'. Add it, with commas between.")

    def statement(row: list[str]) -> Statement:
        a, b = [*row, ""][:2]
        cells = dict(zip(header, row))
        arrow = cells.get("directed", "").lower() not in ("false", "0")  # as in a result's edge table
        kind = cells.get("kind", "unconnected" if not b else "directed" if arrow else "undirected")
        if kind not in KINDS or not a or bool(b) != bool(KINDS[kind]):
            raise DataError(f"Line {reader.line_num} needs two names, and any kind must be one of {', '.join(KINDS)}.")
        a, b = (cell[1:] if spreadsheet_text(cell[1:]) == cell else cell for cell in (a, b))
        return a, KINDS[kind], b

    return assemble(statement(row) for row in reader if any(row))


def _from_gml(text: str) -> Graph:
    import networkx as nx

    try:
        return from_networkx(nx.parse_gml(text))
    except nx.NetworkXError as error:
        raise DataError(f"The GML is not valid ({error}). Export it again.") from None


def _braced(text: str, escapes: str) -> Iterator[Statement]:
    """What DOT and DAGitty share: names, or {groups of names}, chained by links and followed by [attributes]."""
    tokens = [token for token in TOKEN.findall(text) if not token.startswith(("//", "/*"))]
    if "{" not in tokens or tokens[-1] != "}":
        raise DataError("The graph must stand between { and }, as in 'dag { a -> b }'.")
    waiting = tokens[tokens.index("{") + 1 :][::-1]

    def name(token: str) -> str:
        if not re.fullmatch(rf"{QUOTED}|[\w.]+", token, re.DOTALL) or token == "subgraph":
            raise DataError(f"{token!r} cannot be read. Use only names, and the links ->, <- and --.")
        return re.sub(rf"\\([{escapes}])", r"\1", token[1:-1]) if token[0] == '"' else token

    def names() -> list[str]:
        token = waiting.pop()
        return list(map(name, iter(waiting.pop, "}"))) if token == "{" else [name(token)]

    while len(waiting) > 1:
        if waiting[-2] == "=":  # a setting
            del waiting[-3:]
            continue
        defaults = waiting[-1] in ("graph", "node", "edge") and waiting[-2].startswith("[")
        groups, links = [names()], []
        while waiting and waiting[-1] in ("->", "<-", "--"):
            links.append(waiting.pop())
            groups.append(names())
        if not waiting:
            raise DataError("A } is missing. Close each { with one.")
        no_arrow = waiting[-1].startswith("[") and re.search(r'\bdir\s*=\s*"?(none|both)', waiting.pop())
        if not defaults:
            yield from ((node, "", "") for node in groups[0])
        for link, left, right in zip(links, groups, groups[1:]):
            for a, b in product(right, left) if link == "<-" else product(left, right):
                yield a, "--" if no_arrow or link == "--" else "->", b


READERS = {
    ".csv": _from_csv,
    ".txt": _from_lines,
    ".dot": lambda text: assemble(_braced(text, escapes=r'"\\')),
    ".gv": lambda text: assemble(_braced(text, escapes=r'"\\')),
    ".gml": _from_gml,
    ".dagitty": lambda text: assemble(_braced(text, escapes='"')),
}
