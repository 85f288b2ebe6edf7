"""The half of a run that asks: batches of independence tests, recorded as if asked one at a time."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import repeat
from math import inf
from typing import Any, NamedTuple

import numpy as np

from causal_nb.events import Event, Form, Kind
from causal_nb.graph import Pair
from causal_nb.run.cache import DEPENDENT, INDEPENDENT, UNDECIDED, Cache
from causal_nb.run.recorder import Recorder
from causal_nb.run.subsets import Searches, Subsets
from causal_nb.stats.arrays import pieces, spread
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.choose import TestChoice, choose_test
from causal_nb.table import Table
from causal_nb.trace import WIDTH

SEPARATED = Form(Kind.REMOVE, "separated", "Remove {a} – {b}: a direct link would have kept them dependent.")
LARGEST_BATCH = 1 << 15


class Answer(NamedTuple):
    """One test's outcome. An undecided test is neither `independent` nor `dependent`."""

    step: int
    given: tuple[str, ...]
    statistic: float
    df: float
    p_value: float
    independent: bool
    dependent: bool
    information: float  # the conditional mutual information that the statistic amounts to
    strength: tuple[float, float]  # see `Cache.strengths`


class Found(NamedTuple):
    """The questions that a search consulted, in order: whose they are, their slots in the cache and their sets."""

    owner: np.ndarray
    slots: np.ndarray
    given: np.ndarray

    def take(self, positions: np.ndarray) -> "Found":
        return Found(*(part.take(positions, axis=0) for part in self))


