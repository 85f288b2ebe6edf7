"""What the columns show two at a time, and what an edge between two must pay."""

from math import log

import numpy as np
from scipy.special import chdtrc, chdtri

from causal_nb.stats.scores.features import Features
from causal_nb.thresholds import CURVE_FEE, FALSE_SHARE


class Pairs:
    """Each matrix is [child, parent], on normal scores. `gain` is the log likelihood that a straight line adds."""

    def __init__(self, features: Features, penalty: float = 1):
        self.features, count, rows, size = features, features.count, features.rows, len(features.sample)
        ranks, numbers = np.zeros(count, bool), np.array([not each.scores.categorical for each in features.readings])
        self.lines = lines = features.gram(ranks, ranks)
        self.wide = np.array([features.basis(at, False, numbers.item(at)).width for at in range(count)])
        df, rank = np.outer(lines.linear, lines.linear), np.minimum.outer(lines.linear, lines.linear)
        explained = np.add.reduceat(np.add.reduceat(lines.matrix**2, lines.first), lines.first, axis=1) / rank
        np.fill_diagonal(explained, 0)
        self.gain = -rows * features.shared / 2 * rank * np.log1p(-np.minimum(explained, 1 - 1e-10))

        # Two columns that are extreme in the same few rows correlate by chance more easily, as do two with few rows.
        sampled, shared = [features.filled(at, False, False) for at in range(count)], np.maximum(features.shared, 1e-9)
        squares = np.array([np.einsum("ij,ij->j", block, block) / len(block) for block in sampled])
        inflation = np.maximum(squares @ squares.T / (size * shared * (1 + 2 * explained) * (1 + 3 / size**0.5)), 1)
        self.inflation, self.surcharge = inflation, np.where(features.shared > 0, inflation / shared, np.inf)
        self.strength = np.maximum(self.gain * (1 - 2.5 / max(rows, 3)) - (df - 1) / 2, 0) / np.sqrt(df) / inflation

        self.penalty = penalty
        self.price = penalty * max(log(rows) / 2 + log(count), self._price_of_noise())
        self.line_cost, self.curve_cost = self._costs(lines.linear), self._costs(self.wide) + CURVE_FEE
        # On ranks a curve is allowed only where a line misses most of the effect: a floor alone can bend a line.
        curvature = features.curvature(sampled, features.present, numbers)
        self.curved = self.worth_a_curve(curvature) & (curvature * rows > self.gain * size)
        curvature = np.where(self.curved, curvature, 0)
        curvature = np.maximum(curvature, curvature.T)
        self.strength += curvature
        self.information = np.maximum(self.gain - 0.75 * (df - 1), 0) / (rows * shared) + curvature / (size * shared)
        self.ties = np.log1p(self.strength).sum(axis=1) / max(count - 2, 4)  # how closely each is tied to the others

    def _price_of_noise(self) -> float:
        """The price at which chance gives `FALSE_SHARE` as many edges as there are clearly dependent pairs."""
        strengths = np.sort(self.strength[np.triu_indices(self.features.count, 1)])[::-1][: 2 * self.features.count]
        pairs = max(self.features.count * (self.features.count - 1) / 2, 1)
        prices = chdtri(1, np.minimum(FALSE_SHARE * np.arange(1, len(strengths) + 2) / pairs, 1)) / 2
        clear = np.flatnonzero(strengths > prices[:-1])  # as Benjamini and Hochberg count them (JRSS-B 1995)
        return prices.item(clear[-1] if len(clear) else 0)

    def _costs(self, widths: np.ndarray) -> np.ndarray:
        """One coefficient costs `price`. Several cost more, so that a useless parent gets in equally seldom."""
        df = self.lines.linear[:, None] * widths
        sizes, nominal = np.unique(df), min(self.price, 500)
        return chdtri(sizes, chdtrc(1, 2 * nominal))[sizes.searchsorted(df)] / 2 + self.price - nominal

    def worth_a_curve(self, curvature: np.ndarray, linked: np.ndarray | bool = False) -> np.ndarray:
        """Where this gain from splines pays for them, and for the edge too unless the pair is `linked` already."""
        return curvature / self.inflation > self.curve_cost - self.line_cost * linked

    def first_order(self) -> list[int]:
        """The column most tied to the others, and then each time the one that those so far predict best.

        Close neighbours then stand together, which spares the search many moves.
        """
        lines, order = self.lines, [int(self.strength.sum(axis=1).round(6).argmax())]
        factor, left = np.zeros(lines.matrix.shape), lines.matrix.diagonal().copy()
        done = 0
        while len(order) < self.features.count:
            for at in lines.features(order[-1:]):
                row = lines.matrix[at] - factor[:done, at] @ factor[:done]
                factor[done], done = row / max(row[at], 1e-9) ** 0.5, done + 1
                left -= factor[done - 1] ** 2
            unexplained = (np.add.reduceat(left, lines.first) / lines.linear).round(9)
            unexplained[order] = np.inf
            order.append(int(unexplained.argmin()))
        return order
