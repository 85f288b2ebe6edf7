"""Scores for categorical tables."""

from collections.abc import Sequence
from functools import cache, lru_cache
from math import log, prod

import numpy as np
from scipy.special import gammaln

from causal_nb.stats.arrays import blocks
from causal_nb.stats.scores.families import Families, FamilyTally
from causal_nb.stats.scores.local import LocalScore
from causal_nb.table import Table

CELLS_PER_ROW = 32  # a table with more cells than this for each row of data is too thin to judge
TABULATED = 8192  # counts up to this have their terms looked up
CACHED_CELLS = 1 << 13  # whose terms fit in the processor's cache

# Seven priors for a row of probabilities: how many cases of each level it imagines, and how far those lean from
# equal shares to the column's own. Small strengths expect the parents to all but decide; large ones, to matter little.
STRENGTH = np.array([0.05, 0.2, 0.8, 3.2, 1, 6, 36])
LEAN = np.array([0, 0, 0, 0, 0.8, 0.8, 0.8])
LEANING = slice(4, 7)


def likelihoods(n_log_n: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The greatest log likelihood of counts [setting, level of the child, place], at each place."""
    return n_log_n.take(counts).sum(axis=(0, 1)) - n_log_n.take(counts.sum(axis=1)).sum(axis=0)


def _log_rising(imagined: np.ndarray, length: int) -> np.ndarray:
    """ln Γ(a + n) − ln Γ(a), as [n, a]."""
    found = np.zeros((len(imagined), length))
    np.log(imagined[:, None] + np.arange(length - 1.0)).cumsum(axis=1, out=found[:, 1:])
    return found.T


@lru_cache(24)
def _common_terms(levels: int) -> tuple[np.ndarray, np.ndarray]:
    """What all columns with so many levels share: the terms of a count where no prior leans, and of a total."""
    cells, totals = np.zeros((2, TABULATED + 1, len(STRENGTH) + 1))
    cells[:, :-1], totals[:, :-1] = _log_rising(STRENGTH, len(cells)), -_log_rising(STRENGTH * levels, len(cells))
    totals[1:, -1] = 1
    return cells, totals


class CountScore(LocalScore):
    """A score that depends on the counts of the child's levels under each setting of its parents.

    With missing cells, parents join one at a time in name order, and each one's gain compares two tables on the
    same rows: those complete in the child and the parents so far.
    """

    takes = ("categorical",)

    def __init__(self, table: Table):
        super().__init__(table)
        self.tally = FamilyTally(table)
        self.largest = min(max(CELLS_PER_ROW * table.rows, 1 << 16), 1 << 20)
        self._chained = cache(self._chain)

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        """The score of each table, given how many settings its parents could take, and how many parents it has."""
        raise NotImplementedError

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        return np.array([(self._whole if self.table.complete else self._chained)(child, each) for each in parent_sets])

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        columns, fits = np.asarray(extras, int), self._fits if self.table.complete else self._chains
        if len(fitting := self._fitting(child, parents, columns)) == len(columns):
            return fits(child, parents, columns)
        scores = np.full(len(columns), -np.inf)
        scores[fitting] = fits(child, parents, columns[fitting])
        return scores

    def _fits(self, child: int, parents: tuple[int, ...], extras: np.ndarray, needed: int | None = None) -> np.ndarray:
        """The fit with each extra as one more parent, on the rows that also have the `needed` column."""
        fits, settings = np.empty(len(extras)), self._settings(parents) * self.tally.levels[extras]
        for at, tables in self.tally.grown(child, parents, extras, needed):
            fits[at] = self.fit(child, tables, settings[at], len(parents) + 1)
        return fits

    def _chains(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """The score of the parents before each extra, what the extra adds, and then what each later parent adds."""
        places, scores = np.searchsorted(parents, extras), np.empty(len(extras))
        for place in range(len(parents) + 1):
            before, joining, joined = parents[:place], (places == place).nonzero()[0], (places < place).nonzero()[0]
            for at, tables in self.tally.grown(child, before, extras[joining]):
                at, settings = joining[at], np.full(len(at), self._settings(before))
                merged = Families(np.add.reduceat(tables.counts, tables.starts, axis=2), np.arange(len(at)))
                with_it = self.fit(child, tables, settings * self.tally.levels[extras[at]], place + 1)
                scores[at] = self._chained(child, before) + with_it - self.fit(child, merged, settings, place)
            if len(joined):
                with_it = self._fits(child, before, extras[joined])
                scores[joined] += with_it - self._fits(child, before[:-1], extras[joined], needed=before[-1])
        return scores

    def likelihood_ratios(
        self, child: int, parents: tuple[int, ...], extras: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        found, fitting, n_log_n = np.zeros(len(extras)), self._fitting(child, parents, extras), self.tally.n_log_n
        for at, (counts, starts) in self.tally.grown(child, parents, extras[fitting]):
            merged, cells = np.add.reduceat(counts, starts, axis=2), counts.sum(axis=1)
            free = np.maximum((merged > 0).sum(axis=1) - 1, 0) * np.maximum(
                np.add.reduceat(cells > 0, starts, 1, int) - 1, 0
            )
            gain = np.add.reduceat(likelihoods(n_log_n, counts), starts) - likelihoods(n_log_n, merged)
            found[fitting[at]] = 2 * gain - free.sum(axis=0) + 1
        return found

    def _settings(self, parents: tuple[int, ...]) -> float:
        return prod(map(self.tally.levels.item, parents), start=1.0)

    def _fitting(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """The places of the extras that leave the table small enough to judge."""
        most = self.largest / self._settings(parents) / self.tally.levels.item(child)
        return (self.tally.levels[extras] <= most).nonzero()[0]

    def _whole(self, child: int, parents: tuple[int, ...]) -> float:
        if (settings := self._settings(parents)) > self.largest / self.tally.levels[child]:
            return -np.inf
        return self.fit(child, self.tally.family(child, parents), np.array([settings]), len(parents)).item()

    def _chain(self, child: int, parents: tuple[int, ...]) -> float:
        return self.grown(child, parents[:-1], np.array(parents[-1:])).item() if parents else self._whole(child, ())


class DiscreteBic(CountScore):
    """The log likelihood, less ½ ln(rows) for each free probability (Schwarz 1978)."""

    name = "bic"
    says = "The BIC rewards fit, and charges ½ ln(rows) for each free probability in a column's table."

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        fits = np.add.reduceat(likelihoods(self.tally.n_log_n, tables.counts), tables.starts)
        return fits - log(self.table.rows) / 2 * settings * (tables.counts.shape[1] - 1)


class BDeu(CountScore):
    """The marginal likelihood under a uniform Dirichlet prior (Heckerman, Geiger and Chickering 1995)."""

    name = "bdeu"
    says = "BDeu is the chance of the data under a prior that spreads one imagined row evenly over each table."

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        counts = tables.counts
        per_row = (1 / settings).repeat(np.diff(tables.starts, append=counts.shape[2]))
        per_cell = per_row / counts.shape[1]
        cells = (gammaln(per_cell + counts) - gammaln(per_cell)).sum(axis=1)
        rows = cells + gammaln(per_row) - gammaln(per_row + counts.sum(axis=1))
        return np.add.reduceat(rows.sum(axis=0), tables.starts)


class Dirichlet(CountScore):
    """The marginal likelihood averaged over seven Dirichlet priors, less a `cost` for each parent: ln(columns)."""

    name = "dirichlet"
    says = (
        "Every column is categorical, so each is modelled as a table of probabilities by its parents. The score "
        "is the log chance of the data, allowing for strong effects and weak ones, less a cost for each parent."
    )

    def __init__(self, table: Table, cost: float | None = None):
        super().__init__(table)
        self.cost = log(len(table.names)) if cost is None else cost
        self._terms = lru_cache((1 << 20) // min(table.rows, 2 * TABULATED))(self._tabulate)
        self._prior_costs = cache(self._tabulate_costs)

    def fit(self, child: int, tables: Families, settings: np.ndarray, parents: int) -> np.ndarray:
        strata, levels, width = tables.counts.shape
        step = max(1, CACHED_CELLS // (levels * width))
        by_level = sum(self._summed(child, tables.counts[at]) for at in blocks(strata, step))
        sums, costs = np.add.reduceat(by_level, tables.starts), self._prior_costs(levels, (strata * width).bit_length())
        chances = sums[:, :-1] - costs.take(sums[:, -1].astype(int), axis=0, mode="clip")
        found = np.logaddexp.reduce(chances, axis=1) - self.cost * parents
        if parents:
            return found
        # Equal shares need no learning. Without that choice, a useless parent would gain just by thinning the counts.
        return np.logaddexp(found, -tables.counts.sum(axis=(0, 1)) * log(levels) - log(len(STRENGTH)))

    def _summed(self, child: int, counts: np.ndarray) -> np.ndarray:
        """For each place on the last axis: the log chance under each prior, and then how many settings occur."""
        (imagined, starts, terms), width = self._terms(child), counts.shape[2]
        counts = np.concatenate([counts, np.add.reduce(counts, 1, keepdims=True)], axis=1)
        if self.table.rows <= TABULATED:
            found = terms.take((counts + starts).ravel(), axis=0)
        else:
            found = terms.take((np.minimum(counts, TABULATED) + starts).ravel(), axis=0)
            large = (counts.ravel() > TABULATED).nonzero()[0]
            level = large // width % len(imagined)
            more = gammaln(imagined[level] + counts.ravel()[large, None]) - gammaln(imagined[level] + TABULATED)
            found[large, :-1] += np.where(level[:, None] == len(imagined) - 1, -more, more)
        found = found.reshape(-1, width * terms.shape[1])
        return np.ones(len(found)).dot(found).reshape(width, -1)

    def _tabulate(self, child: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The imagined counts a of each level and of their sum; where each one's terms start; and those terms.

        A count n adds ln Γ(a + n) − ln Γ(a) under each prior, and a setting's total takes as much away.
        """
        seen = self.table[self.table.names[child]].counts
        imagined = STRENGTH * (1 - LEAN + LEAN * len(seen) * seen[:, None] / max(seen.sum(), 1))
        imagined = np.vstack([imagined, imagined.sum(axis=0)])
        lengths = np.minimum(np.append(seen, seen.sum()), TABULATED) + 1
        starts, (cells, totals) = lengths.cumsum() - lengths, _common_terms(len(seen))
        terms = np.concatenate([*(cells[:length] for length in lengths[:-1]), totals[: lengths[-1]]])
        for priors, start, length in zip(imagined[:-1, LEANING], starts, lengths):
            terms[start : start + length, LEANING] = _log_rising(priors, length)
        return imagined, starts[:, None], terms

    def _tabulate_costs(self, levels: int, bits: int) -> np.ndarray:
        """What each prior costs, by how many settings occur, if that number has so many bits.

        One that leans to the column's own shares has fitted them, so it pays the BIC's price for the rows that
        inform them. Otherwise it would favour whichever end of an edge has the more lopsided shares.
        """
        rows, total = self.table.rows, STRENGTH * levels
        settings = np.maximum(np.arange(min(1 << bits, TABULATED) + 1), 1)[:, None]
        informing = rows * (total + 1) / (rows / settings + total)
        return log(len(STRENGTH)) + (levels - 1) / 2 * np.log1p(LEAN * informing / levels)
