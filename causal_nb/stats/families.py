"""The counts of a categorical column by its parents, for many choices of one more parent at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from causal_nb.stats.arrays import pieces, spread
from causal_nb.stats.counting import CACHED_WORDS, MASKED_CELLS, Tally

MASKS_WIN = 100  # cells in a table, below which bit masks count faster than a pass over the rows


class Families(NamedTuple):
    """Several tables laid end to end. A row counts the child's levels under one setting of the parents."""

    counts: np.ndarray  # [row, level of the child]
    starts: np.ndarray  # each table's first row

    def total(self, by_row: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_row, self.starts)


class FamilyTally(Tally):
    def family(self, child: int, parents: tuple[int, ...]) -> Families:
        cells, count = self.strata(parents)
        levels, codes = int(self.levels[child]), self.codes[child]
        cells = cells * levels + codes
        counts = np.bincount(cells if self.complete else cells[(cells >= 0) & (codes >= 0)], minlength=count * levels)
        return Families(counts.reshape(-1, levels), np.zeros(1, int))

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> Iterator[tuple[np.ndarray, Families]]:
        """The tables with each of `extras` as one more parent, in batches: which extras, and their tables.

        A table's rows run through the extra's levels and, within each, through the settings of `parents`.
        """
        strata, count = self.strata(parents)
        levels, codes, sizes = int(self.levels[child]), self.codes[child], self.levels[extras]
        cells, width = strata * levels + codes, count * levels
        if not self.complete:
            cells[(strata < 0) | (codes < 0)] = width
        occupied = np.flatnonzero(np.bincount(cells, minlength=width)[:width])
        masked = len(occupied) * sizes.mean() <= MASKS_WIN and sizes.max() <= MASKED_CELLS
        for piece in pieces(sizes * width, 1 << 19):
            if masked:
                counts = np.zeros((sizes[piece].sum(), width), np.intp)
                counts[:, occupied] = self._by_cell_masks(cells, occupied, extras[piece])
            else:
                counts = np.concatenate([self._by_passes(cells, width, extra) for extra in extras[piece].tolist()])
            starts = (sizes[piece].cumsum() - sizes[piece]) * count
            yield np.arange(piece.start, piece.stop), Families(counts.reshape(-1, levels), starts)

    def _by_passes(self, cells: np.ndarray, width: int, extra: int) -> np.ndarray:
        levels = int(self.levels[extra])
        if self.complete:
            return np.bincount(cells * levels + self.codes[extra], minlength=width * levels).reshape(width, -1).T
        counts = np.bincount(cells * (levels + 1) + 1 + self.codes[extra], minlength=(width + 1) * (levels + 1))
        return counts.reshape(width + 1, -1)[:width, 1:].T

    def _by_cell_masks(self, cells: np.ndarray, occupied: np.ndarray, extras: np.ndarray) -> np.ndarray:
        owner, level = spread(self.levels[extras])
        of_level, words = self.first_mask[extras][owner] + level, self.masks.shape[1]
        narrow = np.min_scalar_type(cells.max())
        bits = np.zeros((len(occupied), words * 8), np.uint8)
        bits[:, : -(-self.rows // 8)] = np.packbits(cells.astype(narrow) == occupied.astype(narrow)[:, None], axis=1)
        counts = np.empty((len(owner), len(occupied)), np.uint16 if self.rows < 1 << 16 else np.uint32)
        step = max(1, CACHED_WORDS // max(1, len(occupied) * words))
        for start in range(0, len(owner), step):
            both = self.masks[of_level[start : start + step], None] & bits.view(np.uint64)
            np.bitwise_count(both).sum(axis=2, dtype=counts.dtype, out=counts[start : start + step])
        return counts
