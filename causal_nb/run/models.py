"""The models among which the default method chooses."""

from collections.abc import Callable, Iterable, Mapping
from math import log

from causal_nb.events import Kind, Reason
from causal_nb.graph import Graph
from causal_nb.run.run import Run
from causal_nb.run.scores import Scores
from causal_nb.stats.scores.categorical import Dirichlet
from causal_nb.stats.scores.continuous import ModelGains, ShapedScore
from causal_nb.stats.scores.filling import Filling
from causal_nb.stats.scores.logistic import TableOrSum
from causal_nb.stats.scores.outlying_rows import evened_rows, row_scale_gain

WHY = {
    "lines": "Neither curves nor ranks fitted clearly better.",
    "gaussian": "The noise looks Gaussian, and neither curves nor ranks fitted clearly better.",
    "curves": "Straight lines with a constant spread fitted worse, by at least {curves} in log likelihood.",
    "ranked-lines": "Ranks raised the log likelihood by {ranks}, as they do for skewed measurements.",
    "ranked-curves": "Ranks raised the log likelihood by {ranks}, and curves by at least {curves} more.",
    "evened": "Some rows are far out in all columns at once, so each was divided by a scale of its own. "
    "That raised the log likelihood by {rows}.",
}


def refit(scores: Scores, dag: Graph, lines: ShapedScore) -> ModelGains:
    """What the other models gain over the whole graph."""
    run, numbered, gains = scores.run, scores.numbered, []
    ancestors = {node: dag.ancestors(node) for node in run.names}
    for at, node in enumerate(run.names):
        # Under a model that fits, a node's noise is independent of all but its descendants.
        others = [x for x in run.names if x != node and node not in ancestors[x] and not dag.adjacent(x, node)]
        gains.append(lines.gains(at, numbered(frozenset(dag.parents(node))), numbered(frozenset(others))))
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


def completer(run: Run) -> Callable[[Mapping[str, Iterable[str]]], Dirichlet]:
    """From each node's parents to a score on the table, with its missing labels drawn under that graph."""
    filling = Filling(run.table, run.seed)
    return lambda parents: Dirichlet(filling.draw(parents))


def with_sums(scores: Scores) -> TableOrSum | None:
    """The score that lets each node use a sum of effects in place of a table, if this one is of tables."""
    return TableOrSum(scores.score) if isinstance(scores.score, Dirichlet) else None
