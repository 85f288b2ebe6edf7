"""Grading the arrows: which of them the data bear out, and which only lean.

A score draws an arrow whenever one weak edge fails to pay its way, and real tables are full of weak edges. So an
arrow is firm only on positive evidence, and in a table that is crowded with borderline pairs it needs a second kind.
"""

from typing import NamedTuple

from causal_nb.algorithms.default.search import Found
from causal_nb.algorithms.score.order_moves import cost_of_reversal
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.evidence import above_clear_gap, determines, gain
from causal_nb.run.scores import TIE
from causal_nb.run.shapes import ShapeJudge
from causal_nb.thresholds import CONTRAST, FAR_NEARER, STRONG_EDGE, TIES_AGAINST, TIES_FIRM

GRADE = Stage(
    "grade",
    "Step 4: firm arrows",
    "The best graph has more arrows than the data can bear out. Keep those with clear evidence; the others only lean.",
    role=Role.FIRM,
)
FIRM = {
    "collider": "{a} and {0} look independent, but given {b} they depend on each other, by {contrast} in log "
    "likelihood. That is the mark of a common effect.",
    "screened": "{0} → {a} is settled, and what {0} tells about {b} ({contrast} in log likelihood) vanishes given {a}. "
    "So {a} passes it on.",
    "shape": "the shapes of the data clearly favour it.",
    "ties": "{b} is tied to the rest of the table far more closely than {a} is, as an effect is that inherits the ties "
    "of several causes.",
    "path": "settled arrows already lead from {a} to {b}, so the reverse would close a cycle.",
}
LEANS = {
    "weak": "the edge itself is too weak to rest an arrow on.",
    "dense": "the graph is so dense that hidden factors are likely, and those can put an arrow anywhere.",
    "bound": "one of the two is a function of a neighbour, or has one that is, and either could stand for the other.",
    "close": "the other direction fits as well.",
    "against": "the shapes of the data favour the reverse.",
    "faint": "it rests on {a} and {0} having no edge, and an edge too weak to show would undo it.",
    "follows": "it has no clear evidence of its own, and comes from other arrows or from a slight lead in shape.",
    "unbacked": "it has evidence, but {b} is no more closely tied to the rest of the table than {a} is.",
}
COST = " The best graph found with {b} → {a} scores {margin} lower."
DOUBTED = Reason(
    "doubted",
    "Rub out {a} → {b}. The best graph has it, but {a} is the more closely tied to the rest of the table, and in a "
    "table like this one such arrows are wrong as often as right.",
)
PASSES_ON = ("collider", "screened", "shape", "known")  # the grades that can bear the weight of a further arrow


class Grade(NamedTuple):
    key: str
    other: tuple[str, ...] = ()  # the third column in the evidence
    contrast: float = 0.0
    because: tuple[int, ...] = ()


def grade_arrows(run: Run, found: Found, judge: ShapeJudge) -> None:
    guess, settled, grades = run.graph.copy(), Graph(run.names), dict[Pair, str]()
    depth, order, model = {node: len(some) for node, some in guess.ancestry().items()}, found.order, found.model
    with run.stage(GRADE):
        #: see whether the table is crowded with pairs that are neither a strong edge nor a clear gap  # crowded
        crowded, hopeless = found.crowding.record(run), found.crowding.hopeless
        bound = {end for x, y in guess.edges if determines(model, x, y) or determines(model, y, x) for end in (x, y)}
        #: for each arrow A → B that your knowledge does not fix, causes first:
        for a, b in sorted(guess.directed, key=lambda arrow: (depth[arrow[1]], -depth[arrow[0]], arrow)):
            grade, lead = Grade("known"), model.ties[b] - model.ties[a]
            if run.knowledge.allows(b, a):
                #: it only leans if the graph is so crowded and dense that hidden factors are likely
                grade, margin = Grade("dense") if hopeless else evidence(found, judge, grades, a, b), None
                tied = bool(crowded) and grade.key in ("faint", "follows") and lead > TIES_FIRM
                #: see what the score would lose if it were turned round; it only leans if that is nothing
                if a in order.parents(b) and not hopeless:
                    at_stake = not crowded or tied or (grade.key in FIRM and lead >= 0)
                    margin = cost_of_reversal(order, a, b, settling=at_stake)
                if margin is not None and margin < TIE and grade.key not in ("weak", "shape", "against"):
                    grade = Grade("close")
                #: or if A or B fixes a neighbour's level, or is fixed by it
                if grade.key in FIRM and (a in bound or b in bound):
                    grade = Grade("bound")
                #: in a crowded table, that holds only if B is more closely tied to the other columns than A
                if crowded and grade.key in FIRM and lead < 0:
                    grade = Grade("unbacked", because=crowded)
                #: and it is enough there that B is far more closely tied, and the reverse costs an edge
                if tied and (margin or 0) > model.price:
                    grade = Grade("ties", because=crowded)
                #: it is firm, too, if firm arrows already lead from A to B
                if grade.key in LEANS and a in settled.ancestors(b):
                    grade = Grade("path")
                #: in a crowded table, rub it out if it is not firm and A is the more closely tied  # doubted
                if crowded and grade.key in ("weak", "close", "faint", "follows") and lead < TIES_AGAINST:
                    run.unorient(a, b, DOUBTED, crowded)
                else:
                    record(run, a, b, grade, margin)
            grades[a, b] = grade.key
            if grade.key not in LEANS:
                settled.orient(a, b)


