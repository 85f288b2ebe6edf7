"""DirectLiNGAM and RESIT: find a causal order, from the top or from the bottom, and then each node's parents."""

from collections.abc import Callable, Iterator, Sequence

from causal_nb.algorithms.blocked_edges import keep_edges
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.functional.skeleton import begin, mark_guesses
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph
from causal_nb.run import Run
from causal_nb.run.equations import Lingam, Residuals

MOST_RESIT_COLUMNS = 100
ROOTS = Stage(
    "roots",
    "The causal order, from the top",
    "With straight effects and non-Gaussian noise, only a root is independent of the others' residuals on it.",
)
SINKS = Stage(
    "sinks",
    "The causal order, from the bottom",
    "With additive noise, only a node that causes nothing has a residual that is independent of the other nodes.",
)
PARENTS = Stage("parents", "Parents", "An arrow can only run from earlier in the order to later.")
ROOT_COST = Reason("cost", "{a}'s squared losses to the remaining nodes sum to {cost}.")
SINK_COST = Reason("cost", "{a}'s residual on the remaining nodes has an HSIC of {cost} with them.")
ROOT = Reason("peeled", "{a} takes place {place} in the order: of the nodes that may, it looks most like a root.")
SINK = Reason("peeled", "{a} takes place {place} in the order: of the nodes that may, it looks most like a sink.")
ALONG = Reason("order", "Point {a} → {b}: {a} comes before {b} in the causal order.")
PAYS = Reason("kept", "As a parent of {b}, {a} adds {gain} to the score (extended BIC).")
COSTS = Reason("dropped", "{a} comes before {b}, but as its parent would change the score (extended BIC) by {gain}.")
NEEDED = Reason("kept", "Without {a}, {b}'s residual depends on the earlier nodes: p = {p_value}, at or below {alpha}.")
SPARE = Reason(
    "dropped", "Without {a}, {b}'s residual still looks independent of the earlier nodes: p = {p_value}, above {alpha}."
)


@method(
    "direct-lingam",
    returns="DAG",
    tables=("continuous",),
    summary="Takes out one root after another, and then picks each node's parents from those before it.",
    assumes="no hidden common causes; straight effects; non-Gaussian noise",
    source="Shimizu et al., JMLR 2011; Hyvärinen and Smith, JMLR 2013",
    caveat="Parents are pruned by backward elimination on the extended BIC, in place of the adaptive lasso.",
)
def direct_lingam(run: Run, skeleton: Graph | None = None) -> None:
    data = Lingam(run, fewest_rows=len(run.names) + 20)
    fixed = begin(run, skeleton, learn=False)
    order: dict[str, int] = {}  # each placed node, and the step that placed it
    with run.stage(ROOTS):
        #: until no node remains:
        while remaining := [node for node in run.names if node not in order]:
            #: ask pairwise LiNGAM about the remaining pairs: a node's cost is the sum of its squared losses
            costs = data.root_costs(remaining, _may_be_next(run, remaining, first=True)) if remaining[1:] else {}
            root, order[root] = _take_least(run, remaining, costs, ROOT_COST, ROOT, len(order) + 1)
            #: replace the others by their residuals on it
            data.take_out(root, remaining)

    def prune(node: str, pool: list[str], earlier: list[str]) -> Iterator[tuple[str, int]]:
        for parent, gain in data.parent_gains(node, pool).items():
            if not run.graph.has_arrow(parent, node):
                step = run.record(Kind.SCORE, PAYS if gain > 0 else COSTS, parent, node, gain=gain)
                yield from [(parent, step)] if gain > 0 else []

    _draw(run, order, prune if skeleton is None else None, deciding=0)
    mark_guesses(run, data, fixed)


