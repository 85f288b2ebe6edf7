"""What every score offers."""

from collections.abc import Sequence

import numpy as np

from causal_nb.table import Table
from causal_nb.table.limits import require_kinds


class LocalScore:
    """A batched, decomposable score on one table: a log likelihood less a penalty, so higher is better.

    Columns are numbered in name order, and a set of parents is a sorted tuple.
    """

    name = ""
    says = ""  # what it assumes and why it was chosen, in a sentence for the trace
    takes: tuple[str, ...] = ("categorical", "continuous")

    def __init__(self, table: Table):
        require_kinds(table, self.takes, f"The score {self.name!r}", "Leave the score to its default")
        self.table = table

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        """The child's score under each set of parents; -inf for a set that the rows cannot support."""
        raise NotImplementedError

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """The child's score with each of `extras` added to `parents` in turn: the batch that searches ask for most."""
        raise NotImplementedError

    def curved(self, child: int, parents: np.ndarray | int) -> np.ndarray:
        """Whether each of these parents is fitted by a curve."""
        return np.zeros(np.shape(parents), bool)

    def likelihood_ratios(
        self, child: int, parents: tuple[int, ...], extras: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        """For each extra as one more parent: twice its gain in log likelihood, less what chance would give beyond 1.

        `gains` is what each adds to the score.
        """
        raise NotImplementedError

    def undetected(self, child: int, parents: tuple[int, ...], extras: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """The upper 95% limit of each extra's partial correlation with the child; NaN if no row has both."""
        rows = self.table.count_complete(np.array([extras, np.full(len(extras), child)]).T)
        ratios = np.maximum(self.likelihood_ratios(child, parents, extras, gains), 0)
        z = np.sqrt(ratios * (rows / self.table.rows)) + 1.96
        return np.sqrt(-np.expm1(-(z**2) / np.where(rows > 0, rows, np.nan)))
