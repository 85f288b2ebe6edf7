"""For a table with numbers in it: do straight lines fit the graph that was found with them?"""

from causal_nb.algorithms.score.boss import search_again
from causal_nb.algorithms.score.order import Order
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph
from causal_nb.run import Run
from causal_nb.run.models import ShapedScore, choose_model, refit

CHECK = Stage(
    "model",
    "Check the model",
    "The search took effects as straight lines. See whether another model explains the same columns better.",
)
UNNEEDED = Reason(
    "unneeded",
    "Remove {a} – {b}: {a} seemed to help only while the noise of {b} was taken as Gaussian. "
    "With its real shape, the score{given} is {cost} higher without the edge.",
)


def check_model(run: Run, order: Order) -> Order:
    """The best order under the model that suits the table."""
    lines = order.scores.score
    if not isinstance(lines, ShapedScore):
        return order
    with run.stage(CHECK):
        #: refit each node to its parents: with curves and a varying spread, on ranks, and with a scale for each row
        score = choose_model(run, lines, refit(order.scores, Graph(run.names, order.arrows), lines))
        #: if one of those clearly gains, search again with it  # search
        if score is not lines:
            order = search_again(run, order, score)
        #: remove each parent that does not pay its cost once the noise has its real shape  # unneeded
        for node in run.names:
            drop_unneeded(run, order, score, node)
    return order


def drop_unneeded(run: Run, order: Order, score: ShapedScore, node: str) -> None:
    while parents := sorted(order.parents[node]):
        margins = score.margins(run.trace.index_of[node], order.scores.numbered(order.parents[node]))
        run.tick()
        losing = [(m, x) for m, x in zip(margins, parents) if m < 0 and not run.knowledge.requires_edge(x, node)]
        if not losing:
            return
        margin, parent = min(losing)
        order.parents[node] -= {parent}
        run.remove(parent, node, UNNEEDED, (), sorted(order.parents[node]), cost=-margin)
