"""Contingency tables of categorical columns, many at a time."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from causal_nb.stats.arrays import groups, pieces, spread
from causal_nb.table import Table

MASKED_CELLS = 200  # up to this many cells, bit masks count faster than a pass over the rows
CACHED_WORDS = 1 << 16  # what the processor's cache holds
LARGEST_TABLE = 1 << 22


class Tally:
    """Counts rows by the levels of some columns, leaving out the rows that miss any of those columns."""

    def __init__(self, table: Table):
        self.rows, self.complete = table.rows, table.complete
        self.codes = [column.values for column in table.columns.values()]
        self.levels = np.array([len(column.levels) for column in table.columns.values()])
        self.first_mask = self.levels.cumsum() - self.levels
        self.strata = lru_cache(max(4, (1 << 22) // table.rows))(self._strata)

    @cached_property
    def masks(self) -> np.ndarray:
        """For each level of each column, one bit per row: a cell's count is then the popcount of a few ANDs."""
        masks = np.zeros((self.levels.sum(), -(-self.rows // 64) * 8), np.uint8)
        for codes, first, levels in zip(self.codes, self.first_mask.tolist(), self.levels.tolist()):
            if levels <= MASKED_CELLS:
                bits = np.packbits(codes == np.arange(levels, dtype=codes.dtype)[:, None], axis=1)
                masks[first : first + levels, : bits.shape[1]] = bits
        return masks.view(np.uint64)

    @cached_property
    def n_log_n(self) -> np.ndarray:
        counts = np.arange(self.rows + 1.0)
        return counts * np.log(np.maximum(counts, 1))

    def _strata(self, given: tuple[int, ...]) -> tuple[np.ndarray, int]:
        """Each row's stratum and how many there may be. An incomplete row is in stratum -1."""
        if not given:
            return np.zeros(self.rows, np.intp), 1
        (before, count), codes = self.strata(given[:-1]), self.codes[given[-1]]
        strata, count = before * self.levels[given[-1]] + codes, count * int(self.levels[given[-1]])
        if not self.complete:
            strata[(before < 0) | (codes < 0)] = -1
        if count > self.rows // 8:  # number only those that occur, so that no table outgrows the data
            occurs = np.bincount(strata + 1, minlength=1) > 0
            occurs[0] = False
            strata, count = (occurs.cumsum() - 1)[strata + 1], int(occurs.sum())
        return strata, count

    def table(self, columns: Sequence[int], given: tuple[int, ...]) -> np.ndarray | None:
        """One table of counts, indexed [stratum, level of each column]; None if it would be huge and nearly empty."""
        cells, count = self.strata(given)
        shape = [count, *self.levels[list(columns)].tolist()]
        size = int(np.prod(shape, dtype=float))
        if size > max(LARGEST_TABLE, self.rows):
            return None
        if not self.complete:
            usable = np.logical_and.reduce([cells >= 0, *(self.codes[column] >= 0 for column in columns)])
        for column, levels in zip(columns, shape[1:]):
            cells = cells * levels + self.codes[column]
        return np.bincount(cells if self.complete else cells[usable], minlength=size).reshape(shape)

    def tables(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The x-by-y table of every stratum of a batch of questions, in stacks of one shape.

        Yields (question, counts), where counts[:, :, t] is a stratum of question[t]. It may be transposed.
        """
        swap = self.levels[x] > self.levels[y]  # halves the number of shapes
        x, y = np.where(swap, y, x), np.where(swap, x, y)
        strata = self.levels[given].prod(axis=1, dtype=float)
        cells = strata * self.levels[x] * self.levels[y]
        shape = (self.levels[x] * (self.levels.max() + 1) + self.levels[y]) * 2 + (cells > MASKED_CELLS)
        for group in groups(shape):
            masked = cells[group[0]] <= MASKED_CELLS
            costs = np.minimum(cells[group], LARGEST_TABLE) + (strata[group] / 64 if masked else 1 / 4) * self.rows
            for piece in pieces(costs, 1 << 19):
                at = group[piece]
                question, counts = (self._by_masks if masked else self._by_rows)(x[at], y[at], given[at])
                if len(question):
                    yield at[question], counts

    def _by_rows(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nothing = np.empty((0, self.levels[x[0]], self.levels[y[0]]), int)
        found = (self.table((a, b), tuple(z)) for a, b, z in zip(x.tolist(), y.tolist(), given.tolist()))
        tables = [nothing if table is None else table for table in found]
        question = np.arange(len(x)).repeat([len(table) for table in tables])
        return question, np.ascontiguousarray(np.concatenate(tables).transpose(1, 2, 0))

    def _by_masks(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        masks, question, strata = self.masks, np.arange(len(x)), None
        for column in given.T:
            split, level = spread(self.levels[column[question]])
            question = question[split]
            chosen = masks[self.first_mask[column[question]] + level]
            strata = chosen if strata is None else np.bitwise_and(chosen, strata[split], out=chosen)
        of_x = np.arange(self.levels[x[0]])[:, None] + self.first_mask[x[question]]
        of_y = np.arange(self.levels[y[0]])[:, None] + self.first_mask[y[question]]
        counts = np.empty((len(of_x), len(of_y), len(question)), np.uint16 if self.rows < 1 << 16 else np.uint32)
        step = max(1, CACHED_WORDS // (len(of_x) * len(of_y) * masks.shape[1]))
        for start in range(0, len(question), step):
            at = slice(start, start + step)
            left = masks[of_x[:, at]]
            if strata is not None:
                left &= strata[at]
            np.bitwise_count(left[:, None] & masks[of_y[:, at]]).sum(axis=3, dtype=counts.dtype, out=counts[:, :, at])
        return question, counts.astype(np.intp)
