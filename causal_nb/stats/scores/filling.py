"""Draws for the missing cells of a categorical table, so that every set of parents is scored on the same rows."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import prod

import numpy as np

from causal_nb.table import Table

SWEEPS = 6
IMAGINED = 0.1  # rows for each setting: few, so that draws seldom break a rule that the data always keep


class Filling:
    """Gibbs sampling under a DAG whose tables are estimated as it goes: a stochastic EM.

    Rows are sorted and levels ranked by how common they are, so that no draw depends on their order or labels.
    """

    def __init__(self, table: Table, seed: int):
        self.table, self.rng = table, np.random.default_rng(seed)
        self.levels = [len(column.levels) for column in table.columns.values()]
        ranked = []
        for column, levels in zip(table.columns.values(), self.levels):
            common_first = np.argsort(-np.bincount(column.seen, minlength=levels), kind="stable")
            ranked.append(np.append(common_first.argsort(), -1).astype(column.values.dtype)[column.values])
        self.codes = np.stack(ranked).take(np.lexsort(ranked), axis=1)
        self.gaps = [(codes < 0).nonzero()[0] for codes in self.codes]
        for codes, gaps in zip(self.codes, self.gaps):
            codes[gaps] = self.rng.choice(codes[codes >= 0], len(gaps)) if len(gaps) < len(codes) else 0

    def draw(self, parents_of: Mapping[str, Iterable[str]]) -> Table:
        """Redraw each missing cell from what the rest of its row says under these parents."""
        index_of = {name: place for place, name in enumerate(self.table.names)}
        parents = [tuple(sorted(map(index_of.__getitem__, parents_of[name]))) for name in self.table.names]
        families = [[node] for node in range(len(parents))]
        for child, its_parents in enumerate(parents):
            for parent in its_parents:
                families[parent].append(child)
        for _ in range(SWEEPS):
            for node, gaps in enumerate(self.gaps):
                if len(gaps):
                    logs = sum(self._log_chances(node, child, parents[child]) for child in families[node])
                    below = np.exp(logs - np.maximum.reduce(logs)).cumsum(axis=0)
                    self.codes[node, gaps] = np.add.reduce(below[:-1] < below[-1] * self.rng.random(len(gaps)))
        columns = zip(self.table.columns.items(), self.codes.copy())
        return Table({name: replace(column, values=codes) for (name, column), codes in columns})

    def _log_chances(self, node: int, child: int, parents: tuple[int, ...]) -> np.ndarray:
        """[level, gap of the node]: the log chance of the child's value, were the gap to hold that level.

        The child's table comes from the rows where the node is known, so that no draw vouches for itself.
        """
        members, gaps = [*parents, child], self.gaps[node]
        shape = [self.levels[member] for member in members]
        cells = self.codes[members[0]].astype(np.intp)
        for member, levels in zip(members[1:], shape[1:]):
            cells = cells * levels + self.codes[member]
        open_cells, stride = cells.take(gaps), prod(shape[members.index(node) + 1 :])
        counts = np.bincount(cells, minlength=prod(shape)) - np.bincount(open_cells, minlength=prod(shape))
        counts = counts.reshape(-1, shape[-1])
        smoothed = counts + IMAGINED * (counts.sum(axis=0) + 1) / (len(cells) - len(gaps) + shape[-1])
        open_cells -= self.codes[node].take(gaps).astype(np.intp) * stride
        chances = smoothed / smoothed.sum(axis=1, keepdims=True)
        return np.log(chances.take(open_cells + np.arange(self.levels[node])[:, None] * stride))
