"""Cutting a graph apart, arrows aside."""

from collections.abc import Collection

from causal_nb.graph.mixed import Graph


def reachable(graph: Graph, start: str, blocked: Collection[str]) -> set[str]:
    """The nodes that a path from `start` reaches without passing a blocked one, `start` among them."""
    found, ring = {start}, {start}
    while ring:
        ring = {far for near in ring for far in graph._adjacent[near] if far not in found and far not in blocked}
        found |= ring
    return found


def split(graph: Graph) -> tuple[list[str], list[list[str]]] | None:
    """A junction-tree separator that cuts the graph most evenly, and the pieces it leaves; None for a complete graph.

    >>> split(Graph(undirected=[("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]))
    (['c'], [['a', 'b'], ['d', 'e']])
    """
    if len(apart := _pieces(graph, [])) > 1:
        return [], apart
    cuts = [(separator, _pieces(graph, separator)) for separator in _separators(graph)]
    real = [(separator, pieces) for separator, pieces in cuts if len(pieces) > 1]
    return min(real, key=lambda cut: (len(cut[0]) + max(map(len, cut[1])), len(cut[0])), default=None)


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


def _pieces(graph: Graph, separator: list[str]) -> list[list[str]]:
    pieces, seen = [], set(separator)
    for node in graph.nodes:
        if node not in seen:
            pieces.append(sorted(reachable(graph, node, seen)))
            seen.update(pieces[-1])
    return pieces
