"""An explanation as people read it, and what each kind of edge means in plain words."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from causal_nb.events import left_to_right

NO_EDGE = "No direct link was found. One may still act on the other through other columns, or too weakly to show."
UNCAUSED = (
    "Each lies in the past, or is exogenous by your knowledge, so no edge between them was looked for. "
    "They may well be related."
)
UNGRADED = "{a} causes {b}, if the method's assumptions hold."
MEANINGS = {
    "known": "The two are linked, and by your knowledge or the order of time {a} is the cause.",
    "firm": "The arrow is firm: the data clearly favour {a} as the cause of {b}.",
    "leans": "The two are linked. The data lean to {a} as the cause, but too little to rely on. "
    "A time order would settle it.",
    "none": "The two are linked, but this run cannot say which is the cause.",
}
PAG_MEANINGS = {
    "->": "{a} causes {b}, directly or through other columns, and {b} does not cause {a}.",
    "o->": "{a} causes {b}, or something hidden causes both. {b} does not cause {a}.",
    "<->": "Something hidden causes both {a} and {b}, and neither causes the other.",
    "o-o": "{a} causes {b}, or {b} causes {a}, or something hidden causes both.",
    "--": "{a} and {b} both affect which rows got into the table.",
    "o--": "{b} causes {a}, or affects which rows got into the table.",
}
TRUST = {  # docs/accuracy.md has the measurements
    "graded": "On public tables whose time order is known, about four in five firm arrows ran forward in time, and "
    "about two in three of the leans. A coin would get half, and an arrow that runs forward may still be wrong.",
    "ungraded": "This method does not grade its arrows. On public tables whose time order is known, about 6 in 10 of "
    "such arrows ran forward in time. A coin would get half.",
    "hidden": "An arrowhead says only that its end does not cause the other. Marks rest on tests that one weak edge "
    "can mislead, and on real tables many are wrong.",
}


class Line(NamedTuple):
    depth: int  # evidence is one deeper than what it supports
    step: int | None
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """A verdict on one pair, the steps that settled it, and the rest of the pair's `history` in the search."""

    headline: str
    lines: list[Line]
    meaning: str = ""
    history: Sequence[Line] = ()

    @property
    def steps(self) -> list[int]:
        return [line.step for line in (*self.lines, *self.history) if line.step is not None]

    def __repr__(self) -> str:
        history = [Line(0, None, "More from the search:"), *deeper(self.history)] if self.history else []
        lines = [f"{'  ' * (depth + 1)}{text}" for depth, _, text in (*self.lines, *history)]
        return "\n".join(map(left_to_right, filter(None, [self.headline, self.meaning, *lines])))

    def _repr_html_(self) -> str:
        def listed(lines: Iterable[Line]) -> str:
            at = ' <small style="opacity:.6;white-space:nowrap">step {}</small>'
            items = (
                f'<li style="margin-left:{1.5 * depth}em">{as_html(text)}{"" if step is None else at.format(step)}</li>'
                for depth, step, text in lines
            )
            return f"<ul>{''.join(items)}</ul>"

        fold = f"<details><summary>More from the search</summary>{listed(self.history)}</details>" * bool(self.history)
        body = f"<b>{as_html(self.headline)}</b><br>{as_html(self.meaning)}{listed(self.lines)}{fold}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def without_options(text: str) -> str:
    """For a screen with no code: the first sentence, and those after it that name no argument, flag or attribute."""
    first, *rest = re.split(r"(?<=[.?]) (?=[A-Z])", re.sub(r" \(\w+\(\w+=…\), --\w+\)|, in \.\w+", "", text))
    return " ".join([first, *(sentence for sentence in rest if not re.search(r"\w=|\(--| \.[a-z]", sentence))])


def as_html(text: str) -> str:
    return escape(left_to_right(text))


def deeper(lines: Iterable[Line]) -> list[Line]:
    return [line._replace(depth=line.depth + 1) for line in lines]
