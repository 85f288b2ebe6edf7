"""The G² likelihood-ratio test for categorical columns (Spirtes, Glymour and Scheines 2000)."""

import numpy as np
from scipy.special import chdtrc

from causal_nb.stats.counting import Tally
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.fans import Fans
from causal_nb.table import Table

ROWS_PER_DEGREE = 5  # with fewer, the chi-square null is not trusted


class G2(Test):
    """G² = 2 Σ observed · ln(observed / expected), over the strata of the conditioning set."""

    name = "g2"
    takes = ("categorical",)

    def __init__(self, table: Table):
        super().__init__(table)
        self.tally = Tally(table)
        self.fans = Fans(self.tally)
        self.ahead = 1 + 1_000_000 // (table.rows + 2000)

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        totals, n_log_n = np.zeros((4, len(x))), self.tally.n_log_n
        for fan, found in self.fans.totals(x, y, given):
            totals[:, fan] = found
            self.tick()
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
            self.tick()
        half, df, rows, strata = totals
        statistic = np.where(rows > 0, np.maximum(2 * half, 0) * (df > 0), np.nan)
        reliable = (rows > 0) & (rows >= ROWS_PER_DEGREE * np.maximum(df, strata))
        p_value = np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.where(reliable, 1, np.nan))
        return Answers(statistic, df, p_value, rows, reliable)
