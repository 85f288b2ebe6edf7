"""Additive regression on the rows themselves: straight lines or penalised splines, by least squares or robustly."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg.lapack import dposv, dpotrs

from causal_nb.stats.arrays import products
from causal_nb.stats.entropy import entropy
from causal_nb.stats.regression.basis import RIDGE, indicators, place_knots, spline_features
from causal_nb.stats.samples import standardise
from causal_nb.table import Table
from causal_nb.table.ordering import shuffled

REGRESSIONS = ("linear", "robust", "spline")
SPLINES = 8  # for each column, besides its line
SINGLE_RIDGE = 1e-5  # features in single precision are twice as fast, and need a ridge above their rounding
HEAVY_TAILS = 4  # the kurtosis of residuals above which a robust fit is tried


class Fit:
    """The regression of a standardised target on some inputs, each given as blocks of [feature, row].

    The weights of `lines` are free. Each block of `splines` is penalised, with a smoothness that is estimated from
    the data (Schall, Biometrika 1991), so an effect that is straight stays straight. A `robust` fit changes to
    least absolute deviations where that leaves less entropy. `jitter` is the noise that breaks the target's ties.
    """

    def __init__(
        self,
        target: np.ndarray,
        lines: Sequence[np.ndarray],
        splines: Sequence[np.ndarray] = (),
        robust: bool = False,
        jitter: np.ndarray | float = 0.0,
    ):
        self.target, self._lines, self._splines, self._jitter, rows = target, lines, splines, jitter, len(target)
        self.features = features = np.concatenate([np.ones((1, rows), target.dtype), *lines, *splines])
        self._penalty = np.full(len(features), (SINGLE_RIDGE if features.itemsize == 4 else RIDGE) * rows)
        gram, moments = products(features).astype(float), features.dot(target)
        self.spline_df = self._smooth(gram, moments) if any(map(len, splines)) else 0.0
        gram.ravel()[:: len(gram) + 1] += self._penalty
        self._factor, self.weights, _ = dposv(gram, moments)
        self.residual = target - self.weights.astype(features.dtype).dot(features)
        if robust and lines and (squares := self.residual**2) @ squares * rows > HEAVY_TAILS * squares.sum() ** 2:
            self._resist_outliers()

    @property
    def noise(self) -> np.ndarray:
        """The residual, with no ties."""
        return self.residual + self._jitter

    @cached_property
    def entropy(self) -> float:
        return entropy(self.noise)

    def project(self, values: np.ndarray) -> np.ndarray:
        """The least-squares fit of other values to the same features."""
        return self.row_weights(self.features @ values)

    def row_weights(self, contrast: np.ndarray) -> np.ndarray:
        """How much each row's target counts in `contrast @ weights`."""
        return dpotrs(self._factor, contrast)[0].astype(self.features.dtype).dot(self.features)

    def part(self, place: int) -> np.ndarray:
        """What one of the inputs adds to the fitted values."""
        return self.weights[self._owner == place] @ self.features[self._owner == place]

    @cached_property
    def _owner(self) -> np.ndarray:
        """Each feature's input."""
        inputs = [-1, *range(len(self._lines)), *range(len(self._splines))]
        return np.repeat(inputs, [1, *map(len, self._lines), *map(len, self._splines)])

    def _smooth(self, gram: np.ndarray, moments: np.ndarray) -> float:
        """Set each curve's penalty to the noise variance over the variance of its changes of slope."""
        curved = slice(1 + sum(map(len, self._lines)), None)
        rows, owner, penalty = len(self.target), self._owner[curved], self._penalty
        penalty[curved] = 1e-3
        for _ in range(8):
            inverse = np.linalg.inv(gram + np.diag(penalty))
            weights, freedom = inverse @ moments, 1 - penalty * inverse.diagonal()
            noise = max(rows - weights @ (2 * moments - gram @ weights), 1e-9) / max(rows - freedom.sum(), 1)
            used, size = (np.bincount(owner, part[curved])[owner] for part in (freedom, weights**2))
            penalty[curved] = np.clip(noise * np.maximum(used, 1e-6) / (size + 1e-30), RIDGE * rows, 1e4 * rows)
        return float(freedom[curved].sum())

    def _resist_outliers(self) -> None:
        """Least absolute deviations, by reweighting."""
        features, target, residual = self.features, self.target, self.residual
        for _ in range(20):
            sizes, before = np.abs(residual), residual
            typical = np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] + 1e-12
            weighted = features * (typical / np.maximum(sizes, typical / 10))
            weights = np.linalg.solve(weighted @ features.T + np.diag(self._penalty), weighted @ target)
            residual = target - weights @ features
            if np.abs(residual - before).mean() < typical / 200:
                break
        if (found := entropy(residual + self._jitter)) < self.entropy:
            self.weights, self.residual, self.entropy = weights, residual, found


