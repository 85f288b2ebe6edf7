"""AF: orient a skeleton by peeling roots with any direction method (Chen and Kaptein, arXiv:2305.16904)."""

from collections.abc import Sequence
from itertools import combinations, count
from typing import NamedTuple

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.functional.skeleton import begin, notice_guesses
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import reachable
from causal_nb.run import CITests, Run
from causal_nb.run.directions import DirectionChoice, Directions, Judge, Judgement

AF = Stage(
    "af",
    "Peeling roots",
    "Nothing confounds a root's edges, so a method for pairs can be trusted on them. Peel the roots, and repeat.",
)
ROUND = Stage(
    "round",
    "Round {round}",
    "Round {round}: which of the remaining nodes has no cause among the others?",
    role=Role.ROUND,
)
CANDIDATE = Reason("candidate", "{a} is a candidate root: it wins against {nodes}, and loses to no neighbour.")
UNOPPOSED = Reason("candidate", "{a} is a candidate root: no remaining neighbour is known or judged to cause it.")
REJECTED = Reason(
    "descendant", "{a} is no root: it depends on the candidate {b}, and is judged its effect.", aside=True
)
STALL = Reason(
    "stall", "Every node lost somewhere, so a verdict is wrong. Take {a}, whose worst loss, {loss}, is least."
)
WON = Reason("af", "Point {a} → {b}: {a} is a root in round {round}, and won this edge by {margin}.")
FORCED = Reason(
    "af-forced",
    "Point {a} → {b}, against the verdict on this edge: round {round} stalled, and {a} was taken as its root. "
    "This arrow is a forced guess.",
)
UNDECIDED = Reason("af-undecided", "{a} – {b} gets no arrow from the direction method.", aside=True)
STALLED = Reason("af-stalled", "{a} – {b} gets no arrow: the verdict on it clashes with those on other pairs.")
PEELED = Reason("peeled", "Peel {a} in round {round}: from now on tests can condition on it, so it confounds nothing.")


class Loss(NamedTuple):
    size: float
    step: int


@method(
    "af",
    returns="DAG",
    summary="Orients a skeleton from the roots down, asking a direction method about one pair at a time.",
    assumes="no hidden common causes; faithfulness; what the direction method assumes",
    source="Chen and Kaptein, arXiv:2305.16904",
    caveat="A forced choice: on linear-Gaussian pairs its arrows are guesses. Categorical pairs get none.",
)
def af(
    run: Run,
    skeleton: Graph | None = None,
    direction: DirectionChoice = "anm-hsic",
    regression: str | None = None,
    alpha: float = 0.05,
    roots_only: bool = False,
) -> None:
    """The paper's Algorithm 2 or, with `roots_only`, its first round alone, which is Algorithm 1."""
    judge = Directions(run, direction, regression)
    if not (judge.conditional or roots_only):
        raise DataError(
            f"{judge.name!r} does not hold given other columns, which AF needs after its first round (the paper's "
            "second admissibility rule). Pass roots_only=True, or use a method such as 'likelihood'."
        )
    begin(run, skeleton)
    peel(run, run.tests(alpha, "hsic"), judge, force=True, rounds=1 if roots_only else None)


def peel(run: Run, tests: CITests, judge: Judge, force: bool = False, rounds: int | None = None) -> None:
    """Orient the run's undirected edges. Unless `force` is set, an edge lost in a stall keeps no arrow."""
    graph, remaining, guesses = run.graph, set(run.names), []
    with run.stage(AF):
        #: repeat, over the nodes not yet peeled:  # round
        for number in count(1) if rounds is None else range(1, rounds + 1):
            if not remaining:
                break
            with run.substage(ROUND, round=number):
                edges = [(x, y) for x in sorted(remaining) for y in graph.undirected_neighbours(x) if y in remaining]
                verdicts = _judge(run, judge, [(x, y) for x, y in edges if x < y], remaining)
                roots = _roots(run, tests, judge, verdicts, remaining)
                for x, y in edges:
                    if x in roots and (y not in roots or x < y):
                        _settle(run, x, y, verdicts[x, y], roots[x], force, number)
                        guesses += [(x, y)] if verdicts[x, y].guess and graph.has_arrow(x, y) else []
                #: peel the roots  # peel
                for root, because in roots.items():
                    run.record(Kind.PEEL, PEELED, root, because=because, round=number)
                remaining -= set(roots)
        notice_guesses(run, guesses)


