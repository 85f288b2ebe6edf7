"""Direction methods that the user brings: a function, or a known graph."""

from collections.abc import Callable, Sequence
from inspect import signature
from numbers import Real

import numpy as np

from causal_nb.errors import DataError
from causal_nb.graph import Graph
from causal_nb.graph.separation import separated
from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.independence.oracle import Oracle


def from_function(function: Callable, name: str) -> Callable[[Question], Verdict]:
    """Wrap `function(x, y, given)`, or `function(x, y)`, which gets both columns' residuals on the blocking set."""
    parameters = signature(function).parameters
    needed = [p for p in parameters.values() if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    conditional = len(needed) == 3 or list(parameters)[2:3] == ["given"]
    try:
        signature(function).bind(*range(2 + conditional))
    except TypeError:
        raise DataError(f"The direction method {name!r} must take (x, y) or (x, y, given).") from None

    def judge(question: Question) -> Verdict:
        x, y, *given = (part.raw.astype(float) for part in (question.x, question.y, *question.given))
        if conditional:
            answer = function(x, y, np.column_stack(given) if given else np.empty((len(x), 0)))
        elif given:
            forward, backward = question.models
            answer = function(forward.cause.residual * x.std(), backward.cause.residual * y.std())
        else:
            answer = function(x, y)
        if isinstance(answer, bool | np.bool_):
            return Verdict(1.0 if answer else -1.0)
        if answer is None or isinstance(answer, Real):
            return Verdict(np.nan if answer is None else float(answer))
        raise DataError(
            f"The direction method {name!r} returned {answer!r} for {question.x.name!r} and {question.y.name!r}. "
            "Return a number that is positive when x causes y, or True, False or None."
        )

    return judge


def from_oracle(oracle: Oracle, x: str, y: str, given: Sequence[str]) -> Verdict:
    """The worst method that AF's proof allows: right where `given` leaves the pair unconfounded, otherwise wrong."""
    dag = oracle.dag
    cause, effect = (y, x) if y in dag.ancestors(x) else (x, y)
    back_doors = Graph(dag.nodes, [arrow for arrow in dag.directed if arrow[0] != cause])
    unconfounded = cause not in dag.ancestors(*given) and separated(back_doors, cause, effect, given)
    return Verdict(1.0 if (cause == x) == unconfounded else -1.0)
