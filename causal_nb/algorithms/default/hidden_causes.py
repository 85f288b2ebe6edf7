"""`discover(hidden=True)`: from the search's DAG to a PAG with only the marks that tests can stand behind.

Where a cause is hidden, the best DAG has extra edges in triangles. Tests take those out, as in FCIT (Ramsey, Andrews
and Spirtes, arXiv:2510.04263). Colliders and Zhang's rules then give the marks: first the firm ones, then the rest.
"""

from collections.abc import Iterable

from causal_nb.algorithms.constraint.meek import Arrow
from causal_nb.algorithms.constraint.pag import COLLIDER, Judge, Verdict, draw_arrowheads, draw_circles, zhang
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, Pair, equivalence_class, pair, unshielded
from causal_nb.graph.equivalence import Triple
from causal_nb.run import Answer, CITests, Run
from causal_nb.thresholds import ARROWHEAD, EXTRA_EDGE, HIDDEN_CAUSE, TAIL

EXTRA = Stage(
    "extra",
    "Edges that stand in for a hidden cause",
    "No DAG fits A → Y ← hidden → Z ← X. The best one adds an edge X → Y, although a test separates those two.",
)
WEIGH = Stage(
    "triples",
    "Weigh the triples",
    "Conditioning on a common effect makes its causes dependent. Conditioning on any other middle node parts them.",
)
FIRM = Stage("firm-marks", "Firm marks", "These rest only on triples that the tests settle clearly.")
GUESS = Stage("guessed-marks", "The best guess", "The other triples give more marks, but those only lean.")
STAND_IN = Reason(
    "stand-in",
    "Remove {a} – {b}: they are dependent only given {0}, so {0} is a collider between them, "
    "and something hidden may cause both {0} and {b}.",
)
GUESSED = Reason("collider", "Put an arrowhead at {b} for now: the search makes it a collider between {a} and {0}.")
LEANS = Reason("leans", "The mark at {b} only leans, so a circle takes its place: the tests under it are not clear.")


def allow_hidden_causes(run: Run, dag: Graph, tests: CITests) -> None:
    """The run's graph has the DAG's edges when this begins."""
    triples = Triples(dag, tests, remove_extra_edges(run, dag, tests))
    with run.stage(WEIGH):
        #: for each X – Z – Y with X and Y not adjacent, take the set that separates them in the DAG:
        #:     test X against Y given that set with Z, and given it without Z  # test
        triples.weigh(unshielded(run.graph))
    draw_circles(run)
    with run.stage(FIRM):
        #: take the triples where one of the two tests finds far more dependence than the other
        draw_marks(run, triples.firm_verdict, COLLIDER)
    still_open = [(a, b) for a in run.names for b in run.graph.neighbours(a) if run.graph.mark(a, b) == "circle"]
    with run.stage(GUESS):
        #: take all the triples, as the DAG has them
        draw_marks(run, triples.verdict, GUESSED)
        #: keep the new marks for the best guess, and put their circles back  # leans
        for a, b in still_open:
            if run.graph.mark(a, b) != "circle":
                run.lean(a, b, LEANS, run.oriented_at[a, b], mark="circle")


def lead(dependent: Answer, separated: Answer) -> float:
    """The first test's −log p over the second's. The 1 is what chance gives."""
    if not dependent.dependent or not (separated.dependent or separated.independent):
        return 0
    return dependent.strength[0] / (1 + separated.strength[0])


def remove_extra_edges(run: Run, dag: Graph, tests: CITests) -> dict[Pair, set[str]]:
    """Returns the set that separates the ends of each edge that went."""
    known, sepsets = equivalence_class(dag), {}

    def may_collide(x: str, z: str, y: str) -> bool:
        """Whether x *→ z ←* y fits the rest of the DAG's class, and so leaves a legal PAG."""
        if not dag.adjacent(x, z) or known.has_arrow(z, x) or z in known.ancestors(*known.parents(y)):
            return False
        free = "tail" not in (run.known_mark(x, z), run.known_mark(y, z), run.known_mark(y, x))
        return free and all(dag.adjacent(parent, y) for parent in known.parents(z))

    with run.stage(EXTRA):
        #: for each X → Y ← Z with X and Z adjacent, where Z may be a collider between X and Y:
        suspects = [(x, z, y) for x, y in sorted(dag.directed) for z in dag.parents(y) if may_collide(x, z, y)]
        #:     test X against Y given Y's other parents, with Z and without Z  # test
        answers = with_and_without(tests, {(x, z, y): set(dag.parents(y)) - {x} for x, z, y in suspects})
        for (x, z, y), (within, without) in answers.items():
            whole = all(run.graph.adjacent(*ends) for ends in ((x, y), (x, z), (z, y)))
            #: if they are independent without Z, and far from it with Z, remove X – Y  # stand-in
            if whole and without.independent and lead(within, without) >= EXTRA_EDGE:
                run.remove(x, y, STAND_IN, (without.step, within.step), [z])
                sepsets[pair(x, y)] = set(without.given)
    return sepsets


def with_and_without(tests: CITests, sets: dict[Triple, set[str]]) -> dict[Triple, tuple[Answer, Answer]]:
    """For each (x, z, y), the tests of x against y given its set with z, and without."""
    answers = tests.ask((x, y, given) for (x, z, y), held in sets.items() for given in (held | {z}, held - {z}))
    return dict(zip(sets, zip(answers[::2], answers[1::2])))


class Triples:
    """Says whether z is a collider between x and y, which are not adjacent: it is if their sepset lacks it."""

    def __init__(self, dag: Graph, tests: CITests, removed: dict[Pair, set[str]]):
        self.dag, self.tests, self.removed = dag, tests, removed
        self.depth = {node: len(some) for node, some in dag.ancestry().items()}
        self.answers: dict[Triple, tuple[Answer, Answer]] = {}

    def sepset(self, x: str, y: str) -> set[str]:
        """In a DAG, a node's parents separate it from all that come earlier."""
        return self.removed.get((x, y), set(self.dag.parents(max(x, y, key=self.depth.__getitem__))))

    def weigh(self, triples: Iterable[Triple]) -> None:
        self.answers |= with_and_without(self.tests, {(x, z, y): self.sepset(x, y) for x, z, y in triples})

    def verdict(self, x: str, z: str, y: str) -> Verdict:
        if (x, z, y) not in self.answers:  # the ends of a discriminating path
            self.weigh([(x, z, y)])
        return Verdict(z not in self.sepset(x, y), tuple(test.step for test in self.answers[x, z, y]))

    def firm_verdict(self, x: str, z: str, y: str) -> Verdict:
        verdict, (within, without) = self.verdict(x, z, y), self.answers[x, z, y]
        if verdict.collider:
            firm = lead(within, without) >= (HIDDEN_CAUSE if (x, y) in self.removed else ARROWHEAD)
        else:
            firm = lead(without, within) >= TAIL
        return verdict if firm else Verdict(None)


def draw_marks(run: Run, judge: Judge, reason: Reason) -> None:
    claims: dict[Pair, Arrow] = {}
    #: where the set that separates X and Y lacks Z, claim X *→ Z ←* Y
    for x, z, y in unshielded(run.graph):
        if (verdict := judge(x, z, y)).collider:
            for end, other in (x, y), (y, x):
                claims.setdefault((end, z), Arrow(reason, verdict.because, (other,)))
    draw_arrowheads(run, claims)
    #: apply Zhang's rules, but not those for selection bias  # zhang
    zhang(run, judge, selection_bias=False)
