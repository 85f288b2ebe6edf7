"""The door to the shapes of the data: it weighs the two directions of a pair, and records the verdict."""

from collections.abc import Iterable
from functools import cache, lru_cache
from math import log
from typing import NamedTuple

from causal_nb.events import Kind, Reason, Role
from causal_nb.run.directions import Judgement
from causal_nb.run.run import Run
from causal_nb.stats.regression.noise import Noise, likeliest
from causal_nb.stats.samples import standardise
from causal_nb.stats.scores.continuous import ShapedScore

LEAD = 4  # nats: the data must be over 50 times as likely one way as the other

FAVOURS = (
    "The shapes of the data favour {a} → {b}{given}: its log likelihood is {score} above that of the reverse "
    "({z} standard errors), thanks to "
)
CANNOT = "The shapes of the data cannot tell {a} → {b} from {b} → {a}{given}: "
LEADS = CANNOT + "the better leads by {score} in log likelihood, "
VERDICTS = {
    "curve": FAVOURS + "a curved effect.",
    "spread": FAVOURS + "the way that the spread of {b} changes.",
    "noise": FAVOURS + "noise that is not Gaussian.",
    "categories": CANNOT + "both are categories, and a table of counts fits equally well either way round.",
    "category": CANNOT + "one is a category, and groups that shift a number look like a number that picks the group.",
    "rows": CANNOT + "too few rows are complete.",
    "evened": CANNOT + "the heavy tails belong to whole rows, and say nothing of what causes what.",
    "gaussian": CANNOT + "a straight line with Gaussian noise fits, and that fits equally well either way round.",
    "close": LEADS + "and an arrow needs {needed}.",
    "misfit": LEADS + "but even its two noises are unusual in the same rows, so an arrow needs {needed}.",
    "ranks": LEADS + "but skewed scales can do that. Against the reverse fitted to ranks, the lead is {on_ranks}.",
}


class Model(NamedTuple):
    """One direction: the cause given the blocking set, and the effect given that and the cause."""

    cause: Noise
    effect: Noise

    @property
    def likelihood(self) -> float:
        return self.cause.likelihood + self.effect.likelihood

    @property
    def misfit(self) -> bool:
        """Whether the two noises, which ought to be independent, are surprising in the same rows (at the 5% level)."""
        cause, effect = (standardise(noise.losses - noise.log_spread) for noise in self)
        return bool(cause @ effect > 1.64 * len(cause) ** 0.5)

    def error(self, other: "Model") -> float:
        """The standard error of the gap between two log likelihoods (Vuong, Econometrica 1989)."""
        gaps = self.cause.losses + self.effect.losses - other.cause.losses - other.effect.losses
        return max(float(gaps.std()) * len(gaps) ** 0.5, 1e-9)


class ShapeJudge:
    """Answers AF's questions with the likelihood that ranked the orders, and abstains unless the lead is clear."""

    def __init__(self, run: Run, score: ShapedScore):
        self.run, self.score, self.shapes = run, score, score.shapes
        self.fee = 0 if score.flexible else score.price  # where lines fit the table, anything else is less likely
        self._verdict, self._noise = cache(self._weigh), lru_cache(256)(self._fit)

    def can_judge(self, node: str) -> bool:
        return not self.run.table[node].categorical

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], aside: bool = False) -> list[Judgement]:
        """Judge each (x, y, blocking set). Each is recorded, with the favoured cause as the event's `a`."""
        found = []
        for x, y, blocking in questions:
            given = tuple(sorted(blocking))
            a, b, key, numbers = self._verdict(*sorted((x, y)), given)
            reason = Reason("direction", VERDICTS[key], aside=aside, role=Role.DIRECTION)
            decided = VERDICTS[key].startswith(FAVOURS)
            step = self.run.record(Kind.SCORE, reason, a, b, given, (), "shapes", decided=decided, **numbers)
            found.append(Judgement(step, decided * numbers["score"] * (1 if a == x else -1), False))
        return found

    def _weigh(self, x: str, y: str, given: tuple[str, ...]) -> tuple[str, str, str, dict[str, float]]:
        """The likelier cause and its effect, the key of the verdict, and its numbers."""
        self.run.tick()
        if not (self.can_judge(x) and self.can_judge(y)):
            labelled = self.run.table[x].categorical + self.run.table[y].categorical
            return x, y, "categories" if labelled == 2 else "category", {"score": 0}
        first, second, *held = columns = [self.run.trace.index_of[name] for name in (x, y, *given)]
        rows, count = self.shapes.complete(columns)
        if not count:
            return x, y, "rows", {"score": 0}
        if self.score.gaussian:
            return x, y, "evened" if self.score.evened else "gaussian", {"score": 0}
        gappy = tuple(at for at in sorted(columns) if not self.shapes.columns[at].complete)

        def model(cause: int, effect: int, ranks: bool = False) -> Model:
            own = self._noise(cause, tuple(held), gappy, ranks)
            return Model(own, self._noise(effect, tuple(sorted((*held, cause))), gappy, ranks))

        better, worse = model(first, second), model(second, first)
        lead = round(better.likelihood - worse.likelihood, 4)
        if lead < 0:
            x, y, first, second, better, worse, lead = y, x, second, first, worse, better, -lead
        numbers = {"score": lead, "curved": float(better.effect.curved)}
        if not lead:
            return x, y, "gaussian", numbers
        error, misfit = better.error(worse), better.misfit
        lone = sum(noise.shape > 0 for noise in (*better, *worse)) < 2  # among many columns, chance makes one look odd
        needed = max(LEAD + lone * log(len(self.run.names)), error * (2 if misfit else 1))
        numbers |= {"z": lead / error, "needed": needed}
        if lead < needed:
            return x, y, "misfit" if misfit else "close", numbers
        rescaling = self.shapes.rescaling(first, rows) + self.shapes.rescaling(second, rows)
        numbers["on_ranks"] = better.likelihood - model(second, first, ranks=True).likelihood - rescaling
        if numbers["on_ranks"] < LEAD:
            return x, y, "ranks", numbers
        steady = isinstance(better.effect.log_spread, float)
        return x, y, "curve" if better.effect.curved else "noise" if steady else "spread", numbers

    def _fit(self, child: int, parents: tuple[int, ...], gappy: tuple[int, ...], ranks: bool) -> Noise:
        fits = self.shapes.fits(child, parents, self.shapes.complete(gappy)[0], ranks, flexible=True)
        return likeliest(fits.straight, fits.best.less(self.fee))
