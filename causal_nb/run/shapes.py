"""Weighing the two directions of a pair by the shapes of the data, and recording the verdict."""

from collections.abc import Iterable
from functools import cache, lru_cache, partial
from math import log
from typing import NamedTuple

import numpy as np

from causal_nb.events import Kind, Reason, Role
from causal_nb.run.directions import Judgement
from causal_nb.run.models import Model
from causal_nb.stats.regression.noise import Noise, likeliest
from causal_nb.stats.samples import standardise
from causal_nb.thresholds import CLEAR, ERRORS, IF_MISFIT, LEANS, OVERWHELMING, QUICK_ROWS

FAVOURS = (
    "The shapes of the data favour {a} → {b}{given}: on {rows} rows, its log likelihood is {score} above that of "
    "the reverse ({z} standard errors), thanks to "
)
CANNOT = "The shapes of the data cannot tell {a} → {b} from {b} → {a}{given}: "
SLIGHTLY = "The shapes of the data lean towards {a} → {b}{given}: it leads by {score} in log likelihood, "
VERDICTS = {
    "curve": FAVOURS + "a curved effect.",
    "spread": FAVOURS + "the way that the spread of {b} changes.",
    "noise": FAVOURS + "noise that is not Gaussian.",
    "slight": SLIGHTLY + "where a firm arrow needs {needed}.",
    "misfit": SLIGHTLY + "but even its two noises are unusual in the same rows, so a firm arrow needs {needed}.",
    "close": CANNOT + "the better leads by only {score} in log likelihood.",
    "categories": CANNOT + "both are categories, and a table of counts fits equally well either way round.",
    "category": CANNOT + "one is a category, and groups that shift a number look like a number that picks the group.",
    "ties": CANNOT + "many rows share one value, as at a floor, and such a shape can mislead.",
    "ranks": CANNOT + "one of them fits best by rank, so its shape may owe more to its scale than to any cause.",
    "gaussian": CANNOT + "a straight line with Gaussian noise fits, and that fits equally well either way round.",
    "rows": CANNOT + "too few rows are complete.",
}


class Verdict(NamedTuple):
    cause: str
    effect: str
    key: str
    numbers: dict[str, float]

    @property
    def clear(self) -> bool:
        return VERDICTS[self.key].startswith(FAVOURS)

    @property
    def lead(self) -> float:
        """0 where the shapes cannot tell."""
        return 0 if VERDICTS[self.key].startswith(CANNOT) else self.numbers["score"]


class Direction(NamedTuple):
    """The cause given the blocking set, and the effect given that and the cause."""

    cause: Noise
    effect: Noise

    @property
    def likelihood(self) -> float:
        return self.cause.likelihood + self.effect.likelihood

    def against(self, other: "Direction") -> tuple[float, bool]:
        """The standard error of the gap between two log likelihoods (Vuong, Econometrica 1989), and any misfit.

        That is when this one's noises, which ought to be independent, are surprising in the same rows (at 5%).
        """
        losses = np.array([noise.losses for noise in (*self, *other)])
        error = float(np.dot((1, 1, -1, -1), losses).std()) * losses.shape[1] ** 0.5
        cause, effect = standardise(np.array([own - noise.log_spread for own, noise in zip(losses, self)]))
        return max(error, 1e-9), bool(cause @ effect > 1.64 * len(cause) ** 0.5)


