"""Each column as a few features (numbers, splines or indicators)."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import ndtr, ndtri

from causal_nb.stats.arrays import blocks
from causal_nb.stats.regression.covariance import CHUNK, RIDGE, covariances
from causal_nb.table import Column
from causal_nb.table.ordering import shares_below

PILOT = 20_000  # values that are enough to put a column's features on one scale


def ranked(column: Column) -> Column:
    """Numbers become the Gaussian values with the same ranks. Ties share one, and a missing value stays missing.

    >>> ranked(Column(np.array([1.0, 10.0, 1000.0]))).values.round(2).tolist()
    [-0.97, 0.0, 0.97]
    """
    if column.categorical:
        return column
    scores = np.full(len(column.values), np.nan)
    scores[column.present] = ndtri(shares_below(column.seen))
    return Column(scores)


def indicators(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """One row for each of these levels but the first, which the others imply; NaN where the code is missing."""
    return np.where(codes < 0, np.nan, codes == levels[min(1, len(levels) - 1) :, None])


def place_knots(values: np.ndarray, count: int, natural: bool) -> np.ndarray:
    """Knots for at most `count` splines: at even quantiles or, if `natural`, far into the tails as well."""
    if natural:
        reach = min(-ndtri(3 / (len(values) + 9)), 3)
        shares = ndtr(np.linspace(-reach, reach, count + 2))
    else:
        shares = np.linspace(0, 1, count)
    return np.unique(np.sort(values)[(shares * (len(values) - 1)).round().astype(int)])


def spline_features(values: np.ndarray, knots: np.ndarray, natural: bool, derivative: int = 0) -> np.ndarray:
    """Smooth hinges, one a row. Each is flat up to one knot and rises with slope 1 from two knots later.

    With a line they span the cubic splines on these knots, and each one's weight is a change of slope. A `natural`
    spline has no hinge at the two ends, and runs straight beyond them, so that one far value cannot bend it.

    >>> spline_features(np.array([-5.0, 0, 2, 5]), np.array([0.0, 1, 2]), natural=True).round(6).tolist()
    [[0.0, 0.0, 1.0, 4.0]]
    """
    from scipy.interpolate import BSpline  # slow to import

    if len(knots) < 2 + natural:
        return np.empty((0, len(values)))
    padded = np.concatenate([knots[:1].repeat(3), knots, knots[-1:].repeat(3)])
    peaks = (padded[1:-3] + padded[2:-2] + padded[3:-1]) / 3  # as weights of the B-splines, these give the line
    hinges = BSpline.construct_fast(padded, np.maximum(peaks[:, None] - peaks[1 + natural : -1 - natural], 0), 3)
    inside = hinges(values.clip(knots[0], knots[-1]), derivative).T
    return inside if derivative else inside + np.maximum(values - knots[-1], 0)


class Basis:
    """One column's `width` uncorrelated features: the `linear` ones (its numbers, or contrasts), then splines.

    The splines are made uncorrelated on a `pilot`: some values, and the share of the rows that each stands for.
    """

    def __init__(self, column: Column, splines: int = 0, natural: bool = True, pilot: np.ndarray | None = None):
        self.column, self.natural, seen = column, natural, column.seen
        self.knots: np.ndarray = np.empty(0)
        if column.categorical:
            self.contrasts = _contrasts(column.counts)
            self.width = self.linear = len(self.contrasts)
            return
        self.width = self.linear = 1
        self.centre = seen.sum() / max(len(seen), 1)
        self.scale = np.sqrt((centred := seen - self.centre) @ centred / max(len(seen), 1)) or 1.0
        if splines and len(seen):
            self.knots = place_knots(centred / self.scale, splines, natural)
            values = seen[:: len(seen) // PILOT + 1] if pilot is None else pilot[0]
            shares = np.full(len(values), 1 / len(values)) if pilot is None else pilot[1]
            curves = self._curves((values - self.centre) / self.scale)
            self.width, self.means = len(curves), (curves @ shares)[:, None]
            covariance = curves * shares @ curves.T - self.means * self.means.T
            covariance.flat[:: self.width + 1] += RIDGE * (1 + covariance.diagonal())
            self.whiten = dtrtri(dpotrf(covariance, lower=True)[0], lower=True)[0]
            self.on_pilot = self._uncorrelated(curves)

    def __call__(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The features on these rows, as [feature, row]; NaN where the cell is missing."""
        return self.at(self.column.values[rows])

    def at(self, values: np.ndarray) -> np.ndarray:
        """The features of any values or codes."""
        if self.column.categorical:
            return self.contrasts.take(values, axis=1)
        line = (values - self.centre) / self.scale
        return self._uncorrelated(self._curves(line)) if len(self.knots) else line[None]

    def _uncorrelated(self, curves: np.ndarray) -> np.ndarray:
        curves[1:] = self.whiten[1:] @ (curves - self.means)
        return curves

    def _curves(self, line: np.ndarray) -> np.ndarray:
        return np.concatenate([line[None], spline_features(line, self.knots, self.natural)])


def _contrasts(counts: np.ndarray) -> np.ndarray:
    """[feature, level]: each level that occurs against those that are more common. A last column is NaN, for gaps."""
    order = (-counts).argsort(kind="stable")[: np.count_nonzero(counts)]
    shares, found = counts[order] / max(counts.sum(), 1), np.zeros((max(len(order) - 1, 1), len(counts) + 1))
    before = shares.cumsum()[:-1]
    weights = np.tri(len(before), len(order)) / -before[:, None] + np.eye(len(before), len(order), 1) / shares[1:, None]
    if len(order) == 2 and order[1] < order[0]:  # of two levels the later is higher, so that a sign means something
        weights *= -1
    found[: len(before), order] = weights / np.sqrt(1 / before + 1 / shares[1:])[:, None]
    found[:, -1] = np.nan
    return found


def gram_matrix(bases: Sequence[Basis], ridge: float = RIDGE) -> np.ndarray:
    """The covariances of all their features, on all the rows."""
    rows, width = len(bases[0].column.values), sum(basis.width for basis in bases)
    parts = blocks(rows, max(CHUNK // width, 256))
    return covariances((np.concatenate([basis(part) for basis in bases]) for part in parts), ridge)
