"""The counts of a categorical column by its parents, for many choices of one more parent at once."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from causal_nb.clock import ticking
from causal_nb.stats.arrays import groups
from causal_nb.stats.counting import Tally
from causal_nb.table import Table

SHARD_LEVELS = 400  # counting by this many levels at once costs little more than by a few
FEW_EXTRAS = 48  # a child that asks about more is served by the shards
BLOCK_ROWS = (1 << 15) - 1  # so that a count fits in two bytes
KEPT_CELLS = 1 << 25, 1 << 27  # the least and the most, of indicator matrices, at two bytes each


class Families(NamedTuple):
    """Several tables side by side, which share all their parents but one."""

    counts: np.ndarray  # [setting of the shared parents, level of the child, level of each table's own parent]
    starts: np.ndarray  # where each table starts on the last axis


class FamilyTally(Tally):
    def __init__(self, table: Table):
        super().__init__(table)
        self._shard_of = self.first_mask // SHARD_LEVELS
        self._shards = [tuple(columns.tolist()) for columns in groups(self._shard_of)]
        self._shard_of = np.unique(self._shard_of, return_inverse=True)[1]
        self._asked: dict[int, tuple[int, ...]] = {}  # child → the columns that it has asked about
        self._blocks: dict[tuple, np.ndarray] = {}
        self._kept, self._room = 0, sorted([self.rows * int(self.levels.sum()), *KEPT_CELLS])[1]
        self._adder, self._batches = lru_cache(128)(_adder), lru_cache(2 * len(self.levels))(self._plan)

    def family(self, child: int, parents: tuple[int, ...]) -> Families:
        cells, size = self._cells(child, parents)
        return Families(np.bincount(cells, minlength=size)[:size].reshape(-1, self.levels[child], 1), np.zeros(1, int))

    def grown(
        self, child: int, parents: tuple[int, ...], extras: np.ndarray, needed: int | None = None
    ) -> Iterator[tuple[np.ndarray, Families]]:
        """The tables with each of `extras` as one more parent, in batches: which of them, and their tables.

        One sparse product adds up the indicators of the rows that fall in each cell of the child's present table.
        The rows that lack the `needed` column are left out.
        """
        if not len(extras):
            return
        cells, size = self._cells(child, parents)
        if needed is not None:
            cells[self.codes[needed] < 0] = size
        for at, columns, picked, starts in ticking(self._batches(child, extras.tobytes())):
            counts = self._added(cells, size, columns, 0)
            for start in range(BLOCK_ROWS, self.rows, BLOCK_ROWS):
                counts = np.add(counts, self._added(cells, size, columns, start), dtype=np.int32)
            yield at, Families(counts.take(picked, axis=1).reshape(-1, self.levels.item(child), len(picked)), starts)

    def _added(self, cells: np.ndarray, size: int, columns: tuple[int, ...], start: int) -> np.ndarray:
        """[cell, level of these columns]: the counts in one block of rows."""
        adder = self._adder(size + 1, min(BLOCK_ROWS, self.rows - start))
        adder.indices[:] = cells[start : start + BLOCK_ROWS]
        return (adder @ self._indicators(columns, start))[:size]

    def _cells(self, child: int, parents: tuple[int, ...]) -> tuple[np.ndarray, int]:
        """Each row's cell in the child's table, and how many there are. Incomplete rows go in one more."""
        (strata, count), levels, codes = self.strata(parents), int(self.levels[child]), self.codes[child]
        cells = strata * levels + codes
        if not self.complete:
            cells[(strata < 0) | (codes < 0)] = count * levels
        return cells, count * levels

    def _plan(self, child: int, wanted: bytes) -> list[tuple[np.ndarray, tuple[int, ...], np.ndarray, np.ndarray]]:
        """Some of the extras, the columns whose indicators serve them, their places among those, and their starts.

        All children share fixed shards of the columns. In a wide table, each also has one of the few that it asks for.
        """
        extras, found = np.frombuffer(wanted, int), []
        shared = len(self._shards) == 1 or len(extras) > min(FEW_EXTRAS, len(self.levels) / 3)
        if not (shared or set(self._asked.get(child, ())).issuperset(extras.tolist())):
            self._asked[child] = tuple(sorted({*self._asked.get(child, ()), *extras.tolist()}))
        for at in groups(self._shard_of[extras]) if shared else [np.arange(len(extras))]:
            columns = self._shards[self._shard_of[extras[at[0]]]] if shared else self._asked[child]
            levels, sizes = self.levels.take(columns), self.levels[extras[at]]
            first, starts = (levels.cumsum() - levels)[np.searchsorted(columns, extras[at])], sizes.cumsum() - sizes
            found.append((at, columns, (first - starts).repeat(sizes) + np.arange(sizes.sum()), starts))
        return found

    def _indicators(self, columns: tuple[int, ...], start: int) -> np.ndarray:
        """For a block of rows, a 1 under each level that the row has. Those used last are kept."""
        block = self._blocks.pop((columns, start), None)
        if block is None:
            at = slice(start, start + BLOCK_ROWS)
            columns_codes = ((self.codes[column][at], self.levels[column]) for column in columns)
            marks = [codes == np.arange(levels, dtype=codes.dtype)[:, None] for codes, levels in columns_codes]
            block = np.concatenate(marks).T.astype(np.int16, order="C")
            self._kept += block.size
            while self._kept > self._room and self._blocks:
                self._kept -= self._blocks.pop(next(iter(self._blocks))).size
        self._blocks[columns, start] = block
        return block


def _adder(cells: int, rows: int) -> csc_array:
    """A matrix with a single 1 for each row. Its `indices` say in which cell, and are quicker to set than to build."""
    return csc_array(
        (np.ones(rows, np.int16), np.zeros(rows, np.int32), np.arange(rows + 1, dtype=np.int32)), shape=(cells, rows)
    )
