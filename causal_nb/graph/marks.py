"""The marks at the ends of an edge, how an edge is spelt, and a graph as the plain lists that files hold."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from causal_nb.errors import DataError

MARKS = ("tail", "arrow", "circle")

Edge = tuple[str, str, str]  # (a, link, b), such as ("rain", "->", "wet")

# Each link, with the marks at its left and right ends. The last three are others read backwards.
LINKS = {
    "->": ("tail", "arrow"),
    "--": ("tail", "tail"),
    "<->": ("arrow", "arrow"),
    "o->": ("circle", "arrow"),
    "o-o": ("circle", "circle"),
    "o--": ("circle", "tail"),
    "<-": ("arrow", "tail"),
    "<-o": ("arrow", "circle"),
    "--o": ("tail", "circle"),
}
LINK_OF = {ends: link for link, ends in LINKS.items()}
REVERSED = {link: LINK_OF[ends[::-1]] for link, ends in LINKS.items()}


def spell(a: str, link: str, b: str) -> Edge:
    """The one spelling of an edge: an arrowhead on the right, or else the names in order."""
    backward = a > b if link == REVERSED[link] else link in ("<-", "<-o", "--o")
    return (b, REVERSED[link], a) if backward else (a, link, b)


def hidden_cause(a: str, b: str, taken: Collection[str]) -> str:
    """A name for the unmeasured node that a ↔ b stands for."""
    name = f"U({a}, {b})"
    while name in taken:
        name += "'"
    return name


@dataclass
class Listing:
    """What a reader finds and a writer is given. The fields are arguments of `Graph`."""

    nodes: list[str] = field(default_factory=list)
    marked: list[Edge] = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)
    exposures: set[str] = field(default_factory=set)
    outcomes: set[str] = field(default_factory=set)
    is_pag: bool = False

    @property
    def unconnected(self) -> list[str]:
        linked = {node for a, _, b in self.marked for node in (a, b)}
        return [node for node in self.nodes if node not in linked]

    def join(self, edges: Iterable[Edge]) -> "Listing":
        """Add edges as other tools list them, where a pair may come more than once."""
        links: dict[tuple[str, str], set[str]] = {}
        for a, link, b in edges:
            if a == b:
                raise DataError(f"The graph has an edge from {a!r} to itself. Remove it.")
            links.setdefault((min(a, b), max(a, b)), set()).add(link if a < b else REVERSED[link])
        for (a, b), found in links.items():
            if found >= {"->", "<-"}:  # how a tool with only arrows writes an undirected edge
                found = found - {"->", "<-"} | {"--"}
            if found in ({"->", "--"}, {"<-", "--"}):
                found.remove("--")
            if found in ({"->", "<->"}, {"<-", "<->"}):  # a pair holds one edge, so the ↔ becomes a node
                found.remove("<->")
                self.hidden.add(cause := hidden_cause(a, b, self.nodes))
                self.marked += [(cause, "->", a), (cause, "->", b)]
            if len(found) > 1:
                raise DataError(f"{a!r} and {b!r} are joined by both {' and '.join(sorted(found))}. Keep one edge.")
            self.marked.append((a, found.pop(), b))
        return self
