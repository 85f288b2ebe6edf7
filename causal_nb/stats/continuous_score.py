"""Scores for tables with numbers in them, all read from one Gram matrix."""

from collections.abc import Sequence
from functools import cached_property
from math import log

import numpy as np
from scipy.special import chdtrc, chdtri

from causal_nb.stats.answers import Answers, Test
from causal_nb.stats.arrays import groups, spread
from causal_nb.stats.bases import RIDGE, Basis, gram_matrix
from causal_nb.stats.local_score import LocalScore
from causal_nb.table import Table


class Regressions:
    """Least squares of any column's straight features on the first `widths` features of others, from a Gram matrix."""

    def __init__(self, gram: np.ndarray, first: np.ndarray, straight: np.ndarray, widths: np.ndarray):
        self.gram, self.first, self.straight, self.widths = gram, first, straight, widths
        self.features = [list(range(start, start + width)) for start, width in zip(first.tolist(), widths.tolist())]

    def left(self, children: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """The log of the variance that each child has left, given its row of `parents`."""
        found, columns = np.empty(len(children)), np.column_stack([parents, children])
        widths = np.column_stack([self.widths[parents], self.straight[children]])
        totals = widths.sum(axis=1)
        for group in groups((totals << 20) + widths[:, -1]):
            size, own = int(totals[group[0]]), int(widths[group[0], -1])
            for at in np.array_split(group, min(len(group), (len(group) * size**2 >> 20) + 1)):
                owner, offset = spread(widths[at].ravel())
                picked = (self.first[columns[at].ravel()][owner] + offset).reshape(len(at), size)
                factors = np.linalg.cholesky(self.gram[picked[:, :, None], picked[:, None]])
                found[at] = 2 * np.log(factors.diagonal(axis1=1, axis2=2)[:, -own:]).sum(axis=1)
        return found

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """As `left`, for `parents` and each of `extras`: the parents and the child are factorised only once."""
        own = self.straight[child]
        picked = np.array([at for parent in parents for at in self.features[parent]] + self.features[child][:own])
        factor = np.linalg.cholesky(self.gram[picked[:, None], picked])
        whiten, found = np.linalg.inv(factor), np.empty(len(extras))
        widths = self.widths[extras]
        for at in [slice(None)] if widths.min() == widths.max() else groups(widths):
            width = int(widths[at][0])
            others = self.first[extras[at]][:, None] + np.arange(width)
            cross = whiten @ self.gram[picked[:, None], others.ravel()]
            if width == 1:
                cross *= cross
                before = np.maximum(self.gram[others[:, 0], others[:, 0]] - cross[:-own].sum(axis=0), RIDGE)
                found[at] = np.log(np.maximum(1 - cross[-own:].sum(axis=0) / before, RIDGE))
            else:
                cross = cross.reshape(len(picked), -1, width).transpose(1, 0, 2)
                known, new = cross[:, :-own], cross[:, -own:]
                before = self.gram[others[:, :, None], others[:, None]] - known.transpose(0, 2, 1) @ known
                shares = np.eye(own) - new @ np.linalg.solve(before, new.transpose(0, 2, 1))
                found[at] = np.log(np.maximum(shares[:, 0, 0], RIDGE)) if own == 1 else np.linalg.slogdet(shares)[1]
        return found + 2 * np.log(factor.diagonal()[-own:]).sum()


class GramScore(LocalScore):
    """A Gaussian likelihood of the child given its parents' features, less a cost for each parent."""

    def __init__(self, table: Table, bends: int = 0, price: float | None = None):
        super().__init__(table)
        self.bases = [Basis(column, bends) for column in table.columns.values()]
        straight, widths = np.array([(basis.straight, basis.width) for basis in self.bases]).T
        gram, first = gram_matrix(self.bases), widths.cumsum() - widths
        self.fits = [Regressions(gram, first, straight, used) for used in ([straight, widths] if bends else [straight])]
        self.price = log(table.rows) / 2 + log(len(widths)) if price is None else price
        self.costs = [self._costs(straight[:, None] * fit.widths) for fit in self.fits]
        everyone = np.arange(len(widths))
        self.alone = self.fits[0].left(everyone, np.empty((len(widths), 0), int))
        self.base = np.zeros(len(widths))

    def _costs(self, df: np.ndarray) -> np.ndarray:
        """[child, parent]: the price of one coefficient, or what chance passes as rarely with `df` of them."""
        sizes, which = np.unique(df, return_inverse=True)
        chance = max(chdtrc(1, 2 * self.price), 1e-300)
        costs = np.where(sizes == 1, self.price, chdtri(sizes, chance) / 2)[which.reshape(df.shape)]
        if not self.table.complete:  # a pair that shares few rows fits by chance more easily
            present = np.array([column.present for column in self.table.columns.values()], np.float32)
            costs *= self.table.rows / np.maximum(present @ present.T, 1e-9)
        return costs

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        scores = np.full(len(parent_sets), -np.inf)
        for at in groups(np.array([len(parents) for parents in parent_sets])):
            parents = np.array([parent_sets[one] for one in at], int).reshape(len(at), -1)
            for fit, costs in zip(self.fits, self.costs):
                left, used = fit.left(np.full(len(at), child), parents), fit.widths[parents].sum(axis=1)
                scores[at] = np.maximum(scores[at], self._fit(child, left, used) - costs[child, parents].sum(axis=1))
        return scores

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        scores, others, held = np.full(len(extras), -np.inf), np.asarray(extras, int), list(parents)
        for fit, costs in zip(self.fits, self.costs) if len(extras) else ():
            left, used = fit.grown(child, parents, others), fit.widths[held].sum() + fit.widths[others]
            cost = costs[child, held].sum() + costs[child, others]
            scores = np.maximum(scores, self._fit(child, left, used) - cost)
        return scores

    def _fit(self, child: int, left: np.ndarray, used: np.ndarray) -> np.ndarray:
        """The log likelihood gained over having no parents; -inf where the coefficients are too many for the rows."""
        gained = self.table.rows / 2 * (self.alone[child] - left)
        return np.where(2 * used < self.table.rows, self.base[child] + gained, -np.inf)

    @cached_property
    def test(self) -> Test:
        return BasisRatio(self)


class GaussianBic(GramScore):
    """−(n/2)(1 + ln σ̂²) − (penalty/2)(|parents| + 1) ln n for a linear fit (Schwarz, Ann. Statist. 1978)."""

    name = "gaussian-bic"
    says = "Each column is taken as a weighted sum of its parents plus Gaussian noise."

    def __init__(self, table: Table, penalty: float = 1):
        super().__init__(table, price=penalty / 2 * log(table.rows))
        scales = np.array([0 if b.column.categorical else 2 * log(b.spread / b.mixing[0, 0]) for b in self.bases])
        self.base = -table.rows / 2 * (1 + self.alone + scales) - self.price

    def _costs(self, df: np.ndarray) -> np.ndarray:
        return self.price * df


class BasisRatio(Test):
    """Does either column help to predict the other, in any of a score's fits? The best likelihood ratio decides."""

    name = "basis"
    ahead = 200

    def __init__(self, score: GramScore):
        super().__init__(score.table)
        self.fits = score.fits

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        rows, widest, tried = self.table.rows, self.fits[-1], []
        for fit, (a, b) in [
            (self.fits[0], (x, y)),
            *((fit, ends) for fit in self.fits[1:] for ends in ((x, y), (y, x))),
        ]:
            gained = fit.left(b, given) - fit.left(b, np.column_stack([given, a]))
            tried.append((np.maximum(rows * gained, 0), fit.widths[a] * fit.straight[b]))
            self.tick()
        statistic, df = np.array(tried).transpose(1, 0, 2)
        p_values = chdtrc(df, statistic)
        best = np.lexsort((df - statistic, p_values), axis=0)[0], np.arange(len(x))
        used = widest.widths[np.column_stack([x, y, given])].sum(axis=1)
        p_value = np.minimum(p_values[best] * len(tried), 1)
        return Answers(statistic[best], df[best], p_value, np.full(len(x), rows), rows > 2 * used)

    def strength(self, answers: Answers) -> np.ndarray:
        return np.maximum(answers.statistic - answers.df + 1, 0) / (2 * answers.rows)


def default_score(table: Table) -> GramScore:
    """The score that `discover` uses on a table with numbers in it."""
    score = GramScore(table, bends=min(round(table.rows**0.25), 8, max(5000 // len(table.names) - 1, 1)))
    score.name, score.says = "additive", "Each column is taken as a sum of lines or curves of its parents, plus noise."
    return score
