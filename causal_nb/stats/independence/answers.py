"""What every independence test offers."""

from typing import NamedTuple

import numpy as np

from causal_nb.stats.arrays import all_pairs
from causal_nb.table import Table
from causal_nb.table.limits import require_kinds


class Answers(NamedTuple):
    """One entry for each question of a batch."""

    statistic: np.ndarray
    df: np.ndarray
    p_value: np.ndarray  # NaN where undefined
    rows: np.ndarray  # the complete rows that the test used
    reliable: np.ndarray  # False where those rows are too few to show independence


class Test:
    """A batched test on one table. Columns are numbered in name order."""

    __test__ = False  # not one of pytest's
    name = ""
    takes: tuple[str, ...] = ("categorical", "continuous")
    seed = 0
    ahead = 1  # how many questions it is worth computing in one call, even if some turn out not to be needed
    likelihood_ratio: "type[Test] | None" = None  # the test that measures information, if this one cannot

    def __init__(self, table: Table):
        require_kinds(table, self.takes, f"The test {self.name!r}", "Use the test 'mixed'")
        self.table = table

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        """Test x[i] against y[i] given the columns in row i of `given`. Always x[i] < y[i], and rows are sorted."""
        raise NotImplementedError

    def complete_rows(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> np.ndarray:
        """How many rows have a value in all the columns of each question."""
        if self.table.complete:  # which spares stacking the columns
            return np.full(len(x), self.table.rows)
        return self.table.count_complete(np.concatenate([x[None], y[None], given.T]).T)

    def information(self) -> np.ndarray:
        """The mutual information of every pair, in nats: the likelihood ratio over twice the rows."""
        if self.likelihood_ratio:
            return self.likelihood_ratio(self.table).information()
        x, y = all_pairs(len(self.table.names))
        answers = self(x, y, np.empty((len(x), 0), int))
        matrix = np.zeros((len(self.table.names),) * 2)
        matrix[x, y] = np.fmax(self.strength(answers), 0)
        return matrix + matrix.T

    def strength(self, answers: Answers) -> np.ndarray:
        """How much dependence each answer shows, on the scale of (conditional) mutual information."""
        return answers.statistic / (2 * np.maximum(answers.rows, 1))
