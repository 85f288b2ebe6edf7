"""The mutual information of all pairs, as an algorithm sees it."""

import numpy as np

from causal_nb.events import Kind, Reason
from causal_nb.graph import Graph, Pair
from causal_nb.run.ci_tests import CITests
from causal_nb.stats.arrays import all_pairs


class Information:
    """Computed once for a run. Ties go to the earlier name.

    With `most`, a node has no more than so many partners in the screen, and so many nodes in its neighbourhood.
    """

    def __init__(self, tests: CITests, most: int | None = None):
        self.run, self.test, self.most = tests.run, tests.test, most
        self.names, self.index_of = self.run.names, self.run.trace.index_of
        self.matrix = self.test.information().round(11)  # so that rounding error never breaks a tie
        np.fill_diagonal(self.matrix, -1)
        self._ranked = (-self.matrix).argsort(axis=1, kind="stable")[:, :-1].astype(np.int16)

    def between(self, x: str, y: str) -> float:
        return self.matrix.item(self.index_of[x], self.index_of[y])

    def partners(self, node: str, count: int) -> list[str]:
        """The nodes that tell most about this one, best first."""
        return [self.names[at] for at in self._ranked[self.index_of[node], :count].tolist()]

    def neighbourhoods(self, graph: Graph, radius: float) -> dict[str, list[str]]:
        """The nodes within the radius of each node: the nearest first, and of those the most informative."""
        size, rows = len(self.names), np.arange(len(self.names))[:, None]
        linked = np.array([self.index_of[other] for node in self.names for other in (node, *graph.neighbours(node))])
        starts = np.cumsum([0] + [graph.degree(node) + 1 for node in self.names[:-1]])
        reached, distance = np.eye(size, dtype=bool), np.ones((size, size), np.int16)
        for _ in range(int(min(radius, size))):  # a node reaches what its neighbours reached a step ago
            bits = np.bitwise_or.reduceat(np.packbits(before := reached, axis=1).take(linked, axis=0), starts)
            reached = np.unpackbits(bits, axis=1, count=size).view(bool)
            distance += ~reached
            if not np.count_nonzero(reached != before):
                break
        ordered = self._ranked[rows, distance[rows, self._ranked].argsort(axis=1, kind="stable")][:, : self.most]
        names, counts = np.array(self.names, object), (reached.sum(axis=1) - 1).tolist()
        return {node: names.take(row[:count]).tolist() for node, row, count in zip(self.names, ordered, counts)}

    def screen(self, share: float, passes: Reason, fails: Reason) -> list[Pair]:
        """The pairs with at least this share of the largest information of either end. Records every pair."""
        trace, best = self.run.trace, self.matrix.max(axis=1)
        x, y = ends = all_pairs(len(best))
        last = self._ranked[:, : self.most][:, -1]
        cuts = np.maximum(share * best, self.matrix[np.arange(len(best)), last] if self.most else -np.inf)
        numbers, ends = np.array([self.matrix[x, y], np.minimum(cuts[x], cuts[y])]).T, ends.T
        passed = numbers[:, 0] >= numbers[:, 1]
        forms = [self.run.form(Kind.SCORE, reason, self.test.name, "mi", "cut") for reason in (passes, fails)]
        self._first_step = len(trace)
        form_ids = np.where(passed, *forms)
        self.run.record_rows(trace.prepare(form_ids, ends, ends[:, :0], ends[:, :0], numbers))
        return [(self.names[x], self.names[y]) for x, y in ends[passed].tolist()]

    def step(self, x: str, y: str) -> int:
        """Where `screen` recorded this pair."""
        low, high = sorted((self.index_of[x], self.index_of[y]))
        return self._first_step + low * (2 * len(self.names) - low - 1) // 2 + high - low - 1

    def bridges(self, graph: Graph) -> list[Pair]:
        """The most informative links that join the graph's components into one (Prim's algorithm), best first."""
        links: list[Pair] = []
        joined, newcomer = np.zeros(len(self.names), bool), 0
        best, source = np.full(len(joined), -np.inf), np.zeros(len(joined), int)
        while True:
            name = self.names[newcomer]
            members = np.array([newcomer, *map(self.index_of.__getitem__, graph.distances(name))])
            joined[members] = True
            if joined.all():
                return sorted(links, key=lambda link: (-self.between(*link), link))
            offers = self.matrix[members]
            source = np.where(offers.max(axis=0) > best, members[offers.argmax(axis=0)], source)
            best = np.where(joined, -np.inf, np.maximum(best, offers.max(axis=0)))
            newcomer = int(best.argmax())
            low, high = sorted((newcomer, int(source[newcomer])))
            links.append((self.names[low], self.names[high]))
