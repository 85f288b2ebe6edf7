"""Markov equivalence: colliders, Meek's rules, the ways between a DAG and its class, and moves between classes."""

from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from causal_nb.graph.graph import Graph, orient_by_sinks
from causal_nb.graph.mixed import Pair, Triple, pair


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
    dag, new_colliders = orient_by_sinks(graph)
    return None if new_colliders or dag.on_cycles() else dag


def moral_graph(dag: Graph) -> Graph:
    """The skeleton, with the parents of each node linked: a node's neighbours here are its Markov blanket."""
    return Graph(dag.nodes, undirected=dag.edges + [pair(x, y) for x, _, y in colliders(dag)])


def cliques(graph: Graph, nodes: Iterable[str]) -> list[tuple[str, ...]]:
    """Every subset of `nodes`, the empty one too, whose members are all adjacent."""
    found: list[tuple[str, ...]] = [()]
    for node in nodes:
        found += [(*clique, node) for clique in found if graph._adjacent[node].issuperset(clique)]
    return found


def complete(graph: Graph, around: Collection[str]) -> set[str]:
    """Make a class whole again after a move round these nodes. Returns them, and the ends of the edges it changed.

    It gives what extending to a DAG and taking that DAG's class would: Meek's rules draw all the arrows that could
    be compelled, then each arrow that nothing protects is rubbed out (Andersson, Madigan and Perlman 1997).
    """
    drawn: set[Pair] = set()
    waiting = set(around)
    while waiting:
        edges, waiting = {pair(a, b) for a in waiting for b in graph.undirected_neighbours(a)}, set()
        for claim in meek_claims(graph, sorted(edges)):
            graph.orient(claim.cause, claim.effect)
            drawn.add((claim.cause, claim.effect))
            waiting |= {claim.cause, claim.effect}
    rubbed_out, waiting = set(), set(around).union(*drawn)
    while waiting:
        node = waiting.pop()
        for a, b in [(other, node) for other in graph._parents[node]] + [(node, c) for c in graph.children(node)]:
            if not _protected(graph, a, b):
                graph.add(a, b)
                rubbed_out.add((a, b))
                waiting |= {a, b}
    return set(around).union(*(drawn ^ rubbed_out))


def _protected(graph: Graph, a: str, b: str) -> bool:
    """Whether the other arrows compel a → b: it is in a collider, or Meek's rule 1, 2 or 3 would draw it."""
    adjacent, parents = graph._adjacent, graph._parents
    others = parents[b] - {a}
    return (
        not others <= adjacent[a]
        or not parents[a] <= adjacent[b]
        or any(a in parents[other] for other in others)
        or any(d not in adjacent[c] and not {c, d} <= parents[a] for c, d in combinations(others, 2))
    )
