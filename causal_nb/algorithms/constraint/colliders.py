"""The colliders of a skeleton, by the majority rule (Colombo and Maathuis, JMLR 2014)."""

from collections.abc import Mapping, Sequence

from causal_nb.algorithms.constraint.meek import Arrow, draw_together
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair, unshielded
from causal_nb.graph.equivalence import Triple
from causal_nb.run import Around, CITests, Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.ci_tests import Sepsets

COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Where X – Z – Y has no edge X – Y, Z is a common effect if X and Y are separated without it.",
)
COLLIDER = Reason(
    "collider",
    "Point {a} → {b}: {b} is in {inside} of the {sets} sets that separate {a} from {0}, so it is their common effect.",
)
CLEAR_COLLIDER = Reason(
    "collider", "Point {a} → {b}: no set that separates {a} from {0} holds {b}, so it is their common effect."
)
NON_COLLIDER = Reason(
    "non-collider",
    "{0} is in {inside} of the {sets} sets that separate {a} from {b}, so it is not their common effect.",
    aside=True,
)
AMBIGUOUS = Reason(
    "ambiguous",
    "{0} is in {inside} of the {sets} sets that separate {a} from {b}: it may or may not be a collider.",
    aside=True,
    role=Role.AMBIGUOUS,
)


def orient_colliders(run: Run, tests: CITests, max_order: int | None = None) -> None:
    apply_knowledge(run)
    with run.stage(COLLIDERS):
        #: for each X – Z – Y with X and Y not adjacent:
        triples, neighbours = unshielded(run.graph), {node: run.graph.neighbours(node) for node in run.names}
        #:     test X against Y given every subset of X's or Y's neighbours  # test
        sepsets = tests.all_sepsets(Around(neighbours, sorted({(x, y) for x, _, y in triples})), max_order)
        claims = vote(run, triples, sepsets)
        #: draw all the claims together  # collider
        #: but skip those that clash  # conflict
        draw_together(run, claims)


def vote(run: Run, triples: Sequence[Triple], sepsets: Mapping[Pair, Sepsets]) -> dict[Pair, Arrow]:
    """Put each unshielded triple to a vote of the sets that separate its ends. Returns the arrows that are claimed."""
    claims: dict[Pair, Arrow] = {}
    for x, z, y in triples:
        without = [step for given, step in sepsets[x, y].items() if z not in given]
        sets = len(sepsets[x, y])
        count = {"inside": sets - len(without), "sets": sets}
        #: if Z is in under half of the sets that separate them, claim X → Z ← Y
        if 2 * len(without) > sets:
            reason = COLLIDER if count["inside"] else CLEAR_COLLIDER
            for end, other in ((x, y), (y, x)):
                claims.setdefault((end, z), Arrow(reason, tuple(without[:3]), (other,), count))
        #: if it is in over half, Z is no collider  # non-collider
        elif 2 * len(without) < sets:
            run.record(Kind.NOTE, NON_COLLIDER, x, y, [z], (), "", **count)
        #: otherwise leave the triple open  # ambiguous
        else:
            run.ambiguous.add((x, z, y))
            run.record(Kind.NOTE, AMBIGUOUS, x, y, [z], (), "", **count)
    return claims
