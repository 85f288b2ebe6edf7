"""Least squares among the columns of a table, read from the covariances of their features."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf, dtrtri, dtrtrs

from causal_nb.clock import ticking
from causal_nb.stats.arrays import blocks, groups, spread
from causal_nb.stats.regression.basis import RIDGE, Basis, gram_matrix
from causal_nb.table import Table

NO_VARIANCE = 1e-10  # of a standardised feature: what is left is rounding
CACHED_CELLS = 1 << 16  # what the processor's cache holds


class Gains(NamedTuple):
    """For each question of a batch, what a cause adds to the fit of an effect. Redundant features are not counted."""

    drop: np.ndarray  # in the log of the effect's residual variance
    df: np.ndarray
    features: np.ndarray  # of all the columns in the question


class Gram:
    """Fits a column's `linear` features to all `widths` features of others, at a cost that is free of the rows.

    Columns are numbered in name order. A batch has a cause, an effect and a row of `given` for each question.
    """

    def __init__(self, matrix: np.ndarray, linear: np.ndarray | None = None, widths: np.ndarray | None = None):
        """By default, each column has one feature."""
        self.linear = np.ones(len(matrix), int) if linear is None else linear
        self.widths = self.linear if widths is None else widths
        self.matrix, self.first = matrix, self.widths.cumsum() - self.widths
        self._plain = self.widths.max() == 1
        self._variances = matrix.diagonal().copy()
        self._features = [list(range(at, at + width)) for at, width in zip(self.first.tolist(), self.widths.tolist())]
        self._targets = [features[:count] for features, count in zip(self._features, self.linear.tolist())]

    @staticmethod
    def of(table: Table, splines: int = 0, natural: bool = True, ridge: float = RIDGE) -> "Gram":
        bases = [Basis(column, splines, natural) for column in ticking(table.columns.values())]
        return Gram(gram_matrix(bases, ridge), *np.array([(basis.linear, basis.width) for basis in bases]).T)

    def without_splines(self) -> "Gram":
        kept = np.concatenate(self._targets)
        return Gram(self.matrix[kept[:, None], kept], self.linear)

    def features(self, columns: Sequence[int], widths: np.ndarray | None = None) -> list[int]:
        """The places in the matrix of these columns' features or, given `widths`, of that many of each."""
        found, count = [], (self.widths if widths is None else widths).item
        for column in columns:
            found += self._features[column][: count(column)]
        return found

    def _factor(self, child: int, features: list[int]) -> tuple[np.ndarray, np.ndarray, float]:
        """The matrix's rows for the features and the child, their Cholesky factor, and the child's log variance."""
        picked, own = np.array(features + self._targets[child]), len(self._targets[child])
        factor = dpotrf(self.matrix.take(picked, 0).take(picked, 1), 1)[0]
        return picked, factor, _log_variance(factor, own)

    def log_variance(self, child: int, parents: Sequence[int], widths: np.ndarray | None = None) -> float:
        """The log of the variance that the child has left, given these parents."""
        return self._factor(child, self.features(parents, widths))[2]

    def coefficients(self, child: int, parents: Sequence[int], widths: np.ndarray | None = None) -> np.ndarray:
        """Of the parents' features, in the fit of a number."""
        rows = self.matrix.take(features := self.features(parents, widths), 0)
        return dposv(rows.take(features, 1), rows[:, self.first.item(child)])[1] if parents else np.empty(0)

    def drops(
        self, child: int, parents: Sequence[int], extras: np.ndarray, widths: np.ndarray | None = None
    ) -> tuple[float, np.ndarray]:
        """The log variance that the parents leave, and how much each of `extras` would lower it."""
        (picked, factor, left), own = self._factor(child, self.features(parents, widths)), len(self._targets[child])
        rows, shares = self.matrix.take(picked, 0), np.empty(len(extras))
        sizes = self.widths if widths is None else widths
        for at in [slice(None)] if self._plain and len(extras) else groups(sizes[extras]):
            firsts, width = (extras, 1) if self._plain else (self.first[extras[at]], sizes[extras[at][0]])
            if width == 1:
                cross = np.square(dtrtrs(factor, rows.take(firsts, 1), 1)[0])
                known, whole = _unit_and_sums(len(picked), own)[1].dot(cross)
                shares[at] = 1 - (whole - known) / np.maximum(self._variances.take(firsts) - known, RIDGE)
                continue
            others = firsts[:, None] + np.arange(width)
            cross = dtrtrs(factor, rows.take(others.ravel(), 1), lower=True)[0].T.reshape(len(firsts), width, -1)
            known, new = cross[:, :, :-own], cross[:, :, -own:]
            unknown = self.matrix[others[:, :, None], others[:, None]] - known @ known.transpose(0, 2, 1)
            told = new.transpose(0, 2, 1) @ np.linalg.solve(unknown, new)
            shares[at] = 1 - told[:, 0, 0] if own == 1 else np.linalg.det(np.eye(own) - told)
        return left, -np.log(np.maximum(shares, RIDGE ** min(own, 30)))

    def toggles(self, child: int, features: list[int]) -> tuple[float, np.ndarray]:
        """The log variance that these features leave, and how much lower it is with each feature of the matrix toggled.

        With the picked features' columns set to those of a unit matrix, one formula serves for adding and dropping.
        """
        picked, own = np.array(features + self._targets[child]), len(self._targets[child])
        rows, variances = self.matrix.take(picked, 0), self._variances.copy()
        factor = dpotrf(rows.take(picked, 1), 1)[0]
        unit, sums = _unit_and_sums(len(picked), own)
        rows.T[picked], variances[picked] = unit, 0
        told = dtrtri(factor, 1)[0].dot(rows)
        left = variances - sums.dot(told * told)
        left = np.log(np.maximum(np.abs(left), 1e-200))
        return _log_variance(factor, own), left[0] - left[1]

    def eliminate_backwards(self, child: int, parents: Sequence[int], fixed: np.ndarray, least: float) -> np.ndarray:
        """Drop the weakest parent that is not `fixed`, until each lowers the log variance by over `least`.

        Returns what each lowered it by when it was last weighed. Every column must have one feature.
        """
        precision = np.linalg.inv(self.matrix[np.ix_(picked := self.first[[*parents, child]], picked)])
        drops, kept = np.zeros(len(parents)), np.ones(len(parents), bool)
        while kept.any():
            partial = precision[-1, :-1][kept] ** 2 / (precision.diagonal()[:-1][kept] * precision[-1, -1])
            drops[kept] = -np.log1p(-np.minimum(partial, 1 - 1e-12))
            free = np.where(kept & ~fixed, drops, np.inf)
            if free[weakest := free.argmin()] > least:
                break
            precision -= np.outer(precision[weakest], precision[weakest] / precision[weakest, weakest])
            kept[weakest] = False
        return drops

    def correlations(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The partial correlations of columns that have one feature each; NaN where `given` determines either."""
        found, columns = np.empty(len(x)), np.concatenate([given.T, x[None], y[None]])
        for at, left, _, _ in self._stacks(columns):
            for _ in range(len(left) - 2):  # take out what the first column explains of the others
                left = left[1:, 1:] - left[0, 1:, None] * (left[0, 1:] / _or_infinite(left[0, 0]))
            spread = np.where(np.minimum(left[0, 0], left[1, 1]) > NO_VARIANCE, left[0, 0] * left[1, 1], np.nan)
            found[at] = left[0, 1] / np.sqrt(spread)
        return found

    def gains(self, cause: np.ndarray, effect: np.ndarray, given: np.ndarray) -> Gains:
        found = Gains(*np.empty((3, len(cause))))
        for at, stack, added, own in self._stacks(np.concatenate([given.T, cause[None], effect[None]])):
            factor = cholesky(stack)
            tail, after = factor[-own:, -own - added :].transpose(2, 0, 1), factor.diagonal() ** 2
            before = cholesky((tail @ tail.mT).T).diagonal() ** 2 if own > 1 else (tail**2).sum(axis=2)
            shrunk = np.maximum(before, NO_VARIANCE) / np.maximum(after[:, -own:], NO_VARIANCE)
            counted, rank = after[:, :-own] > 0, (before > NO_VARIANCE).sum(axis=1)
            found.drop[at], found.df[at] = np.log(shrunk).sum(axis=1), rank * counted[:, -added:].sum(axis=1)
            found.features[at] = rank + counted.sum(axis=1)
        return found

    def _stacks(self, columns: np.ndarray) -> Iterator[tuple[np.ndarray | slice, np.ndarray, int, int]]:
        """Questions of one shape, the covariances of their (given, cause, effect), and the widths of the last two."""
        if self._plain:
            for part in ticking(blocks(columns.shape[1], CACHED_CELLS // len(columns) ** 2 + 1)):
                yield part, self._covariances(columns[:, part], columns[:, part]), 1, 1
            return
        widths = np.vstack([self.widths[columns[:-1]], self.linear[columns[-1]]])
        for group in groups(widths.sum(axis=0), widths[-2], widths[-1]):
            (owner, offset), (added, own) = spread(widths.T[group].ravel()), widths[-2:, group[0]].tolist()
            picked = (self.first[columns.T[group].ravel()][owner] + offset).reshape(len(group), -1).T.copy()
            for part in ticking(blocks(len(group), CACHED_CELLS // len(picked) ** 2 + 1)):
                yield group[part], self._covariances(columns[:, group[part]], picked[:, part]), added, own

    def _covariances(self, columns: np.ndarray, picked: np.ndarray) -> np.ndarray:
        return self.matrix.take((picked * len(self.matrix))[:, None] + picked)


def _log_variance(factor: np.ndarray, own: int) -> float:
    found = 0.0
    for pivot in factor.diagonal().tolist()[-own:]:
        found += log(max(pivot * pivot, RIDGE))
    return found


@cache
def _unit_and_sums(size: int, own: int) -> tuple[np.ndarray, np.ndarray]:
    """A unit matrix; and one that adds up the rows of the parents, and then those of the child as well."""
    return np.eye(size), np.array([np.arange(size) < size - own, np.ones(size)])


def cholesky(stack: np.ndarray) -> np.ndarray:
    """The lower Cholesky factors of matrices stacked as [feature, feature, question], which it may overwrite.

    A feature that the earlier ones determine gets a column of zeros.
    """
    if len(stack) > 8 or stack.shape[2] < 16 * len(stack):  # LAPACK is quicker, but cannot pass over such a feature
        with suppress(np.linalg.LinAlgError):
            factors = np.linalg.cholesky(stack.T).transpose(1, 2, 0)
            if factors.diagonal().min() ** 2 > NO_VARIANCE:
                return factors
    for turn in range(len(stack)):
        column, stack[:turn, turn] = stack[turn:, turn], 0
        if turn:
            column -= np.einsum("ikq,kq->iq", stack[turn:, :turn], stack[turn, :turn])
        column /= np.sqrt(_or_infinite(column[0]))
    return stack


def _or_infinite(variances: np.ndarray) -> np.ndarray:
    """To divide by, so that a feature with no variance left explains nothing."""
    return np.where(variances > NO_VARIANCE, variances, np.inf)
