"""The marks at the ends of an edge, and how an edge is spelt."""

from collections.abc import Collection

MARKS = ("tail", "arrow", "circle")

Edge = tuple[str, str, str]  # (a, link, b), such as ("rain", "->", "wet")

# Each link, with the marks at its left and right ends. An edge is written in the first of its two spellings.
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


def spell(a: str, at_a: str, at_b: str, b: str) -> Edge:
    """The one spelling of the edge with these marks: an arrowhead on the right, or else the names in order."""
    backward = a > b if at_a == at_b else LINK_OF[at_a, at_b] in ("<-", "<-o", "--o")
    return (b, LINK_OF[at_b, at_a], a) if backward else (a, LINK_OF[at_a, at_b], b)


def hidden_cause(a: str, b: str, taken: Collection[str]) -> str:
    """A name for the unmeasured node that a ↔ b stands for."""
    name = f"U({a}, {b})"
    while name in taken:
        name += "'"
    return name
