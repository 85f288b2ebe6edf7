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

SHARD_LEVELS = 192  # counting by this many levels at once costs little more than by a few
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
        self._first_in_shard = self.first_mask - self.first_mask[[shard[0] for shard in self._shards]][self._shard_of]
        self._asked: dict[int, dict[int, int]] = {}  # child → each column asked about → where its levels start
        self._blocks: dict[tuple, np.ndarray] = {}
        self._kept, self._room = 0, sorted([self.rows * int(self.levels.sum()), *KEPT_CELLS])[1]
        self._adder, self._ramp = lru_cache(128)(_adder), np.arange(len(self.levels))

    def family(self, child: int, parents: tuple[int, ...]) -> Families:
        cells, size = self._cells(child, parents)
        return Families(np.bincount(cells, minlength=size)[:size].reshape(-1, self.levels[child], 1), self._ramp[:1])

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
        for at, columns, first in ticking(self._batches(child, extras)):
            sizes = self.levels[extras[at]]
            starts = sizes.cumsum() - sizes
            picked = (first - starts).repeat(sizes)
            picked += np.arange(len(picked))
            counts = np.zeros((size, len(picked)), np.int32)
            for start in range(0, self.rows, BLOCK_ROWS):
                adder = self._adder(size + 1, min(BLOCK_ROWS, self.rows - start))
                adder.indices[:] = cells[start : start + BLOCK_ROWS]
                counts += (adder @ self._indicators(columns, start))[:size].take(picked, axis=1)
            yield at, Families(counts.reshape(-1, self.levels[child], len(picked)), starts)

    def _cells(self, child: int, parents: tuple[int, ...]) -> tuple[np.ndarray, int]:
        """Each row's cell in the child's table, and how many there are. Incomplete rows go in one more."""
        (strata, count), levels, codes = self.strata(parents), int(self.levels[child]), self.codes[child]
        cells = strata * levels + codes
        if not self.complete:
            cells[(strata < 0) | (codes < 0)] = count * levels
        return cells, count * levels

    def _batches(self, child: int, extras: np.ndarray) -> list[tuple[np.ndarray, tuple[int, ...], np.ndarray]]:
        """Some of the extras, the columns whose indicators serve them, and where each extra's start among those.

        All children share fixed shards of the columns. In a wide table, each also has one of the few that it asks for.
        """
        if len(self._shards) == 1:
            return [(self._ramp[: len(extras)], self._shards[0], self._first_in_shard[extras])]
        if 3 * len(extras) > len(self.levels):
            shards = self._shard_of[extras]
            return [(at, self._shards[shards[at[0]]], self._first_in_shard[extras[at]]) for at in groups(shards)]
        first, wanted = self._asked.get(child, {}), extras.tolist()
        if not all(map(first.__contains__, wanted)):
            sizes = self.levels[columns := sorted({*first, *wanted})]
            first = self._asked[child] = dict(zip(columns, (sizes.cumsum() - sizes).tolist()))
        return [(self._ramp[: len(extras)], tuple(first), np.array([first[extra] for extra in wanted]))]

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
