"""Exercises with many right answers, whose answer has to be tried out. Each judge returns a complaint, or None."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd

from causal_nb import api, datasets, questions
from causal_nb.errors import Stop
from causal_nb.events import Kind
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import compare
from causal_nb.stats.independence.oracle import Oracle

Judge = Callable[[Any], str | None]
JUDGES: dict[str, Judge] = {}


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
        except Unanswered:
            raise
        except Exception as error:
            return f"Trying your function raised `{type(error).__name__}`: {error}"

    JUDGES[judge.__name__] = guarded
    return guarded


@tries_a_function
def spread_test(test: Callable) -> str | None:
    def alarms(growth: float) -> int:
        found = 0
        for x, noise in np.random.default_rng(0).normal(size=(20, 2, 400)):
            table = pd.DataFrame({"x": x, "y": noise * (1 + growth * np.abs(x))})
            found += questions.ci_test(table, "x", "y", test=test).independent is False
        return found

    if (false := alarms(0)) > 4:
        return f"It called {false} of 20 independent pairs dependent. Return the p-value, and not the correlation."
    if (true := alarms(2)) < 16:
        return f"It noticed only {true} of 20 pairs whose spread is linked. Their signs are unrelated: compare sizes."
    return None


@tries_a_function
def unit_free_direction(method: Callable) -> str | None:
    x, noise = np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    for units, story in (
        (1, "in the same units"),
        (1000, "with y in units 1000 times smaller"),
        (0.001, "with y tiny"),
    ):
        y = units * (x + noise)
        if not questions.direction(x, y, method).forward:
            return f"On y = x + uniform noise, {story}, it did not say x → y. The score must be positive then."
        if questions.direction(y, x, method).forward is not False:
            return "It gives the same answer when x and y change places. Return one direction's cost less the other's."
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
    truth = datasets.network("earthquake").graph
    wrong = compare(api.discover(Oracle(truth), algorithm), truth)
    if wrong.missing:
        return "On the burglar alarm it lost the true edge {} – {}. Remove only the independent.".format(
            *wrong.missing[0]
        )
    if wrong.extra:
        return "On the burglar alarm it kept {} – {}. Test with the empty set, `[]`.".format(*wrong.extra[0])
    return None


def _time_order(knowledge: object) -> str | None:
    if not isinstance(knowledge, Knowledge):
        return "The answer should be a `cnb.Knowledge(...)`."
    for early in ("age", "smoking"):
        for late in ("tar", "cough"):
            if knowledge.allows(late, early):
                return f"It still allows {late} → {early}. Earlier things go in earlier tiers."
    for cause, effect in (("smoking", "age"), ("cough", "tar")):
        if knowledge.allows(cause, effect):
            return f"It still allows {cause} → {effect}. Within one tier, arrows may point either way."
    for cause, effect in (("age", "smoking"), ("age", "cough"), ("smoking", "tar"), ("tar", "cough")):
        if not knowledge.allows(cause, effect):
            return f"It rules out {cause} → {effect}, which could be true."
    return "It requires an arrow. Leave it to the data to say which edges exist." if knowledge.required else None


JUDGES["time_order"] = _time_order
