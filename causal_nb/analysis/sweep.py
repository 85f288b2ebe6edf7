"""One table, many settings."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from time import perf_counter
from typing import Any

import pandas as pd

from causal_nb.analysis.many import each
from causal_nb.errors import DataError
from causal_nb.graph import Graph
from causal_nb.launch import find_method, launch
from causal_nb.metrics import compare, graph_or_none
from causal_nb.options import take_table
from causal_nb.table import Table

MEASURES = ("skeleton_errors", "shd", "shd_class", "acc", "tpr", "fpr", "ed")


def sweep(
    table: object,
    grid: Mapping[str, Iterable],
    n_jobs: int | None = None,
    *,
    method: str | Callable = "discover",
    truth: object = None,
    **options: Any,
) -> pd.DataFrame:
    """Run every combination of the values in `grid`, which may vary any option and "method" itself.

    Each row has the settings, counts of edges, arrows and tests, the seconds taken and the graph. Given the
    `truth`, it also has the measures of `compare`.

    >>> from causal_nb import datasets
    >>> asia = datasets.network("asia")
    >>> sweep(asia.sample(1000), {"alpha": [0.01, 0.05], "max_order": [1, 2]}, method="pc", truth=asia).shape
    (4, 15)
    """
    if not isinstance(grid, Mapping) or any(isinstance(v, str) or not isinstance(v, Iterable) for v in grid.values()):
        raise DataError("Give the grid as a dict of lists, such as {'alpha': [0.01, 0.05]}.")
    read, true_graph = take_table(table, options), graph_or_none(truth)
    progress, shared = options.get("progress", True), options | {"method": method, "progress": False}
    cases = [(read, dict(zip(grid, values)), shared, true_graph) for values in product(*grid.values())]
    return pd.DataFrame(list(each(_row, cases, n_jobs, progress, "Sweep")))


def _row(table: Table, varied: dict[str, Any], shared: dict[str, Any], truth: Graph | None) -> dict[str, Any]:
    options, started = shared | varied, perf_counter()
    result = launch(table, find_method(options.pop("method")), options)
    seconds, graph = perf_counter() - started, result.graph
    if result.interrupted:
        raise KeyboardInterrupt
    row = varied | {"edges": len(graph.edges), "arrows": len(graph.directed), "tests": result.trace.counts["consulted"]}
    if truth is not None:
        comparison = compare(graph, truth)
        row |= {measure: getattr(comparison, measure) for measure in MEASURES}
    return row | {"seconds": seconds, "partial": result.partial, "graph": graph}
