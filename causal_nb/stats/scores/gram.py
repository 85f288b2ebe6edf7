"""A Gaussian score that reads its fits from a Gram matrix, so that its cost does not grow with the rows."""

from collections.abc import Sequence

import numpy as np

from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.scores.local import LocalScore
from causal_nb.table import Table


class GramScore(LocalScore):
    """The Gaussian log likelihood that the parents add, less their costs, under the best of some `fits`.

    `costs` holds a matrix [child, parent] for each fit. They are multiplied by `surcharge[coefficients]`, which
    is infinite where the rows are too few.
    """

    def __init__(self, table: Table, fits: Sequence[Gram], costs: Sequence[np.ndarray], rows: int):
        super().__init__(table)
        self.fits, self.costs, self.rows = fits, costs, rows
        self.base = [rows / 2 * fits[0].log_variance(child, ()) for child in range(len(table.names))]
        self.surcharge = np.where(2 * np.arange(len(fits[-1].matrix) + 1) < rows, 1, np.inf)

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        def loss(fit: Gram, costs: np.ndarray, parents: tuple[int, ...]) -> float:
            cost = sum(map(costs[child].item, parents)) * self.surcharge.item(sum(map(fit.widths.item, parents)))
            return self.rows / 2 * fit.log_variance(child, parents) + cost

        losses = [min(loss(*each, parents) for each in zip(self.fits, self.costs)) for parents in parent_sets]
        return self.base[child] - np.array(losses)

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        losses, others = np.full(len(extras), np.inf), np.array(extras, int)
        for fit, costs in zip(self.fits, self.costs):
            cost = sum(map(costs[child].item, parents)) + costs[child][others]
            cost *= self.surcharge[sum(map(fit.widths.item, parents)) :][fit.widths[others]]
            np.minimum(losses, self.rows / 2 * fit.grown(child, parents, others) + cost, out=losses)
        return self.base[child] - losses
