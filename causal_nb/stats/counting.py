"""Contingency tables of categorical columns, many at a time."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from causal_nb.stats.arrays import blocks, groups, pieces, spread
from causal_nb.table import Table

MASKED_CELLS = 150  # up to this many cells, bit masks count faster than a pass over the rows
CACHED_WORDS = 1 << 17  # what the processor's cache holds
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
    def matrix(self) -> np.ndarray:
        return np.stack(self.codes)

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

    def tables(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The x-by-y table of every stratum of a batch of questions, in stacks of one shape.

        Yields (question, counts), where counts[:, :, t] is a stratum of question[t]. It may be transposed.
        """
        swap = self.levels[x] > self.levels[y]  # halves the number of shapes
        x, y = np.where(swap, y, x), np.where(swap, x, y)
        strata = self.levels[given].prod(axis=1, dtype=float)
        cells = strata * self.levels[x] * self.levels[y]
        for group in groups(self.levels[x], self.levels[y], cells > MASKED_CELLS):
            masked = cells[group[0]] <= MASKED_CELLS
            costs = np.minimum(cells[group], LARGEST_TABLE) + strata[group] * (self.rows / 64 if masked else 0)
            for piece in pieces(costs, 1 << 17):
                at = group[piece]
                question, counts = (self._by_masks if masked else self._by_rows)(x[at], y[at], given[at])
                if len(question):
                    yield at[question], counts

    def _by_rows(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step, shape = max(1, CACHED_WORDS // self.rows), (self.levels[x[0]], self.levels[y[0]])
        columns, questions, tables = np.column_stack([given, x, y]), [], []
        for at in blocks(len(x), step):
            strata, counts = self._count(columns[at], int(shape[0] * shape[1]))
            questions.append(np.arange(at.start, at.start + len(strata)).repeat(strata))
            tables.append(counts)
        return np.concatenate(questions), np.concatenate(tables).reshape(-1, *shape).transpose(1, 2, 0).copy()

    def _count(self, columns: np.ndarray, cells_each: int) -> tuple[np.ndarray, np.ndarray]:
        """One bincount for a few questions: the number of strata of each, and their tables laid end to end."""
        levels = self.levels[columns]
        narrow = levels.prod(axis=1, dtype=float).sum() < 1 << 15  # 16-bit arithmetic is several times faster
        cells = np.zeros((len(columns), self.rows), np.int16 if narrow else np.intp)
        sizes = np.ones(len(columns), np.int64)  # a table that is too large to count may be too large for 32 bits
        usable = None if self.complete else (self.matrix[columns] >= 0).all(axis=1)
        for place, (column, count) in enumerate(zip(columns.T, levels.T)):
            if not narrow and place <= len(levels.T) - 2 and sizes.max() > self.rows // 8:
                cells, sizes = _renumbered(cells, sizes)
            cells *= count.astype(cells.dtype)[:, None]
            cells += self.matrix[column] if usable is None else self.matrix[column] * usable
            sizes = sizes * count
        fits = sizes <= max(LARGEST_TABLE, self.rows)  # a larger table would be nearly empty, and is not counted
        if not fits.all():
            sizes, usable = (
                sizes * fits,
                np.broadcast_to(fits[:, None], cells.shape) & (True if usable is None else usable),
            )
        cells += (sizes.cumsum() - sizes).astype(cells.dtype)[:, None]
        return (sizes // cells_each).astype(np.intp), np.bincount(
            cells.ravel() if usable is None else cells[usable], minlength=int(sizes.sum())
        )

    def _by_masks(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        masks, question, strata = self.masks, np.arange(len(x)), None
        for column in given.T:
            split, level = spread(self.levels[column[question]])
            question = question[split]
            chosen = masks.take(self.first_mask[column[question]] + level, axis=0)
            strata = chosen if strata is None else np.bitwise_and(chosen, strata.take(split, axis=0), out=chosen)
        of_x = np.arange(self.levels[x[0]])[:, None] + self.first_mask[x[question]]
        of_y = np.arange(self.levels[y[0]])[:, None] + self.first_mask[y[question]]
        counts = np.empty((len(of_x), len(of_y), len(question)), np.intp)
        step = max(1, CACHED_WORDS // (len(of_x) * len(of_y) * masks.shape[1]))
        for at in blocks(len(question), step):
            left = masks.take(of_x[:, at], axis=0)
            if strata is not None:
                left &= strata[at]
            counts[:, :, at] = count_bits(left[:, None] & masks.take(of_y[:, at], axis=0))
        return question, counts


def count_bits(masks: np.ndarray) -> np.ndarray:
    """The set bits along the last axis. For short masks, a product with ones adds them up faster than `sum`."""
    words, bits = masks.shape[-1], np.bitwise_count(masks)
    if words > 256:
        return bits.sum(axis=-1, dtype=np.uint16 if words < 1024 else np.uint32)
    return (bits.reshape(-1, words).astype(np.float32) @ np.ones(words, np.float32)).reshape(masks.shape[:-1])


def _renumbered(strata: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number only the strata that occur in each row of `strata`, so that no table outgrows the data."""
    first = (sizes.cumsum() - sizes).astype(np.intp)
    strata = strata + first[:, None]
    occurs = np.bincount(strata.ravel(), minlength=int(sizes.sum())) > 0
    before = occurs.cumsum() - occurs
    return before[strata] - before[first][:, None], np.add.reduceat(occurs, first, dtype=np.int64)
