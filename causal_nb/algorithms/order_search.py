"""A search over node orders: BOSS (Andrews et al., NeurIPS 2023) among candidates, with tucks to escape dead ends."""

from collections import deque
from collections.abc import Iterable, Iterator

from causal_nb.algorithms.orders import Order
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Pair, pair
from causal_nb.run import Run
from causal_nb.run.scoring import TIE

WIDEN_BY = 3

SEARCH = Stage(
    "search",
    "Search the orders",
    "Put the columns in a row, causes first. Each takes the parents that score best among the candidates before it.",
    """line the nodes up; each takes its best parents among earlier candidates  # first-order
until nothing gains:
    move each node to the place where the total score is highest  # move
    turn each edge round, let the nodes near it move, and keep that if it gains  # turn
    give each node the outsiders that would add most to its score  # widen
whenever parents change, redraw the edges  # chosen dropped""",
)
FIRST = Reason("first-order", "Start from an order that follows the skeleton outwards: {nodes}.", aside=True)
MOVE = Reason("move", "Moving {a} past {b} in the order raised the score by {rise}.", aside=True)
TURN = Reason(
    "turn", "Putting {a} before {b}, and letting the nodes near them move, raised the score by {rise}.", aside=True
)
WIDEN = Reason("widen", "Offering {a} more candidates ({nodes}) raised the score by {rise}.", aside=True)
CHOSEN = Reason("chosen", "Add {a} – {b}: in this order, {a} is among the parents that explain {b} best.")
DROPPED = Reason("dropped", "Remove {a} – {b}: in this order, {b} scores better without {a} as a parent.")


def search(run: Run, order: Order) -> None:
    """Improve the order until no move, turn or new candidate gains. The run's graph follows its skeleton."""
    with run.stage(SEARCH):
        redraw(run, order, run.names, run.record(Kind.NOTE, FIRST, nodes=order.nodes))
        waiting, widened = list(run.names), {}  # type: ignore[var-annotated]
        while waiting:
            for node, past, rise, changed in settle(order, waiting):
                redraw(run, order, changed, run.record(Kind.NOTE, MOVE, node, past, rise=rise))
            waiting = widen(run, order, widened) or turn_edges(run, order)


def settle(order: Order, nodes: Iterable[str]) -> Iterator[tuple[str, str, float, list[str]]]:
    """Move each node to its best place, and then those that this disturbs. Yields each move as it is made."""
    waiting = deque(nodes)
    while waiting:
        node, best, bar = waiting.popleft(), [], TIE
        for passed in order.slide(node, forward=False), order.slide(node, forward=True):
            for count, (gain, *_) in enumerate(passed, 1):
                if gain > bar:
                    best, bar = passed[:count], gain + TIE
        if best:
            changed = order.move(node, best)
            waiting += [other for other in around(order, changed) if other not in waiting and other != node]
            yield node, best[-1][1], best[-1][0], changed


def around(order: Order, nodes: list[str]) -> list[str]:
    return sorted(set(nodes).union(*(order.parents[node] for node in nodes)))


def tuck(order: Order, parent: str, child: str) -> list[str]:
    """Put the child just before its parent, and with it its ancestors in between (Lam et al., UAI 2022)."""
    moving, changed = [child], []
    for node in moving:
        moving += [x for x in order.parents[node] if order.place[x] > order.place[parent] and x not in moving]
    if any(parent in order.scores.required[node] for node in moving):
        return []
    for node in sorted(moving, key=order.place.__getitem__):
        changed += order.place_before(node, parent)
    return changed


def turn_edges(run: Run, order: Order) -> list[str]:
    """Try each edge the other way round. Returns the nodes whose parents changed for the better."""
    improved: list[str] = []
    for parent, child in arrows(order):
        if parent not in order.parents[child]:
            continue
        total, order.history = order.total, []
        changed = around(order, tuck(order, parent, child))
        for *_, more in settle(order, [node for node in changed if node not in (parent, child)] + [parent, child]):
            changed += more
        if order.total > total + TIE:
            redraw(run, order, changed, run.record(Kind.NOTE, TURN, child, parent, rise=order.total - total))
            improved += changed
        else:
            order.undo()
        run.tick()
    return sorted(set(improved))


def widen(run: Run, order: Order, widened: dict) -> list[str]:
    """Offer each node the outsiders that add most to its parents. Returns the nodes with new candidates."""
    changed = []
    for node in run.names:
        parents, inside = order.parents[node], {node, *order.search[node].candidates}
        if widened.get(node) == parents:
            continue
        widened[node], outsiders = parents, [other for other in run.names if other not in inside]
        bar, total = order.scores(node, parents), order.total
        ranked = sorted(zip(order.scores.grown(node, parents, outsiders), outsiders), key=lambda entry: -entry[0])
        if best := [other for value, other in ranked[:WIDEN_BY] if value > bar]:
            changed += (new := order.offer({node: best}))
            redraw(run, order, new, run.record(Kind.NOTE, WIDEN, node, nodes=best, rise=order.total - total))
    return sorted(set(changed))


def arrows(order: Order) -> list[Pair]:
    return sorted((parent, child) for child, parents in order.parents.items() for parent in parents)


def redraw(run: Run, order: Order, nodes: Iterable[str], because: int) -> None:
    """Bring the edges of these nodes in line with the order. They get no arrows yet: many orders score alike."""
    near = {pair(node, other) for node in nodes for other in (*order.parents[node], *run.graph.neighbours(node))}
    for ends in sorted(near):
        a, b = sorted(ends, key=order.place.__getitem__)
        if a in order.parents[b] and not run.graph.adjacent(a, b):
            run.add(a, b, CHOSEN, because)
        elif a not in order.parents[b] and run.graph.adjacent(a, b):
            run.remove(a, b, DROPPED, because)
