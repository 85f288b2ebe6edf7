"""The search of many pairs' conditioning sets at once, recorded as if one test were asked at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from causal_nb.events import Kind, Reason
from causal_nb.graph import Pair
from causal_nb.run.cache import DEPENDENT, INDEPENDENT, Cache
from causal_nb.run.subsets import Subsets
from causal_nb.stats.arrays import pieces, spread

LARGEST_BATCH = 1 << 15


class Consulted(NamedTuple):
    """The questions that a search consulted, in order: whose they are, their slots in the cache and their columns."""

    owner: np.ndarray
    slots: np.ndarray
    questions: np.ndarray

    def take(self, positions: np.ndarray) -> "Consulted":
        return Consulted(self.owner.take(positions), self.slots.take(positions), self.questions.take(positions, axis=1))


class Batch:
    """Some pairs and their tests. `independent` and `dependent` say which pairs are so; undecided ones are neither."""

    def __init__(self, cache: Cache, ends: np.ndarray, tests: Consulted):
        self._cache, self.ends, self.tests = cache, ends, tests
        verdicts, asked = cache.verdict.take(tests.slots), np.bincount(tests.owner, minlength=ends.shape[1])
        self.separating = (verdicts >= INDEPENDENT).nonzero()[0]  # positions among the tests
        self._last = asked.cumsum() - 1
        self.independent, self.dependent = np.zeros(len(asked), bool), asked == 0
        self.dependent[tests.owner[verdicts == DEPENDENT]] = True
        self.independent[tests.owner.take(self.separating)] = True
        self.dependent &= ~self.independent
        self._new, self._rows = cache.consult(tests.slots, tests.questions)

    def _named(self, at: np.ndarray) -> list[list[str]]:
        return self._cache.names.take(self.ends.take(at, axis=1)).tolist()

    def pairs(self, chosen: np.ndarray) -> list[Pair]:
        return list(zip(*self._named(chosen.nonzero()[0])))

    def remove(self, chosen: np.ndarray, reason: Reason) -> None:
        """Remove the edges of these pairs, unless the knowledge requires them, each straight after its last test."""
        cache, run, trace, at = self._cache, self._cache.run, self._cache.trace, chosen.nonzero()[0]
        if not len(at):
            return
        xs, ys = self._named(at)
        if run.knowledge.required or not all(run.graph.adjacent_each(xs, ys)):
            at = at[[run.graph.adjacent(x, y) and not run.knowledge.requires_edge(x, y) for x, y in zip(xs, ys)]]
            xs, ys = self._named(at)
        run.graph.remove_each(xs, ys)

        edges, last = self.ends.take(at, axis=1).T, self._last.take(at)
        order = np.concatenate([self._new, last]).argsort(kind="stable")
        cache.step[self.tests.slots.take(self._new)] = len(trace) + (order < len(self._new)).nonzero()[0]
        form, because = run.form(Kind.REMOVE, reason), cache.step.take(self.tests.slots.take(last))[:, None]
        removals = trace.prepare(form, edges, edges[:, :0], because, edges[:, :0])
        self._rows = np.concatenate([self._rows.T, removals.T], axis=1).take(order, axis=1).T

    def record(self) -> None:
        self._cache.run.record_rows(self._rows)


def search(cache: Cache, subsets: Subsets, counts: np.ndarray, early_exit: bool) -> Iterator[tuple[slice, Consulted]]:
    """Ask in ever wider rounds of sets for each pair, so that stopping at the first separator survives batching."""
    ahead = cache.test.ahead
    for block in pieces(np.minimum(counts, 500), LARGEST_BATCH):
        waiting, rounds = block.start + counts[block].nonzero()[0], list[Consulted]()
        done, width = 0, 1 if early_exit else LARGEST_BATCH
        while len(waiting) or not rounds:
            left = counts.take(waiting) - done
            if finishes := left.sum(dtype=float) <= (ahead if early_exit else 2 * LARGEST_BATCH):  # few enough
                width = 2 * LARGEST_BATCH
            else:
                width = max(1, min(max(width, ahead // len(left)), 2 * LARGEST_BATCH // len(left)))
            place, rank = spread(np.minimum(left, width).astype(np.intp))
            questions = subsets.make(owner := waiting.take(place), done + rank)
            tests, last = Consulted(owner, cache.look_up(questions), questions), np.full(len(waiting), width)
            if early_exit and subsets.size:  # there is only one empty set
                parted = (cache.verdict.take(tests.slots) >= INDEPENDENT).nonzero()[0]
                np.minimum.at(last, place.take(parted), rank.take(parted))
                if len(needed := (rank <= last.take(place)).nonzero()[0]) < len(rank):
                    tests = tests.take(needed)
            rounds.append(tests)
            if finishes:
                break
            waiting, done, width = waiting[(last == width) & (left > width)], done + width, 3 * width
        if len(rounds) > 1:
            tests = Consulted(*(np.concatenate(parts, axis=-1) for parts in zip(*rounds)))
            tests = tests.take(tests.owner.argsort(kind="stable"))
        yield block, tests
