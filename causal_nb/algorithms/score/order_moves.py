"""The moves that improve an order: BOSS's slides (Andrews et al., NeurIPS 2023), turns, and more candidates."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from causal_nb.algorithms.score.order import Order, Passing
from causal_nb.events import Reason
from causal_nb.run.scores import TIE

FALL = 2  # a slide ends at a step that loses more than this: it is a turn's job to cross a dip
TURN_ADDS = 2  # edges at most: one that needs more seldom pays
WIDEN_BY = 3

SLIDE = Reason("slide", "Sliding {a} past {b} in the order raised the score by {rise}.", aside=True)
TURN = Reason("turn", "Putting {a} before {b}, and letting others follow, raised the score by {rise}.", aside=True)
WIDEN = Reason("widen", "The candidates of {a} grew by {nodes}, which would add to its score.", aside=True)


class Move(NamedTuple):
    """A move that was made, and the nodes whose parents it may have changed."""

    reason: Reason
    a: str
    b: str | None
    rise: float
    changed: list[str]
    nodes: Sequence[str] = ()


def improve(order: Order, nodes: Iterable[str], widening: bool = True) -> Iterator[Move]:
    """Starting from these nodes, make moves until none gains, the cheapest kind first."""
    waiting = list(nodes)
    unturned = set(waiting)
    while waiting:
        touched, wider = list[str](), list[str]()
        for move in slides(order, waiting):
            touched += move.changed
            yield move
        for move in widen(order) if widening and not order.exhausted else ():
            wider += move.changed
            yield move
        unturned.update(order.around(touched + wider))
        if not wider:
            for move in turns(order, unturned):
                wider += move.changed
                yield move
            unturned = set(wider)
        waiting = sorted(set(wider))


def slides(order: Order, nodes: Iterable[str]) -> Iterator[Move]:
    """Slide each node to its best place, and then those that this disturbs."""
    waiting = deque(nodes)
    while waiting:
        node, best, bar = waiting.popleft(), list[Passing](), TIE
        for forward in False, True:
            passed, last = [], 0.0
            for passing in order.slide(node, forward):
                if passing.gain < last - FALL:
                    break
                passed.append(passing)
                if (last := passing.gain) > bar:
                    best, bar = passed.copy(), last + TIE
        if best:
            changed = order.move(node, best)
            if not order.exhausted:
                waiting += [other for other in order.around(changed) if other not in waiting and other != node]
            yield Move(SLIDE, node, best[-1].other, best[-1].gain, changed)


def widen(order: Order) -> Iterator[Move]:
    """Offer each node the outsiders that add most to its parents."""
    for node in sorted(order.nodes):
        ranked, total = sorted(order.gains(node, order.parents[node]), key=lambda offer: -offer[1]), order.total
        if best := [other for other, _ in ranked if other not in order.search[node].candidates][:WIDEN_BY]:
            changed = order.offer({node: best})
            yield Move(WIDEN, node, None, order.total - total, changed, best)


def turns(order: Order, nodes: set[str]) -> Iterator[Move]:
    """Try each edge of these nodes the other way round, and take that back unless the slides after it gain."""
    for parent, child in order.arrows:
        if nodes.isdisjoint((parent, child)) or parent not in order.parents[child] or order.exhausted:
            continue
        total, edges, order.history = order.total, order.edges, []
        changed = tuck(order, parent, child)
        if order.edges <= edges + TURN_ADDS:
            others = set(changed).union(*(order.parents[node] for node in changed)) - {parent, child}
            for move in slides(order, [*sorted(others), parent, child]):
                changed += move.changed
        if order.total > total + TIE:
            yield Move(TURN, child, parent, order.total - total, order.around(changed))
        else:
            order.undo()


def tuck(order: Order, parent: str, child: str) -> list[str]:
    """Put the child just before its parent, and with it its ancestors in between (Lam et al., UAI 2022)."""
    moving = [child]
    for node in moving:
        moving += [x for x in order.parents[node] if order.place[x] > order.place[parent] and x not in moving]
    if any(parent in order.scores.required[node] for node in moving):
        return []
    return [each for node in sorted(moving, key=order.place.__getitem__) for each in order.put_before(node, parent)]
