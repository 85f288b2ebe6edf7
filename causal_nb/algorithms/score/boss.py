"""The search over orders, as the trace tells it: each move that was kept, and the edges that it changed."""

from collections import deque
from collections.abc import Iterable
from random import Random

from causal_nb.algorithms.score.order import Candidates, Order
from causal_nb.algorithms.score.order_moves import improve
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, pair
from causal_nb.run import Run
from causal_nb.run.scores import TIE, LocalScore, Scores

SEARCH = Stage(
    "search",
    "Search the orders",
    "Put the columns in a row, causes first. Each takes the parents that score best among the candidates before it.",
)
LINE_UP = Reason("line-up", "Each node took its best parents in the order {nodes}.", aside=True)
RESTART = Reason("restart", "Shuffling {nodes} and searching again raised the score by {rise}.", aside=True)
FIRST_KEPT = Reason("first-kept", "The search from the reverse order did no better, so the graph before it returns.")
CHOSEN = Reason("chosen", "Add {a} – {b}: in the order then being tried, {a} is among the best parents for {b}.")
DROPPED = Reason("dropped", "Remove {a} – {b}: in the order then being tried, {b} scores better without {a}.")
TOO_DENSE = Reason(
    "notice",
    "The graph is so dense that the search did not try every move. A hidden cause of many columns can make it so.",
)


def search(run: Run, order: Order) -> None:
    """Improve the order as far as it will go. The run's graph follows its skeleton."""
    with run.stage(SEARCH):
        #: line the nodes up; each takes its best parents among earlier candidates  # line-up
        step = run.record(Kind.NOTE, LINE_UP, nodes=order.nodes)
        redraw(run, order, run.names, step)
        follow(run, order, run.names)
        if order.exhausted:
            run.record(Kind.NOTE, TOO_DENSE)
        random = Random(run.seed)
        #: shuffle each tangle of triangles, search again, and keep that if it gains  # restart
        for tangle in tangles(run.graph):
            failures = 0
            while failures < order.scores.score.restarts and not order.exhausted:
                failures = 0 if restart(run, order, tangle, random) else failures + 1


def search_again(run: Run, order: Order, score: LocalScore, candidates: Candidates | None = None) -> Order:
    """Carry on under another score, by default among the same candidates."""
    new = Order(Scores(run, score), order.nodes, order.parents)
    new.offer(candidates or {node: order.search[node].candidates for node in run.names})
    search(run, new)
    return new


def second_start(run: Run, order: Order) -> Order:
    """Search afresh from the reverse order, and keep the better of the two ends."""
    if order.exhausted:
        return order
    other = Order(order.scores, order.nodes)
    other.rearrange(order.nodes[::-1], order.scores.required)
    other.offer({node: order.search[node].candidates for node in run.names})
    #: search once more, from the reverse order
    search(run, other)
    rise = sum(order.scores.worth(n, other.parents[n]) - order.scores.worth(n, order.parents[n]) for n in run.names)
    if rise > TIE:
        return other
    #: go back to the first graph unless the second scores better  # first-kept
    redraw(run, order, run.names, run.record(Kind.NOTE, FIRST_KEPT))
    return order


def follow(run: Run, order: Order, nodes: list[str]) -> None:
    #: until nothing gains, make these moves, and redraw after each:
    for move in improve(order, nodes):
        #: slide each node to the place where the total score is highest  # slide
        #: offer each node the outsiders that would add most to its score  # widen
        #: turn each edge round, let the nodes near it slide, and keep that if it gains  # turn
        step = run.record(Kind.NOTE, move.reason, move.a, move.b, move.nodes, rise=move.rise)
        redraw(run, order, move.changed, step)


def tangles(graph: Graph) -> list[list[str]]:
    """Each cluster of triangles, with its neighbours. A wrong order shows as these: it needs extra edges to fit."""
    shielded = Graph(undirected=[(a, b) for a, b in graph.edges if set(graph.neighbours(a)) & set(graph.neighbours(b))])
    clusters, left = [], set(shielded.nodes)
    for node in shielded.nodes:
        if node in left:
            clusters.append(cluster := {node, *shielded.distances(node)})
            left -= cluster
    return [sorted(cluster.union(*map(graph.neighbours, cluster))) for cluster in clusters if len(cluster) > 3]


def restart(run: Run, order: Order, tangle: list[str], random: Random) -> bool:
    """Shuffle these nodes among their places and search from there. Go back unless that gains."""
    total, nodes, parents = order.total, order.nodes.copy(), order.parents.copy()
    instead = dict(zip(tangle, random.sample(tangle, len(tangle))))
    shuffled = [instead.get(node, node) for node in nodes]
    deque(improve(order, order.around(order.rearrange(shuffled)), widening=False), maxlen=0)
    if order.total <= total + TIE:
        order.rearrange(nodes, parents)
        return False
    changed = [node for node in run.names if order.parents[node] != parents[node]]
    redraw(run, order, changed, run.record(Kind.NOTE, RESTART, nodes=tangle, rise=order.total - total))
    follow(run, order, changed)
    return True


def redraw(run: Run, order: Order, nodes: Iterable[str], because: int) -> None:
    """Bring the edges of these nodes in line with the order. They get no arrows yet: many orders score alike."""
    near = {pair(node, other) for node in nodes for other in (*order.parents[node], *run.graph.neighbours(node))}
    #: redraw the edges: add those to new parents, and remove those to old ones  # chosen dropped
    for ends in sorted(near):
        a, b = sorted(ends, key=order.place.__getitem__)
        if a in order.parents[b] and not run.graph.adjacent(a, b):
            run.add(a, b, CHOSEN, because)
        elif a not in order.parents[b] and run.graph.adjacent(a, b):
            run.remove(a, b, DROPPED, because)
