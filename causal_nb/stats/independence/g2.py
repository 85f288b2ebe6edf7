"""The G² likelihood-ratio test for categorical columns (Spirtes, Glymour and Scheines 2000)."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from causal_nb.clock import tick
from causal_nb.stats.counting import CACHED_WORDS, Tally
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.table import Table

ROWS_PER_DEGREE = 5  # with fewer, the chi-square null is not trusted
LEAST_WORK = 20_000  # questions times rows: for less, counting one column against all does not repay its overhead
MOST_CELLS = 1 << 26


class G2(Test):
    """G² = 2 Σ observed · ln(observed / expected), over the strata of the conditioning set."""

    name = "g2"
    takes = ("categorical",)

    def __init__(self, table: Table):
        super().__init__(table)
        self.tally = Tally(table)
        self.one_against_all = OneAgainstAll(self.tally)
        self.ahead = 1 + 1_000_000 // (table.rows + 2000)

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        totals, n_log_n = np.zeros((4, len(x))), self.tally.n_log_n
        for stretch, found in self.one_against_all.totals(x, y, given):
            totals[:, stretch] = found
            tick()
        rest = (totals[2] == 0).nonzero()[0]
        for question, counts in self.tally.tables(x[rest], y[rest], given[rest]):
            by_x, by_y = counts.sum(axis=1), counts.sum(axis=0)
            size = by_x.sum(axis=0)
            half = n_log_n.take(counts).sum(axis=(0, 1)) + n_log_n.take(size)
            half -= n_log_n.take(by_x).sum(axis=0) + n_log_n.take(by_y).sum(axis=0)
            # A level that a stratum lacks adds no freedom there.
            free = ((by_x > 0).sum(axis=0) - 1) * ((by_y > 0).sum(axis=0) - 1) * (size > 0)
            firsts = np.concatenate([[True], question[1:] != question[:-1]]).nonzero()[0]
            totals[:, rest[question[firsts]]] = np.add.reduceat(np.array([half, free, size, size > 0]), firsts, axis=1)
            tick()
        half, df, rows, strata = totals
        statistic = np.where(rows > 0, np.maximum(2 * half, 0) * (df > 0), np.nan)
        reliable = (rows > 0) & (rows >= ROWS_PER_DEGREE * np.maximum(df, strata))
        p_value = np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.where(reliable, 1, np.nan))
        return Answers(statistic, df, p_value, rows, reliable)


class OneAgainstAll:
    """One column against most of the others, given one set: what a growing blanket asks, counted in one pass."""

    def __init__(self, tally: Tally):
        self.tally, self.width = tally, int(tally.levels.sum())
        self.shortest = max(len(tally.levels) // 2, LEAST_WORK // tally.rows, 4)
        self.usable = tally.complete and tally.rows * self.width <= MOST_CELLS

    @cached_property
    def indicators(self) -> np.ndarray:
        """[row, level of any column]: 1 where the row has that level."""
        tally = self.tally
        found = np.zeros((tally.rows, self.width), np.uint16 if tally.rows < 1 << 16 else np.uint32)
        found.ravel()[(tally.matrix.T + tally.first_mask) + np.arange(tally.rows)[:, None] * self.width] = 1
        return found

    def totals(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """For each long stretch of questions that share an end and a set: their G²/2, df, rows and strata."""
        if not self.usable or len(x) < self.shortest or not given.shape[1]:
            return
        cuts = [0, *((given[1:] != given[:-1]).any(axis=1).nonzero()[0] + 1).tolist(), len(x)]
        for at in np.flatnonzero(np.diff(cuts) >= self.shortest).tolist():
            start, end = cuts[at : at + 2]
            while end - start >= self.shortest:
                hub = x[start] if x[start] in (x[start + 1], y[start + 1]) else y[start]
                shares = (x[start:end] == hub) | (y[start:end] == hub)
                stretch = slice(start, start := end if shares.all() else start + int(shares.argmin()))
                if stretch.stop - stretch.start < self.shortest:
                    break
                if (found := self._against_all(hub, tuple(given[stretch.start].tolist()))) is not None:
                    yield stretch, found[:, x[stretch] + y[stretch] - hub]

    def _against_all(self, hub: int, given: tuple[int, ...]) -> np.ndarray | None:
        from scipy.sparse import csc_array

        tally, n_log_n, levels = self.tally, self.tally.n_log_n, int(self.tally.levels[hub])
        strata, count = tally.strata(given)
        if count * levels * self.width > MOST_CELLS:
            return None
        cells, ones = strata * levels + tally.codes[hub], np.ones(tally.rows, self.indicators.dtype)
        in_cell = csc_array((ones, cells, np.arange(tally.rows + 1)), (count * levels, tally.rows))
        counts = (in_cell @ self.indicators).reshape(count, levels, -1)
        by_hub = np.bincount(cells, minlength=count * levels).reshape(count, levels)
        size, free = by_hub.sum(axis=1), (by_hub > 0).sum(axis=1) - 1.0
        varied = (free > 0).nonzero()[0]  # a stratum in which the hub is constant adds nothing
        by_level, step = np.zeros((2, self.width)), max(1, CACHED_WORDS // (levels * self.width))
        for start in range(0, len(varied), step):
            at = varied[start : start + step]
            block = counts.take(at, axis=0)
            by_other = block.sum(axis=1, dtype=counts.dtype)
            by_level[0] += _column_sums(n_log_n, block[by_hub[at] > 1]) - _column_sums(n_log_n, by_other)
            by_level[1] += free[at].astype(np.float32) @ (by_other > 0).astype(np.float32)
        half, df = np.add.reduceat(by_level, tally.first_mask, axis=1)
        half += n_log_n[size[varied]].sum() - n_log_n[by_hub[varied]].sum()
        rows, occurring = np.full_like(df, tally.rows), np.full_like(df, np.count_nonzero(size))
        return np.array([half, df - free[varied].sum(), rows, occurring])


def _column_sums(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.ones(len(counts)) @ values.take(counts, mode="clip")  # both are quicker than the plain way