def clearly_curved(line: Fit, curve: Fit) -> bool:
    """Whether the curve lowers the residual variance by more than the BIC asks, with two parameters to spare."""
    rows = len(line.residual)
    return bool(line.residual.var() > curve.residual.var() * rows ** ((2 + curve.spline_df) / rows))


def splines_for(rows: int) -> int:
    return min(SPLINES, max(2, rows // 5 - 2))


class Variable:
    """One column with no missing cells, as the regressions see it. Its features are built once.

    >>> x = Variable(np.linspace(-1, 1, 200))
    >>> [round(float(Variable(x.raw**2).fit([x], curved).residual.var()), 2) for curved in (False, True)]
    [1.0, 0.0]
    """

    def __init__(self, values: np.ndarray, categorical: bool = False, name: str = ""):
        self.raw, self.categorical, self.name = values, categorical, name
        self.values = standardise(values)

    def fit(self, inputs: Sequence["Variable"], curved: bool = False, robust: bool = False) -> Fit:
        """The regression of its standardised values on the inputs, with a line or a curve for each."""
        lines, splines = [part.lines for part in inputs], [part.splines for part in inputs if curved]
        return Fit(self.values, lines, splines, robust, self.jitter)

    @cached_property
    def lines(self) -> np.ndarray:
        """The column itself, or its indicators, as [feature, row]."""
        return standardise(indicators(self.raw, np.unique(self.raw))) if self.categorical else self.values[None]

    @cached_property
    def splines(self) -> np.ndarray:
        count = 0 if self.categorical else splines_for(len(self.values))
        features = spline_features(self.values, place_knots(self.values, count, natural=False), natural=False)
        return features - features.mean(axis=1, keepdims=True)

    @cached_property
    def jitter(self) -> np.ndarray | float:
        """Noise as wide as the column's rounding. Without it, tied values would have an infinite density."""
        gaps = np.diff(np.sort(self.values))
        if gaps.all() or not gaps.any():
            return 0.0
        rng = np.random.default_rng(np.count_nonzero(gaps))
        return np.median(gaps[gaps > 0]) * rng.uniform(-0.5, 0.5, len(self.values))


class Sample:
    """At most `most_rows` rows of a table, picked and ordered by their values; with 0, all of them as they came."""

    def __init__(self, table: Table, most_rows: int = 0, cached: int = 128):
        self.table, self.most_rows = table, most_rows
        self._variable = lru_cache(cached)(self._read)

    @cached_property
    def _order(self) -> np.ndarray:
        return shuffled(self.table.cells) if self.most_rows else np.arange(self.table.rows)

    def rows(self, names: Sequence[str]) -> np.ndarray:
        """Those that are complete in these columns."""
        rows = self._order
        for name in self.gappy(names):
            rows = rows[self.table[name].present[rows]]
        return rows[: self.most_rows or None]

    def variables(self, names: Sequence[str], others: Sequence[str] = ()) -> list[Variable]:
        """These columns, on the rows that are complete in all of them and in the `others`."""
        gappy = self.gappy([*names, *others])
        return [self._variable(name, gappy) for name in names]

    def gappy(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted({name for name in names if not self.table[name].complete}))

    def _read(self, name: str, gappy: Sequence[str]) -> Variable:
        return Variable(self.table[name].values[self.rows(gappy)], self.table[name].categorical, name)


def fit_pair(
    x: np.ndarray, y: np.ndarray, given: Sequence[Variable] = (), curved: bool = False, robust: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The model x → y given a blocking set, in the data's own units.

    Returns x with the blocking set taken out, y with the blocking set's part taken out, y's fitted curve at each
    row, and y's residual.
    """
    cause, effect = Variable(x), Variable(y)
    alone, joint = cause.fit(given, curved, robust), effect.fit([*given, cause], curved, robust)
    curve, residual = (joint.weights[0] + joint.part(len(given))) * y.std() + y.mean(), joint.residual * y.std()
    return (alone.residual + alone.weights[0]) * x.std() + x.mean(), curve + residual, curve, residual
