"""Contingency tables of categorical columns, many at a time."""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from causal_nb.clock import ticking
from causal_nb.stats.arrays import blocks, groups, pieces, spread
from causal_nb.table import Table

MASKED_CELLS = 150  # up to this many cells, bit masks count faster than a pass over the rows
FEW_ROWS, FEW_LEVELS = 60_000, 8  # a shape with less to count than this does not repay a pass of its own
CACHED_WORDS = 1 << 17  # what the processor's cache holds
LARGEST_TABLE = 1 << 22


class Tally:
    """Counts rows by the levels of some columns, leaving out the rows that miss any of those columns."""

    def __init__(self, table: Table):
        self.rows, self.complete = table.rows, table.complete
        self.codes = table.cells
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
        """The codes, with 0 in the gaps."""
        return np.stack(self.codes).clip(0)

    @cached_property
    def gaps(self) -> np.ndarray:
        """-1 in the gaps and 0 elsewhere, so that an OR with it turns any number into -1 just there."""
        return -(np.stack(self.codes) < 0).view(np.int8)

    @cached_property
    def n_log_n(self) -> np.ndarray:
        counts = np.arange(self.rows + 1.0)
        return counts * np.log(np.maximum(counts, 1))

    def _strata(self, given: tuple[int, ...]) -> tuple[np.ndarray, int]:
        """Each row's stratum and how many there may be. An incomplete row is in stratum -1."""
        if not given:
            return np.zeros(self.rows, np.int32), 1
        (before, count), codes = self.strata(given[:-1]), self.codes[given[-1]]
        strata, count = before * self.levels.item(given[-1]) + codes, count * self.levels.item(given[-1])
        if not self.complete:
            strata[(before < 0) | (codes < 0)] = -1
        if count > self.rows // 8:  # number only those that occur, so that no table outgrows the data
            occurs = np.bincount(strata + 1, minlength=1) > 0
            occurs[0] = False
            strata, count = (occurs.cumsum(dtype=np.int32) - 1).take(strata + 1), int(occurs.sum())
        return strata, count

    def tables(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The x-by-y table of every stratum of a batch of questions, in stacks of one shape.

        Yields (question, counts), where counts[:, :, t] is a stratum of question[t]. It may be transposed or padded.
        """
        swap = self.levels.take(x) > self.levels.take(y)  # halves the number of shapes
        columns = np.concatenate([given.T, np.where(swap, [y, x], [x, y])])
        levels = self.levels.take(columns)
        cells, few = levels.prod(axis=0, dtype=float), list[np.ndarray]()
        for group in groups(levels[-2], levels[-1], cells > MASKED_CELLS):
            if len(group) * (self.rows + 10 * cells[group[0]]) <= FEW_ROWS and levels[-1, group[0]] <= FEW_LEVELS:
                few.append(group)
            elif cells[group[0]] > MASKED_CELLS:
                yield from self._by_rows(group, columns)
            else:
                strata = cells[group] / levels[-2:, group[0]].prod()
                for piece in pieces(cells[group] + strata * (self.rows / 64), 1 << 17):
                    question, counts = self._by_masks(columns.take(group[piece], axis=1))
                    yield group[piece][question], counts
        if few:
            yield from self._by_rows(np.concatenate(few), columns)

    def _by_rows(self, group: np.ndarray, columns: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The tables of a group of questions, padded to the shape of the largest."""
        levels = self.levels.take(columns := columns.take(group, axis=1))
        levels[-2:] = shape = levels[-2:].max(axis=1, keepdims=True)
        sizes = levels.prod(axis=0, dtype=float)
        for piece in pieces(np.minimum(sizes, self.rows * shape.prod(dtype=float)), 1 << 15):
            questions, tables = [], []
            for part in ticking(blocks(piece.stop - piece.start, max(1, CACHED_WORDS // self.rows))):
                cells, counts = self._count(columns[:, piece][:, part], levels[:, piece][:, part])
                questions.append(group[piece][part].repeat(cells // shape.prod()))
                tables.append(counts)
            if len(question := np.concatenate(questions)):
                yield question, np.concatenate(tables).reshape(len(question), -1).T.copy().reshape(*shape[:, 0], -1)

    def _count(self, columns: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One bincount for a few questions: the number of cells of each, and their tables laid end to end."""
        narrow = levels.prod(axis=0, dtype=float).sum() < 65535  # 16-bit arithmetic is several times faster
        cells = self.matrix.take(columns[0], axis=0).astype(np.int16 if narrow else np.intp, copy=False)
        sizes = levels[0].astype(np.int64)  # a table that is too large to count may be too large for 32 bits
        for place, count in enumerate(levels[1:].astype(cells.dtype), 1):
            if not narrow and place <= len(levels) - 2 and sizes.max() > self.rows // 8:
                cells, sizes = _renumbered(cells, sizes)
            cells *= count[:, None]
            cells += self.matrix.take(columns[place], axis=0)
            sizes *= count
        if not narrow:
            sizes[sizes > max(LARGEST_TABLE, self.rows)] = 0  # so large a table would be nearly empty
            cells[sizes == 0] = -1 - (sizes.cumsum() - sizes)[sizes == 0, None]
        cells += (sizes.cumsum() - sizes).astype(cells.dtype)[:, None]
        if not self.complete:
            cells |= np.bitwise_or.reduce(self.gaps.take(columns, axis=0))
        cells += 1  # the rows that are left out go in a first cell
        counts = np.bincount((cells.view(np.uint16) if narrow else cells).ravel(), minlength=int(sizes.sum()) + 1)
        return sizes.astype(np.intp), counts[1:]

    def _by_masks(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        (*given, x, y), masks, question, strata = columns, self.masks, np.arange(columns.shape[1]), None
        for column in given:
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
