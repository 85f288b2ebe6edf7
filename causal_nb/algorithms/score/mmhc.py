"""Max-min hill-climbing (Tsamardinos, Brown and Aliferis, Machine Learning 65, 2006)."""

from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple

from causal_nb.algorithms.blankets.mmpc import mmpc
from causal_nb.algorithms.blankets.search import Searches
from causal_nb.algorithms.blankets.spouses import corrected
from causal_nb.algorithms.blocked_edges import by_score, find_blocked_edges
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.score.best_dag import conclude
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.gains import Gains
from causal_nb.run.scores import TIE, Scores

TABU = 100  # the latest graphs, which the climb may not return to
PATIENCE = 15  # moves without a new best

CLIMB = Stage(
    "climb",
    "Climb",
    "Tests have said where edges may go. Now a score says which of them to keep, and which way they point.",
)
INSERT = Reason("insert", "Add {a} – {b}: the tests left them as neighbours, and the score changes by {change}.")
POINT = Reason("point", "Point {a} → {b} for now: that is how this move scored it.")
DELETE = Reason("delete", "Remove {a} → {b}: the best move on offer, it changes the score by {change}.")
REVERSE = Reason(
    "reverse", "Turn the edge round to {a} → {b}: the best move on offer, it changes the score by {change}."
)
TAKE_BACK = Reason("take-back", "Remove {a} → {b}, which the best graph lacks: the last moves found no better.")
PUT_BACK = Reason("put-back", "Point {a} → {b} again, as in the best graph: the last moves found no better.")


class Move(NamedTuple):
    """Take the arrow x → y out if it is there, and then `reverse` it or not; otherwise put it in."""

    loss: float  # minus the gain, so that the best move sorts first
    x: str
    y: str
    reverse: bool = False


@method(
    "mmhc",
    returns="equivalence class",
    summary="Finds each node's possible neighbours by tests (MMPC), then climbs a score among those edges.",
    assumes="no hidden common causes; faithfulness; with numbers, linear effects",
    source="Tsamardinos, Brown and Aliferis, Machine Learning 65, 2006",
    caveat="It bars the last 100 graphs, and stops after 15 moves with no new best. The paper's values may differ.",
)
def mmhc(run: Run, alpha: float = 0.05, max_order: int | None = None, score: str = "bic") -> None:
    """`score` is "bic", "bdeu" or "default", which is the score of the default method."""
    scores, tests = Scores(run, score), run.tests(alpha)
    tests.expect_pairs()
    neighbours = corrected(run, Searches(partial(mmpc, run, tests, tests.largest_set(max_order))), run.names)
    gains = Gains(scores, {node: sorted(others) for node, others in neighbours.items()})
    apply_knowledge(run)
    with run.stage(CLIMB):
        climb(run, gains)
    conclude(run, gains, find_blocked_edges(run, run.graph.copy(), by_score(scores, gains.candidates)))


def climb(run: Run, gains: Gains) -> None:
    """Tabu search on the run's graph, which stays a DAG and ends as the best one seen."""
    graph = run.graph
    moves = {y: sorted(moves_into(run, gains, y)) for y in run.names}
    recent = deque([best := frozenset(graph.directed)], TABU)
    behind, stale = 0.0, 0  # how far the score is below the best, and for how many moves it has been

    def outcome(move: Move) -> frozenset[Pair]:
        return recent[-1] ^ {(move.x, move.y), *[(move.y, move.x)] * move.reverse}

    #: until the latest moves have brought no new best graph:
    while stale < PATIENCE:
        #: choose the best move that leaves a DAG which was not seen lately
        ranked = sorted(chain.from_iterable(moves.values()))
        move = next((move for move in ranked if acyclic(graph, move) and outcome(move) not in recent), None)
        if move is None:
            break
        recent.append(outcome(move))
        make(run, move)
        behind, stale = behind + move.loss, stale + 1
        if behind < -TIE:
            best, behind, stale = recent[-1], 0, 0
        for node in sorted({move.x, move.y, *graph.children(move.x), *graph.children(move.y)}):
            moves[node] = sorted(moves_into(run, gains, node))
    #: go back to the best graph: remove the edges that it lacks  # take-back
    for a, b in sorted(graph.directed - best):
        if (b, a) not in best:
            run.remove(a, b, TAKE_BACK)
    #: and draw its arrows again  # put-back
    for a, b in sorted(best - graph.directed):
        run.orient(a, b, PUT_BACK)


def moves_into(run: Run, gains: Gains, y: str) -> Iterator[Move]:
    scores, parents = gains.scores, frozenset(run.graph.parents(y))
    yield from (Move(-gain, x, y) for x, gain in gains(y, parents, above=-inf) if not run.graph.adjacent(x, y))
    free = sorted(parents - scores.required[y])
    for x, without in zip(free, scores.each(y, [parents - {x} for x in free])):
        loss = scores(y, parents) - without
        yield Move(round(loss, 6), x, y)
        if (gain := dict(gains(x, frozenset(run.graph.parents(x)), above=-inf)).get(y)) is not None:
            yield Move(round(loss - gain, 6), x, y, reverse=True)


def acyclic(graph: Graph, move: Move) -> bool:
    if move.reverse:
        return move.x not in graph.ancestors(*graph.parents(move.y))
    return graph.has_arrow(move.x, move.y) or move.y not in graph.ancestors(move.x)


def make(run: Run, move: Move) -> None:
    (_, x, y, reverse), change = move, 0 - move.loss  # so that no change reads as -0
    #: it may reverse an arrow  # reverse
    if reverse:
        run.orient(y, x, REVERSE, change=change)
    elif run.graph.adjacent(x, y):
        #: or remove one  # delete
        run.remove(x, y, DELETE, change=change)
    else:
        #: or add an edge between two neighbours, and point it  # insert point
        run.orient(x, y, POINT, run.add(x, y, INSERT, change=change))
