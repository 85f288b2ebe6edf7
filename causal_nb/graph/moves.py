"""What a search over equivalence classes needs to know about a class, at a cost that is local to each move."""

from collections.abc import Collection, Iterable
from itertools import combinations

from causal_nb.graph.equivalence import meek_claims
from causal_nb.graph.graph import Graph, Pair, pair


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
