"""Scores for categorical tables."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np
from scipy.special import gammaln

from causal_nb.stats.families import Families, FamilyTally
from causal_nb.stats.local_score import LocalScore
from causal_nb.table import Table

CELLS_PER_ROW = 32  # a table with more cells than this for each row of data is too thin to judge
TABULATED = 256  # counts below this have their log-gamma looked up


class CountScore(LocalScore):
    """A score that depends on the counts of the child's levels under each setting of its parents.

    With missing cells, parents join one at a time in name order, and each one's gain compares two tables on the
    same rows: those complete in the child and the parents so far.
    """

    takes = ("categorical",)

    def __init__(self, table: Table):
        super().__init__(table)
        self.tally = FamilyTally(table)
        self.largest = max(CELLS_PER_ROW * table.rows, 1 << 16)
        self._chained = cache(self._chain)

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        """The score of each table, given how many settings its parents could take, and how many parents it has."""
        raise NotImplementedError

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        return np.array([(self._whole if self.table.complete else self._chained)(child, each) for each in parent_sets])

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        if not self.table.complete:
            return super().grown(child, parents, extras)
        levels, columns, scores = self.tally.levels, np.array(extras, int), np.full(len(extras), -np.inf)
        settings = levels[list(parents)].prod(dtype=float) * levels[columns]
        fitting = np.flatnonzero(self._supported(child, settings))
        for at, tables in self.tally.grown(child, parents, columns[fitting]) if len(fitting) else ():
            scores[fitting[at]] = self.fit(child, tables, settings[fitting[at]], len(parents) + 1)
        return scores

    def _supported(self, child: int, settings: np.ndarray) -> np.ndarray:
        return settings * self.tally.levels[child] <= self.largest

    def _whole(self, child: int, parents: tuple[int, ...]) -> float:
        settings = self.tally.levels[list(parents)].prod(dtype=float, keepdims=True)
        if not self._supported(child, settings)[0]:
            return -np.inf
        return self.fit(child, self.tally.family(child, parents), settings, len(parents)).item()

    def _chain(self, child: int, parents: tuple[int, ...]) -> float:
        if not parents or (whole := self._whole(child, parents)) == -np.inf:
            return self._whole(child, parents)
        before, levels = parents[:-1], self.tally.levels
        _, tables = next(self.tally.grown(child, before, np.array(parents[-1:])))
        merged = Families(tables.counts.reshape(levels[parents[-1]], -1, levels[child]).sum(axis=0), tables.starts)
        without = self.fit(child, merged, levels[list(before)].prod(dtype=float, keepdims=True), len(before)).item()
        return self._chained(child, before) + whole - without


class DiscreteBic(CountScore):
    """The log likelihood, less ½ ln(rows) for each free probability (Schwarz 1978)."""

    name = "bic"
    says = "The BIC rewards fit, and charges ½ ln(rows) for each free probability in a column's table."

    def __init__(self, table: Table, penalty: float = 1):
        super().__init__(table)
        self.cost = penalty * log(table.rows) / 2

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        n_log_n, counts = self.tally.n_log_n, tables.counts
        likelihood = tables.total(n_log_n[counts].sum(axis=1) - n_log_n[counts.sum(axis=1)])
        return likelihood - self.cost * settings * (counts.shape[1] - 1)


class BDeu(CountScore):
    """The marginal likelihood under a uniform Dirichlet prior (Heckerman, Geiger and Chickering 1995)."""

    name = "bdeu"
    says = "BDeu is the chance of the data under a prior that spreads one imagined row evenly over each table."

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        counts = tables.counts
        per_row = (1 / settings).repeat(np.diff(tables.starts, append=len(counts)))
        per_cell = per_row[:, None] / counts.shape[1]
        cells = (gammaln(per_cell + counts) - gammaln(per_cell)).sum(axis=1)
        return tables.total(cells + gammaln(per_row) - gammaln(per_row + counts.sum(axis=1)))


class Dirichlet(CountScore):
    """The marginal likelihood averaged over Dirichlet priors, from nearly deterministic rows to nearly equal ones."""

    name = "dirichlet"
    says = (
        "Every column is categorical, so each gets a table of probabilities by its parents. The score is the chance "
        "of the data, averaged over priors that expect strong effects and weak ones, less a cost for each parent."
    )
    strengths = np.geomspace(0.05, 50, 7)

    def __init__(self, table: Table):
        super().__init__(table)
        self.cost = log(len(table.names))
        self._priors = cache(self._prior)

    def _prior(self, child: int) -> tuple[np.ndarray, np.ndarray]:
        """Imagined counts [level and then their sum, prior], and ln Γ(imagined + n) − ln Γ(imagined) for small n."""
        seen = self.tally.family(child, ()).counts[0]
        imagined = (1 + len(seen) * seen / seen.sum())[:, None] / 2 * self.strengths
        imagined = np.vstack([imagined, imagined.sum(axis=0)])
        rising = gammaln(imagined[:, None] + np.arange(TABULATED)[:, None]) - gammaln(imagined[:, None])
        rising[-1] *= -1
        return imagined, rising.reshape(-1, imagined.shape[1])

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        (imagined, rising), levels = self._priors(child), tables.counts.shape[1]
        counts = np.column_stack([tables.counts, tables.counts @ np.ones(levels, int)]).ravel()
        first = tables.starts * (levels + 1)
        used = counts > 0
        used[first] = True  # so that no table is empty
        at = np.flatnonzero(used)
        counts, level = counts[at], at % (levels + 1)
        terms = rising.take(level * TABULATED + np.minimum(counts, TABULATED - 1), axis=0)
        if len(large := np.flatnonzero(counts >= TABULATED)):
            prior, sign = imagined[level[large]], np.where(level[large] == levels, -1, 1)[:, None]
            terms[large] += sign * (gammaln(prior + counts[large, None]) - gammaln(prior + (TABULATED - 1)))
        chances = np.add.reduceat(terms, at.searchsorted(first))
        return np.logaddexp.reduce(chances, axis=1) - log(imagined.shape[1]) - self.cost * parents
