"""For a table with numbers in it: do straight lines fit the graph that was found with them?"""

from causal_nb.algorithms.order_search import search_again
from causal_nb.algorithms.orders import Order
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph
from causal_nb.run import Run
from causal_nb.stats.continuous_score import ShapedScore
from causal_nb.stats.noise import by_chance

CHECK = Stage(
    "model",
    "Check the model",
    "The search took effects as straight lines. See whether ranks or curves explain the same columns better.",
    """refit each node to its parents on ranks, and with curves and a varying spread
keep the lines unless another model clearly gains  # notice
if one does, search again with it  # search
drop each parent that does not pay its cost once the noise has its real shape  # unneeded""",
)
WHY = {
    "lines": "Neither curves nor ranks fitted clearly better.",
    "curves": "That raised the log likelihood by {curves} over straight lines.",
    "ranked-lines": "Ranks raised the log likelihood by {ranks}, as they do for skewed measurements.",
    "ranked-curves": "Ranks raised the log likelihood by {ranks}, and curves by a further {curves}.",
}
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
        score = choose_model(run, order, lines)
        if score is not lines:
            order = search_again(run, order, score)
        for node in run.names:
            drop_unneeded(run, order, score, node)
    return order


def choose_model(run: Run, order: Order, lines: ShapedScore) -> ShapedScore:
    dag, index_of, gains = Graph(run.names, order.arrows), run.trace.index_of, []
    ancestors = {node: dag.ancestors(node) for node in run.names}
    for node in run.names:
        # Under a model that fits, a node's noise is independent of all but its descendants.
        others = [x for x in run.names if x != node and node not in ancestors[x] and not dag.adjacent(x, node)]
        gains.append(
            lines.gains(index_of[node], tuple(index_of[x] for x in dag.parents(node)), [index_of[x] for x in others])
        )
        run.tick()
    by_ranks, by_curves, by_both = (float(sum(each)) for each in zip(*gains))
    clearly = lines.price + by_chance(lines.shapes.rows)
    ranks = by_ranks > by_curves + clearly
    by_curves = by_both if ranks else by_curves
    score = type(lines)(run.table, ranks, by_curves > clearly, lines) if ranks or by_curves > clearly else lines
    notice = Reason("notice", f"{score.says} {WHY[score.name]}")
    run.record(Kind.NOTE, notice, source=score.name, ranks=by_ranks, curves=by_curves)
    return score


def drop_unneeded(run: Run, order: Order, score: ShapedScore, node: str) -> None:
    index_of = run.trace.index_of
    while parents := sorted(order.parents[node]):
        margins = dict(zip(parents, score.margins(index_of[node], tuple(index_of[x] for x in parents))))
        run.tick()
        losing = [
            (margin, x) for x, margin in margins.items() if margin < 0 and not run.knowledge.requires_edge(x, node)
        ]
        if not losing:
            return
        margin, parent = min(losing)
        order.parents[node] -= {parent}
        run.remove(parent, node, UNNEEDED, (), sorted(order.parents[node]), cost=-margin)
