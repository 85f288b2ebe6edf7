"""What `discover` adds for a categorical table: missing labels, and effects that simply add up."""

from collections.abc import Iterable
from math import inf

from causal_nb.algorithms.score.boss import search_again, second_start
from causal_nb.algorithms.score.order import Candidates, Order
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, moral_graph
from causal_nb.run import Run
from causal_nb.run.information import Information
from causal_nb.run.models import completer, with_sums

CLEAR_LEAD = 10
DENSE = 4  # parents a node, on average: beyond this, sums would take minutes

GAPS = Stage(
    "gaps",
    "Missing labels",
    "Two graphs can be compared only on the same rows, so each missing label is drawn from the rest of its row.",
)
SUMS = Stage(
    "model",
    "Let effects add up",
    "A table needs rows for every mix of the parents' levels. A sum of one effect for each parent needs far fewer.",
)
FILLS = Reason("notice", "To score all graphs on the same rows, each missing label was drawn from the rest of its row.")
FILLED = Reason("filled", "Draw each missing label from its chances under the graph so far, given the rest of its row.")
ADDS_UP = Reason(
    "notice",
    "For {wins} of the {families} columns with several parents, adding up the parents' effects on the log odds "
    "fitted better than a full table. The final search let each column use either.",
)


def search_with_gaps(run: Run, order: Order, information: Information, near: Candidates) -> Order:
    """The first draws follow each node's two strongest edges to earlier nodes; the second, the graph then found."""
    guess: dict[str, Iterable[str]] = {}
    for node in run.names:
        earlier = [other for other in run.graph.neighbours(node) if order.place[other] < order.place[node]]
        strongest = sorted(earlier, key=lambda other: -information.between(node, other))[:2]
        guess[node] = strongest if order.scores(node, strongest) > -inf else ()
    complete = completer(run)
    with run.stage(GAPS):
        run.record(Kind.NOTE, FILLS)
        #: twice:
        for first in True, False:
            #: fill in the missing labels at random, under the graph so far  # filled
            run.record(Kind.NOTE, FILLED)
            #: search on the completed table
            order = search_again(run, order, complete(guess if first else order.parents), near if first else None)
        return second_start(run, order)


def try_sums(run: Run, order: Order) -> Order:
    """Sums are slow to fit, so they join only where the graph found with tables favours them, and only nearby."""
    if len(order.arrows) > DENSE * len(run.names) or not (score := with_sums(order.scores)):
        return order
    index_of = run.trace.index_of
    several = [node for node in run.names if len(order.parents[node]) > 1]
    leads = [score.lead(index_of[node], order.scores.numbered(order.parents[node])) for node in several]
    wins = [lead for lead in leads if lead > 0]
    if 2 * len(wins) <= len(leads) or sum(wins) < CLEAR_LEAD:
        return order
    with run.stage(SUMS):
        run.record(Kind.NOTE, ADDS_UP, wins=len(wins), families=len(leads))
        blankets = moral_graph(Graph(run.names, order.arrows))
        #: sums fit most nodes with several parents better than tables do, so search again with both  # search
        return search_again(run, order, score, {node: blankets.neighbours(node) for node in run.names})
