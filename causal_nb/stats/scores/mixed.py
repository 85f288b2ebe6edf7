"""The score for tables with both numbers and several categories."""

from collections.abc import Sequence
from functools import cache
from math import log

import numpy as np

from causal_nb.stats.scores.categorical import Dirichlet
from causal_nb.stats.scores.continuous import ShapedScore
from causal_nb.stats.scores.gram import GramScore
from causal_nb.stats.scores.logistic import TableOrSum
from causal_nb.table import Table


class MixedScore(ShapedScore):
    """A category gets a table of probabilities by its categorical parents. Numbers add what they tell beyond those."""

    def __init__(self, table: Table, ranks: bool = False, flexible: bool = False, first: ShapedScore | None = None):
        super().__init__(table, ranks, flexible, first)
        self.says += " A category gets a table of probabilities by its categorical parents."
        self.labelled = np.array([column.categorical for column in table.columns.values()])
        self.place = self.labelled.cumsum() - 1  # among the categorical columns
        tables = Dirichlet(Table({name: column for name, column in table.columns.items() if column.categorical}))
        tables.cost = log(len(table.names))
        self.tables = TableOrSum(tables) if tables.table.complete else tables
        self._table = cache(lambda child, labels: self.tables(self.place[child], [self._placed(labels)]).item())

    def _labels(self, parents: Sequence[int]) -> tuple[int, ...]:
        return tuple(parent for parent in parents if self.labelled[parent])

    def _placed(self, labels: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.place[list(labels)].tolist())

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        if not self.labelled[child]:
            return super().__call__(child, parent_sets)
        labels = [self._labels(parents) for parents in parent_sets]
        scores = np.array([self._table(child, each) - self._table(child, ()) for each in labels])
        if mixed := [at for at, parents in enumerate(parent_sets) if parents != labels[at]]:
            whole, part = (
                GramScore.__call__(self, child, [sets[at] for at in mixed]) for sets in (parent_sets, labels)
            )
            scores[mixed] += _beyond(whole, part)
        return scores

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        scores = super().grown(child, parents, extras)
        if not self.labelled[child]:
            return scores
        others, labels = np.array(extras, int), self._labels(parents)
        new = self.labelled[others]
        tables = np.full(len(others), self._table(child, labels))
        tables[new] = self.tables.grown(self.place[child], self._placed(labels), self.place[others[new]].tolist())
        part = super().__call__(child, [labels]).repeat(len(others))
        if labels == parents:
            scores[new] = part[new] = 0
        else:
            part[new] = super().grown(child, labels, others[new].tolist())
        return tables - self._table(child, ()) + _beyond(scores, part)


def _beyond(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
    """The difference, which is -inf where the rows cannot support the whole."""
    return whole - np.where(whole > -np.inf, part, 0)
