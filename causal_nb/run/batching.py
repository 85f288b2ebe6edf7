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
    """The questions that a search consulted, in order: whose they are, their slots in the cache and their sets."""

    owner: np.ndarray
    slots: np.ndarray
    given: np.ndarray

    def take(self, positions: np.ndarray) -> "Consulted":
        return Consulted(*(part.take(positions, axis=0) for part in self))

    def rows(self, cache: Cache, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the tests that are new to the trace, and their rows. They take the next steps."""
        first = cache.first_seen(self.slots)
        new = self if len(first) == len(self.slots) else self.take(first)
        return first, cache.rows(new.slots, ends.take(new.owner, axis=0), new.given)


class Batch:
    """Some pairs and their tests. `independent` and `dependent` say which pairs are so; undecided ones are neither."""

    def __init__(self, cache: Cache, ends: np.ndarray, tests: Consulted):
        self._cache, self._names, self.ends, self.tests = cache, np.array(cache.run.names, object), ends, tests
        verdicts, asked = cache.verdict[tests.slots], np.bincount(tests.owner, minlength=len(ends))
        self.separating = (verdicts >= INDEPENDENT).nonzero()[0]  # positions among the tests
        self._last = asked.cumsum() - 1
        self.independent, self.dependent = np.zeros(len(ends), bool), asked == 0
        self.dependent[tests.owner[verdicts == DEPENDENT]] = True
        self.independent[tests.owner[self.separating]] = True
        self.dependent &= ~self.independent
        self._new, self._rows = tests.rows(cache, ends)

    def pairs(self, chosen: np.ndarray) -> list[Pair]:
        return list(zip(*self._names[self.ends[chosen].T].tolist()))

    def remove(self, chosen: np.ndarray, reason: Reason) -> None:
        """Remove the edges of these pairs, unless the knowledge requires them, each straight after its last test."""
        cache, run, trace, at = self._cache, self._cache.run, self._cache.trace, chosen.nonzero()[0]
        xs, ys = self._names[self.ends.take(at, axis=0).T].tolist()
        gone = np.fromiter(run.graph.adjacent_each(xs, ys), bool, len(at))
        if run.knowledge.required:
            gone &= ~np.fromiter(map(run.knowledge.requires_edge, xs, ys), bool, len(at))
        edges, last = self.ends.take(at[gone], axis=0), self._last[at[gone]]
        run.graph.remove_each(*((xs, ys) if gone.all() else self._names[edges.T].tolist()))

        order = np.concatenate([self._new, last]).argsort(kind="stable")
        cache.step[self.tests.slots[self._new]] = len(trace) + (order < len(self._new)).nonzero()[0]
        form, because = trace.form_id(reason.form(Kind.REMOVE)), cache.step[self.tests.slots[last], None]
        removals = trace.prepare(form, edges, edges[:, :0], because, edges[:, :0])
        self._rows = np.concatenate([self._rows, removals]).take(order, axis=0)

    def record(self) -> None:
        self._cache.run.record_rows(self._rows)


def search(cache: Cache, subsets: Subsets, counts: np.ndarray, early_exit: bool) -> Iterator[tuple[slice, Consulted]]:
    """Ask in ever wider rounds of sets for each pair, so that stopping at the first separator survives batching."""
    ahead = cache.test.ahead
    for block in pieces(np.minimum(counts, 500), LARGEST_BATCH):
        waiting, rounds = block.start + counts[block].nonzero()[0], list[Consulted]()
        done, width = 0, 1 if early_exit else LARGEST_BATCH
        while len(waiting) or not rounds:
            left = counts[waiting] - done
            if np.minimum(left, LARGEST_BATCH).sum() <= max(ahead, 0 if early_exit else 2 * LARGEST_BATCH):
                width = LARGEST_BATCH  # few enough to finish now
            else:
                width = max(1, min(max(width, ahead // len(left)), 2 * LARGEST_BATCH // len(left)))
            place, rank = spread(np.minimum(left, width).astype(np.intp))
            owner = waiting[place]
            given = subsets.make(owner, done + rank)
            if (given[:, 1:] < given[:, :-1]).any():
                given.sort(axis=1)
            tests = Consulted(owner, cache.look_up(subsets.ends.take(owner, axis=0), given), given)
            last = np.full(len(waiting), width)
            if early_exit:
                parted = (cache.verdict[tests.slots] >= INDEPENDENT).nonzero()[0]
                np.minimum.at(last, place[parted], rank[parted])
                if not (needed := rank <= last[place]).all():
                    tests = tests.take(needed.nonzero()[0])
            rounds.append(tests)
            waiting, done, width = waiting[(last == width) & (left > width)], done + width, 3 * width
        if len(rounds) > 1:
            tests = Consulted(*map(np.concatenate, zip(*rounds)))
            tests = tests.take(tests.owner.argsort(kind="stable"))
        yield block, tests
