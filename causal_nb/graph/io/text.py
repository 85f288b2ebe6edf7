"""One edge a line: the form that a graph is printed in, and Tetrad's graph text."""

import json
import re

from causal_nb.errors import DataError
from causal_nb.graph.marks import LINKS, Edge, Listing

CHOSEN, HIDDEN = "  (chosen, not learnt)", "  (hidden)"
LIKE_A_LINK = r"->|--|<-|o-o|→"
NOT_BARE = re.compile(rf'^$|^[\s"]|\s$|  \(|{LIKE_A_LINK}|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]')
NAME = rf'"(?:\\["\\/bfnrt]|\\u[0-9a-f]{{4}}|[^"\\])*"|(?!")(?:(?!{LIKE_A_LINK}).)+?'
LINE = re.compile(rf"({NAME})(?:\s+({'|'.join(LINKS)})\s+({NAME}))?")

TETRAD_NODES, TETRAD_EDGES = "Graph Nodes:", "Graph Edges:"
IN_TETRAD = {link: link for link in LINKS} | {"->": "-->", "<-": "<--", "--": "---"}
FROM_TETRAD = {theirs: link for link, theirs in IN_TETRAD.items()}
TETRAD_EDGE = re.compile(rf"(?:\d+\.\s+)?(.+?)\s+({'|'.join(FROM_TETRAD)})\s+(.+)")


def on_one_line(name: str) -> str:
    """A name as it is or, if it would break its line or pass for an edge, in JSON's quotes."""
    return _quoted(name) if NOT_BARE.search(name) else name


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())


def edge_line(a: str, link: str, b: str) -> str:
    return f"{on_one_line(a)} {link} {on_one_line(b)}"


def lines(graph: Listing) -> list[str]:
    hidden = [on_one_line(node) + HIDDEN for node in sorted(graph.hidden)]
    return sorted(edge_line(*edge) for edge in graph.marked) + hidden


def write_lines(graph: Listing) -> str:
    # A bare `a b` or `a,b` on a line of its own would pass for an edge.
    alone = [node if node.isidentifier() else _quoted(node) for node in graph.unconnected if node not in graph.hidden]
    return "".join(f"{line}\n" for line in lines(graph) + alone)


def is_lines(text: str) -> bool:
    """Whether a text has a link, or nothing but a name on each line."""
    alone = rf'(?=")(?:{NAME})|[^\s,;]*|.*{re.escape(HIDDEN)}'
    return bool(re.search(LIKE_A_LINK, text)) or all(re.fullmatch(alone, line.strip()) for line in text.splitlines())


def read_lines(text: str) -> Listing:
    graph, edges = Listing(), []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line:
            continue
        if not (parts := LINE.fullmatch(line.removesuffix(CHOSEN).removesuffix(HIDDEN))):
            raise DataError(f"Line {number} reads {line[:60]!r}. Write one edge a line, as 'a -> b' or 'a -- b'.")
        a, link, b = (json.loads(part, strict=False) if part[:1] == '"' else part for part in parts.groups(""))
        graph.nodes += [a, b] if link else [a]
        if link:
            edges.append((a, link, b))
        elif line.endswith(HIDDEN):
            graph.hidden.add(a)
    return graph.join(edges)


def write_tetrad(graph: Listing) -> str:
    if unfit := [node for node in graph.nodes if not re.fullmatch(r"[^\s;,(][^\s;,]*", node)]:
        raise DataError(f"Tetrad cannot read the name {unfit[0]!r}. Rename that column, or use another format.")
    nodes = ";".join(f"({node})" if node in graph.hidden else node for node in graph.nodes)
    edges = "".join(f"{number}. {a} {IN_TETRAD[link]} {b}\n" for number, (a, link, b) in enumerate(graph.marked, 1))
    return f"{TETRAD_NODES}\n{nodes}\n\n{TETRAD_EDGES}\n{edges}"


def read_tetrad(text: str) -> Listing:
    """Tetrad and causal-learn write the nodes, with a hidden one in brackets, then the edges, then other matter."""
    if not (parts := re.match(rf"\s*{TETRAD_NODES}(.*?){TETRAD_EDGES}(.*?)(\n\s*\n\D|\Z)", text, re.DOTALL)):
        raise DataError(f"Tetrad's graph text has a line {TETRAD_NODES!r} and then a line {TETRAD_EDGES!r}.")
    names = [name.strip() for name in re.split("[;\n]" if ";" in parts[1] else "[,\n]", parts[1]) if name.strip()]
    hidden = {name: name[1:-1] for name in names if name[0] + name[-1] == "()"}
    graph = Listing([hidden.get(name, name) for name in names], hidden=set(hidden.values()))

    def edge(line: str) -> Edge:
        found = TETRAD_EDGE.fullmatch(line.strip())
        # After the second name may come the edge's properties, such as `dd nl`.
        ends = [node for node in graph.nodes if found and f"{found[3]} ".startswith(f"{node} ")]
        if not found or not ends or found[1] not in graph.nodes:
            raise DataError(f"{line[:60]!r} is no edge between two of the listed nodes. Write it as '1. a --> b'.")
        return found[1], FROM_TETRAD[found[2]], max(ends, key=len)

    return graph.join(edge(line) for line in parts[2].splitlines() if line.strip())
