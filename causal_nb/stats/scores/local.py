"""What every score offers."""

from collections.abc import Sequence

import numpy as np

from causal_nb.stats.independence.answers import Test
from causal_nb.table import Table
from causal_nb.table.kinds import require_kinds


class LocalScore:
    """A batched, decomposable score on one table: a log likelihood less a penalty, so higher is better.

    Columns are numbered in name order, and a set of parents is a sorted tuple.
    """

    name = ""
    says = ""  # what it assumes and why it was chosen, in a sentence for the trace
    takes: tuple[str, ...] = ("categorical", "continuous")
    restarts = 2  # how many may fail in a row before a search gives up: fewer for a slow score
    effort = 1  # what a batch counts for in a search's budget
    test: Test | None = None  # one that sees the same kinds of dependence, if the default test does not

    def __init__(self, table: Table):
        require_kinds(table, self.takes, f"The score {self.name!r}", "Leave the score to its default")
        self.table = table

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        """The child's score under each set of parents; -inf for a set that the rows cannot support."""
        raise NotImplementedError

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        """The child's score with each of `extras` added to `parents` in turn: the batch that searches ask for most."""
        return self(child, [tuple(sorted((*parents, extra))) for extra in extras])

    def shape(self, child: int, parents: tuple[int, ...]) -> float:
        """What the shape of the child's noise adds to its score. It ranks orders, but does not pick parents."""
        return 0.0
