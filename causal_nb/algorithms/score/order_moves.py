"""The moves that improve an order: BOSS's slides (Andrews et al., NeurIPS 2023), widening, fetches and turns."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from causal_nb.algorithms.score.order import Order, Passing
from causal_nb.clock import ticking
from causal_nb.events import Reason
from causal_nb.run.scores import TIE
from causal_nb.thresholds import FALL, MANY_PARENTS, PATIENCE, TURN_ADDS, WIDEN_BY

SLIDE = Reason("slide", "Sliding {a} past {b} in the order raised the score by {rise}.", aside=True)
TURN = Reason("turn", "Putting {a} before {b}, and letting others follow, raised the score by {rise}.", aside=True)
FETCH = Reason("fetch", "Bringing {a} and its causes before {b} raised the score by {rise}.", aside=True)
WIDEN = Reason("widen", "The candidates of {a} grew by {nodes}, which would add to its score.", aside=True)


class Move(NamedTuple):
    """A move that was made, and the nodes whose parents it may have changed."""

    reason: Reason
    a: str
    b: str | None
    rise: float
    changed: list[str]
    nodes: Sequence[str] = ()


def improve(order: Order, nodes: Iterable[str], widening: bool = True, turning: bool = True) -> Iterator[Move]:
    """Starting from these nodes, make moves until none gains, the cheapest kind first."""
    waiting = list(nodes)
    unturned = set(waiting)
    while waiting:
        touched, wider = list[str](), list[str]()
        for move in slides(order, waiting, far=turning and not order.tired):
            touched += move.changed
            yield move
        for move in widen(order) if widening and not order.exhausted else ():
            wider += move.changed
            yield move
        for move in fetches(order) if turning and not order.dense else ():  # there, nearly all are effects
            wider += move.changed
            yield move
        unturned.update(order.around(touched + wider))
        if turning and not wider:
            for move in turns(order, unturned):
                wider += move.changed
                yield move
            unturned = set(wider)
        waiting = order.in_turn(set(wider))


def slides(order: Order, nodes: Iterable[str], far: bool = False) -> Iterator[Move]:
    """Slide each node to its best place, and then those that this disturbs.

    A cause that stands after its effects has many parents. With `far`, no dip in the score stops it on the way back.
    """
    waiting = deque(nodes)
    while waiting:
        best: list[Passing] = []
        node, rise = waiting.popleft(), 0.0
        for forward in False, True:
            passed, last = [], 0.0
            fall = inf if far and not forward and len(order.parents(node)) >= MANY_PARENTS else FALL
            for other, gain, theirs, own in order.slide(node, forward, order.room(node, forward)):
                if gain < last - fall:
                    break
                passed.append((other, last := gain, theirs, own))
                if gain > rise + TIE:
                    best, rise, past = passed.copy(), gain, other
        if best:
            changed = order.move(node, best)
            if not order.exhausted:
                waiting += [other for other in order.around(changed) if other not in waiting and other != node]
            yield Move(SLIDE, node, past, rise, changed)


def widen(order: Order) -> Iterator[Move]:
    """Offer each node the outsiders that add most to its parents."""
    for node in order.families:
        if len(candidates := order.candidates[node]) + 1 < len(order.nodes):
            total, better = order.total, order.model.outsiders(order.families[node])
            if best := [other for other in better if other not in candidates][:WIDEN_BY]:
                changed = order.offer({node: best})
                yield Move(WIDEN, node, None, order.total - total, changed, best)


def fetches(order: Order) -> Iterator[Move]:
    """Bring forward each candidate that a node would gain by, and that is no effect of it, with its ancestors."""
    for node in order.families:
        for other in order.families[node].better:
            if other not in order.candidates[node] or other in order.before[node] or order.exhausted:
                continue
            if node in order.parents(other) or any(node in order.parents(x) for x in _due(order, node, other)):
                continue
            total, order.history = order.total, []
            changed = tuck(order, node, other)
            if order.total > total + TIE:
                yield Move(FETCH, other, node, order.total - total, changed)
                break
            order.undo()


def turns(order: Order, nodes: set[str]) -> Iterator[Move]:
    """Try each edge of these nodes the other way round, and take that back unless the slides after it gain."""
    for parent, child in order.arrows:
        if nodes.isdisjoint((parent, child)) or parent not in order.parents(child) or order.tired:
            continue
        total, edges, order.history = order.total, order.edges, []
        changed = tuck(order, parent, child)
        if changed and order.edges <= edges + TURN_ADDS:
            changed += settle(order, changed, parent, child, total)
        if order.total > total + TIE:
            yield Move(TURN, child, parent, order.total - total, order.around(changed))
        else:
            order.undo()
        order.patience += order.dense * (PATIENCE * (edges - order.edges) - 1)


def cost_of_reversal(order: Order, parent: str, child: str, settling: bool = True) -> float | None:
    """What the score loses if an edge is turned, and held so while its neighbours slide. None if it cannot be."""
    total, earlier, order.history = order.total, order.earlier, []
    if not (changed := tuck(order, parent, child)):
        return None
    order.earlier = {**earlier, parent: {child, *earlier.get(parent, ())}}
    if settling and not order.exhausted:
        settle(order, changed, parent, child, total)
    cost, order.earlier = total - order.total, earlier
    order.undo()
    return max(cost, 0)


def settle(order: Order, changed: list[str], parent: str, child: str, total: float) -> list[str]:
    """Slide the nodes that a tuck disturbed, the edge's own ends last. Returns those with new parents.

    `total` is the score from before the tuck.
    """
    others = set(changed).union(*map(order.parents, changed)) - {parent, child}
    moved = []
    for move in slides(order, [*order.in_turn(others), parent, child]):
        moved += move.changed
        if abs(order.total - total) < TIE:  # the turn has been undone
            break
    return moved


def tuck(order: Order, parent: str, child: str) -> list[str]:
    """Put the child just before its parent, and with it its ancestors in between (Lam et al., UAI 2022).

    Returns the nodes with new parents: none, if the knowledge forbids the move.
    """
    place = order.place
    return [each for node in _due(order, parent, child) for each in order.put(node, place[parent])]


def _due(order: Order, parent: str, child: str) -> list[str]:
    """The child and what must come before it, as far back as the parent, in order; none if that has to stay ahead."""
    moving, waiting, place = {child}, [child], order.place
    for node in ticking(waiting):
        due = order.earlier.get(node, set())
        if parent in due:
            return []
        waiting += (new := [x for x in (order.parents(node) | due) - moving if place[x] > place[parent]])
        moving.update(new)
    return sorted(moving, key=place.__getitem__)
