"""A direction method, as an algorithm sees it: asked about pairs by name, cached and recorded."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from causal_nb.errors import known
from causal_nb.events import Kind, Reason, Role
from causal_nb.graph import Graph
from causal_nb.run.run import Run
from causal_nb.stats.directions import DirectionChoice, choose_direction
from causal_nb.stats.directions.custom import from_oracle
from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.independence.oracle import Oracle
from causal_nb.stats.regression.fit import REGRESSIONS, Sample

FEWEST_ROWS = 10
CERTAINTY = 1.0  # the standard errors by which a direction must lead when one pair is asked about
DOUBTS = {
    "categorical": "one of them is categorical, and direction methods need measurements",
    "rows": "too few rows are complete",
    "constant": "one of them does not vary",
    "exact": "one is an exact straight-line function of the other, with no noise to judge by",
    "tie": "the method found nothing to choose between the two directions",
    "none": "it returned no number. If that was not meant, end it with `return score`, positive when x causes y",
    "independent": "they look independent, so neither seems to cause the other",
    "linear-gaussian": "a straight line with normal noise fits, and such a model fits equally well both ways round",
    "unsure": "the better direction leads by only {z} standard errors",
}


class Judgement(NamedTuple):
    step: int
    lead: float  # of x → y over y → x, as asked; 0 where the method cannot tell
    guess: bool  # the pair looks linear-Gaussian, so that the lead is noise


class Judge(Protocol):
    """Whatever can answer AF's questions."""

    def can_judge(self, node: str) -> bool: ...

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], aside: bool = False) -> list[Judgement]: ...


class Directions:
    """One direction method on a run's table.

    With a `certainty` it abstains on pairs that look independent or linear-Gaussian and, if the method gives a
    standard error, on leads of fewer standard errors than that. Without one it makes a forced choice.
    """

    def __init__(
        self, run: Run, method: DirectionChoice, regression: str | None = None, certainty: float | None = None
    ):
        self.run, self.certainty = run, certainty
        self.regression = regression and known(regression, REGRESSIONS, "regression")
        if not run.table.rows and isinstance(run.test_choice, Oracle):
            method = run.test_choice  # there are no data for any other method
        if isinstance(method, Oracle | Graph):
            self.oracle: Oracle | None = method if isinstance(method, Oracle) else Oracle(method)
            self.name, self.conditional, self.cost = "the oracle", True, ""
            for name in run.names:
                known(name, self.oracle.dag.nodes, "node of the oracle's graph")
        else:
            self.oracle, self.method = None, choose_direction(method)
            self.name, self.conditional, self.cost = self.method.name, self.method.conditional, self.method.cost
            self._sample = Sample(run.table, self.method.most_rows)
        self._verdicts: dict[tuple[str, ...], tuple[Verdict, str]] = {}

    def can_judge(self, node: str) -> bool:
        return bool(self.oracle) or not self.run.table[node].categorical

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], aside: bool = False) -> list[Judgement]:
        """Judge each (x, y, blocking set). Each is recorded, with the favoured cause as the event's `a`."""
        return [self._ask(x, y, sorted(given) if self.conditional else [], aside) for x, y, given in questions]

    def _ask(self, x: str, y: str, given: list[str], aside: bool) -> Judgement:
        a, b = x, y
        if (key := (a, b, *given)) not in self._verdicts:
            self.run.tick()
            self._verdicts[key] = self._judge(a, b, given)
        (score, costs, more), doubt = self._verdicts[key]
        if score < 0:
            a, b, score, costs = b, a, -score, costs[::-1]
        guess = doubt == "linear-gaussian" and self.certainty is None
        decided = guess or not doubt
        numbers = {"score": score, "decided": decided, **dict(zip(("cost_ab", "cost_ba"), costs)), **more}
        if not decided:
            says = f"{self.name} cannot tell {{a}} → {{b}} from {{b}} → {{a}}{{given}}: {DOUBTS[doubt]}."
        else:
            says = f"{self.name} favours {{a}} → {{b}}{{given}}"
            says += f": the {self.cost} is {{cost_ab}} this way and {{cost_ba}} in reverse" if costs else ""
            says += ", a lead of {z} standard errors." if "z" in more else "."
            says += f" This is a guess: {DOUBTS[doubt]}." if guess else ""
        source = "oracle" if self.oracle else self.name
        reason = Reason("direction", says, aside=aside, role=Role.DIRECTION)
        step = self.run.record(Kind.SCORE, reason, a, b, given, (), source, **numbers)
        return Judgement(step, (score if a == x else -score) if decided else 0.0, guess)

    def _judge(self, x: str, y: str, given: Sequence[str]) -> tuple[Verdict, str]:
        """The verdict, and the key of any doubt about it."""
        nothing = Verdict(np.nan)
        if self.oracle:
            return from_oracle(self.oracle, x, y, given), ""
        if not (self.can_judge(x) and self.can_judge(y)):
            return nothing, "categorical"
        if (rows := len(self._sample.rows([x, y, *given]))) < FEWEST_ROWS + 2 * len(given):
            return nothing, "rows"
        first, second, *blocking = self._sample.variables([x, y, *given])
        if not (first.values.any() and second.values.any()):
            return nothing, "constant"
        question, built_in = Question(first, second, blocking, self.regression), bool(self.cost)
        if built_in and question.exact:
            return nothing, "exact"
        verdict = self.method.function(question)
        verdict = verdict._replace(numbers={**verdict.numbers, "rows": rows})
        if not abs(verdict.score) > (1e-12 if built_in else 0):
            return verdict, "tie" if built_in or verdict.score == 0 else "none"
        return verdict, self._doubt(question, verdict) if built_in else ""

    def _doubt(self, question: Question, verdict: Verdict) -> str:
        if self.certainty is not None and question.independent:
            return "independent"
        if question.linear_gaussian:
            return "linear-gaussian"
        return "unsure" if verdict.numbers.get("z", np.inf) < (self.certainty or 0) else ""
