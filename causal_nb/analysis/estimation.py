"""How far the outcome moves with the cause once some columns are adjusted for: regression, then standardisation.

The outcome is fitted to the cause, a curve for each confounder, and shrunken products of pairs of them. An effect is
the change in the fitted values when every row is given one value of the cause in place of another, averaged over rows.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from math import inf, nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from causal_nb.errors import DataError, known
from causal_nb.events import listing
from causal_nb.stats.arrays import interactions
from causal_nb.stats.regression.basis import Basis
from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.scores.logistic import logistic
from causal_nb.table import Column, Table
from causal_nb.table.model import RARE

MOST_SPLINES, CAUSE_SPLINES, ROWS_A_FEATURE = 10, 7, 10
MOST_PRODUCTS = 60  # features in one block of products
FEWEST_GROUPS = 10  # with fewer, the spread between groups is itself too uncertain to use
POOR_OVERLAP = 0.75  # the share of rows that have a counterpart at the other level; a fair trial has about 0.97
CURVE_POINTS = 25

Names = Collection[str]
Features = dict[tuple, tuple[np.ndarray, int]]  # those already built, for the next model to use again


class Estimate(NamedTuple):
    """`robustness` is the share of the unexplained variance of both columns that a hidden cause needs to erase it."""

    value: float
    low: float
    high: float
    robustness: float = nan
    overlap: float = 1.0  # the share of the rows that it is averaged over


UNKNOWN = Estimate(nan, -inf, inf)


def as_numbers(column: Column) -> Column:
    """Ordered levels that are numbers, such as a rating, in their own units. Any other column as it is."""
    numbers = pd.to_numeric(np.array(column.levels, object), errors="coerce").astype(float)
    if len(numbers) < 3 or not column.ordered or not np.isfinite(numbers).all():
        return column
    return Column(np.where(column.present, numbers[column.values], nan))


def _levels(column: Column, name: str) -> list[str]:
    """The levels that may be named, with the likeliest "no" first and the likeliest "yes" last."""
    if len(column.common_levels) < 2:
        raise DataError(f"An effect needs two levels of {name!r} with at least {RARE} rows each.")
    return list(column.common_levels) if column.ordered else sorted(column.common_levels, key=str.casefold)


class Contrast:
    """What is asked of a table: the outcome as numbers, and the two values of the cause to compare."""

    def __init__(self, table: Table, x: str, y: str, levels: Sequence | None, chance_of: object, alpha: float):
        self.table, self.x, self.y, self.alpha = table, x, y, alpha
        self.outcome, self.chance_of = table[y] if chance_of is not None else as_numbers(table[y]), None
        if self.outcome.categorical:
            choices = _levels(self.outcome, y)
            self.chance_of = choices[-1] if chance_of is None else known(chance_of, choices, f"level of {y!r}")
            happened = self.outcome.values == self.outcome.levels.index(self.chance_of)
            self.outcome = Column(np.where(self.outcome.present, happened, nan))
        elif chance_of is not None:
            raise DataError(f"chance_of names a level, but {y!r} holds numbers. Leave it out.")
        self.cause = as_numbers(table[x]) if levels is None else table[x]
        self.choices = _levels(self.cause, x) if self.cause.categorical else []
        self.levels = self._check(levels) if levels is not None else tuple(self.choices[:1] + self.choices[-1:])

    def _check(self, levels: Sequence) -> tuple:
        if isinstance(levels, str) or np.shape(levels) != (2,) or levels[0] == levels[1]:
            raise DataError(f"Give levels as two different values of {self.x!r}, (from, to), not {levels!r}.")
        if self.choices:
            return tuple(known(level, self.choices, f"level of {self.x!r}") for level in levels)
        numbers, seen = pd.to_numeric(np.array(levels, object), errors="coerce"), self.cause.seen
        if not ((seen.min() <= numbers) & (numbers <= seen.max())).all():
            raise DataError(f"levels must be two numbers within the range of {self.x!r}, not {levels!r}.")
        return tuple(map(float, numbers))

    def estimate(self, held: Names, needed: Names, spare: Names, built: Features) -> Estimate:
        """Level against level or, with no levels, the slope for one unit."""
        model = Model(self, held, needed, spare, bool(self.levels), built)
        return model.compare(*self.levels) if self.levels else model.slope()

    def curve(self, held: Names, needed: Names, spare: Names) -> pd.DataFrame:
        """The effect of each level against the first, or of a range of numbers against their median."""
        if self.choices:
            start, values = self.levels[0], list[object](self.choices)
        else:  # the ends are left out, as each would show one row's value
            seen = self.cause.seen
            start, (low, high) = np.quantile(seen, 0.5, method="lower"), np.quantile(seen, [0.025, 0.975])
            few = self.table[self.x].common_levels
            values = list(map(float, few)) or np.unique(np.linspace(low, high, CURVE_POINTS)).tolist()
        model = Model(self, held, needed, spare, True, {})
        rows = [model.compare(start, value)[:3] if value != start else (0.0, 0.0, 0.0) for value in values]
        return pd.DataFrame(rows, pd.Index(values, name=self.x), ["effect", "low", "high"])

    def rows(self, needed: Names) -> np.ndarray:
        """The rows that have the cause, the outcome and the confounders. A skipped question is an answer, no gap."""
        names = [self.x, self.y, *(name for name in needed if name not in self.table.skips)]
        rows = np.arange(self.table.rows)[self.table.complete_rows(names)]
        if len(rows) < ROWS_A_FEATURE:
            raise DataError(f"Only {len(rows)} rows have all of {listing(names)}. An effect needs {ROWS_A_FEATURE}.")
        return rows


class Model:
    """One regression. `held` columns get curves and products, and `spare` ones a straight line.

    A row is left out if it lacks a `needed` column. In any other column, a gap is a level of its own.
    """

    def __init__(self, asked: Contrast, held: Names, needed: Names, spare: Names, curved: bool, built: Features):
        self.asked, self.rows = asked, asked.rows(needed)
        count = len(self.rows)
        splines = max(min(MOST_SPLINES, round(count ** (1 / 3)), count // ROWS_A_FEATURE // (len(held) + 1) - 1), 0)

        def features(name: str, splines: int) -> tuple[np.ndarray, int]:
            """A column's features, and how many of them are straight. The last marks its gaps, if it has any."""
            if (key := (name, splines, hash(self.rows.tobytes()))) not in built:
                column = asked.table[name] if splines else as_numbers(asked.table[name])
                basis = Basis(column := replace(column, values=column.values[self.rows]), splines)
                block = basis() if column.complete else np.vstack([np.nan_to_num(basis()), ~column.present])
                built[key] = block, basis.linear
            return built[key]

        self.cause = Basis(
            replace(asked.cause, values=asked.cause.values[self.rows]), curved * min(splines, CAUSE_SPLINES)
        )
        curves = [features(name, splines) for name in held]
        own, lines = self.cause(), [block[:linear] for block, linear in curves]
        self.confounders = [block for block, _ in curves] + [features(name, 0)[0] for name in spare]
        self.modifiers = [line for line in lines if len(line) * self.cause.linear <= MOST_PRODUCTS]
        products = [interactions(own[: self.cause.linear], line) for line in self.modifiers]
        if 0 < sum(len(a) * len(b) for a, b in combinations(lines, 2)) <= MOST_PRODUCTS:
            products.append(np.concatenate([interactions(a, b) for a, b in combinations(lines, 2)]))
        outcome = asked.outcome.values[self.rows]
        self.scale = outcome.std() or 1.0
        self.fit = Fit((outcome - outcome.mean()) / self.scale, [own, *self.confounders], products)
        self.free = 1 + len(own) + sum(map(len, self.confounders))  # the features that are not shrunk

    def slope(self) -> Estimate:
        """The effect of one more unit. It is read off a standard deviation, as one unit may be lost in rounding."""
        start, end = self.cause.centre, self.cause.centre + self.cause.scale
        return self.compare(start, end, per=(end - start) or 1)

    def compare(self, start: object, end: object, *, per: float = 1) -> Estimate:
        """The effect of setting the cause to `end` in place of `start`, with a sandwich standard error."""
        fit, cause, count = self.fit, self.cause, len(self.rows)
        values = np.array([cause.column.levels.index(str(v)) if cause.column.levels else v for v in (start, end)])
        if cause.column.levels and cause.column.counts[values].min() < RARE:
            return UNKNOWN
        step, (among, overlap) = np.diff(cause.at(values))[:, 0], self._overlap(values)
        if np.count_nonzero(among) < 2 * RARE:
            return UNKNOWN
        changed = [interactions(step[: cause.linear, None], line) for line in self.modifiers]
        products = np.concatenate([np.empty((0, count)), *changed])
        at = slice(self.free, self.free + len(products))
        contrast, by_row = np.zeros(len(fit.weights)), fit.weights[at] @ products
        contrast[1 : 1 + cause.width], contrast[at] = step, products @ among
        weights, freedom = fit.row_weights(contrast), count - self.free - fit.spline_df
        missed = fit.features[: self.free] @ weights - contrast[: self.free]
        if freedom < 1 or np.abs(missed).max() > 0.01 * np.abs(step).max():
            return UNKNOWN  # the adjusted columns leave the cause no room to vary

        value, spread = contrast @ fit.weights, (by_row - by_row @ among) * among
        influence = np.bincount(self._clusters, weights * fit.residual * np.sqrt(count / freedom) + spread)
        sizes = np.bincount(self._clusters, weights**2)
        clusters = max(sizes.sum() ** 2 / (sizes @ sizes), 2)  # how many carry the estimate (Satterthwaite)
        error = np.sqrt(influence @ influence * clusters / (clusters - 1))
        reach = stdtrit(min(clusters - 1, freedom), 1 - self.asked.alpha / 2) * error
        f2 = value**2 / max((weights @ weights) * (fit.residual @ fit.residual), 1e-300)  # Cohen's partial f²
        robustness = 2 / (1 + np.sqrt(1 + 4 / f2)) if f2 else 0.0  # Cinelli and Hazlett 2020
        value, low, high = (float(number * self.scale / per) for number in (value, value - reach, value + reach))
        return Estimate(value, low, high, float(robustness), overlap)

    def _overlap(self, codes: np.ndarray) -> tuple[np.ndarray, float]:
        """Each row's weight in the average, and the share of rows that it covers.

        The weights are equal unless many rows have no counterpart at one level. Then a row counts by its chance
        of having had the other level (overlap weights; Li, Morgan and Zaslavsky 2018).
        """
        everyone, column = np.full(len(self.rows), 1 / len(self.rows)), self.cause.column
        if not (column.levels and self.confounders):
            return everyone, 1.0
        sides = column.values == codes[:, None]
        target = (sides[1] / sides[1].mean() - sides[0] / sides[0].mean()) / np.sqrt((1 / sides.mean(axis=1)).sum())
        score = (target - Fit(target, self.confounders).residual).round(9)  # how like the second level each row is
        inside = (np.quantile(score[sides[1]], 0.01) <= score) & (score <= np.quantile(score[sides[0]], 0.99))
        if inside.mean() >= POOR_OVERLAP:
            return everyone, 1.0
        both, weights = sides.any(axis=0), np.zeros(len(score))
        features = np.vstack([np.ones(len(score)), *self.confounders])[:, both]
        weights[both] = inside[both] * np.abs(sides[1, both] - propensity(features, sides[1, both]))
        return weights / (weights.sum() or 1), float(inside.mean())

    @cached_property
    def _clusters(self) -> np.ndarray:
        """Rows that may depend on each other share a number: a group, or a long stretch of a series."""
        table, count = self.asked.table, len(self.rows)
        if table.groups is not None and len(np.unique(table.groups)) >= FEWEST_GROUPS:
            return table.groups[self.rows].astype(np.intp)
        stretches = count if table.times is None else int(1.5 * count ** (1 / 3))
        return (np.arange(count) * (stretches / count)).astype(int)


def propensity(features: np.ndarray, treated: np.ndarray) -> np.ndarray:
    """Each row's chance of treatment, by logistic regression. A ridge keeps it finite where the groups are apart."""
    fit = logistic(np.array([treated, ~treated], float), features / 2**0.5)  # one contrast is the log odds over √2
    return expit(fit.weights[0] @ features)
