"""Each column as a few features (numbers, splines or indicators), and one Gram matrix of them all."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from causal_nb.stats.arrays import blocks, groups
from causal_nb.stats.samples import shares_below
from causal_nb.table import Column

RIDGE = 1e-10  # on the diagonal, so that collinear features can still be factorised
CHUNK = 1 << 22  # feature values held at once
Tick = Callable[[], None]  # called between pieces of work, so that a run can be stopped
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
    """One column's `width` uncorrelated features: the `linear` ones (its numbers, or contrasts), then splines."""

    def __init__(self, column: Column, splines: int = 0, natural: bool = True):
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
            standard = np.sort(centred / self.scale)
            self.knots = place_knots(standard, splines, natural)
            pilot = self._curves(standard[:: len(seen) // PILOT + 1])
            self.width, self.means = len(pilot), pilot.mean(axis=1, keepdims=True)
            covariance = (pilot - self.means) @ (pilot - self.means).T / pilot.shape[1]
            self.whiten = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(RIDGE * (1 + covariance.diagonal()))))

    def __call__(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The features on these rows, as [feature, row]; NaN where the cell is missing."""
        return self.at(self.column.values[rows])

    def at(self, values: np.ndarray) -> np.ndarray:
        """The features of any values or codes."""
        if self.column.categorical:
            return self.contrasts.take(values, axis=1)
        line = (values - self.centre) / self.scale
        return self.whiten @ (self._curves(line) - self.means) if len(self.knots) else line[None]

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


def gram_matrix(bases: Sequence[Basis], ridge: float = RIDGE, tick: Tick = lambda: None) -> np.ndarray:
    """The covariances of all features. With missing cells it is the EM estimate, so every parent set sees all rows."""
    rows, widths = len(bases[0].column.values), [basis.width for basis in bases]
    width, gappy = sum(widths), [basis.column.present for basis in bases if not basis.column.complete]
    sums, products, incomplete = np.zeros(width), np.zeros((width, width)), list[_Gaps]()
    for block in blocks(rows, max(CHUNK // width, 256)):
        tick()
        features = np.concatenate([basis(block) for basis in bases])
        if gappy and not (whole := np.logical_and.reduce([present[block] for present in gappy])).all():
            incomplete += _by_gaps(features.T[~whole])
            features = features.compress(whole, axis=1)
        products += features @ features.T
        sums += features.sum(axis=1)
    means, gram = np.zeros(width), np.eye(width)
    for _ in range(20 if incomplete else 1):
        before, total, gram = gram, sums.copy(), products.copy()
        if incomplete:
            precision = np.linalg.inv(before + np.eye(width) * (1e-7 + min(1, 0.1 * (width / rows) ** 2)))
            for some in incomplete:
                tick()
                total += _fill(some, means, precision, gram)
        means = total / rows
        gram = gram / rows - np.outer(means, means)
        gram.flat[:: width + 1] += ridge
        if incomplete and np.abs(gram - before).max() < 0.02 / np.sqrt(rows):
            break
    return gram


class _Gaps(NamedTuple):
    """Rows that miss equally many features."""

    features: np.ndarray  # [row, feature]
    patterns: np.ndarray  # [pattern, the features that it misses]
    pattern: np.ndarray  # of each row


def _by_gaps(features: np.ndarray) -> Iterator[_Gaps]:
    gaps = np.isnan(features)
    counts, keys = gaps.sum(axis=1), gaps @ np.random.default_rng(0).integers(1 << 30, size=gaps.shape[1]).astype(float)
    for group in groups(counts):
        count = counts.item(group[0])
        for rows in np.array_split(group, min(len(group), len(group) * count**2 // CHUNK + 1)):
            _, first, pattern = np.unique(keys[rows], return_index=True, return_inverse=True)
            yield _Gaps(features[rows], gaps[rows[first]].nonzero()[1].reshape(-1, count), pattern)


def _fill(gaps: _Gaps, means: np.ndarray, precision: np.ndarray, products: np.ndarray) -> np.ndarray:
    """EM's E step: put its expected value in each gap. Adds the rows' products to `products`, and returns their sum."""
    features, patterns, pattern = gaps
    at = np.arange(len(features))[:, None], patterns[pattern]
    features[at] = means[at[1]]
    cells = patterns[:, :, None] * len(means) + patterns[:, None]
    left = np.linalg.inv(precision.take(cells))  # the covariance of the gaps, given the rest of their row
    features[at] -= np.einsum("rij,rj->ri", left[pattern], ((features - means) @ precision)[at])
    products += features.T @ features
    np.add.at(products.reshape(-1), cells.ravel(), (left * np.bincount(pattern)[:, None, None]).ravel())
    return features.sum(axis=0)