def evidence(found: Found, judge: ShapeJudge, grades: dict[Pair, str], a: str, b: str) -> Grade:
    dag, model = found.dag, found.model
    cause, effect = (a, b) if dag.has_arrow(a, b) else (b, a)
    #: it only leans if its edge is weak
    if not gain(model, cause, effect, dag.parents(effect)) > STRONG_EDGE * model.price:
        return Grade("weak")
    #: it is firm if the shapes of the data clearly favour it, and leans if they favour the reverse  # direction
    if judge.can_judge(a) and judge.can_judge(b):
        given = [x for x in {*dag.parents(a), *dag.parents(b)} - {a, b} if cause not in dag.ancestors(x)]
        if (verdict := judge.verdict(a, b, given)).clear:
            return Grade("shape" if verdict.cause == a else "against", because=(judge.record(verdict, given, True),))
    #: it only leans if the best graph has the reverse
    if cause != a:
        return Grade("close")
    #: it is firm if A and another parent of B are independent, and clearly dependent given B
    rivals = [y for y in dag.parents(b) if y != a and not dag.adjacent(a, y)]
    size, rival = max(((contrast(found, a, y, b), y) for y in rivals), default=(0, ""))
    if size > CONTRAST:
        return Grade("collider", (rival,), size)
    #: or if a firm arrow enters A from a column that tells much about B, and nothing given A
    for source in dag.parents(a):
        if grades.get((source, a)) in PASSES_ON and not dag.adjacent(source, b):
            size = contrast(found, source, b, a)
            if size > CONTRAST:
                return Grade("screened", (source,), size)
    return Grade("faint", (rival,)) if rivals else Grade("follows")


def contrast(found: Found, x: str, y: str, middle: str) -> float:
    """How much more two columns with no edge depend on each other once `middle` joins or leaves what is given.

    It is 0 if they are not clearly independent to begin with, or at least far nearer to that than afterwards.
    """
    dag, order, model = found.dag, found.order, found.model
    x, y = sorted((x, y), key=order.place.__getitem__)
    before = above_clear_gap(model, x, y, dag.parents(y))
    rise = above_clear_gap(model, x, y, {*dag.parents(y)} ^ {middle}) - before
    return rise if rise > max(0, FAR_NEARER * before) else 0.0


def record(run: Run, a: str, b: str, grade: Grade, margin: float | None) -> None:
    cost, numbers = ("", {}) if margin is None else (COST, {"margin": margin})
    numbers |= {"contrast": grade.contrast} if grade.contrast else {}
    #: otherwise keep a firm arrow  # firm
    if grade.key in FIRM:
        reason = Reason("firm", f"{{a}} → {{b}} is firm: {FIRM[grade.key]}{cost}", role=Role.FIRM)
        run.record(Kind.NOTE, reason, a, b, grade.other, grade.because, "", **numbers)
    #: and let the others only lean  # leans
    else:
        reason = Reason("leans", f"{{a}} → {{b}} only leans: {LEANS[grade.key]}{cost}")
        run.lean(a, b, reason, grade.because, grade.other, "tail", **numbers)
