"""The scores for tables with numbers in them."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from causal_nb.stats.entropy import by_chance
from causal_nb.stats.independence.gaussian import BasisRatio
from causal_nb.stats.regression.basis import ranked
from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.regression.noise import Noise, likeliest
from causal_nb.stats.scores.gram import GramScore
from causal_nb.stats.scores.shapes import Rows, Shapes
from causal_nb.table import Table


class GaussianBic(GramScore):
    """−(n/2)(1 + ln σ̂²) − (penalty/2)(|parents| + 1) ln n for a linear fit (Schwarz, Ann. Statist. 1978)."""

    name = "gaussian-bic"
    says = "Each column is taken as a weighted sum of its parents plus Gaussian noise."

    def __init__(self, table: Table, penalty: float = 1):
        lines, price = Gram.of(table), penalty / 2 * log(table.rows)
        super().__init__(table, [lines], [price * np.outer(lines.linear, lines.widths)], table.rows)
        variances = [1 if column.categorical else column.seen.var() for column in table.columns.values()]
        self.base = [-table.rows / 2 * (1 + log(variance or 1)) - price for variance in variances]


class ModelGains(NamedTuple):
    """What other models would add to the log likelihood of a family that was found with lines, beyond chance."""

    shape: float  # what the noise's shape added to the lines themselves
    ranks: float
    curves: float
    ranked_curves: float  # beyond what ranks add


class ShapedScore(GramScore):
    """Parents are picked by a Gaussian likelihood, which is fast. Orders are ranked by the noise's real shape too.

    With `ranks`, numbers are replaced by their ranks. A `flexible` score also tries curves and a varying spread.
    """

    test: BasisRatio
    gaussian = False  # whether it ignores the noise's shape
    evened = False  # whether each row of its table has been divided by a scale of its own

    def __init__(self, table: Table, ranks: bool = False, flexible: bool = False, first: "ShapedScore | None" = None):
        """`first` is a score on the same table's own values, whose work this one may share."""
        self.ranks, self.flexible, columns = ranks, flexible, len(table.names)
        self.name = ("ranked-" if ranks else "") + ("curves" if flexible else "lines")
        self.says = (
            f"Each column is taken as a sum of {'lines or curves' if flexible else 'straight lines'} in its parents, "
            f"plus noise of any shape{' and spread' * flexible}{', with numbers replaced by their ranks' * ranks}."
        )
        self.price = log(table.rows) / 2 + log(columns)  # the BIC's, and more for each parent that might be picked
        widest = 4000 if table.complete else 1000  # features: the Gram matrix grows with their square
        splines = min(round(table.rows**0.25), 8, max(widest // columns - 1, 2))
        scaled = Table({name: ranked(column) for name, column in table.columns.items()}) if ranks else table
        self.curves: Gram = first.curves if first and not ranks else Gram.of(scaled, splines)
        fits = [self.curves.without_splines(), self.curves]
        costs = [_costs(table, fit, self.price) for fit in fits]
        self.shapes: Shapes = first.shapes if first else Shapes(table, splines, costs)
        self.test = BasisRatio(table, *fits)
        # A spline is never quite the true curve, and with very many rows its error would pass for further edges.
        rows = self.shapes.rows if flexible else table.rows
        super().__init__(table, fits[: 1 + flexible], costs[: 1 + flexible], rows)
        # Each coefficient uses up a row, and the next gains that much more by chance.
        self.surcharge *= rows / np.maximum(rows - 2 - np.arange(len(self.surcharge)) / 2, 1)

    def shape(self, child: int, parents: tuple[int, ...]) -> float:
        rows, count = self.shapes.complete((child, *parents))
        shape = self._beyond_gaussian(child, parents, rows, careful=False) * self.shapes.rows / count if count else 0.0
        if self.rows > self.shapes.rows:  # weigh the fit as the shape is weighed: by the rows of the sample
            gain = self(child, [parents]).item() + sum(map(self.costs[0][child].item, parents))
            shape -= (1 - self.shapes.rows / self.rows) * gain
        return shape

    def _beyond_gaussian(self, child: int, parents: Sequence[int], rows: Rows, careful: bool) -> float:
        if self.gaussian:
            return 0.0
        fits = self.shapes.fits(child, parents, rows, self.ranks, self.flexible, careful)
        return fits.best.likelihood - fits.gaussian

    def margins(self, child: int, parents: tuple[int, ...]) -> list[float]:
        """What each parent adds to the score, once the noise has its real shape."""
        sets = [parents, *(tuple(other for other in parents if other != parent) for parent in parents)]
        (rows, count), scores = self.shapes.complete((child, *parents)), self(child, sets)
        if count:
            scores += [self._beyond_gaussian(child, each, rows, careful=True) for each in sets]
        return (scores[0] - scores[1:]).tolist()

    def gains(self, child: int, parents: tuple[int, ...], outsiders: Sequence[int]) -> ModelGains:
        """Try a family on ranks and with curves. A curve may also bring in one of the `outsiders`, as |x| would."""
        shapes, families, others = self.shapes, [parents], np.array(outsiders, int)
        if len(others):
            told = self.curves.log_variance(child, parents) - self.curves.grown(child, parents, others)
            if (worth := shapes.rows / 2 * told - shapes.costs[1][child, others]).max() > 0:
                families.append((*parents, outsiders[worth.argmax()]))
        rows, count = shapes.complete((child, *families[-1]))
        if not (count and families[-1]):
            return ModelGains(shapes.fits(child, (), rows, False, False).straight.shape if count else 0, 0, 0, 0)

        def best(ranks: bool) -> tuple[Noise, float]:
            fits = [shapes.fits(child, each, rows, ranks, flexible=True) for each in families]
            lines, bent = likeliest(*(fit.straight for fit in fits)), likeliest(*(fit.best for fit in fits))
            chance = by_chance(count) + 1.5 * abs(lines.shape) ** 0.5  # sharp noise magnifies any error in the slopes
            return lines, max(bent.likelihood - lines.likelihood - self.price - chance, 0)

        (lines, curves), (ranks, ranked_curves) = best(False), best(True)
        by_ranks = ranks.likelihood + shapes.rescaling(child, rows) - lines.likelihood
        return ModelGains(lines.shape, by_ranks, curves, ranked_curves)


def _costs(table: Table, fit: Gram, price: float) -> np.ndarray:
    """[child, parent]: the price of one coefficient or, for several, a gain that chance reaches as rarely."""
    df = np.outer(fit.linear, fit.widths)
    sizes = np.unique(df)
    costs = chdtri(sizes, chdtrc(1, 2 * price))[sizes.searchsorted(df)] / 2
    if not table.complete:  # a pair that shares few rows fits by chance more easily
        present = np.array([column.present for column in table.columns.values()], np.float32)
        costs *= table.rows / np.maximum(present @ present.T, 1e-3)
    return costs


def default_score(table: Table) -> ShapedScore:
    """The score that `discover` starts with on a table with numbers in it: straight lines, and noise of any shape."""
    from causal_nb.stats.scores.mixed import MixedScore  # which builds on this module

    several = sum(column.categorical for column in table.columns.values()) > 1
    return MixedScore(table) if several else ShapedScore(table)
