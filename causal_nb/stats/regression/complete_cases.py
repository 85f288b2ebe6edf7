"""The covariances behind the classical tests: each question takes the rows that are complete in its own columns."""

from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from causal_nb.clock import ticking
from causal_nb.stats.arrays import blocks
from causal_nb.stats.regression.basis import Basis
from causal_nb.stats.regression.gram import CACHED_CELLS, Gram
from causal_nb.table import Table

FEWEST_SHARING, MOST_SHARED = 8, 24  # questions, and features: only within these does it pay to share rows
ALONE = 1 << 18  # rows times the square of the features: a question with more is quicker alone, on just its rows


def complete_case_gram(table: Table, splines: int = 0) -> Gram:
    """With no ridge and no estimate of missing cells."""
    if not table.complete:
        return CompleteCases(table, splines)
    if splines or table.kind != "continuous":
        return Gram.of(table, splines, ridge=0)
    columns = table.cells
    means, products = np.array(list(map(np.add.reduce, columns))) / table.rows, np.zeros((len(columns),) * 2)
    for block in ticking(blocks(table.rows, max(CACHED_CELLS // len(columns), 1024))):
        values = np.array([column[block] for column in columns])
        values -= means[:, None]
        products += values @ values.T
    scale = np.sqrt(products.diagonal()).clip(1e-150)
    return Gram(products / scale / scale[:, None])


class CompleteCases(Gram):
    """The rows with no gap at all are summed once, in `matrix`, so the cost grows only with the others.

    Those are kept in `values`, with 0 in the gaps. A last feature is all ones: its products are the sums and the count.
    """

    def __init__(self, table: Table, splines: int):
        bases = [Basis(column, splines) for column in ticking(table.columns.values())]
        present = np.array([column.present for column in table.columns.values()])
        gappy, width = np.flatnonzero(~present.all(axis=0)), sum(basis.width for basis in bases) + 1
        super().__init__(np.zeros((width, width)), *np.array([(basis.linear, basis.width) for basis in bases]).T)
        self.present, self.values = present.take(gappy, axis=1), np.ones((width, len(gappy)))
        for basis, first, has in ticking(zip(bases, self.first, self.present)):
            self.values[first : first + basis.width] = np.where(has, basis(gappy), 0)
        whole = np.flatnonzero(present.all(axis=0))
        for block in ticking(blocks(len(whole), max(32 * CACHED_CELLS // width, 256))):
            values = np.vstack([*(basis(whole[block]) for basis in bases), np.ones(len(whole[block]))])
            self.matrix += values @ values.T

    def _covariances(self, columns: np.ndarray, picked: np.ndarray) -> np.ndarray:
        picked = np.vstack([picked, np.full(count := picked.shape[1], len(self.values) - 1)])
        sums, given = super()._covariances(columns, picked), columns[:-2]
        if self._plain and not len(given) and count >= len(self.present) / 2:
            sums += self._pairs[:, :, columns[0], columns[1]]
        else:
            cuts = [0, *((given[:, 1:] != given[:, :-1]).any(axis=0).nonzero()[0] + 1).tolist(), count]
            for at in starmap(slice, pairwise(cuts if FEWEST_SHARING * (len(cuts) - 1) <= count else [0, count])):
                sums[:, :, at] += self._products(columns[:, at], picked[:, at])
        means = sums / np.maximum(sums[-1, -1], 1)
        return means[:-1, :-1] - means[:-1, -1:] * means[-1, :-1]

    @cached_property
    def _pairs(self) -> np.ndarray:
        """The products among x, y and the ones, for every x and y at once."""
        found = np.zeros((4, len(self.present), len(self.present)))
        for block in ticking(blocks(self.values.shape[1], 1024)):
            values, present = self.values[:-1, block], self.present[:, block].astype(float)
            found += [values @ values.T, values**2 @ present.T, values @ present.T, present @ present.T]
        products, squares, totals, counts = found
        return np.array([[squares, products, totals], [products, squares.T, totals.T], [totals, totals.T, counts]])

    def _products(self, columns: np.ndarray, picked: np.ndarray) -> np.ndarray:
        """The products of each question's features, as [feature, feature, question]."""
        (width, count), rows = picked.shape, self.values.shape[1]
        if count >= FEWEST_SHARING and width <= MOST_SHARED:
            held = np.bincount(columns.ravel(), minlength=len(self.present)) == count
            if np.count_nonzero(held) == len(columns) - 1:
                return self._shared_products(held, columns.T[~held[columns.T]], picked)
        found = np.empty((width, width, count))
        if width**2 * rows > ALONE:
            for at in ticking(range(count)):
                values = self.values.take(picked[:, at], axis=0).take(self._usable(columns[:, at]).nonzero()[0], axis=1)
                found[:, :, at] = values @ values.T
            return found
        for part in ticking(blocks(count, max(1, CACHED_CELLS // (width * rows)))):
            values, usable = self.values.take(picked[:, part], axis=0), self._usable(columns[:, part])
            values[-1] = usable
            values[:-1] *= values[-1]
            for at in range(width):
                found[at, at:, part] = found[at:, at, part] = np.vecdot(values[at:], values[at])
        return found

    def _shared_products(self, held: np.ndarray, others: np.ndarray, picked: np.ndarray) -> np.ndarray:
        """For questions that differ in one column: sum the rows that have the rest, less those that lack that one."""
        (features, places), usable = np.unique(picked, return_inverse=True), self._usable(held.nonzero()[0])
        is_shared = np.append(held.repeat(self.widths), True)[features]
        width = np.count_nonzero(is_shared) + 1
        products, excess = np.zeros((len(features),) * 2), np.zeros((width * width, len(others)))
        for block in ticking(blocks(len(usable))):
            values = self.values[features, block].compress(usable[block], axis=1)
            gaps = ~self.present[others, block].compress(usable[block], axis=1)
            shared = np.vstack([np.zeros(values.shape[1]), values[is_shared]])  # the others are 0 in their own gaps
            products += values @ values.T
            excess += (shared[:, None] * shared).reshape(len(excess), values.shape[1]) @ gaps.T.astype(float)
        among = (is_shared.cumsum() * is_shared)[places]
        return products[places[:, None], places] - excess[among[:, None] * width + among, np.arange(len(others))]

    def _usable(self, columns: np.ndarray) -> np.ndarray:
        return np.logical_and.reduce(self.present.take(columns, axis=0))
