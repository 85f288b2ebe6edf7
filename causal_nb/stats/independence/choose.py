"""From what a user passes as `test=` to a batched test."""

from collections.abc import Callable
from inspect import signature

import numpy as np

from causal_nb.clock import tick
from causal_nb.errors import DataError, known
from causal_nb.graph import Graph
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.g2 import G2
from causal_nb.stats.independence.gaussian import FisherZ, MixedRatio
from causal_nb.stats.independence.kernel_tests import Hsic, KernelTest, Rcot
from causal_nb.stats.independence.oracle import Oracle, OracleTest
from causal_nb.table import Table

TestChoice = str | Callable | Oracle | Graph | None
TESTS = {test.name: test for test in (G2, FisherZ, MixedRatio, Hsic, Rcot)}
STRAIGHT = {"fisher-z", "mixed", "gaussian-bic"}  # the tests and scores that see only straight lines
DEFAULTS = {"categorical": "g2", "continuous": "fisher-z", "mixed": "mixed"}


def choose_test(table: Table, test: TestChoice = None) -> Test:
    """A test by name, an oracle, a function, or by default the likelihood ratio that fits the columns."""
    if isinstance(test, Oracle | Graph):
        return OracleTest(table, test if isinstance(test, Oracle) else Oracle(test))
    default = TESTS[DEFAULTS[table.kind]]
    chosen = FunctionTest(table, test) if callable(test) else TESTS[known(test or default.name, TESTS, "test")](table)
    if isinstance(chosen, FunctionTest | KernelTest):  # their statistics are no measure of information
        chosen.likelihood_ratio = default
    return chosen


class FunctionTest(Test):
    """A user's `test(x, y, given)`, called on the complete rows: two vectors and a rows-by-|given| matrix.

    It returns a p-value or (statistic, p-value); None or NaN is undecided. Categories come as integer codes.
    """

    def __init__(self, table: Table, function: Callable):
        super().__init__(table)
        self.function, self.name = function, getattr(function, "__name__", type(function).__name__)
        self.asked = self.answered = False  # a function that never answers may lack its `return`
        try:
            signature(function).bind(*range(3))
        except TypeError:
            raise DataError(f"The test {self.name!r} must take (x, y, given).") from None

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        found = [self._ask([self.table.names[at] for at in row]) for row in np.column_stack([x, y, given])]
        statistic, p_value, rows = np.array(found, float).reshape(-1, 3).T
        return Answers(statistic, np.full(len(x), np.nan), p_value, rows, rows > 0)

    def _ask(self, names: list[str]) -> tuple[float, float, int]:
        tick()
        rows = self.table.complete_rows(names)
        x, y, *given = (self.table[name].values[rows].copy() for name in names)
        answer = self.function(x, y, np.column_stack(given) if given else np.empty((len(x), 0)))
        self.asked, self.answered = True, self.answered or answer is not None
        statistic, p_value = answer[:2] if isinstance(answer, tuple) else (np.nan, answer)
        if p_value is not None and not _is_p_value(np.asarray(p_value)):
            raise DataError(
                f"The test {self.name!r} returned {answer!r} for {names[0]!r} and {names[1]!r}. "
                "Return a p-value between 0 and 1, or (statistic, p-value)."
            )
        return statistic, p_value, len(x)


def _is_p_value(value: np.ndarray) -> bool:
    return value.ndim == 0 and value.dtype.kind in "fiu" and not (value < 0 or value > 1)
