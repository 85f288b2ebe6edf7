"""Three-phase dependency analysis (Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002)."""

from itertools import combinations
from math import inf

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.orientation import orient_by_tests
from causal_nb.algorithms.constraint.separating import largest_set
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import reachable
from causal_nb.run import Answer, Run
from causal_nb.run.background_knowledge import apply_knowledge

SEPARATE = """
to separate X and Y, for each end, smaller pool first:
    S = its pool: its neighbours that lie on a path to the other end
    while S does not separate them, drop the member that leaves the least information;  # test
        give up if every drop raises it"""
DRAFT = Stage(
    "draft",
    "Draft",
    "A first guess: the tree that holds the most information.",
    """test every pair, and rank the dependent ones by mutual information  # test
down that list, link each pair that no path joins yet  # draft""",
)
THICKEN = Stage(
    "thicken",
    "Thicken",
    "Add an edge wherever the paths already drawn cannot account for a dependence.",
    "for each dependent pair left over, link it unless it can be separated  # thicken" + SEPARATE,
)
THIN = Stage(
    "thin",
    "Thin, with pools {reach} deep",
    "An edge added early may be explained by paths that came later.",
    "for each edge with another path, weakest first, remove it if it can be separated  # thin required" + SEPARATE,
)
DRAFTED = Reason("draft", "Link {a} – {b}: they share {mi} nats of information, and no path joins them yet.")
THICKENED = Reason("thicken", "Link {a} – {b}: blocking the paths between them did not make them independent.")
THINNED = Reason("thin", "Remove {a} – {b}: other paths account for their dependence.")


@method(
    "tpda",
    returns="equivalence class",
    summary="Drafts a tree by mutual information, thickens it with the edges it cannot explain, then thins it.",
    assumes="no hidden common causes; monotone faithfulness: opening a path never lowers the information",
    source="Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002",
    caveat="Reconstructed from a third-party port. It separates by a test, not a threshold, and is oriented as PC is.",
)
def tpda(run: Run, alpha: float = 0.05, max_order: int | None = None) -> None:
    """A reconstruction. `max_order` bounds only the sets that vote on colliders."""
    run.alpha = alpha
    apply_knowledge(run)
    dependent = draft(run)
    with run.stage(THICKEN):
        for (x, y), test in dependent.items():
            if not run.graph.adjacent(x, y) and not separate(run, x, y, reach=1):
                run.add(x, y, THICKENED, test.step)
    for reach in (1, 2):
        with run.stage(THIN, reach=reach):
            for x, y in reversed(dependent):
                if run.graph.adjacent(x, y) and (apart := separate(run, x, y, reach)):
                    run.remove(x, y, THINNED, apart.step)
    orient_by_tests(run, largest_set(run, max_order))


def draft(run: Run) -> dict[Pair, Answer]:
    """Draw the maximum spanning forest. Returns the dependent pairs, most informative first."""
    with run.stage(DRAFT):
        pairs = [ends for ends in combinations(run.names, 2) if run.knowledge.allows_edge(*ends)]
        tests = [(ends, test) for ends, test in zip(pairs, run.ask((x, y, ()) for x, y in pairs)) if test.dependent]
        dependent = dict(sorted(tests, key=lambda entry: information(entry[1]), reverse=True))
        tree_of = {node: {node, *run.graph.distances(node)} for node in run.names}
        for (x, y), test in dependent.items():
            if y not in tree_of[x]:
                run.add(x, y, DRAFTED, test.step, mi=test.information)
                tree = tree_of[x] | tree_of[y]
                tree_of |= dict.fromkeys(tree, tree)
    return dependent


def separate(run: Run, x: str, y: str, reach: int) -> Answer | None:
    """A test that separates x and y, sought greedily: a quadratic number of sets, not an exponential one."""
    for given in sorted((pool(run.graph, x, y, reach), pool(run.graph, y, x, reach)), key=len):
        trials, last = [given] if given else [], inf
        while trials:
            best = min(run.ask((x, y, trial) for trial in trials), key=lambda t: (not t.independent, information(t)))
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
