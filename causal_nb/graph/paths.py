"""Walks over a graph: what a node reaches, by which path, what comes before what, and where it can be cut."""

from collections.abc import Collection

from causal_nb.graph.graph import Graph
from causal_nb.graph.mixed import Pair


def reachable(graph: Graph, start: str, blocked: Collection[str], against_arrows: bool = True) -> set[str]:
    """The nodes that a path from `start` reaches without passing a blocked one, `start` among them."""
    onward = graph._adjacent.__getitem__ if against_arrows else graph.possible_children
    found, ring = {start}, {start}
    while ring:
        ring = {far for near in ring for far in onward(near) if far not in found and far not in blocked}
        found |= ring
    return found


def semi_directed_path(graph: Graph, start: str, end: str, blocked: Collection[str]) -> list[str]:
    """The nodes of a path that goes against no arrow and avoids the blocked nodes, or [] if there is none."""
    came_from, waiting = {start: start}, [start]
    for node in waiting:
        for onward in sorted(graph.possible_children(node)):
            if onward not in came_from and onward not in blocked:
                came_from[onward] = node
                waiting.append(onward)
        if end in came_from:
            path = [end]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return path
    return []


def directed_path(graph: Graph, start: str, end: str) -> list[Pair]:
    """The arrows of a directed path from start to end other than start → end itself, if there is one."""
    on_the_way = graph.ancestors(end) - {start}
    paths: dict[str, list[Pair]] = {child: [(start, child)] for child in graph.children(start) if child in on_the_way}
    for node in (waiting := list(paths)):
        for child in graph.children(node):
            if child not in paths and (child == end or child in on_the_way):
                paths[child] = [*paths[node], (node, child)]
                waiting.append(child)
    return paths.get(end, [])


def families(graph: Graph) -> dict[str, list[str]]:
    """The parents of each node that has an edge, causes before their effects."""
    return {node: graph.parents(node) for node in graph.ancestry() if graph.degree(node)}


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
