"""The door to the shapes of the data: it weighs the two directions of a pair, and records the verdict."""

from collections.abc import Iterable
from functools import cache, lru_cache

from causal_nb.events import Kind, Reason
from causal_nb.run.asking import Run
from causal_nb.run.directions import Judgement
from causal_nb.stats.continuous_score import K, ShapedScore
from causal_nb.stats.noise import Noise, likeliest

LEAD = 4  # nats: the data must be over 50 times as likely one way as the other
LOG = []

FAVOURS = (
    "The shapes of the data favour {a} → {b}{given}. Its log likelihood is {score} above that of the reverse "
    "({z} standard errors), thanks to "
)
CANNOT = "The shapes of the data cannot tell {a} → {b} from {b} → {a}{given}: "
VERDICTS = {
    "curve": FAVOURS + "a curved effect.",
    "spread": FAVOURS + "the way that the spread of {b} changes with {a}.",
    "noise": FAVOURS + "noise that is not Gaussian.",
    "categories": CANNOT + "both are categories, and a table of counts fits equally well either way round.",
    "category": CANNOT
    + "one is a category. Groups that shift a number look just like a number that sets the odds of each group.",
    "codes": CANNOT + "one has a few whole numbers that may be codes. Declare it continuous if they are amounts.",
    "rows": CANNOT + "too few rows are complete.",
    "gaussian": CANNOT + "a straight line with Gaussian noise fits, and that fits equally well either way round.",
    "close": CANNOT + "the better leads by {score} in log likelihood, and an arrow needs {needed}.",
    "ranks": CANNOT + "the better leads by {score} in log likelihood, but that may come from the scales that they were "
    "measured on. Against the reverse fitted to their ranks, its lead is {on_ranks}.",
}


class ShapeJudge:
    """Answers AF's questions with the likelihood that ranked the orders, and abstains unless the lead is clear."""

    def __init__(self, run: Run, score: ShapedScore):
        self.run, self.shapes = run, score.shapes
        self.bend_fee = (
            0 if score.flexible else K["lp"] * score.price
        )  # where lines fit the table, a curve is less likely
        self._verdict, self._noise = cache(self._weigh), lru_cache(256)(self._fit)

    def can_judge(self, node: str) -> bool:
        column = self.run.table[node]
        return not (column.categorical or column.may_be_codes)

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], aside: bool = False) -> list[Judgement]:
        """Judge each (x, y, blocking set). Each is recorded, with the favoured cause as the event's `a`."""
        found = []
        for x, y, blocking in questions:
            given = tuple(sorted(blocking))
            a, b, key, numbers = self._verdict(*sorted((x, y)), given)
            decided = VERDICTS[key].startswith(FAVOURS)
            reason = Reason("direction", VERDICTS[key], aside=aside)
            step = self.run.record(Kind.SCORE, reason, a, b, given, (), "shapes", decided=decided, **numbers)
            found.append(Judgement(step, decided * numbers["score"] * (1 if a == x else -1), False))
        return found

    def _weigh(self, x: str, y: str, given: tuple[str, ...]) -> tuple[str, str, str, dict[str, float]]:
        """The likelier cause and its effect, the key of the verdict, and its numbers."""
        self.run.tick()
        if not (self.can_judge(x) and self.can_judge(y)):
            labelled = self.run.table[x].categorical + self.run.table[y].categorical
            return x, y, ("codes", "category", "categories")[labelled], {"score": 0}
        first, second, *held = (self.run.trace.index_of[name] for name in (x, y, *given))
        gappy = tuple(at for at in sorted((first, second, *held)) if not self.shapes.columns[at].complete)
        rows, count = self.shapes.complete((first, second, *held))
        if not count:
            return x, y, "rows", {"score": 0}

        def model(cause: int, effect: int, ranks: bool = False) -> tuple[float, Noise, Noise]:
            own = self._noise(cause, tuple(held), gappy, ranks)
            joint = self._noise(effect, tuple(sorted((*held, cause))), gappy, ranks)
            return own.likelihood + joint.likelihood, own, joint

        forward, backward = model(first, second), model(second, first)
        if round(backward[0] - forward[0], 4) > 0:
            x, y, first, second, forward, backward = y, x, second, first, backward, forward
        (ahead, cause, effect), (behind, *reverse) = forward, backward
        lead = abs(round(ahead - behind, 4))
        numbers = {"score": lead, "curved": float(effect.curved)}
        if not lead:
            return x, y, "gaussian", numbers
        gaps = cause.surprises + effect.surprises - reverse[0].surprises - reverse[1].surprises
        error = float(gaps.std()) * count**0.5
        numbers |= {"z": lead / error, "needed": max(K["thr"], K["z"] * error)}
        rival = model(second, first, ranks=True)[0] + sum(self.shapes.rescaling(at, rows) for at in (first, second))
        LOG.append(
            (
                x,
                y,
                len(given),
                lead,
                ahead - rival,
                error,
                count,
                sum(n.shape > 0 for n in (cause, effect, *reverse)),
                effect.curved,
                not isinstance(effect.log_spread, float),
                gaps,
            )
        )
        if lead < numbers["needed"]:
            return x, y, "close", numbers
        numbers["on_ranks"] = ahead - rival
        if numbers["on_ranks"] < K["thr"]:
            return x, y, "ranks", numbers
        return (
            x,
            y,
            "curve" if effect.curved else "noise" if isinstance(effect.log_spread, float) else "spread",
            numbers,
        )

    def _fit(self, child: int, parents: tuple[int, ...], gappy: tuple[int, ...], ranks: bool) -> Noise:
        fits = self.shapes.fits(child, parents, self.shapes.complete(gappy)[0], ranks, flexible=True)
        return likeliest(fits.straight, fits.best.less(self.bend_fee))