@method(
    "resit",
    returns="DAG",
    tables=("continuous",),
    summary="Takes out one sink after another, and then drops each parent that the residuals do not need.",
    assumes="no hidden common causes; additive noise; curved effects or non-Gaussian noise",
    source="Peters et al., JMLR 2014",
    caveat="The regressions are additive, so they miss interactions between parents.",
)
def resit(run: Run, skeleton: Graph | None = None, regression: str = "spline", alpha: float = 0.01) -> None:
    if len(run.names) > MOST_RESIT_COLUMNS:
        raise DataError(f"RESIT takes at most {MOST_RESIT_COLUMNS} columns. Use 'cam' or the default method.")
    data = Residuals(run, regression, fewest_rows=len(run.names) + 20)
    fixed = begin(run, skeleton, learn=False)
    order: dict[str, int] = {}  # each placed node, and the step that placed it
    with run.stage(SINKS):
        #: until no node remains:
        while remaining := [node for node in run.names if node not in order]:
            rests = {node: [n for n in remaining if n != node] for node in _may_be_next(run, remaining, first=False)}
            #: regress each remaining node on the others: its cost is its residual's HSIC with them
            costs = {node: data.dependence(node, rest, rest)[0] for node, rest in rests.items() if rest}
            sink, order[sink] = _take_least(run, remaining, costs, SINK_COST, SINK, len(remaining))

    def prune(node: str, pool: list[str], earlier: list[str]) -> Iterator[tuple[str, int]]:
        for parent in [parent for parent in pool if not run.graph.has_arrow(parent, node)]:
            rest = [other for other in pool if other != parent]
            _, p_value = data.dependence(node, rest, earlier)
            step = run.record(
                Kind.SCORE, SPARE if p_value > alpha else NEEDED, parent, node, p_value=p_value, alpha=alpha
            )
            if p_value > alpha:
                pool = rest
            else:
                yield parent, step

    _draw(run, dict(reversed(order.items())), prune if skeleton is None else None, deciding=1)
    mark_guesses(run, data, fixed)


def _may_be_next(run: Run, remaining: Sequence[str], first: bool) -> list[str]:
    """The nodes that the arrows so far, and the knowledge, allow to come first (or last) among the remaining."""
    blockers, left = run.graph.parents if first else run.graph.children, set(remaining)
    free = [node for node in remaining if left.isdisjoint(blockers(node))]
    free = [node for node in free if (node in run.knowledge.exogenous) == first] or free
    tiers = {node: tier for node, tier in run.knowledge.tier_of.items() if node in left}
    due = (min if first else max)(tiers.values(), default=0)
    return [node for node in free if tiers.get(node, due) == due] or free


def _take_least(
    run: Run, remaining: Sequence[str], costs: dict[str, float], scored: Reason, placed: Reason, place: int
) -> tuple[str, int]:
    """Give the next place to the node with the least cost, or to the only one left. Returns it and the step."""
    #: note the cost of each node that may come next  # cost
    steps = {node: run.record(Kind.SCORE, scored, node, cost=cost) for node, cost in costs.items()}
    best = sorted(costs, key=costs.__getitem__)[:2]
    node = (best or remaining)[0]
    #: the one with the least takes the next place  # peel
    return node, run.record(Kind.PEEL, placed, node, because=[steps[name] for name in best], place=place)


def _draw(run: Run, order: dict[str, int], prune: Callable | None, deciding: int) -> None:
    """Draw the arrows along an order. Of an arrow's ends, the `deciding` one (0 for the cause) was placed first."""
    blocked = {}
    with run.stage(PARENTS):
        #: for each node, start with all the nodes before it, or its neighbours among them in a given skeleton:
        for place, node in enumerate(order):
            earlier = sorted(list(order)[:place])
            if prune:
                pool = [parent for parent in earlier if run.knowledge.allows_edge(parent, node)]
                chosen = ((parent, [step]) for parent, step in (prune(node, pool, earlier) if pool else ()))
            else:
                chosen = ((parent, []) for parent in earlier if run.graph.is_undirected(parent, node))
            #: drop those that its regression can do without  # dropped
            #: keep the others  # kept
            for parent, evidence in chosen:
                #: point an arrow from each that is kept  # order
                if run.knowledge.allows(parent, node):
                    run.orient(parent, node, ALONG, [order[(parent, node)[deciding]], *evidence])
                else:
                    blocked[parent, node] = evidence[0]
        #: note the kept parents whose arrow your knowledge forbids
        keep_edges(run, run.graph.copy(), blocked)