class ShapeJudge:
    """Answers AF's questions with the likelihood that ranked the orders."""

    def __init__(self, model: Model):
        self.run, self.index_of, self.score = model.run, model.index_of, model.score
        self._verdict, self._noise = cache(self._weigh), lru_cache(256)(self._fit)

    def can_judge(self, node: str) -> bool:
        return self.score.models.shaped.item(self.index_of[node])

    def verdict(self, x: str, y: str, given: Iterable[str]) -> Verdict:
        return self._verdict(*sorted((x, y)), tuple(sorted(given)))

    def record(self, verdict: Verdict, given: Iterable[str], aside: bool = False) -> int:
        """The favoured cause is the event's `a`."""
        reason = Reason("direction", VERDICTS[verdict.key], aside=aside, role=Role.DIRECTION)
        numbers = {"decided": bool(verdict.lead), **verdict.numbers}
        return self.run.record(
            Kind.SCORE, reason, verdict.cause, verdict.effect, sorted(given), (), "shapes", **numbers
        )

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], aside: bool = False) -> list[Judgement]:
        """Judge and record each (x, y, blocking set)."""
        found = []
        for x, y, given in questions:
            verdict = self.verdict(x, y, given)
            lead = verdict.lead if verdict.cause == x else -verdict.lead
            found.append(Judgement(self.record(verdict, given, aside), lead, False))
        return found

    def _weigh(self, x: str, y: str, given: tuple[str, ...]) -> Verdict:
        if not (self.can_judge(x) and self.can_judge(y)):
            return Verdict(x, y, self._no_shape([self.index_of[x], self.index_of[y]]), {"score": 0})
        quick = self._compare(x, y, given, careful=False)
        settled = quick.clear and quick.numbers["z"] > OVERWHELMING and quick.lead > 2 * quick.numbers["needed"]
        return quick if settled else self._compare(x, y, given, careful=True)

    def _compare(self, x: str, y: str, given: tuple[str, ...], careful: bool) -> Verdict:
        self.run.tick()
        first, second, *held = columns = [self.index_of[name] for name in (x, y, *given)]
        gappy = tuple(at for at in sorted(columns) if self.score.pairs.features.shared[at, at] < 1)
        noise = partial(self._noise, held=tuple(held), gappy=gappy, careful=careful)
        ways = [(noise(cause, None), noise(effect, cause)) for cause, effect in ((first, second), (second, first))]
        if len(fitted := [Direction(cause, effect) for cause, effect in ways if cause and effect]) < 2:
            return Verdict(x, y, "rows", {"score": 0})
        better, worse = fitted
        if (lead := round(better.likelihood - worse.likelihood, 4)) < 0:
            x, y, better, worse, lead = y, x, worse, better, -lead
        numbers = {"score": lead, "curved": float(better.effect.curved)}
        if lead < LEANS:
            return Verdict(x, y, "close" if lead else "gaussian", numbers)
        error, misfit = better.against(worse)
        lone = sum(noise.shape > 0 for noise in (*better, *worse)) < 2  # among many columns, chance makes one look odd
        needed = max(CLEAR + lone * log(len(self.run.names)), error * (IF_MISFIT if misfit else ERRORS))
        numbers |= {"z": lead / error, "needed": needed, "rows": len(better.effect.values)}
        if lead < needed:
            return Verdict(x, y, "misfit" if misfit else "slight", numbers)
        steady = isinstance(better.effect.log_spread, float)
        return Verdict(x, y, "curve" if better.effect.curved else "noise" if steady else "spread", numbers)

    def _no_shape(self, ends: list[int]) -> str:
        if labels := self.score.labelled[ends].sum():
            return "categories" if labels == 2 else "category"
        if not self.score.pairs.features.smooth[ends].all():
            return "ties"
        return "gaussian" if self.score.models.raw[ends].all() else "ranks"

    def _fit(
        self, child: int, cause: int | None, held: tuple[int, ...], gappy: tuple[int, ...], careful: bool
    ) -> Noise | None:
        """The child's noise. Either direction may use a curve, so that neither wins by being allowed more."""
        shapes, pairs = self.score.shapes, self.score.pairs
        parents = {at: self.score.models.curved.item(child, at) for at in held}
        rows = pairs.features.complete(gappy, None if careful else QUICK_ROWS)
        line = shapes.fits(child, parents if cause is None else {**parents, cause: False}, rows, True, careful)
        if cause is None or not line:
            return line and line.best
        extra = pairs.curve_cost.item(child, cause) - pairs.line_cost.item(child, cause)
        curve = shapes.fits(child, {**parents, cause: True}, rows, True, careful, least=line.gaussian + extra / 2)
        return likeliest(line.best, curve.best.less(extra)._replace(curved=True)) if curve else line.best
