"""Answer the questions of many searches in shared batches, and keep what each would have consulted on its own."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from causal_nb.run.cache import DEPENDENT, INDEPENDENT, UNDECIDED, Cache
from causal_nb.run.run import LARGEST_BATCH, Run
from causal_nb.stats.arrays import groups, spread
from causal_nb.trace import WIDTH

SLOT, X, Y, SET, ROW = range(5)  # the columns of a matrix of tests


class Questions(NamedTuple):
    """Each part is (candidates, sets): test each candidate against the target, set after set, until one separates.

    With `until_separated` True or False, stop after the first candidate that is, or is not, separated.
    With `strongest_only`, the reply lists just the first of its dependent candidates.
    """

    parts: Sequence[tuple[Sequence[str], Iterable[tuple[str, ...]]]]
    until_separated: bool | None = None
    strongest_only: bool = False


class Finding(NamedTuple):
    """The test that settles one candidate: the one that separated it from the target, or else its weakest."""

    name: str
    given: tuple[str, ...]
    statistic: float
    strength: tuple[float, float]  # see `Cache.strengths`
    slot: int
    cache: Cache

    @property
    def step(self) -> int:
        """Its place in the trace, once its search has been written there."""
        return self.cache.step.item(self.slot)


class Findings:
    """The reply to one `Questions`. A candidate whose tests were all undecided is neither dependent nor separated."""

    def __init__(self, desk: "Desk", tests: np.ndarray, settling: np.ndarray, dependent: list[Finding]):
        self.tests, self.dependent = tests, dependent  # those dependent come strongest first
        self._desk, self._settling = desk, settling

    @cached_property
    def tested(self) -> dict[str, int]:
        """The candidates that were reached, in order."""
        return dict(zip(self._desk.names[self._settling[:, Y]].tolist(), range(len(self._settling))))

    @cached_property
    def separated(self) -> set[str]:
        parted = self._desk.cache.verdict[self._settling[:, SLOT]] >= INDEPENDENT
        return set(self._desk.names[self._settling[parted, Y]].tolist())

    @cached_property
    def _all(self) -> list[Finding]:
        return self._desk.findings(self._settling)

    def __getitem__(self, name: str) -> Finding:
        return self._all[self.tested[name]]


class Desk:
    """Takes the questions of all searches a round at a time. Nothing reaches the trace until `rows` is called."""

    def __init__(self, run: Run):
        self.run, self.cache, self.names = run, run._cache, np.array(run.names, object)
        self.sets: list[tuple[str, ...]] = []
        self._members, self._bounds = array("q"), array("q", [0])  # the sets again, as sorted column numbers

    def answer(self, asked: Sequence[tuple[str, Questions]]) -> list[Findings]:
        """Reply to each (target, questions)."""
        index, verdicts = self.run.trace.index_of, lambda tests: self.cache.verdict[tests[:, SLOT]]
        parts = [(at, index[x], *part) for at, (x, questions) in enumerate(asked) for part in questions.parts]
        askers, targets, candidates, sets = zip(*parts) if parts else [()] * 4
        part = np.arange(len(parts)).repeat(np.fromiter(map(len, candidates), np.intp))
        y = np.fromiter(map(index.__getitem__, chain.from_iterable(candidates)), np.intp, len(part))
        asker = np.array(askers, np.intp)[part]
        tests = self._try(np.array(targets, np.intp)[part], y, part, list(map(iter, sets)))

        settling = self._settling(tests)
        until = np.array([questions.until_separated for _, questions in asked], float)  # None becomes NaN
        if (until >= 0).any():
            parted, last = np.zeros(len(y), bool), np.full(len(asked), len(y))
            parted[settling[:, ROW]] = verdicts(settling) >= INDEPENDENT
            stops = np.flatnonzero(parted == until[asker])
            np.minimum.at(last, asker[stops], stops)
            tests, settling = (some[some[:, ROW] <= last[asker[some[:, ROW]]]] for some in (tests, settling))

        dependent = settling[verdicts(settling) == DEPENDENT]
        surprise, ratio = self.cache.strengths(dependent[:, SLOT])
        dependent = dependent[np.lexsort((dependent[:, Y], -ratio, -surprise, asker[dependent[:, ROW]]))]
        owner, brief = asker[dependent[:, ROW]], np.array([questions.strongest_only for _, questions in asked], bool)
        dependent = dependent[~brief[owner] | (np.diff(owner, prepend=-1) > 0)]
        ranked, everyone = self.findings(dependent), np.arange(len(asked) + 1)
        cuts = (asker[some[:, ROW]].searchsorted(everyone).tolist() for some in (tests, settling, dependent))
        shares = (map(slice, cut, cut[1:]) for cut in cuts)
        return [Findings(self, tests[a], settling[b], ranked[c]) for a, b, c in zip(*shares)]

    def _try(self, x: np.ndarray, y: np.ndarray, part: np.ndarray, sets: list[Iterator[tuple[str, ...]]]) -> np.ndarray:
        """Each row's tests up to its first separator, asked in ever wider rounds."""
        waiting, width, rounds = np.arange(len(x)), 2, [np.empty((0, 5), np.int64)]
        while len(waiting):
            ahead = min(self.cache.test.ahead // len(waiting), 64)
            width = max(2, min(max(width, ahead), LARGEST_BATCH // len(waiting)))
            counts, known = np.zeros(len(sets), np.intp), len(self.sets)
            live = np.flatnonzero(np.bincount(part[waiting]))
            counts[live] = [self._note(islice(sets[at], width)) for at in live.tolist()]
            place, rank = spread(counts[part[waiting]])
            row = waiting[place]
            tests = np.column_stack([row, x[row], y[row], known + (counts.cumsum() - counts)[part[row]] + rank, row])
            for at, given in self._by_size(tests):
                tests[at, SLOT] = self.cache.look_up(tests[at, X : Y + 1], given)
            parted, last = self.cache.verdict[tests[:, SLOT]] >= INDEPENDENT, np.full(len(waiting), width)
            np.minimum.at(last, place[parted], rank[parted])
            rounds.append(tests[rank <= last[place]])
            waiting, width = waiting[(last == width) & (counts[part[waiting]] == width)], 4 * width
            self.run.tick()
        tests = np.concatenate(rounds)
        return tests[tests[:, ROW].argsort(kind="stable")] if len(rounds) > 2 else tests

    def _note(self, sets: Iterable[tuple[str, ...]]) -> int:
        before, number = len(self.sets), self.run.trace.index_of.__getitem__
        for members in sets:
            self.sets.append(members)
            self._members.extend(sorted(map(number, members)))
            self._bounds.append(len(self._members))
        return len(self.sets) - before

    def _by_size(self, tests: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """The positions of the tests of each order, with their sets as a matrix."""
        members, bounds = np.frombuffer(self._members, np.int64), np.frombuffer(self._bounds, np.int64)
        first = bounds[tests[:, SET]]
        size = (bounds[tests[:, SET] + 1] - first).astype(np.int16)
        return [(at, members[first[at, None] + np.arange(size[at[0]])]) for at in groups(size)]

    def _settling(self, tests: np.ndarray) -> np.ndarray:
        """Of each row's tests, the decided one with the largest p-value: its separator, if it has one."""
        firsts = np.flatnonzero(np.diff(tests[:, ROW], prepend=-1))
        if len(firsts) == len(tests):
            return tests
        surprise, ratio = self.cache.strengths(tests[:, SLOT])
        undecided = self.cache.verdict[tests[:, SLOT]] == UNDECIDED
        return tests[np.lexsort((ratio, surprise, undecided, tests[:, ROW]))[firsts]]

    def findings(self, tests: np.ndarray) -> list[Finding]:
        slots, strengths = tests[:, SLOT], zip(*(key.tolist() for key in self.cache.strengths(tests[:, SLOT])))
        names, given = self.names[tests[:, Y]].tolist(), map(self.sets.__getitem__, tests[:, SET].tolist())
        columns = (names, given, self.cache.numbers[slots, 0].tolist(), strengths, slots.tolist())
        return list(map(Finding, *columns, [self.cache] * len(slots)))

    def rows(self, replies: Sequence[Findings]) -> Iterator[np.ndarray]:
        """For each reply in turn, the trace's rows for the tests that it is first to consult. Record each at once."""
        tests = np.concatenate([np.empty((0, 5), np.int64), *(reply.tests for reply in replies)])
        first = self.cache.first_seen(tests[:, SLOT])
        new, rows = tests[first], np.empty((len(first), WIDTH), np.int32)
        for at, given in self._by_size(new):
            rows[at] = self.cache.rows(new[at, SLOT], new[at, X : Y + 1], given)
        cuts = first.searchsorted(np.cumsum([0, *(len(reply.tests) for reply in replies)])).tolist()
        for start, end in zip(cuts, cuts[1:]):
            self.cache.step[new[start:end, SLOT]] = np.arange(len(self.run.trace), len(self.run.trace) + end - start)
            yield rows[start:end]
