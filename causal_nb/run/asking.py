"""The half of a run that asks: batches of independence tests, recorded as if asked one at a time."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count
from math import inf, log
from typing import Any, NamedTuple

import numpy as np

from causal_nb.events import Form, Kind
from causal_nb.graph import Pair, pair
from causal_nb.run.cache import DEPENDENT, INDEPENDENT, UNDECIDED, Cache
from causal_nb.run.recorder import Recorder
from causal_nb.run.subsets import Searches, Subsets
from causal_nb.stats.answers import Answers, Test
from causal_nb.stats.arrays import pieces, spread
from causal_nb.stats.choose import TestChoice, choose_test
from causal_nb.table import Table
from causal_nb.trace import WIDTH

SEPARATED = Form(Kind.REMOVE, "separated", "Remove {a} – {b}: a direct link would have kept them dependent.")
LARGEST_BATCH = 1 << 18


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

    @property
    def strength(self) -> tuple[float, float]:
        """A key that ranks associations: by log p-value and, where that underflows, by statistic over df."""
        surprise = -log(self.p_value) if self.p_value > 0 else inf if self.p_value == 0 else 0
        return round(surprise, 8), round(self.statistic / max(1, self.df), 10) if self.statistic >= 0 else 0


class Found(NamedTuple):
    """The questions that a search consulted, in order: whose they are, their slots in the cache and their sets."""

    owner: np.ndarray
    slots: np.ndarray
    given: np.ndarray


class Run(Recorder):
    """What an algorithm works with: `names`, `graph`, ways to ask about the data, and ways to change the graph."""

    def __init__(self, table: Table, test: TestChoice = None, seed: int = 0, max_tests: float = inf, **options: Any):
        super().__init__(table.names, **options)
        self.table, self.seed, self.max_tests, self.test_choice = table, seed, max_tests, test
        self.alpha = 0.05
        self.separated_at: dict[Pair, int] = {}  # the step of the test with which `separate` parted each pair
        self._caches: dict[tuple[Test, float], Cache] = {}

    @cached_property
    def test(self) -> Test:
        """The independence test in use. An algorithm may set this and `alpha`."""
        return choose_test(self.table, self.test_choice)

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

    def separate(self, searches: Searches, size: int, plus: Sequence[str] = ()) -> list[Pair]:
        """For each pair, try its sets of this size (with `plus` added) until one separates it, and remove its edge.

        Returns the pairs that stay dependent. One whose tests were all undecided is left as it is, and is not
        returned: larger sets would be thinner still.
        """
        pairs, subsets, surviving = list(searches), Subsets(searches, size, self.trace.index_of), []
        for block, found in self._search(subsets, plus, early_exit=True):
            verdicts = self._cache.verdict[found.slots]
            parting = np.flatnonzero(verdicts >= INDEPENDENT)
            parted = [pairs[owner] for owner in found.owner[parting].tolist()]
            linked = self.graph.adjacent
            removing = [linked(x, y) for x, y in parted]
            if self.knowledge.required:
                removing = [edge and not self.knowledge.requires_edge(*ends) for edge, ends in zip(removing, parted)]
            self._consult(subsets.ends, found, parting[np.array(removing, bool)])
            steps = self._cache.step[found.slots[parting]].tolist()
            self.separated_at.update(zip([(x, y) if x < y else (y, x) for x, y in parted], steps))
            surviving += [
                pairs[owner] for owner in self._still_open(subsets, block, found, verdicts == DEPENDENT, True)
            ]
        return surviving

    def separator(self, x: str, y: str) -> Answer | None:
        """The latest test with which `separate` parted this pair."""
        if (step := self.separated_at.get(pair(x, y))) is None:
            return None
        test = self.trace.event(step)
        return Answer(
            step, test.nodes, *(test.numbers[name] for name in ("statistic", "df", "p_value")), True, False, 0
        )

    def all_separators(self, searches: Searches, max_size: int | None = None) -> dict[Pair, dict[tuple[str, ...], int]]:
        """For each pair, every subset of its pools that separates it, with the step of that test."""
        separators: dict[Pair, dict[tuple[str, ...], int]] = {ends: {} for ends in searches}
        names = np.array(self.names, object)
        for size in count() if max_size is None else range(max_size + 1):
            if not searches:
                break
            pairs, subsets, still_open = list(searches), Subsets(searches, size, self.trace.index_of), []
            for block, found in self._search(subsets, (), early_exit=False):
                self._consult(subsets.ends, found, found.owner[:0])
                verdicts = self._cache.verdict[found.slots]
                owner, slots, given = (part[verdicts >= INDEPENDENT] for part in found)
                for at, nodes, step in zip(owner.tolist(), names[given].tolist(), self._cache.step[slots].tolist()):
                    separators[pairs[at]][tuple(nodes)] = step
                still_open += self._still_open(subsets, block, found, verdicts != UNDECIDED, False)
            searches = {pairs[at]: searches[pairs[at]] for at in still_open}
        return separators

    def _still_open(self, subsets: Subsets, block: slice, found: Found, good: np.ndarray, parting: bool) -> list[int]:
        """The pairs with a good verdict. When `parting`, also those with no set to try, but none that was parted."""
        still_open = (subsets.counts[block] == 0) & parting
        still_open[found.owner[good] - block.start] = True
        if parting:
            still_open[found.owner[self._cache.verdict[found.slots] >= INDEPENDENT] - block.start] = False
        return (np.flatnonzero(still_open) + block.start).tolist()

    def _search(self, subsets: Subsets, plus: Sequence[str], early_exit: bool) -> Iterator[tuple[slice, Found]]:
        """Ask in rounds of 1, 2, 4, … sets a pair, so that stopping at the first separator survives batching."""
        cache, extra = self._cache, np.array([self.trace.index_of[node] for node in plus], np.intp)
        for block in pieces(np.minimum(subsets.counts, 1000), LARGEST_BATCH):
            waiting = block.start + np.flatnonzero(subsets.counts[block])
            rounds = [Found(waiting[:0], waiting[:0], np.empty((0, subsets.size + len(plus)), np.intp))]
            done, width = 0, 1 if early_exit else LARGEST_BATCH
            while len(waiting):
                width = max(1, min(max(width, self.test.ahead // len(waiting)), LARGEST_BATCH // len(waiting)))
                place, rank = spread(np.minimum(subsets.counts[waiting] - done, width))
                owner = waiting[place]
                given = subsets.make(owner, done + rank)
                if len(extra):
                    given = np.column_stack([given, np.broadcast_to(extra, (len(given), len(extra)))])
                given.sort(axis=1)
                slots = cache.look_up(subsets.ends[owner], given)
                last = np.full(len(waiting), width)
                if early_exit:
                    parted = cache.verdict[slots] >= INDEPENDENT
                    np.minimum.at(last, place[parted], rank[parted])
                needed = np.flatnonzero(rank <= last[place])
                rounds.append(Found(owner[needed], slots[needed], given[needed]))
                done += width
                waiting, width = waiting[(last == width) & (subsets.counts[waiting] > done)], 2 * width
                self.tick()
            found = Found(*map(np.concatenate, zip(*rounds)))
            order = found.owner.argsort(kind="stable")
            yield block, Found(*(part[order] for part in found))

    def _consult(self, ends: np.ndarray, found: Found, removing: np.ndarray) -> None:
        """Record the new tests and, straight after each position in `removing`, the removal of its edge."""
        cache, trace = self._cache, self.trace
        first = cache.first_seen(found.slots)
        at_test = np.arange(len(first)) + removing.searchsorted(first)
        at_removal = np.arange(len(removing)) + first.searchsorted(removing, side="right")
        cache.step[found.slots[first]] = len(trace) + at_test
        events, edges = np.empty((len(first) + len(removing), WIDTH), np.int32), ends[found.owner[removing]]
        events[at_test] = cache.rows(found.slots[first], ends[found.owner[first]], found.given[first])
        if len(removing):
            because, nothing = cache.step[found.slots[removing], None], edges[:, :0]
            events[at_removal] = trace.prepare(trace.form_id(SEPARATED), edges, nothing, because, nothing)
            self.graph.remove_all(*np.array(self.names, object)[edges.T].tolist())
        self.record_rows(events)

    def _answers(self, slots: np.ndarray, givens: list[tuple[str, ...]]) -> list[Answer]:
        cache = self._cache
        (statistic, df, p_value, _, rows), verdict = cache.numbers[slots].T, cache.verdict[slots]
        information = self.test.strength(Answers(statistic, df, p_value, rows, verdict != UNDECIDED))
        columns = (statistic, df, p_value, verdict >= INDEPENDENT, verdict == DEPENDENT, information)
        return list(map(Answer, cache.step[slots].tolist(), givens, *(column.tolist() for column in columns)))
