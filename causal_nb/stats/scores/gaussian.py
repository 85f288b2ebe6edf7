"""Scores that read their fits from a Gram matrix, so that their cost does not grow with the rows."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.scores.local import LocalScore
from causal_nb.table import Table
from causal_nb.thresholds import HOPE


class GramScore(LocalScore):
    """The Gaussian log likelihood that the parents add, less their costs.

    `widths[child, parent]` of the parent's features are used, at `costs[child, parent]`. The costs are multiplied by
    `surcharge[coefficients]`, which is infinite where the rows are too few.
    """

    def __init__(self, table: Table, gram: Gram, widths: np.ndarray, costs: np.ndarray):
        super().__init__(table)
        self.gram, self.widths, self.costs, self.rows = gram, widths, costs, table.rows
        self.base = [self.rows / 2 * gram.log_variance(child, ()) for child in range(len(costs))]
        self.surcharge = np.where(2 * np.arange(len(gram.matrix) + 1) < self.rows, 1, np.inf)
        self._known: list[dict[tuple[int, ...], float]] = [{} for _ in costs]
        self._weights = cache(self._weigh_features)

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        return np.array([self.of(child, parents) for parents in parent_sets])

    def of(self, child: int, parents: tuple[int, ...]) -> float:
        """The score of one family."""
        if (score := self._known[child].get(parents)) is None:
            left = self.gram.log_variance(child, parents, self.widths[child])
            score = self._known[child][parents] = self.base[child] - self.rows / 2 * left - self._cost(child, parents)
        return score

    def _cost(self, child: int, parents: tuple[int, ...]) -> float:
        surcharge = self.surcharge.item(sum(map(self.widths[child].item, parents)))
        return sum(map(self.costs[child].item, parents)) * surcharge

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        left, drops = self.gram.drops(child, parents, extras, self.widths[child])
        return self.base[child] - self.rows / 2 * (left - drops) - self._costs_with(child, parents, extras)

    def _costs_with(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """What the parents cost in all, with each of `extras` as one more."""
        widths, costs = self.widths[child], self.costs[child]
        surcharges = self.surcharge[sum(map(widths.item, parents)) :].take(widths.take(extras))
        return (sum(map(costs.item, parents)) + costs.take(extras)) * surcharges

    def curved(self, child: int, parents: np.ndarray | int) -> np.ndarray:
        return self.widths[child, parents] > self.gram.linear[parents]

    def likelihood_ratios(
        self, child: int, parents: tuple[int, ...], extras: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        costs = np.minimum(self._costs_with(child, parents, extras), 1e300) - self._cost(child, parents)
        return 2 * (gains + costs) - self.gram.linear[child] * self.widths[child].take(extras) + 1

    def toggles(self, child: int, parents: tuple[int, ...]) -> tuple[float, np.ndarray]:
        """The score, and what each column would gain by joining or leaving the parents.

        A gain with several coefficients is a hopeful estimate, so a search checks it before it takes the step.
        """
        features, costs = self.gram.features(parents, self.widths[child]), self.costs[child]
        if (surcharge := self.surcharge.item(len(features))) == np.inf:
            return -np.inf, np.full(len(costs), -np.inf)
        weights, (left, drops) = self._weights(child), self.gram.toggles(child, features)
        drops *= weights
        if len(drops) > len(costs):
            drops = np.add.reduceat(drops, self.gram.first)
        gains, score = drops - costs * surcharge, self.base[child] - self.rows / 2 * left
        for parent in parents:
            cost, hope = costs.item(parent) * surcharge, weights.item(self.gram.first.item(parent)) * 2 / self.rows
            gains[parent], score = cost + drops.item(parent) / hope**2, score - cost
        return self._known[child].setdefault(parents, score), gains

    def _weigh_features(self, child: int) -> np.ndarray:
        """What turns each feature's drop in log variance into its gain; 0 for one that this child does not use."""
        gram, widths = self.gram, self.widths[child]
        used = np.arange(len(gram.matrix)) < (gram.first + widths).repeat(gram.widths)
        return used * np.where(widths * gram.linear[child] > 1, HOPE, 1).repeat(gram.widths) * (self.rows / 2)


class GaussianBic(GramScore):
    """−(n/2)(1 + ln σ̂²) − (penalty/2)(|parents| + 1) ln n for a linear fit (Schwarz, Ann. Statist. 1978)."""

    name = "gaussian-bic"
    says = "Each column is taken as a weighted sum of its parents plus Gaussian noise."

    def __init__(self, table: Table, penalty: float = 1):
        lines, price = Gram.of(table), penalty / 2 * log(table.rows)
        widths = np.broadcast_to(lines.widths, (len(table.names),) * 2)
        super().__init__(table, lines, widths, price * lines.linear[:, None] * widths)
        variances = [1 if column.categorical else column.seen.var() for column in table.columns.values()]
        self.base = [-table.rows / 2 * (1 + log(variance or 1)) - price for variance in variances]
