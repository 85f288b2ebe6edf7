"""Graphviz's DOT language. A file is read as Graphviz would draw it: labels are names, and arrowheads are marks."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from causal_nb.errors import DataError
from causal_nb.graph.marks import LINK_OF, LINKS, Edge, Listing

SHAPES = {"tail": "none", "arrow": "normal", "circle": "odot"}
QUOTED = r'"(?:\\.|[^"\\])*"'
Attributes = dict[str, str]


def write(graph: Listing) -> str:
    def quoted(name: str) -> str:
        return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'

    def node(name: str) -> str:
        label = f" [label={quoted(name.replace('&', '&amp;'))}]" * ("&" in name)  # or &lt; would be drawn as <
        return quoted(name) + label + " [latent=true, style=dashed]" * (name in graph.hidden)

    def edge(a: str, link: str, b: str) -> str:
        both = " [dir=both, arrowtail={}, arrowhead={}]".format(*map(SHAPES.get, LINKS[link]))
        return f"{quoted(a)} -> {quoted(b)}" + {"->": "", "--": " [dir=none]"}.get(link, both)

    lines = [*map(node, graph.nodes), *(edge(*marked) for marked in graph.marked)]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def read(text: str) -> Listing:
    from pydot.dot_parser import GraphParser
    from pyparsing import ParseBaseException

    # igraph writes `name=`, which clashes with an argument of pydot's own unless it is quoted.
    text = re.sub(
        rf"({QUOTED})|\b(name|src|dst)(?=\s*=)", lambda word: word[1] or f'"{word[2]}"', text, flags=re.DOTALL
    )
    try:  # pydot's own entry point prints its errors, and ignores whatever follows the first graph
        top, *others = GraphParser.parser.parse_string(text, parse_all=True)
    except ParseBaseException as error:
        raise DataError(
            f"Line {error.lineno} is not valid DOT. A graph is written as 'digraph {{ a -> b }}'."
        ) from None
    if others:
        raise DataError(f"There are {len(others) + 1} graphs here. Keep one in a file.")
    nodes: dict[str, Attributes] = {}
    edges: list[tuple[str, str, Attributes]] = []

    def walk(graph: Mapping[str, Any], outer: dict[str, Attributes]) -> list[str]:
        """Take in a graph or a subgraph, and return its nodes. A default holds from its line to the closing brace."""
        defaults, members = dict(outer), []

        def visit(point: str | Mapping[str, Any]) -> list[str]:
            if isinstance(point, str):
                found = [_unquoted(re.sub(rf"(?s)^({QUOTED}|<.*>|[^:]*).*", r"\1", point))]  # a port may follow
                nodes.setdefault(found[0], dict(defaults["node"]))
            else:
                found = walk(point, defaults)
            members.extend(found)
            return found

        parts = [part for kind in ("nodes", "edges", "subgraphs") for same in graph[kind].values() for part in same]
        for part in sorted(parts, key=lambda part: part["sequence"]):
            own = {_unquoted(key): value or "true" for key, value in part["attributes"].items()}
            if part["type"] == "edge":
                tails, heads = map(visit, part["points"])
                edges.extend((a, b, defaults["edge"] | own) for a in tails for b in heads)
            elif part["type"] != "node":
                visit(part)
            elif part["name"] in defaults:
                defaults[part["name"]] = defaults[part["name"]] | own
            else:
                nodes[visit(part["name"])[0]] |= own
        return members

    walk(top.obj_dict, {"graph": {}, "node": {}, "edge": {"dir": "forward" if top.get_type() == "digraph" else "none"}})
    names = {
        node: _drawn(own.get("label", own.get("name", "")), node) or _drawn(r"\N", node) for node, own in nodes.items()
    }
    if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
        raise DataError(f"Two nodes have the label {twice[0]!r}. Give each its own.")
    hidden = {names[node] for node, own in nodes.items() if _unquoted(own.get("latent", "")) == "true"}
    seen = (_edge(names[a], names[b], own) for a, b, own in edges if "invis" not in own.get("style", ""))
    return Listing(list(names.values()), hidden=hidden).join(seen)


def _unquoted(word: str) -> str:
    return word[1:-1].replace('\\"', '"') if word.startswith('"') else word


def _drawn(label: str, node: str) -> str:
    """The text that Graphviz shows for a label."""
    if label.startswith("<"):
        text = " ".join(re.sub(r"<[^>]*>", "", re.sub(r"(?i)<br[^>]*>", " ", label[1:-1])).split())
    else:
        text = re.sub(r"\\(.)", lambda escape: node if escape[1] == "N" else escape[0], _unquoted(label))
        text = re.sub(
            r"\\(.)", lambda escape: " " if escape[1] in "nlr" else escape[1], re.sub(r"(?<!\\)\\[nlr]$", "", text)
        )
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)


def _edge(a: str, b: str, attributes: Attributes) -> Edge:
    def mark(end: str, drawn_if: str) -> str:
        shape = _unquoted(attributes.get(end, "normal"))
        if _unquoted(attributes["dir"]) not in ("both", drawn_if) or shape == "none":
            return "tail"
        return "circle" if shape in ("odot", "dot") else "arrow"

    return a, LINK_OF[mark("arrowtail", "back"), mark("arrowhead", "forward")], b
