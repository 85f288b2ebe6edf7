"""The search over orders, as the trace tells it: each move that was kept, and the edges that it changed."""

from collections import deque
from collections.abc import Iterable
from math import inf
from random import Random

from causal_nb.algorithms.score.order import Candidates, Order
from causal_nb.algorithms.score.order_moves import improve
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, pair
from causal_nb.run import Run
from causal_nb.run.scores import TIE
from causal_nb.thresholds import RESTARTS

SEARCH = Stage(
    "search",
    "Search the orders",
    "Put the columns in a row, causes first. Each takes the parents that score best among the candidates before it.",
)
RESTARTS_STAGE = Stage(
    "restarts", "Restart", "A wrong order needs extra edges to fit the data, and those show as tangles of triangles."
)
LINE_UP = Reason("line-up", "Each node took its best parents in the order {nodes}.", aside=True)
RESTART = Reason("restart", "Shuffling {nodes} and searching again raised the score by {rise}.", aside=True)
CHOSEN = Reason("chosen", "Add {a} – {b}: in the order then being tried, {a} is among the best parents for {b}.")
DROPPED = Reason("dropped", "Remove {a} – {b}: in the order then being tried, {b} scores better without {a}.")


def search(run: Run, order: Order, candidates: Candidates, turning: bool) -> None:
    """Offer these candidates, and improve the order until no move gains. The run's graph follows its skeleton."""
    order.offer(candidates)
    with run.stage(SEARCH):
        #: line the nodes up; each takes its best parents among earlier candidates  # line-up
        step = run.record(Kind.NOTE, LINE_UP, nodes=order.nodes)
        redraw(run, order, order.nodes, step)
        follow(run, order, order.nodes.copy(), turning)


def restart(run: Run, order: Order, turning: bool) -> None:
    """Look for a better order than any that the moves can reach from this one."""
    random, order.patience = Random(run.seed), inf
    with run.stage(RESTARTS_STAGE):
        #: for each tangle of triangles, until a shuffle has failed three times in a row:
        for tangle in tangles(run.graph, order):
            failures = 0
            while failures < RESTARTS and not order.exhausted:
                failures = 0 if shuffle(run, order, tangle, random, turning) else failures + 1


def follow(run: Run, order: Order, nodes: list[str], turning: bool) -> None:
    #: until nothing gains, make these moves, and redraw after each:
    for move in improve(order, nodes, turning=turning):
        #: slide each node to the place where the total score is highest  # slide
        #: offer each node the outsiders that would add most to its score  # widen
        #: bring forward each node that a node before it would gain by, with its causes  # fetch
        #: turn each edge round, let the nodes near it slide, and keep that if it gains  # turn
        step = run.record(Kind.NOTE, move.reason, move.a, move.b, move.nodes, rise=move.rise)
        redraw(run, order, move.changed, step)


def tangles(graph: Graph, order: Order) -> list[list[str]]:
    """Each cluster of triangles, with its neighbours."""
    shielded = Graph(undirected=[(a, b) for a, b in graph.edges if set(graph.neighbours(a)) & set(graph.neighbours(b))])
    clusters, left = [], set(shielded.nodes)
    for node in order.in_turn(left):
        if node in left:
            clusters.append(cluster := {node, *shielded.distances(node)})
            left -= cluster
    return [order.in_turn(cluster.union(*map(graph.neighbours, cluster))) for cluster in clusters if len(cluster) > 3]


def shuffle(run: Run, order: Order, tangle: list[str], random: Random, turning: bool) -> bool:
    """Whether a search from a shuffle of these nodes gains. If not, the order is put back."""
    total, nodes, families = order.total, order.nodes.copy(), order.families.copy()
    #: shuffle its nodes among their places, and make moves until none gains
    instead = dict(zip(tangle, random.sample(tangle, len(tangle))))
    shuffled = [instead.get(node, node) for node in nodes]
    deque(improve(order, order.around(order.rearrange(shuffled)), widening=False, turning=turning), maxlen=0)
    #: go back unless the score is now higher
    if order.total <= total + TIE:
        order.rearrange(nodes, families)
        return False
    changed = [node for node in nodes if order.families[node] is not families[node]]
    #: otherwise keep the new order  # restart
    step = run.record(Kind.NOTE, RESTART, nodes=tangle, rise=order.total - total)
    redraw(run, order, changed, step)
    follow(run, order, changed, turning)
    return True


def redraw(run: Run, order: Order, nodes: Iterable[str], because: int) -> None:
    """Bring the edges of these nodes in line with the order. They get no arrows yet: many orders score alike."""
    near = {pair(node, other) for node in nodes for other in (*order.parents(node), *run.graph.neighbours(node))}
    #: redraw the edges: add those to new parents, and remove those to old ones  # chosen dropped
    for ends in sorted(near):
        a, b = sorted(ends, key=order.place.__getitem__)
        if a in order.parents(b) and not run.graph.adjacent(a, b):
            run.add(a, b, CHOSEN, because)
        elif a not in order.parents(b) and run.graph.adjacent(a, b):
            run.remove(a, b, DROPPED, because)
