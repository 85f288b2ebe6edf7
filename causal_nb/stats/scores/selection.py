"""Choosing each column's model, from the graph that the first search found on ranks."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import log

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from causal_nb.clock import tick
from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise
from causal_nb.stats.samples import anderson_darling, looks_normal, standardise, variance_of
from causal_nb.stats.scores.default import DefaultScore, Models, Tables, without
from causal_nb.stats.scores.shapes import Shapes
from causal_nb.thresholds import (
    BY_CHANCE,
    NEIGHBOURS,
    NOT_GAUSSIAN,
    NUMBERS_VOTE,
    POOLED,
    POOLED_BY_ROW,
    QUICK_ROWS,
    SHAPED,
    SHARED_SCALE,
    SPREAD_VOTE,
    TRIED,
)


class Selection:
    """A few rows say little about one column, so each choice also draws on the columns within two steps."""

    def __init__(self, first: DefaultScore, parents: Sequence[tuple[int, ...]], exogenous: np.ndarray):
        self.first, self.pairs, self.features, self.parents = first, first.pairs, first.pairs.features, parents
        self.edges = [(parent, child) for child, some in enumerate(parents) for parent in some]
        self.adjacent = np.zeros((len(parents),) * 2, np.float32)
        for ends in self.edges:
            self.adjacent[ends] = self.adjacent[ends[::-1]] = 1
        self.near = (self.adjacent + self.adjacent @ self.adjacent > 0) & ~np.eye(len(parents), dtype=bool)
        smooth = self.features.smooth
        self.shapes, self.by_rank = Shapes(self.features, smooth), Shapes(self.features, np.zeros_like(smooth))
        self.normal, self.effects = smooth.copy(), smooth & ~exogenous  # only an effect has a noise to fit
        self.normal[smooth] = [
            looks_normal(self.features.untied(x)[self.features.complete((x,))]) for x in smooth.nonzero()[0].tolist()
        ]
        self.group = connected_components(csr_array(self.adjacent + (self.pairs.strength > self.pairs.price)))[1]

    def _elected(self, votes: np.ndarray) -> np.ndarray:
        """The columns of each linked group whose votes add up to more than nothing."""
        return np.bincount(self.group, votes)[self.group] > 0

    def models(self, tables: Tables | None) -> Models:
        features, pairs, smooth = self.features, self.pairs, self.features.smooth
        by_scale, by_spread = self._gains_over_ranks()
        # Ranks can only blur a column that looks Gaussian as it is.
        raw = smooth & self.adjacent.any(axis=1) & (self.normal | (self._pooled(by_scale) > 0))
        noises = self._noises(raw, np.flatnonzero(self.effects))
        curvature = features.curvature(list(noises[:, None]), noises != 0, smooth) * self.effects[:, None]
        curved = pairs.curved | pairs.worth_a_curve(curvature, self.adjacent > 0)
        unusual = 2.0 * pairs.worth_a_curve(curvature).any(axis=1) * raw
        for at in np.flatnonzero(raw & self.effects).tolist():
            unusual[at] += max(
                anderson_darling(noises[at, features.complete((at, *self.parents[at]))]) - NOT_GAUSSIAN, 0
            )
        shaped = raw & self.effects & (unusual + self.near @ (unusual - BY_CHANCE * (raw & self.effects)) >= SHAPED)
        tabled = self._tabled(tables) if tables else np.zeros(len(raw), bool)
        return Models(raw, shaped, shaped & (self._pooled(by_spread) > 0), tabled, curved)

    def _pooled(self, evidence: np.ndarray) -> np.ndarray:
        most = max(POOLED, POOLED_BY_ROW * min(len(self.features.sample), QUICK_ROWS))
        return evidence + NEIGHBOURS * (self.near @ evidence.clip(-most, most))

    def _gains_over_ranks(self) -> np.ndarray:
        """How much better each column fits on its own scale, and how much of that a varying spread gives.

        The first graph's arrows may be wrong, so each edge is tried both ways, as well as each family as it stands.
        """
        gains, smooth = np.zeros((2, self.features.count)), self.features.smooth
        families = [[(parents, child)] for child, parents in enumerate(self.parents) if len(parents) > 1]
        strongest = (-self.pairs.strength * self.adjacent).argsort(axis=1, kind="stable")[:, :TRIED]
        edges = [
            (x, y) for x, y in self.edges if (smooth[x] and y in strongest[x]) or (smooth[y] and x in strongest[y])
        ]
        for ways in families + [[((x,), y), ((y,), x)] for x, y in edges]:
            tick()
            members = [*ways[0][0], ways[0][1]]
            if smooth[members].any() and not self.normal[members].all():
                fits = [self._fit(parents, child) for parents, child in ways if self.effects[child]]
                ranks, even, best = np.max([(0, 0, 0), *chain(*fits)], axis=0)
                gains[:, members] += [[best - ranks], [best - even - SPREAD_VOTE * bool(fits)]]
        return gains

    def _fit(self, parents: tuple[int, ...], child: int) -> Iterator[tuple[float, float, float]]:
        """What lines, and then curves, of the parents tell: on ranks, on its own scale, and with a varying spread."""
        features, pairs, rows = self.features, self.pairs, self.features.complete((child, *parents), QUICK_ROWS)
        scores, line = features.sampled(child, False, False)[0, rows], dict.fromkeys(parents, False)
        if not (straight := self.shapes.fits(child, line, rows, spread=True, careful=False)):
            return
        bent = {parent: pairs.wide[parent] > pairs.lines.linear[parent] for parent in parents}
        cost = sum(pairs.curve_cost.item(child, x) - pairs.line_cost.item(child, x) for x in parents if bent[x])
        curve = self.shapes.fits(child, bent, rows, True, False, straight.gaussian + cost / 2) if cost else None
        alone = Noise.of(features.untied(child)[rows]).likelihood
        tries = [(line, straight, 0.0)]
        if curve or pairs.curved[child, list(parents)].any():
            tries.append((bent, curve or straight, cost))
        for curved, fits, cost in tries:
            left = Fit(scores, self.by_rank.inputs(curved, rows)).residual
            ranks = len(scores) / 2 * log(variance_of(scores) / variance_of(left))
            yield ranks - cost, fits.even.likelihood - alone - cost, fits.best.likelihood - alone - cost

    def _noises(self, raw: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """[column, row]: what straight lines in its parents leave of each of these columns, and 0 elsewhere."""
        features, shapes = self.features, Shapes(self.features, raw)
        found = np.zeros((len(raw), len(features.sample)))
        for at in columns.tolist():
            rows = features.complete((at, *self.parents[at]))
            if len(target := (features.untied(at) if raw[at] else features.sampled(at, False, False)[0])[rows]):
                found[at, rows] = Fit(target, shapes.inputs(dict.fromkeys(self.parents[at], False), rows)).residual
        return found

    def sharing_a_scale(self) -> np.ndarray:
        """The columns whose heavy tails belong to whole rows: their noises are all large in the same ones."""
        smooth = self.features.smooth
        lines = np.array([self.features.filled(x, True, False)[0] for x in (smooth & ~self.normal).nonzero()[0]])
        if len(lines) < 4:  # fewer say too little about a row's scale
            return np.zeros_like(smooth)
        heavy = (smooth & ~self.normal).nonzero()[0][np.square(np.square(lines)).mean(axis=1) > 3.5]
        sizes, votes = np.abs(self._noises(smooth, heavy)[heavy]), -2.0 * smooth  # it takes two in three
        sizes = standardise(np.minimum(sizes, 4 * sizes.mean(axis=1, keepdims=True)))
        for at, together in zip(heavy.tolist(), sizes @ sizes.T / sizes.shape[1] ** 0.5):
            apart = np.sort(together[(self.adjacent[at, heavy] == 0) & (heavy != at)])
            votes[at] = 1 if len(apart) > 1 and apart[len(apart) // 4] > SHARED_SCALE else -2
        return smooth & self._elected(votes)

    def _tabled(self, tables: Tables) -> np.ndarray:
        """Linked categories vote together for tables or sums: the two err differently, so a mixture bends arrows."""
        labelled, readings = self.features.labelled, self.features.readings
        votes = np.where(labelled, 1.0, -NUMBERS_VOTE)
        for child in np.flatnonzero(labelled).tolist():
            tick()
            strongest = sorted(filter(labelled.item, self.parents[child]), key=lambda x: -self.pairs.gain[child, x])
            while len(strongest) > 1 and not tables.can_sum(child, strongest):
                strongest.pop()
            if labels := tuple(sorted(strongest)):
                levels = [np.count_nonzero(readings[at].values.counts) - 1 for at in (child, *labels)]
                spared = (
                    levels[0] * sum(levels[1:])
                    - self.first.gram.linear[child] * self.first.gram.linear[list(labels)].sum()
                )
                # A sum is read from least squares, where ordered levels need only one slope each.
                by_sum = min(tables.gain_of_sum(child, labels) + 2 * spared, self.first.of(child, labels) + 3)
                votes[child] += np.clip(self._best_table(tables, child, labels) - by_sum, -POOLED, POOLED)
        return labelled & self._elected(votes)

    def _best_table(self, tables: Tables, child: int, labels: tuple[int, ...]) -> float:
        """A table may do better with fewer of the parents."""
        fewer = (without(labels, label) for label in labels)
        best = max(fewer, key=lambda some: tables.gain(child, some), default=labels)
        gain = tables.gain(child, labels)
        return self._best_table(tables, child, best) if labels and tables.gain(child, best) >= gain else gain
