"""A column given its parents, fitted on the rows themselves: by lines or curves, on the values or on their ranks."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from causal_nb.stats.regression.basis import Basis, ranked
from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise, discriminant, heteroscedastic, likeliest, refined
from causal_nb.stats.samples import shuffled
from causal_nb.table import Column, Table

MOST_ROWS = 10_000
FEWEST_ROWS = 20
Rows = np.ndarray | slice


class Fits(NamedTuple):
    """One family's log likelihoods, each less the costs of its parents."""

    gaussian: float  # as the Gram matrix sees it
    straight: Noise  # lines, and noise of any shape but constant spread
    best: Noise  # also curves and varying spread, if those were tried


class Shapes:
    """Works on a fair sample of the rows, in an order that depends only on the ranks of their values."""

    def __init__(self, table: Table, splines: int, costs: Sequence[np.ndarray]):
        """`costs` holds a matrix [child, parent] for lines and one for curves."""
        columns = list(table.columns.values())
        rows = shuffled([np.unique(column.values, return_inverse=True)[1] for column in columns])[:MOST_ROWS]
        self.columns = [
            Column(column.values[rows], column.levels)
            if column.categorical
            else Column(_blurred(_unitless(column.values[rows]), seed=at))
            for at, column in enumerate(columns)
        ]
        self.rows, self.splines, self.costs = len(rows), splines, costs
        self._lines, self._curves = cache(self._features), lru_cache(128)(self._features)

    def complete(self, columns: Sequence[int]) -> tuple[Rows, int]:
        """The rows with a value in each of these columns, and their number: 0 if they are too few to show a shape."""
        gappy = [self.columns[at].present for at in columns if not self.columns[at].complete]
        rows = np.flatnonzero(np.logical_and.reduce(gappy)) if gappy else slice(None)
        count = self.rows if isinstance(rows, slice) else len(rows)
        coefficients = sum(len(self.columns[at].levels) or 1 for at in columns)
        return rows, count if count >= FEWEST_ROWS + 2 * coefficients else 0

    def fits(
        self, child: int, parents: Sequence[int], rows: Rows, ranks: bool, flexible: bool, careful: bool = True
    ) -> Fits:
        """Fit a family on these rows. A `careful` fit refines the coefficients of least squares."""
        gaussians, found, column = [], [], self.columns[child]
        labels = [at for at in parents if self.columns[at].categorical] if column.categorical else []
        parents = [at for at in parents if at not in labels]  # a table already accounts for a category's labels
        for curved in (False, True) if flexible and parents else (False,):
            features = self._stacked(parents, rows, ranks, curved)
            if curved and 4 * len(features) > features.shape[1]:
                break
            if column.categorical:
                held = self._stacked(labels, rows, ranks, False)
                noises = [plain := discriminant(column.values[rows], features, held, self._strata(labels)[rows])]
            else:
                fit = Fit(self._lines(child, ranks, 0)[0, rows], [features])
                plain = Noise.of(fit.residual)
                noises = [refined(fit, plain) if careful else plain]
                noises += [heteroscedastic(fit, noises[0])] if flexible and parents else []
            cost = sum(map(self.costs[curved][child].item, parents))
            gaussians.append(plain.likelihood - plain.shape - cost)
            found += [noise._replace(likelihood=noise.likelihood - cost, curved=curved) for noise in noises]
        return Fits(max(gaussians), found[0], likeliest(*found))

    def rescaling(self, column: int, rows: Rows) -> float:
        """Add this to a log likelihood of the column's ranks to make it one of its values."""
        if self.columns[column].categorical:
            return 0.0
        values, ranks = (Noise.of(self._lines(column, ranks, 0)[0, rows]) for ranks in (False, True))
        return values.likelihood - ranks.likelihood

    def _stacked(self, columns: Sequence[int], rows: Rows, ranks: bool, curved: bool) -> np.ndarray:
        blocks = [self._curves(at, ranks, self.splines) if curved else self._lines(at, ranks, 0) for at in columns]
        return np.concatenate([np.empty((0, self.rows)), *blocks])[:, rows]

    def _strata(self, labels: Sequence[int]) -> np.ndarray:
        strata = np.zeros(self.rows, int)
        for column in map(self.columns.__getitem__, labels):
            strata = strata * (len(column.levels) + 1) + column.values + 1
            if strata.max() > self.rows:
                strata = np.unique(strata, return_inverse=True)[1]
        return strata

    def _features(self, at: int, ranks: bool, splines: int) -> np.ndarray:
        return Basis(ranked(self.columns[at]) if ranks else self.columns[at], splines)()


def _unitless(values: np.ndarray) -> np.ndarray:
    """Distances from the median, in typical distances. They are rounded, so that what a sum left over is a tie."""
    seen = values[~np.isnan(values)]
    if len(np.unique(seen)) < 2:
        return values
    distances = np.abs(seen - np.median(seen))
    return ((values - np.median(seen)) / np.median(distances[distances > 0])).round(9)


def _blurred(values: np.ndarray, seed: int) -> np.ndarray:
    """Spread tied values over the step that they were rounded to. A tie would have an infinite density."""
    present = ~np.isnan(values)
    levels, level, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    if 1 < len(levels) < len(level):
        gaps = np.diff(levels)
        steps = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1])) * (counts > 1)
        values[present] += steps[level] * np.random.default_rng(seed).normal(0, 0.5, len(level))
    return values
