"""Choosing each column's model, from the graph that the first search found on ranks."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.samples import anderson_darling, looks_normal, standardise
from causal_nb.stats.scores.default import DefaultScore, Models, Tables
from causal_nb.stats.scores.shapes import Shapes
from causal_nb.thresholds import NEIGHBOURS, NOT_GAUSSIAN, NUMBERS_VOTE, POOLED, SHAPED, SHARED_SCALE


class Selection:
    """A few rows say little about one column, so each choice also draws on the columns within two steps."""

    def __init__(self, first: DefaultScore, parents: Sequence[tuple[int, ...]]):
        self.first, self.pairs, self.features, self.parents = first, first.pairs, first.pairs.features, parents
        self.edges = [(parent, child) for child, some in enumerate(parents) for parent in some]
        self.adjacent = np.zeros((len(parents),) * 2, np.float32)
        for ends in self.edges:
            self.adjacent[ends] = self.adjacent[ends[::-1]] = 1
        self.near = (self.adjacent + self.adjacent @ self.adjacent > 0) & ~np.eye(len(parents), dtype=bool)
        self.shapes = Shapes(self.features, self.features.smooth)

    def models(self, tables: Tables | None) -> Models:
        features, pairs, smooth = self.features, self.pairs, self.features.smooth
        normal = smooth.copy()
        normal[smooth] = [looks_normal(self.shapes.target(at)[features.present[at]]) for at in np.flatnonzero(smooth)]
        by_scale, by_spread = self._gains_over_ranks(normal)
        # Ranks can only blur a column that looks Gaussian as it is.
        raw = smooth & self.adjacent.any(axis=1) & (normal | (self._pooled(by_scale) > 0))
        noises = self._noises(raw)
        scaled = self._shares_a_scale(noises, smooth & ~normal)
        if (raw & scaled).any():
            raw &= ~scaled
            noises = self._noises(raw)
        bendable = smooth & ~scaled
        curvature = features.curvature(list(noises[:, None]), raw, bendable) * bendable[:, None]
        curved = pairs.curved | pairs.worth_a_curve(curvature, self.adjacent > 0)
        unusual = 2.0 * pairs.worth_a_curve(curvature).any(axis=1) * raw
        for at in np.flatnonzero(raw).tolist():
            unusual[at] += max(
                anderson_darling(noises[at, features.complete((at, *self.parents[at]))]) - NOT_GAUSSIAN, 0
            )
        shaped = raw & (unusual + self.near @ unusual >= SHAPED)
        tabled = self._tabled(tables) if tables else np.zeros(len(raw), bool)
        return Models(raw, shaped, shaped & (self._pooled(by_spread) > 0), tabled, curved)

    def _pooled(self, evidence: np.ndarray) -> np.ndarray:
        return evidence + NEIGHBOURS * (self.near @ evidence.clip(-POOLED, POOLED))

    def _gains_over_ranks(self, normal: np.ndarray) -> np.ndarray:
        """How much better each column's edges fit on its own scale, and how much of that a varying spread gives."""
        gains, smooth = np.zeros((2, len(normal))), self.features.smooth
        for x, y in self.edges:
            self.features.tick()
            if (smooth[x] or smooth[y]) and not (normal[x] and normal[y]):
                ways = [self._fit_pair(cause, effect) for cause, effect in ((x, y), (y, x)) if smooth[effect]]
                ranks, even, best = np.max(ways, axis=0)
                gains[:, [x, y]] += [[best - ranks], [best - even]]
        return gains

    def _fit_pair(self, cause: int, effect: int) -> tuple[float, float, float]:
        """What a line or a curve of the cause tells: on ranks, on its own scale, and with a varying spread."""
        features, pairs, rows = self.features, self.pairs, self.features.complete((cause, effect))
        alone, found = self.shapes.fits(effect, {}, also=(cause,)), [(0.0, 0.0, 0.0)]
        for curved in (False, True) if pairs.wide[cause] > pairs.lines.linear[cause] else (False,):
            if alone and (fits := self.shapes.fits(effect, {cause: curved}, spread=True)):
                scores, inputs = features.sampled(effect, False, False)[0, rows], features.sampled(cause, False, curved)
                ranks = len(scores) / 2 * np.log(scores.var() / (Fit(scores, [inputs[:, rows]]).residual.var() + 1e-10))
                cost = curved * (pairs.curve_cost[effect, cause] - pairs.line_cost[effect, cause])
                even, best = (noise.likelihood - alone.even.likelihood for noise in (fits.even, fits.best))
                found.append((ranks - cost, even - cost, best - cost))
        return tuple(np.max(found, axis=0))

    def _noises(self, raw: np.ndarray) -> np.ndarray:
        """[column, row]: what straight lines in its parents leave of each smooth column, and 0 elsewhere."""
        features, shapes = self.features, Shapes(self.features, raw)
        found = np.zeros((len(raw), len(features.sample)))
        for at in np.flatnonzero(features.smooth).tolist():
            rows = features.complete((at, *self.parents[at]))
            if len(target := (self.shapes.target(at) if raw[at] else features.sampled(at, False, False)[0])[rows]):
                found[at, rows] = Fit(target, shapes.inputs(dict.fromkeys(self.parents[at], False), rows)).residual
        return found

    def _shares_a_scale(self, noises: np.ndarray, unusual: np.ndarray) -> np.ndarray:
        """Heavy tails that belong to whole rows say nothing of what causes what, and ranks take most of them out."""
        squares = noises * noises
        heavy = np.flatnonzero(unusual & ((squares * squares).mean(axis=1) > 3.5 * squares.mean(axis=1) ** 2))
        sizes, votes = np.abs(noises[heavy]), np.zeros(len(noises))
        sizes = standardise(np.minimum(sizes, 4 * sizes.mean(axis=1, keepdims=True)))
        for at, together in zip(heavy.tolist(), sizes @ sizes.T / noises.shape[1] ** 0.5):
            apart = np.sort(together[(self.adjacent[at, heavy] == 0) & (heavy != at)])
            votes[at] = 1 if len(apart) > 1 and apart[len(apart) // 4] > SHARED_SCALE else -1
        return self._pooled(votes) > 0

    def _tabled(self, tables: Tables) -> np.ndarray:
        """Linked categories vote together for tables or sums: the two err differently, so a mixture bends arrows."""
        labelled, readings = self.features.labelled, self.features.readings
        votes = np.where(labelled, 1.0, -NUMBERS_VOTE)
        for child in np.flatnonzero(labelled).tolist():
            self.features.tick()
            if labels := tuple(filter(labelled.item, self.parents[child])):
                levels = [np.count_nonzero(readings[at].values.counts) - 1 for at in (child, *labels)]
                spared = (
                    levels[0] * sum(levels[1:])
                    - self.first.gram.linear[child] * self.first.gram.linear[list(labels)].sum()
                )
                # A sum is read from least squares, where ordered levels need only one slope each.
                by_sum = min(tables.gain_of_sum(child, labels) + 2 * spared, self.first(child, [labels]).item() + 3)
                votes[child] += np.clip(self._best_table(tables, child, labels) - by_sum, -POOLED, POOLED)
        group = connected_components(self.adjacent + (self.pairs.strength > self.pairs.price))[1]
        return labelled & (np.bincount(group, votes)[group] > 0)

    def _best_table(self, tables: Tables, child: int, labels: tuple[int, ...]) -> float:
        """A table may do better with fewer of the parents."""
        fewer = (tuple(other for other in labels if other != label) for label in labels)
        best = max(fewer, key=lambda some: tables.gain(child, some), default=labels)
        gain = tables.gain(child, labels)
        return self._best_table(tables, child, best) if labels and tables.gain(child, best) >= gain else gain
