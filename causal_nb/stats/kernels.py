"""The Hilbert-Schmidt independence criterion, with a gamma null (Gretton et al., NIPS 2007)."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import iadd

import numpy as np
from scipy.special import gammaincc

from causal_nb.stats.arrays import blocks
from causal_nb.stats.samples import standardise

EXACT_ROWS = 200  # the test builds no rows-by-rows matrix larger than this
FEWEST_ROWS = 6
MOST_FACTORS = 100
PIVOT_ROWS = 20_001  # pivots are picked among fewer rows than this, evenly spread in value order
GOLDEN = (5**0.5 - 1) / 2


def squared_distances(points: np.ndarray, others: np.ndarray | None = None) -> np.ndarray:
    """From each column of `points` to each of `others`, by default the same. A row holds one coordinate."""
    parts = (np.subtract.outer(ours, theirs) ** 2 for ours, theirs in zip(points, points if others is None else others))
    return reduce(iadd, parts)


def median_positive(distances: np.ndarray) -> float:
    positive = distances[distances > 0]  # each pair twice, so there are two middle values
    if not len(positive):
        return 1.0
    positive.partition(middle := len(positive) // 2)
    return float(positive[:middle].max() + positive[middle]) / 2


def value_order(points: np.ndarray) -> np.ndarray:
    return points[0].argsort() if len(points) == 1 else np.lexsort(points)


def median_width(points: np.ndarray, order: np.ndarray | None = None) -> float:
    """The median squared distance, among at most `EXACT_ROWS` rows that are evenly spread in value order."""
    order, count = value_order(points) if order is None else order, min(EXACT_ROWS, points.shape[1])
    return median_positive(
        squared_distances(points[:, order[(np.arange(0.5, count) * len(order) / count).astype(int)]])
    )


class Kernel:
    """The Gaussian kernel of one or more variables (one a row), as wide as their median squared distance.

    Beyond `EXACT_ROWS`, unless `exact`, it is held as a few factors F with FᵀF ≈ K, so that its cost is linear.
    """

    def __init__(self, values: np.ndarray, exact: bool = False):
        points = standardise(np.atleast_2d(values))
        self.rows, self.constant = points.shape[1], not points.any()
        self.exact = exact or self.rows <= EXACT_ROWS
        if self.exact:
            distances = squared_distances(points)
            self.gram = np.exp(distances / -median_positive(distances))
            self.means = means = self.gram.mean(axis=0)
            self.centred = self.gram - means - (means - means.mean())[:, None]
        else:
            self.centred = _factors(points)
            self.centred -= self.centred.mean(axis=1, keepdims=True)

    @cached_property
    def size(self) -> float:
        """This kernel's share of the statistic's mean under independence."""
        if self.exact:
            return 1 - (self.gram.sum() - self.rows) / (self.rows * (self.rows - 1))
        return float(np.vdot(self.centred, self.centred)) / self.rows

    @cached_property
    def spread(self) -> float:
        """For factors, its share of the variance."""
        return hsic(self, self) / self.rows


def _factors(points: np.ndarray) -> np.ndarray:
    """A pivoted Cholesky factor, worked out in value order so that the order of the rows plays no part.

    Pivots are spread in proportion to what is still unexplained (Chen, Epperly, Tropp and Webber, arXiv:2207.06503).
    Always taking the worst row would spend every factor on the outliers of a heavy-tailed column.
    """
    order = value_order(points)
    scaled = points / median_width(points, order) ** 0.5
    ranked = scaled.take(order[:: len(order) // PIVOT_ROWS + 1], axis=1)
    rows, pivots = ranked.shape[1], list[int]()
    factors, left = np.empty((MOST_FACTORS, rows)), np.ones(rows)
    while (count := len(pivots)) < MOST_FACTORS and (running := left.cumsum())[-1] > 1e-6 * rows:
        pivots.append(pivot := int(running.searchsorted((count + 1) * GOLDEN % 1 * running[-1])))
        offsets = ranked - ranked[:, pivot, None]
        column = _gaussian(np.einsum("ij,ij->j", offsets, offsets)) - factors[:count, pivot] @ factors[:count]
        factors[count] = column = column / left[pivot] ** 0.5
        left -= column**2
        left[left < 1e-8] = 0
    if rows == len(order):
        place = np.empty(rows, np.intp)
        place[order] = np.arange(rows)
        return factors[:count].take(place, axis=1)
    # Any row's factors follow from its kernel values at the pivots.
    whiten, found = np.linalg.inv(np.triu(factors[:count, pivots]).T), np.empty((count, len(order)))
    for block in blocks(len(order)):
        found[:, block] = whiten @ _gaussian(squared_distances(ranked[:, pivots], scaled[:, block]))
    return found


def _gaussian(distances: np.ndarray) -> np.ndarray:
    return np.exp(-np.minimum(distances, 50))


def hsic(x: Kernel, y: Kernel) -> float:
    """The statistic: the number of rows times HSIC.

    >>> x = np.linspace(-1, 1, 500)
    >>> hsic(Kernel(x), Kernel(x**2)) > 50 * hsic(Kernel(x), Kernel(np.cos(999 * x)))
    True
    """
    if x.exact:
        return float(np.vdot(x.centred, y.centred)) / x.rows
    return float(((x.centred @ y.centred.T) ** 2).sum()) / x.rows


def hsic_test(x: Kernel, y: Kernel) -> tuple[float, float, float]:
    """The statistic, the degrees of freedom of the scaled chi-square that is its null, and the p-value."""
    n = x.rows
    if n < FEWEST_ROWS:
        return np.nan, np.nan, np.nan
    if x.constant or y.constant:
        return 0.0, 0.0, 1.0
    if x.exact:
        products = x.centred * y.centred
        off_diagonal = (np.vdot(products, products) - (products.diagonal() ** 2).sum()) / (n * (n - 1))
        variance = 2 * n * (n - 4) * (n - 5) / ((n - 1) * (n - 2) * (n - 3)) * off_diagonal
    else:
        variance = 2 * x.spread * y.spread
    statistic, mean = max(hsic(x, y), 0), x.size * y.size
    shape = mean**2 / variance
    return statistic, 2 * shape, float(gammaincc(shape, statistic * shape / mean))


def dhsic(kernels: Sequence[Kernel]) -> float:
    """The number of rows times dHSIC, the joint dependence of many exact kernels (Pfister et al., JRSS-B 2018)."""
    joint, means = kernels[0].gram * kernels[1].gram, np.array([kernel.means for kernel in kernels])
    for kernel in kernels[2:]:
        joint *= kernel.gram
    return len(joint) * float(joint.mean() + means.mean(axis=1).prod() - 2 * means.prod(axis=0).mean())
