"""The answers that a run has computed, whether or not its algorithm has consulted them yet."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import repeat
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


@lru_cache(8)
def _random_words(count: int) -> np.ndarray:
    return np.random.PCG64(0).random_raw((2, count)).view(np.int64)


class Cache:
    """Each distinct question has a slot, which holds its numbers, its verdict and, once consulted, its step."""

    def __init__(self, run: Recorder, test: Test, alpha: float, max_tests: float):
        self.run, self.trace, self.test, self.alpha, self.max_tests = run, run.trace, test, alpha, max_tests
        self.names = np.array(run.names, object)
        # A question's key is a sum of random 64-bit words, one for each end and each member of the set.
        self._words = _random_words(len(run.names))
        self._as_end, self._as_given = (dict(zip(run.names, words)) for words in self._words.tolist())
        # The first question whose key ends in some bits has its slot in `_by_bits`, and any later one in a dict.
        self._bits = (1 << min(22, (8 * len(run.names) ** 2 + 4096).bit_length())) - 1
        self._by_bits, self._overflow = np.full(self._bits + 1, UNSEEN, np.int32), dict[int, int]()
        self._used = self._computed = 0
        self._forms: dict[int, np.ndarray] = {}
        self.numbers, self.verdict = np.empty((0, len(TEST_FIELDS))), np.empty(0, np.int8)
        self.step, self._keys = np.empty(0, np.int32), np.empty(0, np.int64)

    def slot(self, x: str, y: str, given: Iterable[str]) -> int | None:
        """The slot of one question, if it has been computed."""
        key = (self._as_end[x] + self._as_end[y] + sum(map(self._as_given.__getitem__, given))) & KEY_BITS
        if (slot := self._by_bits.item(key & self._bits)) == UNSEEN:
            return None
        return slot if self._keys.item(slot) == key else self._overflow.get(key)

    def look_up(self, questions: np.ndarray) -> np.ndarray:
        """The slots of these questions, computing in one batch those that are new.

        Each question is a column of the matrix: the numbers of x, of y, and of its set's members in order.
        """
        (as_end, as_given), start, end = self._words, self._used, self._used + questions.shape[1]
        if end > len(self.step):
            self._grow(start, 4 * end + 4096)
        keys = np.add.reduce(as_end.take(questions[:2])) + np.add.reduce(as_given.take(questions[2:])) & KEY_BITS
        # Each question is offered a slot of its own, and takes it only if it is new.
        offered, bits = np.arange(start, end, dtype=np.int32), (keys & self._bits).astype(np.intp, copy=False)
        self._keys[start:end] = keys
        np.minimum.at(self._by_bits, bits, offered)
        slots = self._by_bits.take(bits).astype(np.intp)
        if len(others := (self._keys.take(slots) != keys).nonzero()[0]):
            slots[others] = list(map(self._overflow.setdefault, keys[others].tolist(), offered[others].tolist()))
        if len(new := (slots == offered).nonzero()[0]) == len(slots):
            self._compute(slice(start, end), questions)
        elif len(new):
            self._compute(start + new, questions.take(new, axis=1))
        self._used = end if len(new) else start
        return slots

    def _compute(self, slots: slice | np.ndarray, questions: np.ndarray) -> None:
        x, y = questions[:2]
        if not len(x):
            return
        self._computed += len(x)
        if self._computed > self.max_tests:
            raise Stop(f"it needed more than {self.max_tests:,} tests; set max_order, or raise max_tests")
        statistic, df, p_value, rows, reliable = self.test(np.minimum(x, y), np.maximum(x, y), questions[2:].T)
        for field, values in zip(self.numbers.T, (statistic, df, p_value, np.array(self.alpha), rows)):
            field[slots] = values
        verdict = (p_value > self.alpha) * (INDEPENDENT + (df == 0))
        self.verdict[slots], self.step[slots] = np.where(reliable & (p_value >= 0), verdict, UNDECIDED), UNSEEN
        self.trace.work["computed"] += len(x)
        self.run.tick()

    def _grow(self, used: int, size: int) -> None:
        """Generously, since memory costs nothing until it is written."""
        for name in ("numbers", "verdict", "step", "_keys"):
            old = getattr(self, name)
            new = np.empty((size, *old.shape[1:]), old.dtype)
            new[:used] = old[:used]
            setattr(self, name, new)

    def forms(self) -> np.ndarray:
        """For each verdict, the number of the form of a test that is asked just now."""
        if (line := self.run.listing.asking()) not in self._forms:
            sentences, name = VERDICTS | (ORACLE_VERDICTS if self.test.name == "oracle" else {}), self.test.name
            forms = (Form(Kind.TEST, *words, fields=TEST_FIELDS, source=name, line=line) for words in sentences.items())
            self._forms[line] = np.array(list(map(self.trace.form_id, forms)), np.int32)
        return self._forms[line]

    def first_seen(self, slots: np.ndarray) -> np.ndarray:
        """The positions at which a question is consulted for the first time in the run. They take the next steps."""
        steps = np.arange(len(self.trace), len(self.trace) + len(slots), dtype=np.int32)
        np.minimum.at(self.step, slots, steps)
        if len(first := (self.step.take(slots) == steps).nonzero()[0]) < len(slots):
            self.step[slots.take(first)] = steps[: len(first)]
            self.trace.work["cached"] += len(slots) - len(first)
        return first

    def rows(self, slots: np.ndarray, questions: np.ndarray) -> np.ndarray:
        """These tests as rows for the trace."""
        forms, ends, given = self.forms().take(self.verdict.take(slots)), questions[:2].T, questions[2:].T
        return self.trace.prepare(forms, ends, given, given[:, :0], self.numbers.take(slots, axis=0))

    def consult(self, slots: np.ndarray, questions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the tests that are new to the trace, and their rows."""
        if len(first := self.first_seen(slots)) < len(slots):
            slots, questions = slots.take(first), questions.take(first, axis=1)
        return first, self.rows(slots, questions)

    def answers(self, slots: np.ndarray, sets: Iterable[tuple[str, ...]]) -> Iterable["Answer"]:
        return map(Answer, repeat(self), slots.tolist(), sets, self.verdict.take(slots).tolist())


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
        minus_log_p = inf if p_value == 0 else round(-log(p_value), 8) if p_value < 1 else 0
        return minus_log_p, round(statistic / (df if df > 1 else 1), 10) if statistic > 0 else 0

    def __repr__(self) -> str:
        return f"Answer({self._cache.trace.event(self.step)})"