class Run(Recorder):
    """What an algorithm works with: `names`, `graph`, ways to ask about the data, and ways to change the graph."""

    def __init__(self, table: Table, test: TestChoice = None, seed: int = 0, max_tests: float = inf, **options: Any):
        super().__init__(table.names, **options)
        self.table, self.seed, self.max_tests, self.test_choice = table, seed, max_tests, test
        self.alpha = 0.05
        self._names = np.array(self.names, object)
        self._separated_at = np.full((len(self.names),) * 2, -1, np.int32)  # the step of each pair's separating test
        self._caches: dict[tuple[Test, float], Cache] = {}

    @cached_property
    def test(self) -> Test:
        """The independence test in use. An algorithm may set this and `alpha`."""
        test = choose_test(self.table, self.test_choice)
        test.seed = self.seed
        return test

    @property
    def _cache(self) -> Cache:
        if (self.test, self.alpha) not in self._caches:
            self.test.tick = self.tick
            self._caches[self.test, self.alpha] = Cache(self.test, self.alpha, self.trace, self.max_tests)
        return self._caches[self.test, self.alpha]

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]]) -> list[Answer]:
        """Test each (x, y, given), all in one batch."""
        cache, index = self._cache, self.trace.index_of
        rows = [(index[x], index[y], *sorted(map(index.__getitem__, given))) for x, y, given in questions]
        lengths, slots = np.array([len(row) for row in rows], int), np.empty(len(rows), np.int64)
        batches = []
        for length in sorted(set(lengths.tolist())):
            at = np.flatnonzero(lengths == length)
            batch = np.array([rows[place] for place in at.tolist()])
            slots[at] = cache.look_up(batch[:, :2], batch[:, 2:])
            batches.append((at, batch))
        first, events = cache.first_seen(slots), np.empty((len(rows), WIDTH), np.int32)
        cache.step[slots[first]] = len(self.trace) + np.arange(len(first))
        for at, batch in batches:
            new = np.isin(at, first)
            events[at[new]] = cache.rows(slots[at[new]], batch[new, :2], batch[new, 2:])
        self.record_rows(events[first])
        self.tick()
        return self._answers(slots, [tuple(self.names[node] for node in row[2:]) for row in rows])

    def separate(self, searches: Searches, size: int) -> list[Pair]:
        """For each pair, try its sets of this size until one separates it, and then remove its edge.

        Returns the pairs that stay dependent. One whose tests were all undecided is left as it is, and is not
        returned: larger sets would be thinner still.
        """
        subsets, cache = Subsets(searches, self.trace.index_of), self._cache
        counts = subsets.count(size)
        surviving = counts == 0
        for found in self._search(subsets, counts, early_exit=True):
            verdicts = cache.verdict[found.slots]
            parting = (verdicts >= INDEPENDENT).nonzero()[0]
            surviving[found.owner[verdicts == DEPENDENT]] = True
            surviving[found.owner[parting]] = False
            x, y = subsets.ends.take(found.owner[parting], axis=0).T
            self._consult(subsets.ends, found, parting[self._unlink(x, y)])
            self._separated_at[x, y] = self._separated_at[y, x] = cache.step[found.slots[parting]]
        return self._pairs(subsets.ends[surviving])

    def separated(self, x: str, y: str) -> bool:
        """Whether `separate` has parted this pair."""
        return self._separated_at.item(self.trace.index_of[x], self.trace.index_of[y]) >= 0

    def separator(self, x: str, y: str) -> Event | None:
        """The latest test with which `separate` parted this pair. Its `nodes` are the separating set."""
        step = self._separated_at.item(self.trace.index_of[x], self.trace.index_of[y])
        return self.trace.event(step) if step >= 0 else None

    def all_separators(self, searches: Searches, max_size: int | None = None) -> dict[Pair, dict[tuple[str, ...], int]]:
        """For each pair, every subset of its pools that separates it, with the step of that test."""
        subsets, cache = Subsets(searches, self.trace.index_of), self._cache
        separators: list[dict[tuple[str, ...], int]] = [{} for _ in subsets.ends]
        still_open = np.ones(len(separators), bool)
        for size in range(len(self.names) if max_size is None else max_size + 1):
            if not (counts := subsets.count(size) * still_open).any():
                break
            still_open[:] = False
            for found in self._search(subsets, counts, early_exit=False):
                self._consult(subsets.ends, found, found.owner[:0])
                verdicts = cache.verdict[found.slots]
                still_open[found.owner[verdicts != UNDECIDED]] = True
                owner, slots, given = (part.compress(verdicts >= INDEPENDENT, axis=0) for part in found)
                sets = zip(*self._names[given.T].tolist()) if size else repeat(())
                for at, nodes, step in zip(owner.tolist(), sets, cache.step[slots].tolist()):
                    separators[at][nodes] = step
        return dict(zip(self._pairs(subsets.ends), separators))

    def _search(self, subsets: Subsets, counts: np.ndarray, early_exit: bool) -> Iterator[Found]:
        """Ask in ever wider rounds of sets for each pair, so that stopping at the first separator survives batching."""
        cache = self._cache
        for block in pieces(np.minimum(counts, 500), LARGEST_BATCH):
            waiting, rounds = block.start + counts[block].nonzero()[0], []
            done, width = 0, 1 if early_exit else LARGEST_BATCH
            while len(waiting):
                left = counts[waiting] - done
                if np.minimum(left, LARGEST_BATCH).sum() <= max(
                    self.test.ahead, 0 if early_exit else 2 * LARGEST_BATCH
                ):
                    width = LARGEST_BATCH  # few enough to finish now
                else:
                    width = max(1, min(max(width, self.test.ahead // len(left)), 2 * LARGEST_BATCH // len(left)))
                place, rank = spread(np.minimum(left, width))
                owner = waiting[place]
                given = subsets.make(owner, done + rank)
                if (given[:, 1:] < given[:, :-1]).any():
                    given.sort(axis=1)
                found = Found(owner, cache.look_up(subsets.ends.take(owner, axis=0), given), given)
                last = np.full(len(waiting), width)
                if early_exit:
                    parted = (cache.verdict[found.slots] >= INDEPENDENT).nonzero()[0]
                    np.minimum.at(last, place[parted], rank[parted])
                    found = found.take((rank <= last[place]).nonzero()[0])
                rounds.append(found)
                waiting, done, width = waiting[(last == width) & (left > width)], done + width, 3 * width
                self.tick()
            if len(rounds) > 1:
                found = Found(*map(np.concatenate, zip(*rounds)))
                rounds = [found.take(found.owner.argsort(kind="stable"))]
            yield from rounds

    def _unlink(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Take these pairs' edges out of the graph, unless the knowledge requires them. Says which had one to take."""
        firsts, seconds = self._names[x].tolist(), self._names[y].tolist()
        gone = np.fromiter(self.graph.adjacent_each(firsts, seconds), bool, len(x))
        if self.knowledge.required:
            gone &= ~np.fromiter(map(self.knowledge.requires_edge, firsts, seconds), bool, len(x))
        if not gone.all():
            firsts, seconds = self._names[x[gone]].tolist(), self._names[y[gone]].tolist()
        self.graph.remove_each(firsts, seconds)
        return gone

    def _consult(self, ends: np.ndarray, found: Found, removing: np.ndarray) -> None:
        """Record the new tests and, straight after each position in `removing`, the removal of its edge."""
        cache, trace = self._cache, self.trace
        first = cache.first_seen(found.slots)
        new = found.take(first)
        events = cache.rows(new.slots, ends.take(new.owner, axis=0), new.given)
        order = np.concatenate([first, removing]).argsort(kind="stable")
        cache.step[new.slots] = len(trace) + (order < len(first)).nonzero()[0]
        if len(removing):
            edges, because = ends.take(found.owner[removing], axis=0), cache.step[found.slots[removing], None]
            removals = trace.prepare(trace.form_id(SEPARATED), edges, edges[:, :0], because, edges[:, :0])
            events = np.concatenate([events, removals]).take(order, axis=0)
        self.record_rows(events)

    def _pairs(self, ends: np.ndarray) -> list[Pair]:
        return list(zip(*self._names[ends.T].tolist()))

    def _answers(self, slots: np.ndarray, givens: list[tuple[str, ...]]) -> list[Answer]:
        cache = self._cache
        (statistic, df, p_value, _, rows), verdict = cache.numbers[slots].T, cache.verdict[slots]
        information = self.test.strength(Answers(statistic, df, p_value, rows, verdict != UNDECIDED))
        columns = (statistic, df, p_value, verdict >= INDEPENDENT, verdict == DEPENDENT, information)
        strengths = zip(*(key.tolist() for key in cache.strengths(slots)))
        return list(map(Answer, cache.step[slots].tolist(), givens, *(part.tolist() for part in columns), strengths))
