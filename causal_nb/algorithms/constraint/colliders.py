"""The colliders of a skeleton, by the majority rule (Colombo and Maathuis, JMLR 2014)."""

from collections.abc import Mapping

from causal_nb.algorithms.constraint.meek import Arrow, draw_together
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair, unshielded
from causal_nb.graph.equivalence import Triple
from causal_nb.run import CITests, Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.ci_tests import Vote

COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Where X – Z – Y has no edge X – Y, Z is a common effect (a v-structure) if X and Y are separated without it.",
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
        votes = majority_votes(run, tests, max_order)
        claims = claim_colliders(run, votes)
        #: draw all the claims together  # collider
        #: but skip those that clash  # conflict
        draw_together(run, claims)


def majority_votes(run: Run, tests: CITests, max_order: int | None) -> dict[Triple, Vote]:
    #: for each X – Z – Y with X and Y not adjacent:
    triples, neighbours = unshielded(run.graph), {node: run.graph.neighbours(node) for node in run.names}
    #:     test X against Y given every subset of X's or Y's neighbours  # test
    return dict(zip(triples, tests.votes(triples, neighbours, max_order)))


def claim_colliders(run: Run, votes: Mapping[Triple, Vote]) -> dict[Pair, Arrow]:
    claims: dict[Pair, Arrow] = {}
    #: for each such triple, count the sets that separate X from Y:
    for (x, z, y), vote in votes.items():
        count = {"inside": vote.within, "sets": vote.within + vote.without}
        #: if Z is in under half of them, claim X → Z ← Y
        if vote.within < vote.without:
            reason = COLLIDER if vote.within else CLEAR_COLLIDER
            for end, other in ((x, y), (y, x)):
                claims.setdefault((end, z), Arrow(reason, (vote.first_without,), (other,), count))
        #: if it is in over half, Z is no collider  # non-collider
        elif vote.within > vote.without:
            run.record(Kind.NOTE, NON_COLLIDER, x, y, [z], (), "", **count)
        #: otherwise leave the triple open  # ambiguous
        else:
            run.ambiguous.add((x, z, y))
            run.record(Kind.NOTE, AMBIGUOUS, x, y, [z], (), "", **count)
    return claims
