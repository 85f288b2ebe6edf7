"""The answers that a run has computed, whether or not its algorithm has consulted them yet."""

from itertools import count

import numpy as np

from causal_nb.errors import Stop
from causal_nb.events import Form, Kind
from causal_nb.stats.answers import Test
from causal_nb.trace import TEST_FIELDS, Trace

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
UNSEEN = np.iinfo(np.int64).max


class Cache:
    """Each distinct question has a slot, which holds its numbers, its verdict and, once consulted, its step."""

    def __init__(self, test: Test, alpha: float, trace: Trace, max_tests: float):
        self.test, self.alpha, self.trace, self.max_tests = test, alpha, trace, max_tests
        sentences = VERDICTS | (ORACLE_VERDICTS if test.name == "oracle" else {})
        forms = [Form(Kind.TEST, key, says, fields=TEST_FIELDS, source=test.name) for key, says in sentences.items()]
        self.forms = np.array([trace.form_id(form) for form in forms])
        # A question's key is a sum of random 64-bit words, one for each end and each member of the set.
        self.as_end, self.as_given = np.random.PCG64(0).random_raw((2, len(trace.names))).view(np.int64)
        self.slot_of: dict[int, int] = {}
        self.used = 0
        self.numbers, self.verdict = np.empty((0, len(TEST_FIELDS))), np.empty(0, np.int8)
        self.step = np.empty(0, np.int64)

    def look_up(self, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The slots of these questions, computing in one batch those that are new."""
        keys = self.as_end[ends[:, 0]] + self.as_end[ends[:, 1]]
        for column in given.T:
            keys += self.as_given[column]
        start, self.used = self.used, self.used + len(keys)
        slots = np.fromiter(map(self.slot_of.setdefault, keys.tolist(), count(start)), np.int64, len(keys))
        if len(self.slot_of) > self.max_tests:
            raise Stop(f"it needed more than {self.max_tests:,} tests; set max_order, or raise max_tests")
        if self.used > len(self.step):
            self._grow(max(2 * self.used, 4096))
        new = np.flatnonzero(slots == np.arange(start, self.used))
        if len(new):
            x, y = ends[new].T
            statistic, df, p_value, rows, reliable = self.test(np.minimum(x, y), np.maximum(x, y), given[new])
            verdict = np.where(p_value > self.alpha, np.where(df == 0, DETERMINED, INDEPENDENT), DEPENDENT)
            new += start
            self.verdict[new] = np.where(reliable & ~np.isnan(p_value), verdict, UNDECIDED)
            self.numbers[new] = np.column_stack([statistic, df, p_value, np.full(len(new), self.alpha), rows])
            self.step[new] = UNSEEN
            self.trace.work["computed"] += len(new)
        return slots

    def _grow(self, size: int) -> None:
        for name in ("numbers", "verdict", "step"):
            old = getattr(self, name)
            new = np.empty((size, *old.shape[1:]), old.dtype)
            new[: len(old)] = old
            setattr(self, name, new)

    def first_seen(self, slots: np.ndarray) -> np.ndarray:
        """The positions at which a question is consulted for the first time in the run."""
        unseen = np.flatnonzero(self.step[slots] == UNSEEN)
        np.minimum.at(self.step, slots[unseen], unseen)
        first = unseen[self.step[slots[unseen]] == unseen]
        self.trace.work["cached"] += len(slots) - len(first)
        return first

    def rows(self, slots: np.ndarray, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """These tests as rows for the trace."""
        return self.trace.prepare(self.forms[self.verdict[slots]], ends, given, given[:, :0], self.numbers[slots])
