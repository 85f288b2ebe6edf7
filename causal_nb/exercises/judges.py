"""Exercises with many right answers, whose answer has to be tried out. Each judge returns a complaint, or None."""

from collections.abc import Callable
from functools import wraps
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from causal_nb import api, datasets, questions
from causal_nb.errors import DataError, Stop, known
from causal_nb.events import Kind
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import compare
from causal_nb.stats.independence.oracle import Oracle

Judge = Callable[[Any], str | None]
JUDGES: dict[str, Judge] = {}
TRIALS = 20  # enough that a coin toss does not pass


class Unanswered(Exception):
    """The learner's function still returns `...`."""


def tries_a_function(judge: Judge) -> Judge:
    """Register a judge that calls the learner's function. A crash there is feedback too, and stops no notebook."""

    @wraps(judge)
    def guarded(function: Any) -> str | None:
        if not callable(function):
            return "Pass the function itself, by its name and with no brackets."

        @wraps(function)
        def answering(*arguments: Any) -> Any:
            if (returned := function(*arguments)) is ...:
                raise Unanswered
            return returned

        try:
            return judge(answering)
        except (Unanswered, DataError):
            raise
        except Exception as error:
            return f"Trying your function raised `{type(error).__name__}`: {error}"

    JUDGES[judge.__name__] = guarded
    return guarded


def must_return(function: Callable, what: str) -> Callable:
    """The package takes None for "cannot tell". In an exercise it is a forgotten `return`."""

    @wraps(function)
    def returning(*arguments: Any) -> Any:
        if (returned := function(*arguments)) is None:
            raise DataError(f"Your function returned nothing. Its last line should be like `return {what}`.")
        return returned

    return returning


@tries_a_function
def spread_test(test: Callable) -> str | None:
    """Each pair is tried as it is and with y shuffled, so no look at one column alone can tell the two apart."""
    rng, test = np.random.default_rng(0), must_return(test, "p_value")

    def alarm(x: np.ndarray, y: np.ndarray) -> bool:
        return questions.ci_test(pd.DataFrame({"x": x, "y": y}), "x", "y", test=test).independent is False

    pairs = [(x, noise * (1 + 2 * np.abs(x))) for x, noise in rng.normal(size=(TRIALS, 2, 400))]
    if (false := sum(alarm(x, rng.permutation(y)) for x, y in pairs)) > TRIALS / 5:
        return (
            f"It called {false} of {TRIALS} independent pairs dependent. In those, y has a wider spread than x, but "
            "its size in a row has nothing to do with x in that row. Return the p-value of a test of that link."
        )
    if (true := sum(alarm(x, y) for x, y in pairs)) < TRIALS * 4 / 5:
        return f"It noticed only {true} of {TRIALS} pairs whose sizes are linked. Compare the sizes, row by row."
    return None


@tries_a_function
def unit_free_direction(method: Callable) -> str | None:
    rng, method = np.random.default_rng(0), must_return(method, "score")
    for units, story in (1, "in like units"), (1000, "with y multiplied by 1000"), (0.001, "with y divided by 1000"):
        right = 0
        for x, noise in rng.uniform(-1, 1, (TRIALS, 2, 2000)):
            y = units * (rng.choice([-1, 1]) * x + noise)
            forward, backward = (questions.direction(*pair, method).forward for pair in ((x, y), (y, x)))
            if forward == backward:
                return "It gives the same answer when x and y change places. The score should change its sign."
            right += forward is True
        if right < TRIALS * 9 / 10:
            return (
                f"On y = ±x + uniform noise, {story}, it said x → y in only {right} of {TRIALS} samples. "
                "The score should be positive when its first argument is the cause."
            )
    return None


@tries_a_function
def stop_at_third_removal(hook: Callable) -> str | None:
    oracle = Oracle(datasets.network("earthquake").graph)
    removals = 0
    for event in api.pc(oracle).trace:
        removals += event.kind == Kind.REMOVE
        try:
            hook(event)
        except Stop:
            on_time = removals == 3 and event.kind == Kind.REMOVE
            return None if on_time else f"It stopped at a `{event.kind}` event, after {removals} removals."
    return "The run went to its end: nothing raised `cnb.Stop`."


@tries_a_function
def skeleton_without_spouses(algorithm: Callable) -> str | None:
    for name in "earthquake", "cancer":
        truth = datasets.network(name).graph
        wrong = compare(api.discover(Oracle(truth), algorithm), truth)
        if wrong.missing:
            return "On the {} network it lost the true edge {} – {}. Remove only independent pairs.".format(
                name, *wrong.missing[0]
            )
        if wrong.extra:
            return "On the {} network it kept {} – {}. Test each edge given `[]`.".format(name, *wrong.extra[0])
    return None


def _time_order(knowledge: object) -> str | None:
    if not isinstance(knowledge, Knowledge):
        return "The answer should be a `cnb.Knowledge(...)`."
    order = ("age", "smoking", "tar", "cough")
    for name in [*knowledge.tier_of, *knowledge.exogenous, *chain(*knowledge.required, *knowledge.forbidden)]:
        known(name, order, "column")
    for early, late in combinations(order, 2):
        if not knowledge.allows(early, late):
            return f"It rules out {early} → {late}, which could be true. Put the earliest first."
        if knowledge.allows(late, early):
            return f"It still allows {late} → {early}. Give each column a tier of its own, with the earliest first."
    return "It requires an arrow. Leave it to the data to say which edges exist." if knowledge.required else None


JUDGES["time_order"] = _time_order
