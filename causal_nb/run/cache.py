"""The answers that a run has computed, whether or not its algorithm has consulted them yet."""

import numpy as np

from causal_nb.errors import Stop
from causal_nb.events import Form, Kind
from causal_nb.stats.independence.answers import Test
from causal_nb.stats.numbering import Numbering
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
        self.numbering = Numbering()
        self.numbers, self.verdict = np.empty((0, len(TEST_FIELDS))), np.empty(0, np.int8)
        self.step = np.empty(0, np.int64)

    def look_up(self, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The slots of these questions, computing in one batch those that are new."""
        x, y = ends.T
        keys = self.as_end[x] + self.as_end[y]
        for column in given.T:
            keys += self.as_given[column]
        slots, new = self.numbering(keys)
        if self.numbering.count > self.max_tests:
            raise Stop(f"it needed more than {self.max_tests:,} tests; set max_order, or raise max_tests")
        if self.numbering.count > len(self.step):
            self._grow(self.numbering.count - len(new), 8 * self.numbering.count + 4096)
        if len(new):
            at = slice(slots[new[0]], self.numbering.count)
            if len(new) < len(keys):
                x, y, given = x[new], y[new], given.take(new, axis=0)
            statistic, df, p_value, rows, reliable = self.test(np.minimum(x, y), np.maximum(x, y), given)
            self.numbers[at].T[:] = statistic, df, p_value, np.full(len(new), self.alpha), rows
            verdict = (p_value > self.alpha) * np.where(df == 0, DETERMINED, INDEPENDENT)
            self.verdict[at], self.step[at] = np.where(reliable & ~np.isnan(p_value), verdict, UNDECIDED), UNSEEN
            self.trace.work["computed"] += len(new)
        return slots

    def _grow(self, used: int, size: int) -> None:
        """Generously, since memory costs nothing until it is written."""
        for name in ("numbers", "verdict", "step"):
            old = getattr(self, name)
            new = np.empty((size, *old.shape[1:]), old.dtype)
            new[:used] = old[:used]
            setattr(self, name, new)

    def strengths(self, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Two keys that rank associations: by log p-value and, where that underflows, by statistic over df."""
        statistic, df, p_value = self.numbers[slots, :3].T
        with np.errstate(divide="ignore"):
            return -np.log(np.fmin(p_value, 1)).round(8), (np.fmax(statistic, 0) / np.fmax(df, 1)).round(10)

    def first_seen(self, slots: np.ndarray) -> np.ndarray:
        """The positions at which a question is consulted for the first time in the run."""
        unseen = (self.step[slots] == UNSEEN).nonzero()[0]
        np.minimum.at(self.step, slots[unseen], unseen)
        first = unseen[self.step[slots[unseen]] == unseen]
        self.trace.work["cached"] += len(slots) - len(first)
        return first

    def rows(self, slots: np.ndarray, ends: np.ndarray, given: np.ndarray) -> np.ndarray:
        """These tests as rows for the trace."""
        forms, numbers = self.forms[self.verdict[slots]], self.numbers.take(slots, axis=0)
        return self.trace.prepare(forms, ends, given, given[:, :0], numbers)
