"""Cutting a graph apart, arrows aside."""

from causal_nb.graph.graph import Graph
from causal_nb.graph.paths import reachable


def split(graph: Graph) -> tuple[list[str], list[str], list[str]] | None:
    """The junction-tree separator that cuts the graph most evenly, and its two sides; None for a complete graph.

    >>> split(Graph(undirected=[("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]))
    (['c'], ['d', 'e'], ['a', 'b'])
    """
    cuts = [(separator, *_sides(graph, separator)) for separator in _separators(graph)]
    return min((cut for cut in cuts if cut[1]), key=lambda cut: (-len(cut[1]), len(cut[0])), default=None)


def _separators(graph: Graph) -> list[list[str]]:
    """Take nodes out by least degree, linking the neighbours of each: those neighbours cut it off from the rest."""
    rest, waiting, found = graph.copy(), list(graph.nodes), set()
    while waiting:
        node = min(waiting, key=lambda name: len(rest._adjacent[name]))
        waiting.remove(node)
        found.add(tuple(neighbours := rest.neighbours(node)))
        rest.remove_each([node] * len(neighbours), neighbours)
        rest.connect(neighbours)
    return sorted(map(list, found))


def _sides(graph: Graph, separator: list[str]) -> tuple[list[str], list[str]]:
    """The pieces that a separator leaves, dealt out into two heaps, the smaller first."""
    pieces, seen = [], set(separator)
    for node in graph.nodes:
        if node not in seen:
            pieces.append(reachable(graph, node, seen))
            seen |= pieces[-1]
    smaller: list[str] = []
    larger: list[str] = []
    for piece in sorted(pieces, key=len, reverse=True):
        smaller, larger = sorted((sorted([*smaller, *piece]), larger), key=len)
    return smaller, larger
