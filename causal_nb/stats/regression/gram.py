"""Least squares of any column on any others, all read from one Gram matrix."""

from collections.abc import Sequence
from math import log

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs

from causal_nb.stats.arrays import groups, spread
from causal_nb.stats.regression.basis import RIDGE, Basis, gram_matrix
from causal_nb.table import Table


class Regressions:
    """Least squares of a column's `straight` features on the `widths` features of others. Sets are column numbers."""

    def __init__(self, gram: np.ndarray, straight: np.ndarray, widths: np.ndarray):
        self.gram, self.straight, self.widths, self.first = gram, straight, widths, widths.cumsum() - widths
        self.variances, self.even = gram.diagonal().copy(), widths.min() == widths.max()
        self.features = [list(range(start, start + width)) for start, width in zip(self.first, widths)]
        self.targets = [features[:count] for features, count in zip(self.features, straight)]

    @classmethod
    def of(cls, table: Table, bends: int = 0) -> "Regressions":
        bases = [Basis(column, bends) for column in table.columns.values()]
        return cls(gram_matrix(bases), *np.array([(basis.straight, basis.width) for basis in bases]).T)

    def without_curves(self) -> "Regressions":
        kept = np.concatenate(self.targets)
        return Regressions(self.gram[kept[:, None], kept], self.straight, self.straight)

    def _factor(self, child: int, parents: Sequence[int]) -> tuple[np.ndarray, np.ndarray, float]:
        picked = np.array([at for parent in parents for at in self.features[parent]] + self.targets[child])
        factor = dpotrf(self.gram[picked[:, None], picked], lower=True)[0]
        pivots = factor.diagonal()[-len(self.targets[child]) :].tolist()
        return picked, factor, 2 * sum(log(max(pivot, RIDGE**0.5)) for pivot in pivots)

    def left(self, child: int, parents: Sequence[int]) -> float:
        """The log of the variance that the child has left, given these parents."""
        return self._factor(child, parents)[2]

    def grown(self, child: int, parents: Sequence[int], extras: np.ndarray) -> np.ndarray:
        """As `left`, with each of `extras` as one more parent. The others are factorised only once."""
        (picked, factor, left), own = self._factor(child, parents), len(self.targets[child])
        rows, shares = self.gram.take(picked, 0), np.empty(len(extras))
        for at in [slice(None)] if self.even else groups(self.widths[extras]):
            firsts, width = self.first[extras[at]], self.widths[extras[at][0]]
            if width == 1:
                cross = dtrtrs(factor, rows.take(firsts, 1), lower=True)[0] ** 2
                unknown = np.maximum(self.variances[firsts] - cross[:-own].sum(axis=0), RIDGE)
                shares[at] = 1 - cross[-own:].sum(axis=0) / unknown
                continue
            others = firsts[:, None] + np.arange(width)
            cross = dtrtrs(factor, rows.take(others.ravel(), 1), lower=True)[0].T.reshape(len(firsts), width, -1)
            known, new = cross[:, :, :-own], cross[:, :, -own:]
            unknown = self.gram[others[:, :, None], others[:, None]] - known @ known.transpose(0, 2, 1)
            told = new.transpose(0, 2, 1) @ np.linalg.solve(unknown, new)
            shares[at] = 1 - told[:, 0, 0] if own == 1 else np.linalg.det(np.eye(own) - told)
        return left + np.log(np.maximum(shares, RIDGE ** min(own, 30)))

    def gains(self, children: np.ndarray, given: np.ndarray, extras: np.ndarray) -> np.ndarray:
        """How far each extra lowers its child's log variance, beyond its row of `given`."""
        found, columns = np.empty(len(children)), np.column_stack([given, extras, children])
        widths = np.column_stack([self.widths[columns[:, :-1]], self.straight[children]])
        totals = widths.sum(axis=1)
        for group in groups((totals << 40) + (widths[:, -2] << 20) + widths[:, -1]):
            size, (added, own) = totals[group[0]], widths[group[0], -2:]
            for at in np.array_split(group, min(len(group), (len(group) * size**2 >> 20) + 1)):
                owner, offset = spread(widths[at].ravel())
                picked = (self.first[columns[at].ravel()][owner] + offset).reshape(len(at), size)
                tails = np.linalg.cholesky(self.gram[picked[:, :, None], picked[:, None]])[:, -own:, -own - added :]
                before = np.linalg.slogdet(tails @ tails.transpose(0, 2, 1))[1]
                found[at] = before - 2 * np.log(tails[:, :, added:].diagonal(axis1=1, axis2=2)).sum(axis=1)
        return found
