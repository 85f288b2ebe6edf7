"""Each column as a few features (numbers, splines or indicators), and one Gram matrix of them all."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from causal_nb.stats.arrays import groups
from causal_nb.stats.samples import shares_below
from causal_nb.table import Column

RIDGE = 1e-10  # on the diagonal, so that collinear features can still be factorised
CHUNK = 1 << 22  # feature values held at once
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
    """One column's `width` standardised features: the `linear` ones (its numbers, or indicators), then splines."""

    def __init__(self, column: Column, splines: int = 0, natural: bool = True):
        self.column, self.natural, seen = column, natural, column.seen
        self.knots: np.ndarray = np.empty(0)
        if column.categorical:
            shares = np.bincount(seen, minlength=1) / max(len(seen), 1)
            self.levels = np.flatnonzero(shares) if len(seen) else np.zeros(1, int)
            self.linear = max(len(self.levels) - 1, 1)
            self.centre = shares[self.levels[-self.linear :], None]
            self.scale = np.sqrt(self.centre * (1 - self.centre) + (self.centre % 1 == 0))
        else:
            self.linear, self.centre = 1, seen.sum() / max(len(seen), 1)
            self.scale = np.sqrt((centred := seen - self.centre) @ centred / max(len(seen), 1)) or 1.0
        self.width = self.linear
        if splines and len(seen) and not column.categorical:
            standard = np.sort(centred / self.scale)
            self.knots = place_knots(standard, splines, natural)
            pilot = self._curves(standard[None, :: len(seen) // PILOT + 1])
            self.width, self.means = len(pilot), pilot.mean(axis=1, keepdims=True)
            covariance = (pilot - self.means) @ (pilot - self.means).T / pilot.shape[1]
            self.whiten = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(RIDGE * (1 + covariance.diagonal()))))

    def __call__(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """The features on these rows, as [feature, row]; NaN where the cell is missing."""
        return self.at(self.column.values[rows])

    def at(self, values: np.ndarray) -> np.ndarray:
        """The features of any values or codes."""
        lines = (
            (indicators(values, self.levels) if self.column.categorical else values[None]) - self.centre
        ) / self.scale
        return self.whiten @ (self._curves(lines) - self.means) if len(self.knots) else lines

    def _curves(self, line: np.ndarray) -> np.ndarray:
        return np.concatenate([line, spline_features(line[0], self.knots, self.natural)])


def gram_matrix(bases: Sequence[Basis], ridge: float = RIDGE) -> np.ndarray:
    """The covariances of all features. With missing cells it is the EM estimate, so every parent set sees all rows."""
    rows, width = len(bases[0].column.values), sum(basis.width for basis in bases)
    step = max(CHUNK // width, 256)

    def chunks() -> Iterator[np.ndarray]:
        for start in range(0, rows, step):
            yield np.concatenate([basis(slice(start, start + step)) for basis in bases])

    gaps = not all(basis.column.complete for basis in bases)
    means, gram = np.zeros(width), np.zeros((width, width))
    precision: np.ndarray = np.eye(width if gaps else 0)
    for _ in range(20 if gaps else 1):
        before, gram, shift = gram, np.zeros((width, width)), np.zeros(width)
        for features in chunks():
            features -= means[:, None]
            if gaps:
                _fill(features, precision, gram)
            gram += features @ features.T
            shift += features.sum(axis=1) / rows
        gram /= rows
        gram -= np.outer(shift, shift)
        gram.flat[:: width + 1] += ridge
        means += shift
        if not gaps or np.abs(gram - before).max() < 0.01 / np.sqrt(rows):
            break
        precision = np.linalg.inv(gram + np.eye(width) * (1e-7 + min(1, 0.1 * (width / rows) ** 2)))
    return gram


def _fill(features: np.ndarray, precision: np.ndarray, gram: np.ndarray) -> None:
    """EM's E step: put its expected value in each gap, and add the uncertainty that is left to `gram`."""
    gaps = np.isnan(features)
    features[gaps] = 0
    pulls, counts = precision @ features, gaps.sum(axis=0)
    for group in groups(counts):
        if count := int(counts[group[0]]):
            for rows in np.array_split(group, min(len(group), len(group) * count**2 // CHUNK + 1)):
                missing = gaps[:, rows].T.nonzero()[1].reshape(len(rows), count)
                cells = missing[:, :, None] * len(gram) + missing[:, None]
                left = np.linalg.inv(precision.take(cells))
                features[missing, rows[:, None]] = -np.einsum("rij,rj->ri", left, pulls[missing, rows[:, None]])
                np.add.at(gram.reshape(-1), cells.ravel(), left.ravel())
