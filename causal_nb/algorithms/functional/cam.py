"""Causal additive models (Bühlmann, Peters and Ernest, Ann. Statist. 2014)."""

from functools import partial

from causal_nb.algorithms.blocked_edges import find_blocked_edges
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.functional.skeleton import begin, mark_guesses
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.equations import Curves

MOST_CANDIDATES, MOST_COLUMNS = 10, 500
CAM = Stage("cam", "Causal additive model", "Each column is a sum of smooth curves of its parents, plus normal noise.")
CANDIDATES = Reason(
    "candidates",
    "The columns that best predict {a} are {nodes}.",
    "{b} is not among the columns that best predict {a}.",
)
BEST = Reason(
    "best-gain",
    "Point {a} → {b}: a curve of {a} lowers the log of {b}'s residual variance by {drop}, the most on offer.",
)
CURVE = Reason("curve", "Beside {b}'s other parents, the F-test of {a}'s curve gives p = {p_value}.")
FLAT = Reason("flat", "Remove {a} → {b}: its curve could be flat, as p is above {alpha}.")


@method(
    "cam",
    returns="DAG",
    tables=("continuous",),
    summary="Greedily adds the arrow whose spline explains most, and then prunes those that explain nothing.",
    assumes="no hidden common causes; curved effects that add up; Gaussian noise",
    source="Bühlmann, Peters and Ernest, Ann. Statist. 2014",
    caveat="Simplified: forward selection screens in place of boosting, and the splines are not penalised.",
)
def cam(run: Run, skeleton: Graph | None = None, alpha: float = 0.001) -> None:
    if len(run.names) > MOST_COLUMNS:
        raise DataError(f"CAM takes at most {MOST_COLUMNS} columns. Use the default method.")
    curves = Curves(run)
    fixed, graph = begin(run, skeleton, learn=False), run.graph
    with run.stage(CAM):
        if skeleton is None:
            candidates = {node: _screen(run, curves, node) for node in run.names}
            _grow(run, curves, candidates, curves.most_parents)
            arrows = sorted(graph.directed - fixed)
            #: unless the skeleton was given, for each arrow:
            for (a, b), p_value in {(a, b): curves.p_value(b, graph.parents(b), a) for a, b in arrows}.items():
                #: test its curve beside those of the other parents  # curve
                step = run.record(Kind.SCORE, CURVE, a, b, p_value=p_value)
                #: remove the arrow if the curve could be flat  # flat
                if p_value > alpha:
                    run.remove(a, b, FLAT, step, alpha=alpha)
        else:
            _grow(run, curves, {node: graph.undirected_neighbours(node) for node in run.names}, len(run.names))
    if skeleton is None:
        find_blocked_edges(run, graph.copy(), partial(_best_parent, curves, alpha))
    mark_guesses(run, curves, fixed)


def _best_parent(curves: Curves, alpha: float, node: str, parents: list[str], pool: list[str]) -> str | None:
    if len(parents) >= curves.most_parents:
        return None
    gains = curves.gains(node, parents, pool)
    best = max(gains, key=gains.__getitem__)
    return best if curves.p_value(node, sorted([*parents, best]), best) <= alpha else None


def _screen(run: Run, curves: Curves, node: str) -> list[str]:
    others = [other for other in run.names if other != node and run.knowledge.allows(other, node)]
    if len(others) <= MOST_CANDIDATES:
        return others
    chosen: list[str] = []
    while len(chosen) < MOST_CANDIDATES:
        gains = curves.gains(node, chosen[: curves.most_parents], [other for other in others if other not in chosen])
        chosen.append(max(gains, key=gains.__getitem__))
    #: give each node at most 10 candidate parents, or its neighbours in a given skeleton  # candidates
    run.record(Kind.NEIGHBOURHOOD, CANDIDATES, node, nodes=chosen)
    return sorted(chosen)


def _grow(run: Run, curves: Curves, candidates: dict[str, list[str]], most_parents: int) -> None:
    graph = run.graph

    def offers(node: str) -> dict[Pair, float]:
        parents = graph.parents(node)
        pool = [other for other in candidates[node] if other not in parents and not graph.has_arrow(node, other)]
        return {(other, node): gain for other, gain in curves.gains(node, parents, pool).items()}

    gains = {arrow: gain for node in run.names for arrow, gain in offers(node).items()}
    #: until no arrow is allowed:
    while gains:
        cause, effect = max(gains, key=gains.__getitem__)
        gain = gains.pop((cause, effect))
        if effect in graph.ancestors(cause) or len(graph.parents(effect)) >= most_parents:
            candidates[effect].remove(cause)
            continue
        lead = {"margin": gain - gains.pop((effect, cause))} if (effect, cause) in gains else {}
        #: draw the one that most lowers its child's residual variance, barring cycles  # best-gain
        run.orient(cause, effect, BEST, (), (), drop=gain, **lead)
        gains |= offers(effect)
