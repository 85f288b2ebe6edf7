"""From a skeleton to a PAG, on a run: circles, the arrowheads of colliders, and then Zhang's rules."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from causal_nb.algorithms.constraint.meek import Arrow
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair
from causal_nb.graph.zhang import Pag, Path, apply_rules
from causal_nb.run import Run

CIRCLES = Stage(
    "circles",
    "Circles",
    "With hidden causes, each end of an edge is a question of its own. A circle says that it is still open.",
)
RULES = Stage("zhang", "Zhang's rules", "Some marks follow from the others, whatever is hidden.")
CIRCLE = Reason("circle", "Put a circle at {b} on its edge with {a}: whether {b} causes {a} is open so far.")
KNOWN = {
    "tail": Reason("required", "Put a tail at {b}: your knowledge requires {b} → {a}."),
    "arrow": Reason("one-way", "Put an arrowhead at {b}: your knowledge rules out {b} → {a}."),
}
COLLIDER = Reason(
    "collider", "Put an arrowhead at {b}, which is no cause of {a}: it is not needed to separate {a} from {0}."
)
CLAIMS = {"arrow": "Put an arrowhead at {b}, which is no cause of {a}", "tail": "Put a tail at {b}, which causes {a}"}
SELECTED = "Put a tail at {b}, which causes {a} or the selection of the rows"
GROUNDS = {
    1: "{1} has an arrowhead from {0}, and is no collider between {0} and {2}",
    2: "with the marks on the way from {0} through {1} to {2}, the opposite would close a cycle",
    3: "{1} causes {0} or {2}, and {b} causes neither",
    4: "the path along {nodes} is discriminating, so the sets that separate its ends settle its last marks",
    5: "any arrowhead on the cycle along {nodes} would make a new collider or a directed cycle",
    6: "the edge {0} – {1} has two tails, so no arrowhead may meet it",
    7: "the edge from {0} has a tail there, and {1} is no collider between {0} and {2}",
    8: "it causes {2} by way of {1}",
    9: "an arrowhead there would direct the path along {nodes}, and so close a cycle",
    10: "it causes one of the two ends of the path along {nodes}, and both of those cause {a}",
}
REASONS = {
    (rule, mark): Reason(
        f"rule-{rule}",
        f"{SELECTED if 5 <= rule <= 7 else claim} (Zhang's rule {rule}): {grounds}.",
        role=Role.PATH,
    )
    for rule, grounds in GROUNDS.items()
    for mark, claim in CLAIMS.items()
}
CYCLE = "A rule points to {a} → {b}, but that would close a cycle, so the circle stays."
OPEN = Reason(
    "open",
    "No collider or rule settles the circles that are left, so those ends stay open.",
    role=Role.UNDIRECTED,
)


class Verdict(NamedTuple):
    """Whether a node is a collider between two others, if that is known, and the steps that say so."""

    collider: bool | None
    because: tuple[int, ...] = ()


Judge = Callable[[str, str, str], Verdict]  # (x, z, y) → whether z is a collider between x and y


class TracedPag(Pag):
    """The run's graph, with each mark recorded."""

    def __init__(self, run: Run, judge: Judge):
        super().__init__(run.graph)
        self.run, self.judge, self.refused = run, judge, set[Pair]()

    def is_collider(self, x: str, z: str, y: str) -> bool | None:
        return self.judge(min(x, y), z, max(x, y)).collider

    def draw(self, rule: int, end: Pair, mark: str, nodes: Path, premises: Sequence[Pair]) -> None:
        run, (a, b) = self.run, end
        run.tick()
        because = [run.oriented_at[premise] for premise in premises]
        if rule in (1, 3, 4, 7):  # these rest on one triple
            x, z, y = nodes[0], *nodes[-2:]
            because += self.judge(min(x, y), z, max(x, y)).because
        cause, effect = (a, b) if mark == "arrow" else (b, a)
        if {mark, self.mark(b, a)} != {"tail", "arrow"} or effect not in run.graph.ancestors(cause):
            run.mark(a, b, mark, REASONS[rule, mark], because, nodes)
        elif end not in self.refused:
            self.refused.add(end)
            run.record(Kind.CONFLICT, Reason(f"rule-{rule}", CYCLE), cause, effect, because=because)


def draw_circles(run: Run) -> None:
    with run.stage(CIRCLES):
        #: for each end of each edge:
        for a, b in (end for edge in run.graph.edges for end in (edge, edge[::-1])):
            #: put the mark that your knowledge settles  # required one-way
            if known := run.known_mark(a, b):
                run.mark(a, b, known, KNOWN[known])
            #: or else a circle  # circle
            else:
                run.mark(a, b, "circle", CIRCLE)


def draw_arrowheads(run: Run, claims: Mapping[Pair, Arrow]) -> None:
    """Two claims never clash here: an edge may have an arrowhead at both ends."""
    #: put the arrowheads that are claimed: Z causes neither X nor Y  # collider
    for (a, b), (reason, because, nodes, numbers) in claims.items():
        if run.graph.mark(a, b) == "circle":
            run.mark(a, b, "arrow", reason, because, nodes, **numbers)


def zhang(run: Run, judge: Judge, selection_bias: bool = True) -> None:
    with run.stage(RULES):
        apply_rules(TracedPag(run, judge), selection_bias)
        #: leave the other circles  # open
        run.record(Kind.NOTE, OPEN)
