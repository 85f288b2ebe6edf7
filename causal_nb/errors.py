"""How a run ends early: bad input, or a request to stop."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches

Answers = Mapping[str, Mapping[str, object]]


class DataError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy.

    Where an option would settle it, a screen can ask for that: `problem` is the cause alone, and `answers` holds
    each possible answer in words, with the options that give it.
    """

    def __init__(self, problem: str, remedy: str = "", answers: Answers | None = None):
        super().__init__(f"{problem} {remedy}".rstrip())
        self.problem, self.answers = problem, dict(answers or {})

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback, which would only bury the message."""
        return [f"DataError: {self}"]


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
