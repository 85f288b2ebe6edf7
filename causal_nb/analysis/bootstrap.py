"""How often each edge and arrow comes back when the rows change."""

from collections import Counter
from collections.abc import Callable
from math import inf
from time import time
from typing import Any, Literal

import numpy as np

from causal_nb.analysis.estimation import FEWEST_GROUPS
from causal_nb.analysis.many import each
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.launch import find_method, launch
from causal_nb.options import TABLE_OPTIONS, check_options
from causal_nb.result import Result
from causal_nb.run.recorder import Recorder
from causal_nb.table import Table

BOOTSTRAP = Stage(
    "bootstrap",
    "Bootstrap",
    "The method was run again on {runs} random halves of the rows, to see how often each edge comes back.",
)
LINKED = "{a} and {b} were linked in {linked} of {runs} runs on half of the rows: "
ARROWS = "{forward} times as {a} → {b}, and {backward} as {b} → {a}."
HEADS = "{forward} times with an arrowhead only at {b}, and {backward} only at {a}."
LEANS = " An arrow that only leaned is counted too."
CUT_SHORT = Reason("notice", "The bootstrap was stopped after {runs} of its {wanted} runs.")
REFUSED = Reason(
    "notice",
    "The method refused {refused} halves, as it may when a column barely varies. The frequencies leave them out.",
)
MOST_RUNS, FEWEST_RUNS, PATIENCE = 100, 20, 25  # by default; the last is in seconds
FEWEST_ROWS = 20


def bootstrap(
    table: object,
    runs: int | Literal["auto"] = "auto",
    n_jobs: int | None = None,
    *,
    method: str | Callable = "discover",
    **options: Any,
) -> Result:
    """The result on the whole table, with each edge's and arrow's frequency over runs on random halves of its rows.

    A half holds no row twice, because a repeated row looks like evidence and makes false edges frequent (compare
    Meinshausen and Bühlmann's stability selection, JRSS-B 2010). A panel is drawn by whole groups, and a series by
    blocks of consecutive rows. `time_limit` covers all the runs together. By default there are 100 runs or, if those
    would take over 25 seconds, as many as fit in that time, but at least 20.

    >>> from causal_nb import datasets
    >>> bootstrap(datasets.network("cancer").sample(2000), runs=5, method="pc").frequencies.columns.tolist()
    ['a', 'b', 'frequency', 'forward', 'backward', 'in_graph']
    """
    patience, runs = (PATIENCE, MOST_RUNS) if runs == "auto" else (inf, runs)
    check_options({"runs": runs}, ["runs"], "bootstrap", ["runs"])
    started, result = time(), launch(table, find_method(method), dict(options))
    if result.table.rows < FEWEST_ROWS:
        raise DataError(f"The bootstrap needs at least {FEWEST_ROWS} rows, but the table has {result.table.rows}.")
    deadline, progress = started + (options.get("time_limit") or inf), options.get("progress", True)
    options = {name: value for name, value in options.items() if name not in (*TABLE_OPTIONS, "on_step")}
    options |= {"progress": False, "knowledge": result.knowledge}
    units, notes = _units(result.table)
    cases = [] if result.partial else [(result.table, units, method, options, at, deadline) for at in range(runs)]
    graphs, refusals, stopped_by = [], [], ""
    try:
        for found in each(_on_half, cases, n_jobs, progress, "Bootstrap"):
            if found is None:
                break
            if isinstance(found, Graph):
                graphs.append(found)
            else:
                refusals.append(found)
            if len(graphs) >= FEWEST_RUNS and time() > started + patience:
                runs = len(graphs) + len(refusals)
                notes.append(f"To save time, the bootstrap made {runs} runs. Pass runs= to choose their number.")
                break
    except KeyboardInterrupt:
        stopped_by = "KeyboardInterrupt"
    if len(refusals) == runs:
        raise DataError(f"The bootstrap runs on halves of the rows, and every half was refused. {refusals[0]}")
    _record(result, graphs, len(refusals), runs, stopped_by, notes)
    result.settings["runs"] = len(graphs)
    return result


def _units(table: Table) -> tuple[np.ndarray, list[str]]:
    """For each row, the number of the unit with which it is drawn; and a note, unless the units are rows."""
    if table.groups is not None:
        names, groups = np.unique(table.groups, return_inverse=True)
        if len(names) >= FEWEST_GROUPS:
            return groups, ["The halves of the bootstrap were made of whole groups."]
    if table.times is not None:
        length = round(table.rows**0.5)
        return np.arange(table.rows) // length, [f"The halves of the bootstrap were made of blocks of {length} rows."]
    # By value, so that the halves do not depend on the order in which the rows came.
    return np.lexsort(table.cells).argsort(), []


def _on_half(
    table: Table, units: np.ndarray, method: str | Callable, options: dict[str, Any], number: int, deadline: float
) -> Graph | DataError | None:
    """One half's graph, or the method's refusal of it; None past a limit."""
    if (left := deadline - time()) <= 0:
        return None
    rng = np.random.default_rng([options.get("seed") or 0, number])
    rows, count = units.argsort(kind="stable"), units.max() + 1
    half = table.take(rows[np.isin(units[rows], rng.choice(count, count // 2, replace=False))])
    try:
        result = launch(half, find_method(method), options | {"time_limit": left})
    except DataError as refusal:
        return refusal
    if result.interrupted:
        raise KeyboardInterrupt
    return None if result.partial else result.graph


def _record(result: Result, graphs: list[Graph], refused: int, wanted: int, stopped_by: str, notes: list[str]) -> None:
    """The counts join the trace, so that `why` quotes them and a saved run keeps them."""
    linked: Counter[Pair] = Counter(edge for graph in graphs for edge in graph.edges)
    guesses = [graph.best_guess for graph in graphs]
    pointed = Counter((a, b) for graph in guesses for a, link, b in graph.marked if link in ("->", "o->"))
    says = LINKED + (HEADS if result.graph.allows_hidden_causes else ARROWS) + LEANS * (guesses != graphs)
    frequency = Reason("frequency", says, role=Role.FREQUENCY)
    recorder, runs = Recorder(result.table.names), len(graphs)
    recorder.trace = result.trace
    with recorder.stage(BOOTSTRAP, runs=runs):
        #: on each of many random halves of the rows, learn a graph
        #: count how often each edge and each arrow appears  # frequency
        for a, b in sorted({*linked, *result.graph.edges}) if graphs else ():
            counts = {"linked": linked[a, b], "forward": pointed[a, b], "backward": pointed[b, a], "runs": runs}
            recorder.record(Kind.SCORE, frequency, a, b, (), (), "", **counts)
        for note in notes:
            recorder.record(Kind.NOTE, Reason("notice", note))
        if refused:
            recorder.record(Kind.NOTE, REFUSED, refused=refused)
        if runs + refused < wanted:
            recorder.record(Kind.NOTE, CUT_SHORT, source=stopped_by, runs=runs + refused, wanted=wanted)
