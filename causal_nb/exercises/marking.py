"""Find what is wrong with an answer. An exercise's `answer` is a number, a word or a list, or it names a `judge`."""

from collections.abc import Iterable, Sequence
from math import isfinite
from numbers import Real
from types import EllipsisType
from typing import Any

from causal_nb.errors import DataError, known
from causal_nb.exercises.judges import JUDGES, Unanswered


def mistake_in(answer: Any, exercise: dict[str, Any]) -> str | EllipsisType | None:
    """Words about the mistake, None if there is none, or `...` for a function that is still to be written."""
    try:
        if "judge" in exercise:
            return JUDGES[exercise["judge"]](answer)
        given, expected = _plain(answer, exercise), _plain(exercise["answer"], exercise)
    except Unanswered:
        return ...
    except DataError as error:
        return str(error)

    def equals(other: Any, within: float) -> bool:
        return abs(given - other) <= within if isinstance(given, float) else given == other

    def describes(wrong: dict[str, Any]) -> bool:
        """A known wrong answer may have several conditions, and all of them must hold."""
        return (
            ("is" not in wrong or equals(_plain(wrong["is"], exercise), wrong.get("within", within)))
            and ("above" not in wrong or given > wrong["above"])
            and ("has" not in wrong or _item(wrong["has"], exercise) in given)
            and ("lacks" not in wrong or _item(wrong["lacks"], exercise) not in given)
        )

    if equals(expected, within := exercise.get("within", 0)):
        return None
    for wrong in filter(describes, exercise.get("wrong", [])):
        return wrong["says"]
    return f"{_distance(given, expected)} {exercise['otherwise']}".strip()


def _plain(value: Any, exercise: dict[str, Any]) -> Any:
    """A float, a word or a set, whichever the exercise expects."""
    expected = exercise["answer"]
    if isinstance(expected, str):
        if isinstance(value, str):
            return value.strip().casefold()
        raise DataError("The answer should be a word in quotes.")
    if not isinstance(expected, list):
        if isinstance(value, Real) and not isinstance(value, bool) and isfinite(value):
            return float(value)
        raise DataError("The answer should be one number.")
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    of_names = isinstance(expected[0], str)
    if all(isinstance(each, str) if of_names else _is_arrow(each) for each in items):
        return {_item(each, exercise) for each in items}
    shape = 'names, such as `["a", "b"]`' if of_names else 'arrows, such as `[("cause", "effect")]`'
    raise DataError(f"The answer should be a list of {shape}.")


def _is_arrow(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2 and all(isinstance(end, str) for end in value)


def _item(value: str | Sequence[str], exercise: dict[str, Any]) -> str:
    """A name or an arrow in the exercise's own spelling, whatever its capitals. `names` lists all that may be used."""
    if not isinstance(value, str):
        return " → ".join(_item(end, exercise) for end in value)
    usable = exercise.get("names", [name for name in exercise["answer"] if isinstance(name, str)])
    name = {name.casefold(): name for name in usable}.get(value.strip().casefold(), value)
    return known(name, usable, "choice") if "names" in exercise else name


def _distance(given: Any, expected: Any) -> str:
    if isinstance(given, set):
        faults = [f"{', '.join(sorted(given - expected))} should not be there"] * bool(given - expected)
        faults += [f"{len(expected - given)} still to find"] * bool(expected - given)
        return f"You have {len(given & expected)} right: {', and '.join(faults)}."
    return f"{given:g} is too {'high' if given > expected else 'low'}." if isinstance(given, float) else ""
