"""How a run ends early: bad input, or a request to stop."""

from collections.abc import Collection
from difflib import get_close_matches


class DataError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class Stop(Exception):
    """Raise this in an `on_step` hook to end the run and get the partial result."""


def known(name: object, choices: Collection[str], what: str) -> str:
    """Return `name` as text if it is one of `choices`; otherwise refuse it and suggest the nearest."""
    text = str(name)
    if text in choices:
        return text
    folded = {choice.casefold(): choice for choice in choices}
    near = get_close_matches(text.casefold(), folded, n=1)
    hint = f" Did you mean {folded[near[0]]!r}?" if near else ""
    listed = ", ".join(list(choices)[:30]) + (", …" if len(choices) > 30 else "")
    raise DataError(f"There is no {what} named {text!r}.{hint} Choose from: {listed}.")
