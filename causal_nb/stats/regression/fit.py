"""Additive regression: straight lines or penalised splines, by least squares or robustly."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from causal_nb.stats.entropy import surprises
from causal_nb.stats.regression.splines import b_splines, knots_for
from causal_nb.stats.samples import standardise

REGRESSIONS = ("linear", "robust", "spline")
SPLINES = 10  # basis functions for each column
HEAVY_TAILS = 4  # the kurtosis of residuals above which a robust fit is tried
RIDGE = 1e-10  # a row; keeps collinear inputs solvable


class Variable:
    """One column with no missing cells, as the regressions see it. Its features are built once, one a row."""

    def __init__(self, values: np.ndarray, categorical: bool = False, name: str = ""):
        self.raw, self.categorical, self.name = values, categorical, name
        self.values = standardise(values)

    @cached_property
    def lines(self) -> np.ndarray:
        """The column itself, or an indicator of each level but the first."""
        if self.categorical and self.values.any():
            return standardise((self.raw == np.unique(self.raw)[1:, None]).astype(float))
        return self.values[None]

    @cached_property
    def bends(self) -> np.ndarray:
        """Smoothed hinges. With the line they span the B-splines, and each one's weight is a change of slope."""
        knots = knots_for(self.values, min(SPLINES, max(4, len(self.values) // 5)))
        if self.categorical or len(knots) < 8:
            return np.empty((0, len(self.values)))
        peaks = (knots[1:-3] + knots[2:-2] + knots[3:-1]) / 3
        hinges = np.maximum(peaks - peaks[1:-1, None], 0) @ b_splines(self.values, knots)
        return hinges - hinges.mean(axis=1, keepdims=True)

    @cached_property
    def blur(self) -> np.ndarray | float:
        """Noise as wide as the column's rounding. Without it, tied values would have an infinite density."""
        gaps = np.diff(np.sort(self.values))
        if gaps.all() or not gaps.any():
            return 0.0
        rng = np.random.default_rng(np.count_nonzero(gaps))
        return np.median(gaps[gaps > 0]) * rng.uniform(-0.5, 0.5, len(self.values))


class Fit:
    """The regression of a standardised target on some inputs, with one curve or line for each.

    Each curve's smoothness is estimated from the data (Schall, Biometrika 1991), so an effect that is straight
    stays straight. A `robust` fit changes to least absolute deviations where that leaves less entropy.

    >>> x = Variable(np.linspace(-1, 1, 200))
    >>> [round(float(Fit(Variable(x.raw**2), [x], curved).residual.var()), 2) for curved in (False, True)]
    [1.0, 0.0]
    """

    def __init__(self, target: Variable, inputs: Sequence[Variable], curved: bool = False, robust: bool = False):
        self.target, rows = target, len(target.values)
        lines, bends = [part.lines for part in inputs], [part.bends for part in inputs if curved]
        self._features = features = np.concatenate([np.ones((1, rows)), *lines, *bends])
        self._owner = np.repeat([-1, *range(len(lines)), *range(len(bends))], [1, *map(len, lines + bends)])
        self._bent = np.arange(len(features)) > sum(map(len, lines))
        self._penalty = np.full(len(features), RIDGE * rows)
        gram, moments = features @ features.T, features @ target.values
        self.bending = self._smooth(gram, moments) if self._bent.any() else 0.0  # degrees of freedom spent on bends
        self.weights = np.linalg.solve(gram + np.diag(self._penalty), moments)
        self.residual = target.values - self.weights @ features
        squares = self.residual**2
        if robust and inputs and squares @ squares * rows > HEAVY_TAILS * squares.sum() ** 2:
            self._resist_outliers()

    @cached_property
    def surprises(self) -> np.ndarray:
        return surprises(self.residual + self.target.blur)

    @property
    def entropy(self) -> float:
        return float(self.surprises.mean())

    def part(self, place: int) -> np.ndarray:
        """What one of the inputs adds to the fitted values."""
        return self.weights[self._owner == place] @ self._features[self._owner == place]

    def _smooth(self, gram: np.ndarray, moments: np.ndarray) -> float:
        """Set each curve's penalty to the noise variance over the variance of its changes of slope."""
        rows, bent, owner, penalty = len(self.target.values), self._bent, self._owner[self._bent], self._penalty
        penalty[bent] = 1e-3
        for _ in range(8):
            inverse = np.linalg.inv(gram + np.diag(penalty))
            weights, freedom = inverse @ moments, 1 - penalty * inverse.diagonal()
            noise = max(rows - weights @ (2 * moments - gram @ weights), 1e-9) / max(rows - freedom.sum(), 1)
            used, size = (np.bincount(owner, part[bent])[owner] for part in (freedom, weights**2))
            penalty[bent] = np.clip(noise * np.maximum(used, 1e-6) / (size + 1e-30), RIDGE * rows, 1e4 * rows)
        return float(freedom[bent].sum())

    def _resist_outliers(self) -> None:
        """Least absolute deviations, by reweighting."""
        features, target, residual = self._features, self.target.values, self.residual
        for _ in range(20):
            sizes, before = np.abs(residual), residual
            typical = np.partition(sizes, len(sizes) // 2)[len(sizes) // 2] + 1e-12
            weighted = features * (typical / np.maximum(sizes, typical / 10))
            weights = np.linalg.solve(weighted @ features.T + np.diag(self._penalty), weighted @ target)
            residual = target - weights @ features
            if np.abs(residual - before).mean() < typical / 200:
                break
        if (found := surprises(residual + self.target.blur)).mean() < self.entropy:
            self.weights, self.residual, self.surprises = weights, residual, found


def clearly_curved(line: Fit, curve: Fit) -> bool:
    """Whether the curve lowers the residual variance by more than the BIC asks, with two parameters to spare."""
    rows = len(line.residual)
    return bool(line.residual.var() > curve.residual.var() * rows ** ((2 + curve.bending) / rows))


def fit_pair(
    x: np.ndarray, y: np.ndarray, given: Sequence[Variable] | np.ndarray = (), curved: bool = False, robust: bool = True
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The model x → y given a blocking set (variables, or a matrix with a column each), in the data's own units.

    Returns x with the blocking set taken out, y with the blocking set's part taken out, y's fitted curve at each
    row, and y's residual.
    """
    blocking = [Variable(column) for column in given.T] if isinstance(given, np.ndarray) else list(given)
    cause, effect = Variable(x), Variable(y)
    alone, joint = Fit(cause, blocking, curved, robust), Fit(effect, [*blocking, cause], curved, robust)
    curve, residual = (joint.weights[0] + joint.part(len(blocking))) * y.std() + y.mean(), joint.residual * y.std()
    return (alone.residual + alone.weights[0]) * x.std() + x.mean(), curve + residual, curve, residual
