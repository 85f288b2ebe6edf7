"""Three-phase dependency analysis (Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002)."""

from itertools import combinations
from math import inf

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.colliders import orient_colliders
from causal_nb.algorithms.constraint.meek import meek
from causal_nb.clock import ticking
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import reachable
from causal_nb.run import Answer, CITests, Run
from causal_nb.run.background_knowledge import apply_knowledge

DRAFT = Stage("draft", "Draft", "A first guess: the tree that holds the most information.")
THICKEN = Stage("thicken", "Thicken", "Add an edge wherever the paths already drawn cannot account for a dependence.")
THIN = Stage("thin", "Thin, with pools {reach} deep", "An edge added early may be explained by paths that came later.")
DRAFTED = Reason("draft", "Link {a} – {b}: they share {mi} nats of information, and no path joins them yet.")
THICKENED = Reason("thicken", "Link {a} – {b}: blocking the paths between them did not make them independent.")
THINNED = Reason("thin", "Remove {a} – {b}: other paths account for their dependence.")


@method(
    "tpda",
    returns="equivalence class",
    summary="Drafts a tree by mutual information, thickens it with the edges it cannot explain, then thins it.",
    assumes="no hidden common causes; monotone faithfulness: opening a path never lowers the information",
    source="Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002",
    caveat="A reconstruction. It separates by a test, not a threshold, and is oriented as PC is.",
)
def tpda(run: Run, alpha: float = 0.05, max_order: int | None = None) -> None:
    """A reconstruction. `max_order` bounds only the sets that vote on colliders."""
    tests = run.tests(alpha)
    apply_knowledge(run)
    dependent = draft(run, tests)
    with run.stage(THICKEN):
        #: for each dependent pair X, Y with no edge:
        for (x, y), test in dependent.items():
            if not run.graph.adjacent(x, y) and not separate(run, tests, x, y, reach=1):
                #: if nothing separated them, link X – Y  # thicken
                run.add(x, y, THICKENED, test.step)
    for reach in (1, 2):
        with run.stage(THIN, reach=reach):
            #: for each edge X – Y, weakest first:
            for x, y in reversed(dependent):
                if run.graph.adjacent(x, y) and (apart := separate(run, tests, x, y, reach)):
                    #: if a set separated them, remove X – Y  # thin
                    run.remove(x, y, THINNED, apart.step)
    orient_colliders(run, tests, tests.largest_set(max_order))
    meek(run)


def draft(run: Run, tests: CITests) -> dict[Pair, Answer]:
    """Draw the maximum spanning forest. Returns the dependent pairs, most informative first."""
    with run.stage(DRAFT):
        pairs = [ends for ends in combinations(run.names, 2) if run.knowledge.allows_edge(*ends)]
        #: test every pair, and rank the dependent ones by mutual information  # test
        found = [(ends, test) for ends, test in zip(pairs, tests.ask((x, y, ()) for x, y in pairs)) if test.dependent]
        told = {ends: information(test) for ends, test in ticking(found)}
        dependent = dict(sorted(found, key=lambda entry: told[entry[0]], reverse=True))
        tree_of = {node: {node, *run.graph.distances(node)} for node in run.names}
        #: down that list, link each pair that no path joins yet  # draft
        for (x, y), test in dependent.items():
            if y not in tree_of[x]:
                run.add(x, y, DRAFTED, test.step, mi=test.information)
                tree = tree_of[x] | tree_of[y]
                tree_of |= dict.fromkeys(tree, tree)
    return dependent


def separate(run: Run, tests: CITests, x: str, y: str, reach: int) -> Answer | None:
    """A test that separates x and y, sought greedily: a quadratic number of sets, not an exponential one."""
    run.tick()
    graph = run.graph
    if run.knowledge.exogenous:  # they have no edges among them, but dependence may pass between them
        (graph := graph.copy()).connect(run.knowledge.exogenous)
    #: for the pool of each end (its neighbours on paths to the other), smaller first:
    for given in sorted((pool(graph, x, y, reach), pool(graph, y, x, reach)), key=len):
        trials, last = [given] if given else [], inf
        while trials:
            #: test X against Y given the pool, and again without the member whose loss leaves least information  # test
            best = min(tests.ask((x, y, trial) for trial in trials), key=lambda t: (not t.independent, information(t)))
            #: stop once they are independent, and give up if every loss raises the information
            if best.independent:
                return best
            if information(best) > last:
                break
            last = information(best) if best.dependent else inf  # an undecided test says nothing: try smaller sets
            trials = list(combinations(best.given, len(best.given) - 1)) if len(best.given) > 1 else []
    return None


def pool(graph: Graph, near: str, far: str, reach: int) -> tuple[str, ...]:
    """The nodes within `reach` (1 or 2) of one end on its paths to the other, the direct edge aside."""
    first = reachable(graph, far, {near}).intersection(graph.neighbours(near)) - {far}
    second = [reachable(graph, far, {near, node}).intersection(graph.neighbours(node)) for node in first if reach > 1]
    return tuple(sorted(first.union(*second) - {far}))


def information(test: Answer) -> float:
    """Rounded, so that rounding error breaks no tie. A test with no statistic is ranked by its p-value."""
    return round(test.information, 11) if test.information >= 0 else test.strength[0]
