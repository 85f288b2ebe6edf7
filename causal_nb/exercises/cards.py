"""How a question looks in a notebook. The cards are plain HTML, so they open and close without a kernel."""

import re
from dataclasses import dataclass
from html import escape

BLUE, ORANGE, GREY, PURPLE = "#2160d3", "#cf5410", "#8892a6", "#8a3fc4"
VERDICTS = {True: ("✓ Right.", BLUE), False: ("✗ Not yet.", ORANGE), None: ("Your turn.", GREY)}


@dataclass(frozen=True, repr=False)
class Prediction:
    """Each choice is (its words, the reply to it). `right` is the letter of the right one."""

    question: str
    choices: list[list[str]]
    right: str

    def _lettered(self) -> list[tuple[str, str, str]]:
        return [(chr(ord("A") + place), words, reply) for place, (words, reply) in enumerate(self.choices)]

    def __repr__(self) -> str:
        choices = [f"  {letter}. {words}" for letter, words, _ in self._lettered()]
        return "\n".join([f"Predict: {self.question}", *choices])

    def _repr_html_(self) -> str:
        folds = [
            _fold(f"{letter}. {words}", f"<b>{'✓ Right.' if letter == self.right else '✗ Not so.'}</b> {_text(reply)}")
            for letter, words, reply in self._lettered()
        ]
        return _card("Predict, then click your answer.", self.question, folds, PURPLE)


@dataclass(frozen=True, repr=False)
class Feedback:
    """`right` is None until there is an answer. The hint and the solution stay folded until they are clicked."""

    right: bool | None
    says: str
    hint: str
    solution: str
    why: str

    def __repr__(self) -> str:
        return f"{VERDICTS[self.right][0]} {self.says}"

    def _repr_html_(self) -> str:
        verdict, colour = VERDICTS[self.right]
        code = f'<pre style="margin:4px 0">{escape(self.solution.strip())}</pre>'
        folds = [_fold("Hint", _text(self.hint)), _fold("Solution", code + _text(self.why))]
        return _card(verdict, self.says, [_fold("Our solution", code)] if self.right else folds, colour)


def _text(words: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(words, quote=False))


def _fold(label: str, inside: str) -> str:
    summary = f'<summary style="cursor:pointer;display:list-item">{_text(label)}</summary>'
    return f'<details style="margin-top:4px">{summary}<div style="margin:2px 0 8px 18px">{inside}</div></details>'


def _card(heading: str, words: str, folds: list[str], colour: str) -> str:
    style = f"border-left:4px solid {colour};padding:6px 12px;max-width:760px;line-height:1.5"
    body = f"<b>{heading}</b> {_text(words)}{''.join(folds)}"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'
