"""One question at a time: a single independence test, or the direction of a single pair."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.options import TABLE_OPTIONS, check_options, take_table
from causal_nb.run import Run
from causal_nb.run.directions import CERTAINTY, Directions
from causal_nb.stats.directions import DirectionChoice
from causal_nb.stats.independence.choose import TestChoice
from causal_nb.stats.independence.oracle import Oracle
from causal_nb.table import Column, Table, read_table
from causal_nb.table.reading import name_list
from causal_nb.threads import one_thread
from causal_nb.trace import Trace


class Answer:
    """A single test or direction: one step of a trace."""

    trace: Trace
    table: Table
    step: int

    @one_thread
    def plot(self, include_rows: bool = False) -> Any:
        """A matplotlib figure of the evidence. Scatters are binned, unless `include_rows` asks for single rows.

        >>> from causal_nb import ci_test, datasets
        >>> ci_test(datasets.penguins(), "species", "island").plot().caption[:32]
        'species and island are dependent'
        """
        from causal_nb.views import stills

        return stills.plot_evidence(self.trace, self.table, self.step, include_rows)


class CITest(Answer):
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


@one_thread
def ci_test(
    table: object,
    x: object,
    y: object,
    given: Iterable[object] | str = (),
    test: TestChoice = None,
    alpha: float = 0.05,
    seed: int = 0,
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
    check_options(options | {"alpha": alpha, "seed": seed}, ["alpha", "seed", *TABLE_OPTIONS], "ci_test", ["alpha"])
    names = [str(x), str(y), *name_list(given)]
    if len(set(names)) < len(names):
        raise DataError(f"A test needs different columns for x, y and each of given, but got {', '.join(names)}.")
    whole = take_table(table, options | {"only": names, "keep_redundant": True})
    run = Run(whole.only(map(whole.name, names)), table if isinstance(table, Oracle) else test, seed)
    return CITest(run, run.tests(alpha).ask([(names[0], names[1], names[2:])])[0].step)


class Direction(Answer):
    """`forward` is True if x causes y, False if y causes x, and None if the method cannot tell.

    `score` is the cost of y → x less the cost of x → y, so it is positive for x → y; 0 where there is none.
    """

    def __init__(self, run: Run, x: str, y: str, step: int):
        self.trace, self.table, self.step = run.trace, run.table, step
        event = run.trace.event(step)
        self.x, self.y, self.method = x, y, event.form.source
        self.score = float(np.nan_to_num(event.numbers["score"])) * (1 if event.a == x else -1)
        self.forward = event.a == x if event.numbers["decided"] else None

    def __repr__(self) -> str:
        return str(self.trace.event(self.step))


@one_thread
def direction(
    x: object,
    y: object,
    method: DirectionChoice = "anm-hsic",
    *,
    regression: str | None = None,
    continuous: bool = False,
) -> Direction:
    """Does x cause y, or y cause x? It assumes that one does, and that they have no common cause.

    x and y are equally long sequences, paired by position. `method` is a direction method from `methods()`, or your
    own function of (x, y). `continuous=True` reads a dozen or fewer distinct numbers as amounts.

    >>> rng = np.random.default_rng(0)
    >>> x, noise = rng.normal(size=(2, 500))
    >>> direction(x, x**3 + noise).forward
    True
    >>> print(direction(x, x + noise).forward)
    None
    """
    names = [str(values.name) if isinstance(values, pd.Series) and values.name else "" for values in (x, y)]
    names = names if all(names) and names[0] != names[1] else ["x", "y"]
    first, second = (_column(values, name, continuous) for values, name in zip((x, y), names))
    if len(first.values) != len(second.values):
        raise DataError(f"x has {len(first.values)} values and y has {len(second.values)}. Pass one pair a row.")
    run = Run(Table(dict(zip(names, (first, second)))))
    (verdict,) = Directions(run, method, regression, CERTAINTY).ask([(names[0], names[1], ())])
    return Direction(run, names[0], names[1], verdict.step)


def _column(values: Any, name: str, continuous: bool) -> Column:
    if isinstance(values, list | tuple):  # which may be ragged
        values = pd.Series([cell[0] if isinstance(cell, list) and len(cell) == 1 else cell for cell in values])
    if np.ndim(values) != 1 and np.shape(values)[1:] != (1,):
        raise DataError(f"{name!r} must be one column of values, such as table['age'], a list or a 1-D array.")
    frame = pd.DataFrame(values).set_axis([name], axis=1)
    if len(frame) and frame[name].dropna().astype(str).nunique() < 2:
        return Column(np.zeros(len(frame)))
    return read_table(frame, only=[name], keep_redundant=True, continuous=[name] if continuous else ())[name]
