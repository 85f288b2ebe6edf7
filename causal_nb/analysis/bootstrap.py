"""How often each edge and arrow comes back when the rows change."""

from collections import Counter
from collections.abc import Callable
from math import inf
from time import time
from typing import Any

import numpy as np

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
    "The method was run again on {runs} random halves of the rows, to see what holds up.",
)
FREQUENCY = Reason(
    "frequency",
    "{a} and {b} were linked in {linked} of {runs} runs on half of the rows: "
    "{forward} times as {a} → {b}, and {backward} as {b} → {a}.",
    role=Role.FREQUENCY,
)
CUT_SHORT = Reason("notice", "The bootstrap was stopped after {runs} of its {wanted} runs.")
REFUSED = Reason(
    "notice",
    "The method refused {refused} halves, as it may when a column barely varies. The frequencies leave them out.",
)
FEWEST_ROWS = 20


def bootstrap(
    table: object, runs: int = 100, n_jobs: int | None = None, *, method: str | Callable = "discover", **options: Any
) -> Result:
    """The result on the whole table, with each edge's and arrow's frequency over runs on random halves of its rows.

    A half holds no row twice, because a repeated row looks like evidence and makes false edges frequent (compare
    Meinshausen and Bühlmann's stability selection, JRSS-B 2010). `time_limit` covers all the runs together.

    >>> from causal_nb import datasets
    >>> bootstrap(datasets.network("cancer").sample(2000), runs=5, method="pc").frequencies.columns.tolist()
    ['a', 'b', 'frequency', 'forward', 'backward', 'in_graph']
    """
    check_options({"runs": runs}, ["runs"], "bootstrap", ["runs"])
    started, result = time(), launch(table, find_method(method), dict(options))
    if result.table.rows < FEWEST_ROWS:
        raise DataError(f"The bootstrap needs at least {FEWEST_ROWS} rows, but the table has {result.table.rows}.")
    deadline, progress = started + (options.get("time_limit") or inf), options.get("progress", True)
    options = {name: value for name, value in options.items() if name not in (*TABLE_OPTIONS, "on_step")}
    options |= {"progress": False, "knowledge": result.knowledge}
    # Sorted by value, so that the halves do not depend on the order in which the rows came.
    in_order = result.table.take(np.lexsort([column.values for column in result.table.columns.values()]))
    cases = [] if result.partial else [(in_order, method, options, number, deadline) for number in range(runs)]
    graphs, refusals, stopped_by = [], [], ""
    try:
        for found in each(_on_half, cases, n_jobs, progress, "Bootstrap"):
            if found is None:
                break
            if isinstance(found, Graph):
                graphs.append(found)
            else:
                refusals.append(found)
    except KeyboardInterrupt:
        stopped_by = "KeyboardInterrupt"
    if len(refusals) == runs:
        raise DataError(f"The bootstrap runs on halves of the rows, and every half was refused. {refusals[0]}")
    _record(result, graphs, len(refusals), runs, stopped_by)
    result.settings["runs"] = len(graphs)
    return result


def _on_half(
    table: Table, method: str | Callable, options: dict[str, Any], number: int, deadline: float
) -> Graph | DataError | None:
    """One half's graph, or the method's refusal of it; None past a limit."""
    if (left := deadline - time()) <= 0:
        return None
    rng = np.random.default_rng([options.get("seed") or 0, number])
    half = table.take(np.sort(rng.choice(table.rows, table.rows // 2, replace=False)))
    try:
        result = launch(half, find_method(method), options | {"time_limit": left})
    except DataError as refusal:
        return refusal
    if result.interrupted:
        raise KeyboardInterrupt
    return None if result.partial else result.graph


def _record(result: Result, graphs: list[Graph], refused: int, wanted: int, stopped_by: str) -> None:
    """The counts join the trace, so that `why` quotes them and a saved run keeps them."""
    linked: Counter[Pair] = Counter(edge for graph in graphs for edge in graph.edges)
    pointed: Counter[Pair] = Counter(arrow for graph in graphs for arrow in graph.directed)
    recorder, runs = Recorder(result.table.names), len(graphs)
    recorder.trace = result.trace
    with recorder.stage(BOOTSTRAP, runs=runs):
        #: on each of many random halves of the rows, learn a graph
        #: count how often each edge and each arrow appears  # frequency
        for a, b in sorted({*linked, *result.graph.edges}) if graphs else ():
            counts = {"linked": linked[a, b], "forward": pointed[a, b], "backward": pointed[b, a], "runs": runs}
            recorder.record(Kind.SCORE, FREQUENCY, a, b, (), (), "", **counts)
        if refused:
            recorder.record(Kind.NOTE, REFUSED, refused=refused)
        if runs + refused < wanted:
            recorder.record(Kind.NOTE, CUT_SHORT, source=stopped_by, runs=runs + refused, wanted=wanted)
