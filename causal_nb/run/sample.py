"""The rows that the regressions see."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from causal_nb.stats.regression.fit import Variable
from causal_nb.stats.samples import shuffled
from causal_nb.table import Table


class Sample:
    """At most `most_rows` rows of a table, picked and ordered by their values; with 0, all of them as they came."""

    def __init__(self, table: Table, most_rows: int):
        self.table, self.most_rows = table, most_rows
        self._variable = lru_cache(128)(self._read)

    @cached_property
    def _order(self) -> np.ndarray:
        columns = [column.values for column in self.table.columns.values()]
        return shuffled(columns) if self.most_rows else np.arange(self.table.rows)

    def rows(self, names: Sequence[str]) -> np.ndarray:
        """Those that are complete in these columns."""
        rows = self._order
        for name in self._gappy(names):
            rows = rows[self.table[name].present[rows]]
        return rows[: self.most_rows or None]

    def variables(self, names: Sequence[str]) -> list[Variable]:
        """These columns, on the rows that are complete in all of them."""
        gappy = self._gappy(names)
        return [self._variable(name, gappy) for name in names]

    def _gappy(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(sorted(name for name in names if not self.table[name].complete))

    def _read(self, name: str, gappy: Sequence[str]) -> Variable:
        return Variable(self.table[name].values[self.rows(gappy)], self.table[name].categorical, name)
