"""Each column as a few features (numbers, splines or indicators), and one Gram matrix of them all."""

from collections.abc import Callable, Iterator, Sequence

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


class Basis:
    """One column's uncorrelated features: first the `straight` ones (its numbers, or indicators), then splines."""

    def __init__(self, column: Column, bends: int = 0):
        self.column, self.knots = column, np.empty(0)
        seen = np.sort(column.seen) if bends or column.categorical else column.seen
        if column.categorical:
            self.levels = np.unique(seen)[1:] if seen[0] < seen[-1] else seen[:1]
            pilot = self._plain(np.unique(seen))
        else:
            self.centre, self.spread = seen.mean(), seen.std() or 1.0
            if bends:
                reach = min(-ndtri(3 / (len(seen) + 9)), 3)  # knots go far into the tails, where a line would miss most
                places = (ndtr(np.linspace(-reach, reach, bends + 2)) * (len(seen) - 1)).round().astype(int)
                self.knots = np.unique((seen[places] - self.centre) / self.spread)
            pilot = self._plain(seen[:: len(seen) // PILOT + 1])
        self.width, self.straight = len(pilot), len(pilot) if column.categorical else 1
        self.means = pilot.mean(axis=1, keepdims=True)
        covariance = (pilot - self.means) @ (pilot - self.means).T / pilot.shape[1]
        self.mixing = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(RIDGE * (1 + covariance.diagonal()))))

    def __call__(self, rows: slice | np.ndarray) -> np.ndarray:
        """The features on these rows, as [feature, row]; NaN where the cell is missing."""
        return self.mixing @ (self._plain(self.column.values[rows]) - self.means)

    def _plain(self, values: np.ndarray) -> np.ndarray:
        if self.column.categorical:
            return np.where(values < 0, np.nan, values == self.levels[:, None])
        values = (values - self.centre) / self.spread
        if len(self.knots) < 3:
            return values[None]
        # A natural cubic spline is straight beyond its outer knots, so one far value cannot bend it.
        past = np.maximum(np.minimum(values, self.knots[-1]) - self.knots[:-1, None], 0)
        spans, beyond = self.knots[-1] - self.knots[:-1, None], np.maximum(values - self.knots[-1], 0)
        cubics = past * past * past / spans + 3 * spans * beyond
        return np.vstack([values, cubics[:-1] - cubics[-1]])


def gram_matrix(bases: Sequence[Basis], tick: Callable[[], None] = lambda: None) -> np.ndarray:
    """The covariances of all features. With missing cells it is the EM estimate, so every parent set sees all rows."""
    rows, width = len(bases[0].column.values), sum(basis.width for basis in bases)
    step = max(CHUNK // width, 256)

    def chunks() -> Iterator[np.ndarray]:
        for start in range(0, rows, step):
            tick()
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
        gram.flat[:: width + 1] += RIDGE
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
