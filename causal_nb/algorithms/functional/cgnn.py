"""Causal generative neural networks on a skeleton (Goudet et al., arXiv:1709.05321)."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.functional.skeleton import begin, mark_guesses, refuse_many_edges
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import families
from causal_nb.run import Run
from causal_nb.run.equations import Networks

MOST_EDGES = 40
CGNN = Stage(
    "cgnn",
    "Generative networks",
    "Wire small neural networks like the graph, and train them to imitate the table. The best imitator wins.",
)
PAIR = Reason(
    "pair", "On their own, {a} → {b} imitates the data with a loss (MMD²) of {cost_ab}, and the reverse {cost_ba}."
)
BETTER = Reason("better", "Point {a} → {b}: it imitates the pair better, by {margin}.")
ACYCLIC = Reason("acyclic", "Point {a} → {b}: the reverse imitates the pair better, but would close a cycle.")
REVERSAL = Reason("reversal", "The whole graph's loss is {cost_ab} with {a} → {b}, and {cost_ba} with it reversed.")
NOISY = Reason(
    "notice", "These arrows rest on small gaps between noisy losses. Trust only those that other seeds repeat."
)
REVERSED = Reason("reversed", "Point {a} → {b}: turning it round lowers the whole graph's loss by {margin}.")


@method(
    "cgnn",
    returns="DAG",
    tables=("continuous",),
    summary="Orients a skeleton so that neural networks wired like it best reproduce the table.",
    assumes="no hidden common causes; mechanisms that are simpler in the causal direction",
    source="Goudet et al., arXiv:1709.05321",
    caveat="Simplified: far less training than the authors use, so close calls vary with the seed. At most 40 edges.",
)
def cgnn(run: Run, skeleton: Graph | None = None, steps: int = 400, runs: int = 3) -> None:
    """A simplified form: `runs` networks are trained for `steps` steps each, where the paper has 32 and 1000."""
    if not all(isinstance(count, int) and count > 0 for count in (steps, runs)):
        raise DataError(f"steps and runs must be whole numbers above 0, not {steps!r} and {runs!r}.")
    networks = Networks(run, steps, runs)
    fixed = begin(run, skeleton)
    refuse_many_edges(run, MOST_EDGES, "trains networks for every edge")
    with run.stage(CGNN):
        _orient_pairs(run, networks)
        _climb(run, networks, fixed)
        run.record(Kind.NOTE, NOISY)
    mark_guesses(run, networks, fixed)


def _orient_pairs(run: Run, networks: Networks) -> None:
    found = []
    #: for each edge, train a network of its two ends each way round  # pair
    for ends in sorted(run.graph.undirected):
        (low, a, b), (high, *_) = sorted((networks.loss({a: [], b: [a]}), a, b) for a, b in (ends, ends[::-1]))
        found.append((high - low, a, b, run.record(Kind.SCORE, PAIR, a, b, cost_ab=low, cost_ba=high)))
    #: draw the better arrows, clearest first, reversing any that would close a cycle  # better acyclic
    for margin, a, b, step in sorted(found, reverse=True):
        if b in run.graph.ancestors(a):
            run.orient(b, a, ACYCLIC, step, margin=-margin)
        else:
            run.orient(a, b, BETTER, step, margin=margin)


def _climb(run: Run, networks: Networks, fixed: set[Pair]) -> None:
    graph = run.graph
    if not graph.directed - fixed:
        return
    best, tried, improved = networks.loss(families(graph)), {frozenset(graph.directed)}, True
    #: until no reversal helps:
    while improved:
        improved = False
        for a, b in sorted(graph.directed - fixed):
            trial = graph.copy()
            trial.orient(b, a)
            if a in trial.ancestors(a) or frozenset(trial.directed) in tried:
                continue
            tried.add(frozenset(trial.directed))
            loss = networks.loss(families(trial))
            #: train a network of the whole graph, with one arrow the other way  # reversal
            step = run.record(Kind.SCORE, REVERSAL, a, b, cost_ab=best, cost_ba=loss)
            #: reverse that arrow if the generated rows come closer to the data  # reversed
            if loss < best:
                run.orient(b, a, REVERSED, step, margin=best - loss)
                best, improved = loss, True
