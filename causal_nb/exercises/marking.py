"""Find what is wrong with an answer. An exercise's `answer` is a number, a word or a list, or it names a `judge`."""

from collections.abc import Iterable
from numbers import Real
from types import EllipsisType
from typing import Any

import numpy as np

from causal_nb.exercises.judges import JUDGES, Unanswered


def mistake_in(answer: Any, exercise: dict[str, Any]) -> str | EllipsisType | None:
    """Words about the mistake, None if there is none, or `...` for a function that is still to be written."""
    if "judge" in exercise:
        try:
            return JUDGES[exercise["judge"]](answer)
        except Unanswered:
            return ...
    expected, within = exercise["answer"], exercise.get("within", 0)
    given = _plain(answer, expected)
    if given is None:
        return f"The answer should be {_shape(expected)}."

    def equals(other: object) -> bool:
        other = _plain(other, expected)
        return abs(given - other) <= within if isinstance(given, float) else given == other

    if equals(expected):
        return None
    for wrong in exercise.get("wrong", []):
        if (
            ("is" in wrong and equals(wrong["is"]))
            or ("has" in wrong and _item(wrong["has"]) in given)
            or ("lacks" in wrong and _item(wrong["lacks"]) not in given)
        ):
            return wrong["says"]
    return f"{_distance(given, _plain(expected, expected))} {exercise['otherwise']}".strip()


def _plain(value: Any, expected: object) -> Any:
    """A float, a word or a set, whichever is expected; None if the value is no such thing."""
    if isinstance(expected, list):
        listed = [value] if isinstance(value, str) else value
        items = list(listed) if isinstance(listed, Iterable) else None
        if items is None or any(isinstance(each, str) != isinstance(expected[0], str) for each in items):
            return None
        return {_item(each) for each in items}
    if isinstance(expected, str):
        return value.strip().casefold() if isinstance(value, str) else None
    return float(value) if isinstance(value, Real) and np.isfinite(float(value)) else None


def _item(value: object) -> str:
    return " → ".join(map(_item, value)) if isinstance(value, list | tuple) else str(value)


def _shape(expected: object) -> str:
    if not isinstance(expected, list):
        return "a word in quotes" if isinstance(expected, str) else "one number"
    pairs = isinstance(expected[0], list)
    return 'a list of arrows, such as `[("cause", "effect")]`' if pairs else 'a list of names, such as `["a", "b"]`'


def _distance(given: Any, expected: Any) -> str:
    if isinstance(given, set):
        faults = [f"{', '.join(sorted(given - expected))} should not be there"] * bool(given - expected)
        faults += [f"{len(expected - given)} still to find"] * bool(expected - given)
        return f"You have {len(given & expected)} right: {', and '.join(faults)}."
    return f"{given:g} is too {'high' if given > expected else 'low'}." if isinstance(given, float) else ""
