"""Tests that come from one covariance matrix: Fisher's z, and the likelihood ratio for mixed columns."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc, ndtr

from causal_nb.stats.arrays import blocks, groups, spread
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.table import Column, Table

NO_VARIANCE = 1e-10  # of a standardised feature: what is left is rounding


def eliminate(stack: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Regress the last `count` features out of covariance matrices stacked as [feature, feature, question].

    Returns the others' residual covariances and the pivots: the variance that each feature had left in its turn.
    """
    pivots = np.empty((count, stack.shape[2]))
    for turn in range(count):
        pivot = pivots[turn] = stack[-1, -1]
        slopes = stack[-1, :-1] / np.where(pivot > NO_VARIANCE, pivot, np.inf)  # a redundant feature explains nothing
        stack = stack[:-1, :-1] - stack[:-1, -1:] * slopes
    return stack, pivots


class CovarianceTest(Test):
    """Each column becomes a few standardised features. A question reads its block of their covariance matrix."""

    def encode(self, column: Column) -> np.ndarray:
        """A column's features, one a row: its numbers, or an indicator of each level but the first."""
        return column.values == np.arange(1, len(column.levels))[:, None] if column.categorical else column.values[None]

    def __init__(self, table: Table):
        super().__init__(table)
        blocks = [self.encode(column) for column in table.columns.values()]
        self.widths = np.array([len(block) for block in blocks])
        self.first = self.widths.cumsum() - self.widths
        features = np.concatenate(blocks, dtype=float)
        if table.complete:
            features -= features.mean(axis=1, keepdims=True)
            products = features @ features.T
            scale = _reciprocal(np.sqrt(products.diagonal()))
            self.covariance = products * scale * scale[:, None]
        else:  # each question has its own complete rows, and so its own covariances
            self.present = np.array([column.present for column in table.columns.values()])
            gaps = ~self.present.repeat(self.widths, axis=0)
            features[gaps], count = 0, np.maximum(table.rows - gaps.sum(axis=1, keepdims=True), 1)
            features -= features.sum(axis=1, keepdims=True) / count
            features[gaps] = 0
            self.features = features * _reciprocal(np.linalg.norm(features, axis=1, keepdims=True) / np.sqrt(count))

    def blocks(self, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For rows of (x, y, *given): the questions of each shape, their stacked covariances and their rows."""
        for group, picked in self._by_shape(columns):
            width = picked.shape[1]
            step = max(1, (1 << 16) // (width * (width if self.table.complete else self.table.rows // 4 + 1)))
            for part in blocks(len(group), step):
                at, features = group[part], picked[part]
                yield at, *(self._shared(features) if self.table.complete else self._own(columns[at], features))
                self.tick()

    def _by_shape(self, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Questions whose x, y and set are equally wide, and the numbers of their features."""
        if self.widths.max() == 1:
            yield np.arange(len(columns)), columns
            return
        widths = self.widths[columns]
        for group in groups((widths[:, 0] << 40) + (widths[:, 1] << 20) + widths.sum(axis=1)):
            owner, offset = spread(widths[group].ravel())
            yield group, (self.first[columns[group].ravel()][owner] + offset).reshape(len(group), -1)

    def _shared(self, picked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        picked = np.ascontiguousarray(picked.T)
        stack = self.covariance.take((picked * len(self.covariance))[:, None] + picked)
        return stack, np.full(picked.shape[1], self.table.rows)

    def _own(self, columns: np.ndarray, picked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        usable = self.present[columns].all(axis=1)
        features, rows = self.features[picked], usable.sum(axis=1)
        features *= usable[:, None]
        count = np.maximum(rows, 1)[:, None, None]
        means = features.sum(axis=2, keepdims=True) / count
        stack = features @ features.transpose(0, 2, 1) / count - means * means.transpose(0, 2, 1)
        return stack.transpose(1, 2, 0), rows


def _reciprocal(spreads: np.ndarray) -> np.ndarray:
    return 1 / np.where(spreads > 0, spreads, 1)


class FisherZ(CovarianceTest):
    """z = √(rows − |given| − 3) · |atanh r|, for the partial correlation r (Kalisch and Bühlmann, JMLR 2007)."""

    name = "fisher-z"
    takes = ("continuous",)

    @property
    def ahead(self) -> int:  # type: ignore[override]
        return 2000 if self.table.complete else 20

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        r, rows, size = np.empty(len(x)), np.empty(len(x)), given.shape[1]
        for at, stack, rows[at] in self.blocks(np.vstack([x, y, given.T]).T):
            ((xx, xy), (_, yy)), _ = eliminate(stack, size)
            r[at] = np.abs(xy) / np.sqrt(np.where(np.minimum(xx, yy) > NO_VARIANCE, xx * yy, np.nan))
        df = rows - size - 3
        z = np.sqrt(np.where(df > 0, df, np.nan)) * np.arctanh(np.minimum(r, 1 - 1e-15))
        return Answers(z, df, 2 * ndtr(-z), rows, df > 0)

    def strength(self, answers: Answers) -> np.ndarray:
        return np.log(np.cosh(answers.statistic / np.sqrt(np.maximum(answers.df, 1))))  # −½ ln(1 − r²)


class MixedRatio(CovarianceTest):
    """The degenerate Gaussian likelihood ratio (Andrews, Ramsey and Cooper, PMLR 104, 2019)."""

    name = "mixed"
    ahead = 100

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        statistic, df, rows, used = np.empty((4, len(x)))
        for at, stack, rows[at] in self.blocks(np.vstack([x, y, given.T]).T):
            of_x, of_y = self.widths[x[at[0]]], self.widths[y[at[0]]]
            given_z, z_pivots = eliminate(stack, len(stack) - of_x - of_y)
            given_zy, y_pivots = eliminate(given_z, of_y)
            # How much of x's spread is left given z, and how much given y as well.
            before, after = eliminate(given_z[:of_x, :of_x], of_x)[1], eliminate(given_zy, of_x)[1]
            shrunk = np.maximum(before, NO_VARIANCE) / np.maximum(after, NO_VARIANCE)
            statistic[at] = np.maximum(rows[at] * np.log(shrunk).sum(axis=0), 0)
            x_rank, y_rank, z_rank = ((pivots > NO_VARIANCE).sum(axis=0) for pivots in (before, y_pivots, z_pivots))
            df[at], used[at] = x_rank * y_rank, x_rank + y_rank + z_rank
        p_value = np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.nan)
        return Answers(statistic, df, p_value, rows, rows > 2 * used + 1)
