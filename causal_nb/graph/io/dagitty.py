"""DAGitty's model code. It looks like DOT, but has more kinds of link, and no Python library reads it."""

import re
from itertools import product

from causal_nb.errors import DataError
from causal_nb.graph.io.dot import QUOTED
from causal_nb.graph.marks import LINKS, Edge, Listing

OPENING = re.compile(r"\s*(dag|pdag|mag|pag)\b[^{\n]*\s*\{")
TOKEN = re.compile(rf"{QUOTED}|\[(?:{QUOTED}|[^]])*]|[<@-]-[>@]|[<@]--?|-[>-]|[\w.]+|[^\s;,]", re.DOTALL)
FROM_DAGITTY = {link.replace("o", "@"): link for link in LINKS}
ROLES = {  # the words for each, of which we write the first
    "hidden": ("latent", "unobserved", "l", "u"),
    "exposures": ("exposure", "source", "e"),
    "outcomes": ("outcome", "target", "o"),
}
UNFIT = re.compile(r"^(graph|node)$|[\x00-\x1f\x7f]|\\$")


def write(graph: Listing) -> str:
    if unfit := [node for node in graph.nodes if UNFIT.search(node)]:
        raise DataError(f"DAGitty cannot read the name {unfit[0]!r}. Rename that column, or use another format.")
    quoted = {node: '"' + node.replace('"', '\\"') + '"' for node in graph.nodes}
    roles = {node: ",".join(words[0] for role, words in ROLES.items() if node in vars(graph)[role]) for node in quoted}
    lines = [quoted[node] + f" [{roles[node]}]" * bool(roles[node]) for node in graph.nodes]
    lines += [f"{quoted[a]} {link.replace('o', '@')} {quoted[b]}" for a, link, b in graph.marked]
    kind = "pag" if graph.is_pag else "pdag" if any(link == "--" for _, link, _ in graph.marked) else "dag"
    return kind + " {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def read(text: str) -> Listing:
    """Names, or {groups of statements}, are chained by links and followed by [attributes]."""
    if not (opening := OPENING.match(text)):
        raise DataError("The graph must stand between { and }, as in 'dag { a -> b }'.")
    graph, waiting = Listing(is_pag=opening[1] in ("mag", "pag")), ["", *reversed(TOKEN.findall(text, opening.end()))]
    edges: list[Edge] = []

    def names() -> list[str]:
        if (token := waiting.pop()) == "{":
            return group()
        if not token:
            raise DataError("A } is missing. Close each { with one.")
        if not re.fullmatch(rf"{QUOTED}|[\w.]+", token, re.DOTALL):
            raise DataError(f"{token!r} cannot be read. Use only names, and the links {', '.join(FROM_DAGITTY)}.")
        return [token[1:-1].replace('\\"', '"') if token[0] == '"' else token]

    def group() -> list[str]:
        members: list[str] = []
        while waiting[-1] != "}":
            if waiting[-2:-1] == ["="] and re.match(r'[\w".-]', waiting[-3]):  # a setting
                del waiting[-3:]
                continue
            first = left = names()
            members += first
            while waiting[-1] in FROM_DAGITTY:
                link, right = FROM_DAGITTY[waiting.pop()], names()
                edges.extend(product(left, [link], right))
                members += (left := right)
            attributes = waiting.pop() if waiting[-1].startswith("[") else ""
            said = re.findall(r"\w+", re.sub(rf"=\s*(?:{QUOTED}|[\w.-]+)", "", attributes)) if left is first else []
            for role, words in ROLES.items():
                vars(graph)[role].update(first if set(said) & set(words) else ())
        waiting.pop()
        return members

    graph.nodes = group()
    if waiting[-1]:
        raise DataError(f"{waiting[-1]!r} stands after the closing }}. Keep one graph in a file.")
    return graph.join(edges)
