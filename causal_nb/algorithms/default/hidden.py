"""The mark that a hidden common cause leaves on a graph that was found by score."""

from collections.abc import Mapping
from math import log

from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Pair, pair
from causal_nb.run import CITests, Run

Sign = tuple[str, str, str, int]  # C, D, B, and the step of the test that separated D from B
CANCELLED = 15  # two real paths seldom cancel so well that an edge gains this many times its test's surprise

HIDDEN = Stage(
    "hidden",
    "Signs of a hidden cause",
    "No DAG fits A → B ← hidden → C ← D. The best one adds an edge D – B, though a test separates those two.",
)
TWO_COLLIDERS = Reason(
    "two-colliders",
    "The evidence on {a} and {b} disagrees. The score points {0} → {2} ← {1}, but {1} and {2} are dependent only "
    "given {0}, which points {1} → {0} ← {2}. A hidden cause of {0} and {2} explains both, with no edge {1} – {2}.",
)
DOUBTED = Reason("doubted", "Rub out the arrow {a} → {b}: a hidden cause could have made it.")
SUSPECT = Reason("notice", "{a} and {b} may share a hidden cause, so their edge has no arrow.")


def signs_of_hidden_causes(run: Run, tests: CITests, weighed: Mapping[Pair, int]) -> list[Sign]:
    """Read from the equivalence class, before any other arrows are drawn."""
    graph, allows = run.graph, run.knowledge.allows
    return [
        (c, d, b, test.step)
        for ends in sorted(graph.undirected)
        for c, d in (ends, ends[::-1])
        for b in graph.children(d)
        if graph.has_arrow(c, b) and allows(b, c) and allows(b, d) and not tests.separated(c, b)
        if (test := tests.sepset(d, b)) and not test.nodes and pair(d, b) in weighed
        if run.trace.event(weighed[pair(d, b)]).numbers["gain"] > CANCELLED * (1 - log(test.numbers["p_value"]))
    ]


def doubt(run: Run, signs: list[Sign]) -> None:
    if not signs:
        return
    with run.stage(HIDDEN):
        #: for each C → B ← D with C – D, where a test found D and B independent:
        for c, d, b, test_step in signs:
            run.record(Kind.NOTE, SUSPECT, c, b)
            #: that test speaks for B → C instead, so rub out both arrows  # two-colliders doubted
            for cause in c, d:
                conflict = run.record(Kind.CONFLICT, TWO_COLLIDERS, cause, b, (c, d, b), test_step)
                run.contested.add(pair(cause, b))
                if run.graph.has_arrow(cause, b):
                    run.unorient(cause, b, DOUBTED, conflict)
