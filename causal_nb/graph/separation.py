"""d-separation, in the form that also serves graphs with ↔ (m-separation; Richardson and Spirtes 2002).

A path is open given a set when each collider on it is in the set or has an effect there, and no other node on it is.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from causal_nb.graph.graph import Graph

MOST_PATHS = 40  # through any one node, by either kind of mark
DRAWN = {"->": "→", "<-": "←", "--": "–", "<->": "↔", "o->": "o→", "<-o": "←o", "o--": "o–", "--o": "–o", "o-o": "o–o"}


def connected(graph: Graph, start: str, given: Iterable[str] = ()) -> set[str]:
    """The nodes that an open path from `start` reaches, in a graph of → and ↔ (Shachter's Bayes ball, UAI 1998).

    A node of `given` is among them if such a path ends at it.
    """
    held, adjacent, parents = set(given), graph._adjacent, graph._parents
    by_tail, by_head = {start}, set[str]()  # the nodes reached, by the mark at which the ball came in
    tails, heads = {start}, set[str]()
    while tails or heads:
        leave_by_head, leave_by_tail = (tails - held) | (heads & held), (tails | heads) - held
        tails = {parent for node in leave_by_head for parent in parents[node]} - by_tail
        heads = {child for node in leave_by_tail for child in adjacent[node] if node in parents[child]}
        heads = heads.union(b for a, b in graph._marks if a in leave_by_head) - by_head
        by_tail |= tails
        by_head |= heads
    return (by_tail | by_head) - {start}


def separated(graph: Graph, x: str, y: str, given: Iterable[str] = ()) -> bool:
    """Whether `given` blocks every path between x and y.

    >>> graph = Graph(marked=[("a", "->", "c"), ("c", "<->", "b")])
    >>> separated(graph, "a", "b"), separated(graph, "a", "b", ["c"])
    (True, False)
    """
    return y not in connected(graph, x, given)


def separator(graph: Graph, x: str, y: str) -> list[str] | None:
    """A set that separates y from an x that does not descend from it, or None if no set does.

    In a DAG it is y's parents. A ↔ brings in the ancestors of x and y that such edges join to y, and their parents.
    """
    district, above = [y], graph.ancestors(x, y) | {x} if graph.allows_hidden_causes else set()
    for node in district:
        joined = (other for other in graph.neighbours(node) if other in above and graph.link(node, other) == "<->")
        district += [other for other in joined if other not in district]
    found = set(district).union(*map(graph.parents, district)) - {y}
    return None if x in found else sorted(found)


class Path(NamedTuple):
    """A path as a given set leaves it: `route` spells it out, and `why` says what opens or blocks it."""

    open: bool
    nodes: list[str]
    route: str
    why: str


def simple_paths(graph: Graph, x: str, y: str, wanted: Callable[[list[str]], bool]) -> Iterator[list[str]]:
    """The shortest paths from x to y that are `wanted` at each step of the way. If there is any, one is found."""
    paths, passed = [[x]], Counter[tuple]()
    for path in paths:
        for node in graph.neighbours(path[-1]):
            state = node, graph.mark(path[-1], node)
            if node not in path and passed[state] < MOST_PATHS and wanted(longer := [*path, node]):
                passed[state] += 1
                if node == y:
                    yield longer
                else:
                    paths.append(longer)


def open_paths(graph: Graph, x: str, y: str, given: Collection[str] = ()) -> Iterator[list[str]]:
    above = graph.ancestors(*given).union(given)

    def passes(path: list[str]) -> bool:
        return len(path) < 3 or (path[-2] in above if _is_collider(graph, *path[-3:]) else path[-2] not in given)

    return simple_paths(graph, x, y, passes)


def paths_between(graph: Graph, x: str, y: str, given: Collection[str] = ()) -> list[Path]:
    """The shortest open paths between x and y, and then the shortest blocked ones."""
    paths = [judge(graph, nodes, given) for nodes in open_paths(graph, x, y, given)]
    return paths + [path for nodes in simple_paths(graph, x, y, bool) if not (path := judge(graph, nodes, given)).open]


def _is_collider(graph: Graph, before: str, node: str, after: str) -> bool:
    return graph.mark(before, node) == graph.mark(after, node) == "arrow"


def judge(graph: Graph, nodes: list[str], given: Collection[str]) -> Path:
    """Whether one path is open, and what makes it so."""
    blockers, blocks, opens, above = [], [], [], graph.ancestors(*given)
    for before, node, after in zip(nodes, nodes[1:], nodes[2:]):
        if not _is_collider(graph, before, node, after):
            blockers += [node] * (node in given)
        elif node in given or node in above:
            opens.append(f"{'' if node in given else 'an effect of '}the collider {node} is conditioned on")
        else:
            blocks.append(f"the collider {node} is not conditioned on")
    if blockers:
        blocks.insert(0, f"{' and '.join(blockers)} {'are' if blockers[1:] else 'is'} conditioned on")
    why = blocks or opens or ["nothing on the way is conditioned on" if nodes[2:] else "they are neighbours"]
    return Path(not blocks, nodes, route(graph, nodes), "; ".join(why))


def route(graph: Graph, nodes: list[str]) -> str:
    """A path with its marks, such as "a ← b → c"."""
    return nodes[0] + "".join(f" {DRAWN[graph.link(a, b)]} {b}" for a, b in pairwise(nodes))
