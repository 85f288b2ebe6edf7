"""A search over node orders: BOSS (Andrews et al., NeurIPS 2023) among candidates, with tucks to leave dead ends."""

from collections import deque
from collections.abc import Iterable, Iterator

from causal_nb.algorithms.orders import Candidates, Order, Passing
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Pair, pair
from causal_nb.run import Run
from causal_nb.run.scoring import TIE, Parents, Scores
from causal_nb.stats.local_score import LocalScore

WIDEN_BY = 3
PATIENCE = 1

SEARCH = Stage(
    "search",
    "Search the orders",
    "Put the columns in a row, causes first. Each takes the parents that score best among the candidates before it.",
    """line the nodes up; each takes its best parents among earlier candidates  # line-up
until nothing gains:
    slide each node to the place where the total score is highest  # move
    offer each node the outsiders that would add most to its score  # widen
    turn each edge round, let the nodes near it slide, and keep that if it gains  # turn
whenever parents change, redraw the edges  # chosen dropped""",
)
LINE_UP = Reason("line-up", "Each node took its best parents in the order {nodes}.", aside=True)
MOVE = Reason("move", "Sliding {a} past {b} in the order raised the score by {rise}.", aside=True)
TURN = Reason("turn", "Putting {a} before {b}, and letting others follow, raised the score by {rise}.", aside=True)
WIDEN = Reason("widen", "The candidates of {a} grew by {nodes}, which would add to its score.", aside=True)
CHOSEN = Reason("chosen", "Add {a} – {b}: with {a} earlier in the order, it is among the best parents for {b}.")
DROPPED = Reason(
    "dropped", "Remove {a} – {b}: with {a} earlier in the order, {b} scores better without it as a parent."
)


def search(run: Run, order: Order) -> None:
    """Improve the order until no slide, new candidate or turn gains. The run's graph follows its skeleton."""
    with run.stage(SEARCH):
        redraw(run, order, run.names, run.record(Kind.NOTE, LINE_UP, nodes=order.nodes))
        waiting, tried = run.names, dict[Pair, list[Parents]]()
        while waiting:
            for node, past, rise, changed in settle(order, waiting):
                redraw(run, order, changed, run.record(Kind.NOTE, MOVE, node, past, rise=rise))
            waiting = widen(run, order) or turn_edges(run, order, tried)


def search_again(run: Run, order: Order, score: LocalScore, candidates: Candidates | None = None) -> Order:
    """Carry on under another score, by default among the same candidates."""
    new = Order(Scores(run, score), order.nodes, order.parents)
    new.offer(candidates or {node: order.search[node].candidates for node in run.names})
    search(run, new)
    return new


def settle(order: Order, nodes: Iterable[str]) -> Iterator[tuple[str, str, float, list[str]]]:
    """Slide each node to its best place, and then those that this disturbs. Yields each move as it is made."""
    waiting = deque(nodes)
    while waiting:
        node, best, bar = waiting.popleft(), list[Passing](), TIE
        for forward in False, True:
            passed, last, falls = [], 0.0, 0
            for passing in order.slide(node, forward):
                passed.append(passing)
                if passing.gain > bar:
                    best, bar = passed.copy(), passing.gain + TIE
                falls += passing.gain < last - 1
                if falls >= PATIENCE:
                    break
                last = passing.gain
        if best:
            changed = order.move(node, best)
            waiting += [other for other in around(order, changed) if other not in waiting and other != node]
            yield node, best[-1].other, best[-1].gain, changed


def widen(run: Run, order: Order) -> list[str]:
    """Offer each node the outsiders that add most to its parents. Returns the nodes with new candidates."""
    changed = set()
    for node in run.names:
        ranked = sorted(order.gains(node, order.parents[node]), key=lambda offer: -offer[1])
        if best := [other for other, _ in ranked if other not in order.search[node].candidates][:WIDEN_BY]:
            changed.update(new := order.offer({node: best}))
            redraw(run, order, new, run.record(Kind.NOTE, WIDEN, node, nodes=best))
    return sorted(changed)


def turn_edges(run: Run, order: Order, tried: dict[Pair, list[Parents]]) -> list[str]:
    """Try each edge the other way round, unless that was tried with the same families near it.

    Returns the nodes that a successful turn disturbed.
    """
    disturbed = set()
    for parent, child in order.arrows:
        families = [order.parents[node] for node in around(order, [parent, child])]
        if parent not in order.parents[child] or tried.get((parent, child)) == families:
            continue
        tried[parent, child], total, order.history = families, order.total, []
        changed = around(order, tuck(order, parent, child))
        for *_, more in settle(order, [node for node in changed if node not in (parent, child)] + [parent, child]):
            changed += more
        if order.total > total + TIE:
            redraw(run, order, changed, run.record(Kind.NOTE, TURN, child, parent, rise=order.total - total))
            disturbed.update(changed)
        else:
            order.undo()
        run.tick()
    return sorted(disturbed)


def tuck(order: Order, parent: str, child: str) -> list[str]:
    """Put the child just before its parent, and with it its ancestors in between (Lam et al., UAI 2022)."""
    moving = [child]
    for node in moving:
        moving += [x for x in order.parents[node] if order.place[x] > order.place[parent] and x not in moving]
    if any(parent in order.scores.required[node] for node in moving):
        return []
    return [
        changed for node in sorted(moving, key=order.place.__getitem__) for changed in order.put_before(node, parent)
    ]


def around(order: Order, nodes: list[str]) -> list[str]:
    return sorted(set(nodes).union(*(order.parents[node] for node in nodes)))


def redraw(run: Run, order: Order, nodes: Iterable[str], because: int) -> None:
    """Bring the edges of these nodes in line with the order. They get no arrows yet: many orders score alike."""
    near = {pair(node, other) for node in nodes for other in (*order.parents[node], *run.graph.neighbours(node))}
    for ends in sorted(near):
        a, b = sorted(ends, key=order.place.__getitem__)
        if a in order.parents[b] and not run.graph.adjacent(a, b):
            run.add(a, b, CHOSEN, because)
        elif a not in order.parents[b] and run.graph.adjacent(a, b):
            run.remove(a, b, DROPPED, because)
