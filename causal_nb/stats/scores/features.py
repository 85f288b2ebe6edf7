"""The features of all columns on a sample of the rows, and the Gram matrices that summarise all the rows."""

from functools import cache, cached_property, partial

import numpy as np

from causal_nb.clock import ticking
from causal_nb.stats.arrays import blocks
from causal_nb.stats.regression.basis import Basis
from causal_nb.stats.regression.covariance import CHUNK, covariances
from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.scores.readings import Reading
from causal_nb.table import Column, Table
from causal_nb.table.ordering import shuffled
from causal_nb.thresholds import SAMPLE_ROWS

FINENESS = 128  # bins for each standard deviation: a spline is as good as level across one


class Features:
    """Columns are numbered in name order. Each is taken by its scores or, if `raw`, on its own scale."""

    def __init__(self, table: Table):
        self.table, self.rows, self.count = table, table.rows, len(table.names)
        skipped = {name: np.isin(table[other].values, codes) for name, (other, codes) in table.skips.items()}
        self.readings = [Reading(column, skipped.get(name)) for name, column in ticking(table.columns.items())]
        self.smooth = np.array([reading.smooth for reading in self.readings], bool)
        self.labelled = np.array([column.categorical for column in table.columns.values()])
        self.splines = min(round(self.rows**0.25), 8, max(4000 // self.count - 1, 2))  # a Gram matrix must hold them
        self.basis, self.untied, self._bins = cache(self._basis), cache(self._untied), cache(self._bin)
        self.sampled, self._grams = cache(partial(self._on, self.sample)), cache(self._gram)

    def evened(self, chosen: np.ndarray) -> "Features":
        """With each row of these columns divided by a scale of its own, as a multivariate t would weigh it."""
        places = np.flatnonzero(chosen).tolist()
        values = np.array([self.table[self.table.names[at]].values for at in places])
        values = values - np.nanmedian(values, axis=1, keepdims=True)
        known, weights = np.nan_to_num(values / np.nanmean(np.abs(values), axis=1, keepdims=True)), np.ones(self.rows)
        for _ in range(5):
            precision = np.linalg.pinv(known * weights @ known.T / weights.sum(), hermitian=True)
            weights = (3 + len(known)) / (3 + np.einsum("ij,ij->j", precision @ known, known))
        columns = {self.table.names[at]: Column(row) for at, row in zip(places, values * np.sqrt(weights))}
        found = Features(Table(self.table.columns | columns))
        found.smooth[places] = False  # what shape is left is the division's doing
        return found

    def _basis(self, at: int, raw: bool, curved: bool) -> Basis:
        column = self.readings[at].values if raw else self.readings[at].scores
        if not curved or column.categorical:
            return self.basis(at, raw, False) if curved else Basis(column)
        bins = self._bins(at)  # splines are worked out once for each bin, at its mean
        means = np.bincount(bins, column.values)[1:] / np.bincount(bins)[1:]
        counts = np.bincount(bins[self.sample], minlength=len(means) + 1)[1:]
        return Basis(column, self.splines, pilot=np.array([means, counts / max(counts.sum(), 1)]))

    def _bin(self, at: int) -> np.ndarray:
        """Each row's narrow bin of a number's scores, from 1 up; 0 for a gap."""
        bins = np.fmax((self.readings[at].scores.values + 8) * FINENESS, 0).astype(np.intp)
        used = np.bincount(bins) > 0
        used[0] = False
        return used.cumsum(dtype=np.int16).take(bins)

    def _on(self, rows: np.ndarray | slice, at: int, raw: bool, curved: bool) -> np.ndarray:
        """A column's features as [feature, row], and NaN where it is missing."""
        basis, line = self.basis(at, raw, curved), self.basis(at, raw, False)(rows).astype(np.float32)
        if basis.width == basis.linear:
            return line
        by_bin = np.column_stack([np.full(basis.width, np.nan), basis.on_pilot]).astype(np.float32)
        return np.concatenate([line, by_bin[1:].take(self._bins(at)[rows], axis=1)])

    @cached_property
    def sample(self) -> np.ndarray:
        """A fair sample of the rows, in an order on which no name, unit, label or earlier order has a bearing."""
        columns = (reading.scores for reading in self.readings)
        keys = [np.append(each.counts, 0)[each.values] if each.categorical else each.values for each in columns]
        return shuffled([key.astype(np.float32) for key in keys])[:SAMPLE_ROWS]  # the last bits vary by machine

    @cached_property
    def present(self) -> np.ndarray:
        """[column, row of the sample]"""
        return np.array([reading.values.present[self.sample] for reading in self.readings])

    @cached_property
    def shared(self) -> np.ndarray:
        """[column, column]: the share of the rows that have both."""
        present = self.present.astype(np.float32)
        return (present @ present.T).astype(float) / present.shape[1]

    def complete(self, columns: tuple[int, ...], most: int | None = None) -> np.ndarray | slice:
        """The rows of the sample that have all these columns, or the first so many."""
        gappy = [at for at in columns if self.shared.item(at, at) < 1]
        return np.flatnonzero(self.present[gappy].all(axis=0))[:most] if gappy else slice(most)

    def gram(self, raw: np.ndarray, curved: np.ndarray) -> Gram:
        return self._grams(tuple(zip(range(self.count), raw.tolist(), curved.tolist())))

    def _gram(self, choices: tuple[tuple[int, bool, bool], ...]) -> Gram:
        bases = [self.basis(*choice) for choice in ticking(choices)]
        linear, widths = np.array([(each.linear, each.width) for each in bases]).T

        def block(rows: slice) -> np.ndarray:
            if len(self.sample) < self.rows:
                return np.concatenate([self._on(rows, *choice) for choice in choices])
            return np.concatenate([self.sampled(*choice)[:, rows] for choice in choices])

        return Gram(covariances(map(block, blocks(self.rows, max(CHUNK // widths.sum(), 256)))), linear, widths)

    def _untied(self, at: int) -> np.ndarray:
        """A number with its tied values spread over the step that they were rounded to, or its density would spike."""
        reading, values = self.readings[at], self.sampled(at, True, False)[0]
        if reading.rounding is None:
            return values
        steps = reading.rounding[self.sample] / self.basis(at, True, False).scale
        return values + (steps * np.random.default_rng(reading.seed).normal(0, 0.5, len(values))).astype(np.float32)

    def filled(self, at: int, raw: bool, curved: bool) -> np.ndarray:
        """As `sampled`, with 0 for a gap."""
        found = self.sampled(at, raw, curved)
        return found if self.shared.item(at, at) == 1 else np.where(self.present[at], found, 0)

    def curvature(self, residuals: list[np.ndarray], fitted: np.ndarray, parents: np.ndarray) -> np.ndarray:
        """[child, parent]: the log likelihood that splines of each of these parents' scores add to the child's fit.

        Each child's residuals are 0 outside the rows on which it was `fitted`.
        """
        shares, left = np.zeros((self.count, self.count)), np.concatenate(residuals, dtype=np.float32)
        left /= np.sqrt(np.einsum("ij,ij->i", left, left) + 1e-9)[:, None]
        starts, columns = np.cumsum([0, *map(len, residuals[:-1])]), np.flatnonzero(parents).tolist()
        for some in ticking(blocks(len(columns), 32)):
            splines = [self.filled(at, False, True)[1:] for at in columns[some]]
            owner = np.repeat(np.eye(len(splines)), [*map(len, splines)], axis=0)
            told = np.square(left @ np.concatenate(splines, dtype=np.float32).T)
            shares[:, columns[some]] = np.add.reduceat(told, starts) @ owner
        np.fill_diagonal(shares, 0)
        fitted = fitted.astype(np.float32)
        own, rows = fitted.sum(axis=1, keepdims=True, dtype=float), np.maximum(fitted @ self.present.T, 1).astype(float)
        return -rows / 2 * np.log1p(-np.minimum(shares * own / rows**2, 0.999))
