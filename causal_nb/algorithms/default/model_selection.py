"""For a table with numbers in it: do straight lines fit the graph that was found with them?"""

from math import log

from causal_nb.algorithms.score.boss import search_again
from causal_nb.algorithms.score.order import Order
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph
from causal_nb.run import Run
from causal_nb.stats.scores.continuous import ModelGains, ShapedScore
from causal_nb.stats.scores.outlying_rows import evened_rows, row_scale_gain

CHECK = Stage(
    "model",
    "Check the model",
    "The search took effects as straight lines. See whether another model explains the same columns better.",
    """refit each node to its parents: with curves and a varying spread, on ranks, and with a scale for each row
keep the lines unless one of those clearly gains  # notice
if one does, search again with it  # search
drop each parent that does not pay its cost once the noise has its real shape  # unneeded""",
)
WHY = {
    "lines": "Neither curves nor ranks fitted clearly better.",
    "gaussian": "The noise looks Gaussian, and neither curves nor ranks fitted clearly better.",
    "curves": "Straight lines with a constant spread fitted worse, by at least {curves} in log likelihood.",
    "ranked-lines": "Ranks raised the log likelihood by {ranks}, as they do for skewed measurements.",
    "ranked-curves": "Ranks raised the log likelihood by {ranks}, and curves by at least {curves} more.",
    "evened": "Some rows are far out in all columns at once, so each was divided by a scale of its own. "
    "That raised the log likelihood by {rows}.",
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
        score = choose_model(run, lines, refit(run, order, lines))
        if score is not lines:
            order = search_again(run, order, score)
        for node in run.names:
            drop_unneeded(run, order, score, node)
    return order


def refit(run: Run, order: Order, lines: ShapedScore) -> ModelGains:
    """What the other models gain over the whole graph."""
    dag, numbered, gains = Graph(run.names, order.arrows), order.scores.numbered, []
    ancestors = {node: dag.ancestors(node) for node in run.names}
    for at, node in enumerate(run.names):
        # Under a model that fits, a node's noise is independent of all but its descendants.
        others = [x for x in run.names if x != node and node not in ancestors[x] and not dag.adjacent(x, node)]
        gains.append(lines.gains(at, numbered(order.parents[node]), numbered(frozenset(others))))
        run.tick()
    return ModelGains(*(float(sum(each)) for each in zip(*gains)))


def choose_model(run: Run, lines: ShapedScore, gains: ModelGains) -> ShapedScore:
    by_rows, clearly = row_scale_gain(lines.shapes.columns) - gains.shape, 2 * lines.price
    ranks = gains.ranks > gains.curves + clearly
    by_curves = gains.ranked_curves if ranks else gains.curves
    if by_rows > ranks * gains.ranks + by_curves + clearly:
        score = ShapedScore(evened_rows(run.table))
        score.evened = score.gaussian = True  # what shape is left is the division's doing
    elif ranks or by_curves > lines.price:
        score = type(lines)(run.table, ranks, flexible=by_curves > lines.price, first=lines)
    elif run.table.kind == "continuous" and gains.shape < clearly + log(len(run.names)):
        score = ShapedScore(run.table, first=lines) if gains.shape else lines  # chance shapes steered the search
        score.gaussian = True
    else:
        score = lines
    notice = Reason(
        "notice", f"{score.says} {WHY['evened' if score.evened else 'gaussian' if score.gaussian else score.name]}"
    )
    run.record(Kind.NOTE, notice, source=score.name, ranks=gains.ranks, curves=by_curves, rows=by_rows)
    return score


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
