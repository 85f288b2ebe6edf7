"""What an algorithm is given: a table to ask about, and a graph to change."""

from collections.abc import Iterable
from copy import copy
from functools import cache
from math import inf
from typing import Any

from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason
from causal_nb.graph import Pair
from causal_nb.knowledge import Knowledge
from causal_nb.run.cache import Answer
from causal_nb.run.ci_tests import CITests
from causal_nb.run.recorder import Recorder
from causal_nb.run.subsets import Pools
from causal_nb.stats.independence.answers import Test
from causal_nb.stats.independence.choose import FunctionTest, TestChoice, choose_test
from causal_nb.table import Table

SILENT = Reason(
    "notice",
    "Your test returned None for every question. Does it lack a `return`? It should end with `return p_value`.",
)
HOW_TO_ASK = (
    "run.ask takes a list of questions, each (x, y, [columns to condition on]), and returns a list of answers. "
    'Write it like this: (answer,) = run.ask([("a", "b", [])]).'
)


class Run(Recorder):
    """What an algorithm works with: `names`, `graph`, ways to ask about the data, and ways to change the graph."""

    def __init__(self, table: Table, test: TestChoice = None, seed: int = 0, max_tests: float = inf, **options: Any):
        super().__init__(table.names, **options)
        self.table, self.seed, self.max_tests, self.test_choice = table, seed, max_tests, test
        self.alpha = 0.05  # for `ask` and `separate` alone
        self.test_name: str | None = None  # of the latest test that was taken up
        self._choose = cache(lambda name: choose_test(table, name if test is None else test))
        self._tests: dict[tuple[Test, float], CITests] = {}

    def tests(self, alpha: float, default: Test | str | None = None) -> CITests:
        """Independence tests at this level: by the user's test, or else by `default`, or else by the table's own."""
        default = default if self.test_choice is None else None
        test = default if isinstance(default, Test) else self._choose(default)
        if (test, alpha) not in self._tests:
            test.seed = self.seed
            self._tests[test, alpha] = CITests(self, test, alpha, self.max_tests)
        self.test_name = test.name
        return self._tests[test, alpha]

    def note_silent_test(self) -> None:
        """None means undecided, but a user's test that never returns anything else has probably lost its `return`."""
        for test in {test for test, _ in self._tests}:
            if isinstance(test, FunctionTest) and test.asked and not test.answered:
                self.record(Kind.NOTE, SILENT)

    def without_knowledge(self) -> "Run":
        """A view of this run, for scoring what the knowledge forbids."""
        view = copy(self)
        view.knowledge = Knowledge()
        return view

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]], *misplaced: object) -> list[Answer]:
        """Test each (x, y, given) at the level `alpha`, all in one batch."""
        asked = []
        for question in questions:
            if misplaced or not isinstance(question, tuple | list) or len(question) != 3:
                raise DataError(HOW_TO_ASK)
            x, y, given = question
            if isinstance(given, str) or not isinstance(given, Iterable):
                raise DataError(HOW_TO_ASK)
            self.check_names(x, y, *(given := list(given)))
            if len({x, y, *given}) < 2 + len(given):
                raise DataError(f"A test needs different columns for x, y and each of given, but got {question!r}.")
            asked.append((x, y, given))
        return self.tests(self.alpha).ask(asked)

    def separate(self, pools: Pools, size: int) -> list[Pair]:
        """Remove each edge that a set of this size separates at the level `alpha`. Returns the dependent pairs."""
        return self.tests(self.alpha).separate(pools, size)
