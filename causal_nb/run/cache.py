"""The answers that a run has computed, whether or not its algorithm has consulted them yet."""

from collections.abc import Iterable
from itertools import count
from math import inf, log

import numpy as np

from causal_nb.errors import Stop
from causal_nb.events import Form, Kind
from causal_nb.run.recorder import Recorder
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.trace import TEST_FIELDS

DEPENDENT, UNDECIDED, INDEPENDENT, DETERMINED = range(4)  # the last two separate a pair
VERDICTS = {
    "dependent": "{a} and {b} are dependent{given}: p = {p_value}, at or below {alpha}.",
    "undecided": "The test of {a} and {b}{given} is undecided: its {rows} rows leave too little to compare.",
    "independent": "{a} and {b} look independent{given}: p = {p_value}, above {alpha}.",
    "determined": "One of {a} and {b} never varies{given}, so it tells nothing more about the other: p = 1.",
}
ORACLE_VERDICTS = {
    "dependent": "The oracle finds an open path between {a} and {b}{given}: they are dependent.",
    "independent": "The oracle finds every path between {a} and {b} blocked{given}: they are independent.",
}
UNSEEN = np.iinfo(np.int32).max
KEY_BITS = (1 << 60) - 1  # Python's integers are quicker up to here


class Cache:
    """Each distinct question has a slot, which holds its numbers, its verdict and, once consulted, its step."""

    def __init__(self, run: Recorder, test: Test, alpha: float, max_tests: float):
        self.run, self.trace, self.test, self.alpha, self.max_tests = run, run.trace, test, alpha, max_tests
        # A question's key is a sum of random 64-bit words, one for each end and each member of the set.
        self._words = np.random.PCG64(0).random_raw((2, len(run.names))).view(np.int64)
        self._as_end, self._as_given = (dict(zip(run.names, words)) for words in self._words.tolist())
        self._slots: dict[int, int] = {}
        self._used = 0
        self._forms: dict[int, list[Form]] = {}
        self.numbers, self.verdict = np.empty((0, len(TEST_FIELDS))), np.empty(0, np.int8)
        self.step = np.empty(0, np.int32)

    def slot(self, x: str, y: str, given: Iterable[str]) -> int | None:
        """The slot of one question, if it has been computed."""
        key = self._as_end[x] + self._as_end[y] + sum(map(self._as_given.__getitem__, given))
        return self._slots.get(key & KEY_BITS)

    def look_up(self, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The slots of these questions, computing in one batch those that are new. Each row of `given` is sorted."""
        (x, y), (as_end, as_given), known = ends.T, self._words, len(self._slots)
        keys = as_end[x] + as_end[y]
        for column in given.T:
            keys += as_given[column]
        # Each question is offered a slot of its own, and takes it only if it is new.
        start, end = self._used, self._used + len(keys)
        slots = np.fromiter(map(self._slots.setdefault, (keys & KEY_BITS).data, count(start)), np.intp, len(keys))
        if not (computed := len(self._slots) - known):
            return slots
        if len(self._slots) > self.max_tests:
            raise Stop(f"it needed more than {self.max_tests:,} tests; set max_order, or raise max_tests")
        if end > len(self.step):
            self._grow(start, 4 * end + 4096)
        at: slice | np.ndarray = slice(start, end)
        if computed < len(keys):
            new = (slots == np.arange(start, end)).nonzero()[0]
            at, x, y, given = start + new, x[new], y[new], given.take(new, axis=0)
        statistic, df, p_value, rows, reliable = self.test(np.minimum(x, y), np.maximum(x, y), given)
        verdict = (p_value > self.alpha) * np.where(df == 0, DETERMINED, INDEPENDENT)
        for field, values in enumerate((statistic, df, p_value, np.array(self.alpha), rows)):
            self.numbers[:, field][at] = values
        self.verdict[at], self.step[at] = np.where(reliable & ~np.isnan(p_value), verdict, UNDECIDED), UNSEEN
        self._used = end
        self.trace.work["computed"] += computed
        self.run.tick()
        return slots

    def _grow(self, used: int, size: int) -> None:
        """Generously, since memory costs nothing until it is written."""
        for name in ("numbers", "verdict", "step"):
            old = getattr(self, name)
            new = np.empty((size, *old.shape[1:]), old.dtype)
            new[:used] = old[:used]
            setattr(self, name, new)

    def forms(self) -> list[Form]:
        """For each verdict, the form of a test that is asked just now."""
        if (line := self.run.listing.asking()) not in self._forms:
            sentences, name = VERDICTS | (ORACLE_VERDICTS if self.test.name == "oracle" else {}), self.test.name
            self._forms[line] = [
                Form(Kind.TEST, key, says, fields=TEST_FIELDS, source=name, line=line)
                for key, says in sentences.items()
            ]
        return self._forms[line]

    def first_seen(self, slots: np.ndarray) -> np.ndarray:
        """The positions at which a question is consulted for the first time in the run. They take the next steps."""
        unseen = (self.step[slots] == UNSEEN).nonzero()[0].astype(np.int32)
        np.minimum.at(self.step, slots[unseen], unseen)
        first = unseen[self.step[slots[unseen]] == unseen]
        self.step[slots[first]] = len(self.trace) + np.arange(len(first))
        self.trace.work["cached"] += len(slots) - len(first)
        return first

    def rows(self, slots: np.ndarray, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """These tests as rows for the trace."""
        forms = np.array(list(map(self.trace.form_id, self.forms())))[self.verdict[slots]]
        return self.trace.prepare(forms, ends, given, given[:, :0], self.numbers.take(slots, axis=0))


class Answer:
    """One test's outcome. An undecided test is neither `independent` nor `dependent`."""

    __slots__ = ("_cache", "_slot", "dependent", "given", "independent")

    def __init__(self, cache: Cache, slot: int, given: tuple[str, ...], verdict: int):
        self._cache, self._slot, self.given = cache, slot, given
        self.dependent, self.independent = verdict == DEPENDENT, verdict >= INDEPENDENT

    @property
    def step(self) -> int:
        return self._cache.step.item(self._slot)

    @property
    def statistic(self) -> float:
        return self._cache.numbers.item(self._slot, 0)

    @property
    def df(self) -> float:
        return self._cache.numbers.item(self._slot, 1)

    @property
    def p_value(self) -> float:
        return self._cache.numbers.item(self._slot, 2)

    @property
    def information(self) -> float:
        """The conditional mutual information that the statistic amounts to."""
        statistic, df, p_value, _, rows = self._cache.numbers[self._slot, :, None]
        decided = np.array([self.dependent or self.independent])
        return self._cache.test.strength(Answers(statistic, df, p_value, rows, decided)).item()

    @property
    def strength(self) -> tuple[float, float]:
        """A key that ranks associations: by log p-value and, where that underflows, by statistic over df."""
        statistic, df, p_value = self._cache.numbers[self._slot, :3].tolist()
        surprise = inf if p_value == 0 else round(-log(p_value), 8) if p_value < 1 else 0
        return surprise, round(statistic / (df if df > 1 else 1), 10) if statistic > 0 else 0

    def __repr__(self) -> str:
        return f"Answer({self._cache.trace.event(self.step)})"
