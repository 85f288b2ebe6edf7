"""What the kernel tests share: each question's complete rows, and a cache of its columns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.choose import choose_test
from causal_nb.stats.kernels import FEWEST_ROWS
from causal_nb.stats.regression.fit import Variable
from causal_nb.table import Table


class KernelTest(Test):
    """A test that goes back to the rows for each question, and so keeps what questions share."""

    def __init__(self, table: Table):
        super().__init__(table)
        self.cache_size = max(2, min(512, 400_000 // max(table.rows, 1)))
        self._variable = lru_cache(4 * self.cache_size)(self._read)

    def answer(self, x: str, y: str, given: tuple[str, ...], gappy: tuple[str, ...]) -> tuple[float, float, float]:
        """The statistic, df and p-value on the rows that are complete in the `gappy` columns."""
        raise NotImplementedError

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        table, found = self.table, np.full((len(x), 4), np.nan)
        for at in np.lexsort([y, x, *given.T]).tolist():  # questions with the same set come together
            self.tick()
            first, second, *rest = names = [table.names[column] for column in (x[at], y[at], *given[at])]
            gappy = tuple(sorted(name for name in names if not table[name].complete))
            found[at, 3] = rows = len(table[first].values[table.complete_rows(gappy)])
            if rows >= FEWEST_ROWS:
                found[at, :3] = self.answer(first, second, tuple(rest), gappy)
        statistic, df, p_value, used = found.T
        return Answers(statistic, df, p_value, used, used >= FEWEST_ROWS * (1 + given.shape[1]))

    def variables(self, names: Sequence[str], gappy: Sequence[str]) -> list[Variable]:
        return [self._variable(name, gappy) for name in names]

    def _read(self, name: str, gappy: Sequence[str]) -> Variable:
        return Variable(self.table[name].values[self.table.complete_rows(gappy)], self.table[name].categorical)

    def information(self) -> np.ndarray:
        return choose_test(self.table).information()
