"""Markov equivalence: colliders, Meek's rules, and the ways between a DAG and its class."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from causal_nb.graph.graph import Graph, Pair, pair

Triple = tuple[str, str, str]  # (x, middle, y), with x before y by name


class Claim(NamedTuple):
    """One of Meek's rules asks for cause → effect, on the strength of the arrows in `premises`."""

    rule: int
    cause: str
    effect: str
    via: tuple[str, ...]
    premises: tuple[Pair, ...]


def unshielded(graph: Graph) -> list[Triple]:
    """Every x – z – y whose ends are not adjacent."""
    return [(x, z, y) for z in graph.nodes for x, y in combinations(graph.neighbours(z), 2) if not graph.adjacent(x, y)]


def colliders(graph: Graph) -> list[Triple]:
    """Every x → z ← y whose ends are not adjacent."""
    return [(x, z, y) for z in graph.nodes for x, y in combinations(graph.parents(z), 2) if not graph.adjacent(x, y)]


def meek_claims(graph: Graph, edges: Iterable[Pair], ambiguous: Collection[Triple] = ()) -> Iterator[Claim]:
    """What Meek's four rules (UAI 1995) say about these undirected edges: the first rule for each direction."""

    def passes_through(x: str, z: str, y: str) -> bool:
        return not graph.adjacent(x, y) and (min(x, y), z, max(x, y)) not in ambiguous

    def rules(a: str, b: str) -> Iterator[Claim]:
        for c in graph.parents(a):
            if passes_through(c, a, b):
                yield Claim(1, a, b, (c,), ((c, a),))
        into_b = [c for c in graph.parents(b) if graph.adjacent(a, c)]
        for c in into_b:
            if graph.has_arrow(a, c):
                yield Claim(2, a, b, (c,), ((a, c), (c, b)))
        for c, d in combinations(into_b, 2):
            if graph.is_undirected(a, c) and graph.is_undirected(a, d) and passes_through(c, a, d):
                yield Claim(3, a, b, (c, d), ((c, b), (d, b)))
        for d in into_b:
            for c in graph.parents(d):
                if graph.is_undirected(a, c) and passes_through(c, a, b):
                    yield Claim(4, a, b, (c, d), ((c, d), (d, b)))

    for a, b in edges:
        yield from filter(None, (next(rules(a, b), None), next(rules(b, a), None)))


def equivalence_class(dag: Graph) -> Graph:
    """The CPDAG: only the arrows that every DAG with the same independences shares.

    >>> print(equivalence_class(Graph(directed=[("a", "b"), ("b", "c")])))
    a -- b
    b -- c
    """
    graph = dag.skeleton()
    for x, z, y in colliders(dag):
        graph.orient(x, z)
        graph.orient(y, z)
    while claims := list(meek_claims(graph, sorted(graph.undirected))):
        for claim in claims:
            graph.orient(claim.cause, claim.effect)
    return graph


def extend_to_dag(graph: Graph) -> Graph | None:
    """A DAG with this graph's arrows and no new collider (Dor and Tarsi 1992), or None if there is none."""
    dag, rest, waiting = graph.copy(), graph.copy(), graph.nodes[::-1]

    def can_be_last(node: str) -> bool:
        return not rest.children(node) and all(
            rest.adjacent(a, b) for a in rest.undirected_neighbours(node) for b in rest.neighbours(node) if a != b
        )

    while waiting:
        sink = next(filter(can_be_last, waiting), None)
        if sink is None:
            return None
        for other in rest.neighbours(sink):
            dag.orient(other, sink)
            rest.remove(other, sink)
        waiting.remove(sink)
    return dag


def moral_graph(dag: Graph) -> Graph:
    """The skeleton, with the parents of each node linked: a node's neighbours here are its Markov blanket."""
    return Graph(dag.nodes, undirected=dag.edges + [pair(x, y) for x, _, y in colliders(dag)])
