"""One question at a time: a single independence test, or the direction of a single pair."""

from collections.abc import Iterable
from typing import Any

from causal_nb.errors import DataError
from causal_nb.launch import TABLE_OPTIONS, check_options, take_table
from causal_nb.run import Run
from causal_nb.stats.choose import TestChoice
from causal_nb.table import Table
from causal_nb.views.showing import ShowsStep


class CITest(ShowsStep):
    """One test's `statistic`, `df`, `p_value` and `rows`. `independent` is None where it was undecided."""

    def __init__(self, run: Run, step: int):
        self.trace, self.table, self.step = run.trace, run.table, step
        event = run.trace.event(step)
        self.x, self.y, self.given, self.test = event.a, event.b, event.nodes, event.form.source
        self.statistic, self.df, self.p_value = (event.numbers[name] for name in ("statistic", "df", "p_value"))
        self.rows = int(event.numbers["rows"])
        self.independent = None if event.key == "undecided" else event.key != "dependent"

    def __repr__(self) -> str:
        event = self.trace.event(self.step)
        return f"{event}\n  {self.test}: " + event.fill("statistic {statistic}, df {df}, {rows} rows")


def ci_test(
    table: object,
    x: object,
    y: object,
    given: Iterable[object] | str = (),
    test: TestChoice = None,
    alpha: float = 0.05,
    **options: Any,
) -> CITest:
    """Test whether x and y are independent given other columns. The default test fits those columns' kinds.

    >>> from causal_nb import datasets
    >>> table = datasets.network("earthquake").sample(5000)
    >>> ci_test(table, "Burglary", "Earthquake").independent
    True
    >>> ci_test(table, "Burglary", "Earthquake", given=["Alarm"]).independent
    False
    """
    check_options(options | {"alpha": alpha}, ["alpha", *TABLE_OPTIONS], "ci_test")
    names = [str(name) for name in (x, y, *([given] if isinstance(given, str) else given))]
    if len(set(names)) < len(names):
        raise DataError(f"A test needs different columns for x, y and each of given, but got {', '.join(names)}.")
    whole = take_table(table, options)
    run = Run(Table({name: whole[whole.name(name)] for name in names}), options.get("test", test))
    run.alpha = alpha
    return CITest(run, run.ask([(names[0], names[1], names[2:])])[0].step)