def _judge(
    run: Run, judge: Judge, pairs: Sequence[Pair], remaining: set[str], aside: bool = False
) -> dict[Pair, Judgement]:
    """The verdict on each pair, from both ends' points of view."""
    #: ask the direction of each undirected edge, given its ends' peeled parents  # direction
    found = judge.ask([(x, y, blocking_set(run.graph, judge, x, y, remaining)) for x, y in pairs], aside)
    return dict(zip(pairs, found)) | {(y, x): v._replace(lead=-v.lead) for (x, y), v in zip(pairs, found)}


def blocking_set(graph: Graph, judge: Judge, x: str, y: str, remaining: set[str]) -> list[str]:
    """The two ends' peeled parents, and any shared neighbour that may be a common cause but will never get an arrow."""
    parents = {parent for end in (x, y) for parent in graph.parents(end) if parent not in remaining}
    shared = set(graph.neighbours(x)) & set(graph.neighbours(y))
    silent = {node for node in shared if node not in remaining or not judge.can_judge(node)}
    return sorted(parents | {node for node in silent if not graph.ancestors(node) & {x, y}})


def _roots(
    run: Run, tests: CITests, judge: Judge, verdicts: dict[Pair, Judgement], remaining: set[str]
) -> dict[str, int]:
    """This round's roots, each with the step that put it forward."""
    graph = run.graph
    free = [node for node in sorted(remaining) if remaining.isdisjoint(graph.parents(node))]
    losses: dict[str, list[Loss]] = {node: [] for node in remaining}
    wins: dict[str, list[str]] = {node: [] for node in remaining}
    for (x, y), verdict in sorted(verdicts.items()):
        if verdict.lead > 0:
            wins[x].append(y)
            losses[y].append(Loss(verdict.lead, verdict.step))
    #: a node that loses no edge, and has no arrow coming in, is a candidate root  # propose
    candidates = {
        node: run.record(Kind.PROPOSE, CANDIDATE if wins[node] else UNOPPOSED, node, nodes=wins[node])
        for node in free
        if not losses[node]
    }

    # A descendant lies along a path that goes against no arrow.
    peeled, judged = set(run.names) - remaining, filter(judge.can_judge, candidates)
    below = {node: reachable(graph, node, peeled, against_arrows=False) for node in judged}
    rivals = [
        (x, y) for x, y in combinations(below, 2) if not graph.adjacent(x, y) and (y in below[x] or x in below[y])
    ]
    #: test the candidates against each other  # test
    answers = tests.ask((x, y, blocking_set(graph, judge, x, y, remaining)) for x, y in rivals)
    dependent = {ends: test.step for ends, test in zip(rivals, answers) if test.dependent}
    #: where two are dependent, ask their direction in the same way, and reject the effect  # descendant
    for (x, y), verdict in sorted(_judge(run, judge, list(dependent), remaining, aside=True).items()):
        if verdict.lead > 0 and y in below[x]:
            step = run.record(Kind.REJECT, REJECTED, y, x, because=(dependent[min(x, y), max(x, y)], verdict.step))
            losses[y].append(Loss(verdict.lead, step))

    if roots := {node: step for node, step in candidates.items() if not losses[node]}:
        return roots
    root = min(free, key=lambda node: max(losses[node]).size)
    worst = max(losses[root])
    #: if none is left, take the node whose worst loss is smallest  # stall
    return {root: run.record(Kind.STALL, STALL, root, because=worst.step, loss=worst.size)}


def _settle(run: Run, root: str, other: str, verdict: Judgement, proposed: int, force: bool, number: int) -> None:
    #: point the roots' edges outward  # orient
    if verdict.lead > 0 or (verdict.lead < 0 and force):
        reason = WON if verdict.lead > 0 else FORCED
        run.orient(root, other, reason, (verdict.step, proposed), round=number, margin=verdict.lead)
    #: but leave an edge whose verdict clashes with the others  # af-stalled
    elif verdict.lead < 0:
        run.record(Kind.CONFLICT, STALLED, root, other, because=(verdict.step, proposed))
    else:
        #: or has none  # af-undecided
        run.record(Kind.CONFLICT, UNDECIDED, root, other, because=verdict.step)
