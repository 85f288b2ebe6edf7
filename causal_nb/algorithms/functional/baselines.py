"""The AF paper's baselines (Chen and Kaptein, arXiv:2305.16904, section 5): brute force, and each edge alone."""

from collections.abc import Callable, Iterator, Sequence
from math import inf

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.functional.skeleton import begin, mark_guesses, notice_guesses, refuse_many_edges
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import families
from causal_nb.run import Run
from causal_nb.run.directions import Directions
from causal_nb.run.equations import Parents, Residuals

MOST_EDGES = 12
ASSUMES = (
    "no hidden common causes; additive noise; straight effects with non-Gaussian noise, unless regression='spline'"
)
BRUTE_FORCE = Stage(
    "brute-force",
    "Every orientation",
    "In the true graph, each node's residual on its parents is its own noise, so the residuals are independent.",
)
EACH_ALONE = Stage(
    "each-alone",
    "Each edge alone",
    "Ask about each edge as if no other column existed. A common cause can mislead this.",
)
ORIENTATION = Reason("orientation", "With arrows along the order {nodes}, the residuals' dependence is {cost}.")
LEAST = Reason("least", "Point {a} → {b}, as the best orientation does. The best with {b} → {a} is {margin} worse.")
ONLY = Reason("only", "Point {a} → {b}: with the arrows that were fixed, the reverse would close a cycle.")
ALONE = Reason("alone", "Point {a} → {b}: taken alone, the pair favours it by {margin}.")
UNDECIDED = Reason("undecided", "{a} – {b} gets no arrow from the direction method.", aside=True)
CYCLE = Reason("notice", "The arrows form a cycle through {nodes}, so at least one of them is wrong.")


@method(
    "bf1",
    returns="DAG",
    tables=("continuous",),
    summary="Tries every orientation of a skeleton, summing each residual's HSIC with all the others.",
    assumes=ASSUMES,
    source="Peters et al., JMLR 2014; Chen and Kaptein, arXiv:2305.16904",
    caveat="At most 12 edges. Dependence is measured on at most 500 rows.",
)
def bf1(run: Run, skeleton: Graph | None = None, regression: str = "linear") -> None:
    residuals = Residuals(run, regression)
    _brute_force(run, skeleton, residuals, residuals.each_against_the_rest)


@method(
    "bf2",
    returns="DAG",
    tables=("continuous",),
    summary="Tries every orientation of a skeleton, measuring the joint dependence of all the residuals.",
    assumes=ASSUMES,
    source="Chen and Kaptein, arXiv:2305.16904; Pfister et al., JRSS-B 2018",
    caveat="A reconstruction: the paper's joint measure is read as dHSIC, on at most 500 rows. At most 12 edges.",
)
def bf2(run: Run, skeleton: Graph | None = None, regression: str = "linear") -> None:
    """A reconstruction: the paper gives no formula for its joint measure, and this uses dHSIC."""
    residuals = Residuals(run, regression)
    _brute_force(run, skeleton, residuals, residuals.jointly)


def _brute_force(run: Run, skeleton: Graph | None, residuals: Residuals, measure: Callable[[Parents], float]) -> None:
    fixed = begin(run, skeleton)
    refuse_many_edges(run, MOST_EDGES, "tries every orientation")
    edges = sorted(run.graph.undirected)
    best: dict[Pair, tuple[float, int]] = {}  # for each arrow, the cost and step of the best orientation that has it
    with run.stage(BRUTE_FORCE):
        #: for each way to orient the skeleton without a cycle:
        for dag in _orientations(run.graph.copy(), edges) if edges else ():
            run.tick()
            cost = measure(parents := families(dag))
            #: regress each node on its parents, and measure the dependence among the residuals  # orientation
            step = run.record(Kind.SCORE, ORIENTATION, nodes=list(parents), cost=cost)
            for arrow in dag.directed:
                best[arrow] = min(best.get(arrow, (inf, 0)), (cost, step))
        #: draw the orientation with the least  # orient
        for ends in edges:
            (cost, step, a, b), *reverse = sorted((*best[a, b], a, b) for a, b in (ends, ends[::-1]) if (a, b) in best)
            if reverse:
                run.orient(a, b, LEAST, (step, reverse[0][1]), margin=reverse[0][0] - cost)
            else:
                run.orient(a, b, ONLY)
    mark_guesses(run, residuals, fixed)


def _orientations(graph: Graph, edges: Sequence[Pair]) -> Iterator[Graph]:
    """The graph with these edges oriented in each acyclic way in turn."""
    if not edges:
        yield graph
        return
    for a, b in (edges[0], edges[0][::-1]):
        if b not in graph.ancestors(a):
            graph.orient(a, b)
            yield from _orientations(graph, edges[1:])
            graph.add(a, b)


@method(
    "bm-hsic",
    returns="directed graph",
    tables=("continuous",),
    summary="Orients each edge of a skeleton by ANM-HSIC, ignoring all the other columns.",
    assumes="no common cause of any edge's ends, seen or hidden; additive noise",
    source="Chen and Kaptein, arXiv:2305.16904; Mooij et al., JMLR 2016",
    caveat="A baseline that shows what AF mends: confounded edges mislead it, and it can draw a cycle.",
)
def bm_hsic(run: Run, skeleton: Graph | None = None, regression: str = "linear") -> None:
    judge, graph, guesses = Directions(run, "anm-hsic", regression), run.graph, []
    begin(run, skeleton)
    with run.stage(EACH_ALONE):
        #: for each edge:
        for x, y in sorted(graph.undirected):
            #: ask ANM-HSIC about its two ends  # direction
            ((step, lead, guess),) = judge.ask([(x, y, ())])
            a, b = (x, y) if lead > 0 else (y, x)
            #: point it as the method says  # orient
            if lead:
                run.orient(a, b, ALONE, step, margin=abs(lead))
                guesses += [(a, b)] if guess else []
            else:
                #: or leave it, if the method cannot tell  # undecided
                run.record(Kind.CONFLICT, UNDECIDED, x, y, because=step)
        if looped := graph.on_cycles():
            run.record(Kind.NOTE, CYCLE, nodes=looped)
        notice_guesses(run, guesses)
