"""The experiments in section 4 of the CLN-MB paper (Liu et al., CMC 80(2), 2024), and the claims that it draws."""

from collections.abc import Iterable, Mapping
from itertools import product
from os import PathLike
from time import process_time
from typing import Any, NamedTuple

import pandas as pd

from causal_nb import datasets
from causal_nb.api import discover
from causal_nb.graph import Graph, moral_graph
from causal_nb.metrics import compare
from causal_nb.table import Table, read_table

CASES = [*product(("ALARM", "CHILD3"), (500, 1000, 5000)), ("CHILD5", 5000), ("CHILD10", 5000)]
DELTA_MI = [round(0.2 + 0.1 * step, 1) for step in range(8)]
DELTA_CI = [round(0.01 + 0.03 * step, 2) for step in range(12)]
METHODS = ("cln-mb", "pc", "rec", "eemb", "dcmb")


class Sample(NamedTuple):
    table: Table
    truth: Graph


def samples(cases: Iterable[tuple[str, int]] = CASES, folder: str | PathLike[str] | None = None) -> dict[str, Sample]:
    """A sample for each (network, rows): the first published one in `folder`, or else a draw from our own tiling.

    >>> list(samples([("ALARM", 500), ("CHILD3", 500)]))
    ['ALARM-500', 'CHILD3-500 (our tiling)']
    """
    found = {}
    for name, rows in cases:
        base, label = name.rstrip("0123456789"), f"{name}-{rows}"
        copies = int(name.removeprefix(base) or 1)
        if folder:
            frame, truth = datasets.read_tiled(folder, f"{base.capitalize()}{copies}", rows)
        else:
            network = datasets.network(base) if copies == 1 else datasets.tile(datasets.network(base), copies)
            frame, truth, label = network.sample(rows), network.graph, label + " (our tiling)" * (copies > 1)
        found[label] = Sample(read_table(frame, keep_redundant=True), truth)
    return found


def parameter_grid(cases: Mapping[str, Sample]) -> pd.DataFrame:
    """Section 4.1: CLN-MB at each δMI and δCI, scored against the moral graph and against the skeleton."""
    settings = [{"method": "cln-mb", "delta_mi": mi, "delta_ci": ci} for mi, ci in product(DELTA_MI, DELTA_CI)]
    return _measure(cases, settings)


def comparison(cases: Mapping[str, Sample], methods: Iterable[str] = METHODS) -> pd.DataFrame:
    """Section 4.2: each method at its defaults. SNCC counts the tests consulted, and SCO adds up their orders.

    >>> comparison(samples([("ALARM", 500)]), ["pc"])["truth"].tolist()
    ['moral graph', 'skeleton']
    """
    return _measure(cases, [{"method": method} for method in methods])


def _measure(cases: Mapping[str, Sample], settings: list[dict[str, Any]]) -> pd.DataFrame:
    rows = []
    for (label, (table, truth)), options in product(cases.items(), settings):
        started = process_time()
        result = discover(table, progress=False, **options)
        seconds, counts = process_time() - started, result.trace.counts
        costs = {"SNCC": counts["consulted"], "conditional": counts["conditional"], "SCO": counts["orders"]}
        has_blankets = result.trace.steps(key="blanket").size
        moral = result.moral_graph if has_blankets else moral_graph(result.graph)
        for name, found, true in ("moral graph", moral, moral_graph(truth)), ("skeleton", result.graph, truth):
            fit = compare(found.skeleton(), true.skeleton())
            rates = {"errors": fit.skeleton_errors, "ACC": fit.acc, "ED": fit.ed, "TPR": fit.tpr, "FPR": fit.fpr}
            rows.append({"sample": label, **options, "truth": name, **rates, **costs, "seconds": seconds})
    return pd.DataFrame(rows)


def by_method(compared: pd.DataFrame, measure: str, truth: str = "moral graph") -> pd.DataFrame:
    """One measure of a `comparison`, with a row for each sample and a column for each method."""
    chosen = compared[compared["truth"] == truth]
    wide = chosen.pivot(index="sample", columns="method", values=measure)
    return wide.loc[chosen["sample"].unique(), chosen["method"].unique()].rename_axis(index=None, columns=None)


def claims(grid: pd.DataFrame, compared: pd.DataFrame) -> pd.DataFrame:
    """The paper's claims, in our words, and on how many of the samples each holds against either truth."""
    held: dict[str, dict[str, str]] = {}
    for truth in "moral graph", "skeleton":
        sweeps = grid[grid["truth"] == truth].groupby("sample")
        methods = compared[compared["truth"] == truth].set_index("method").groupby("sample")
        held[truth] = {}
        for judge, groups in (_of_parameters, sweeps), (_of_methods, methods):
            verdicts = pd.DataFrame([judge(rows) for _, rows in groups])
            held[truth] |= {claim: f"{holds.sum()} of {len(holds)}" for claim, holds in verdicts.items()}
    return pd.DataFrame(held)


def _of_parameters(grid: pd.DataFrame) -> dict[str, bool]:
    """A trend compares the means over the upper and the lower half of a parameter's range."""
    by_mi, by_ci = (grid.groupby(name)[["ACC", "ED", "TPR", "FPR"]].mean() for name in ("delta_mi", "delta_ci"))
    with_mi, with_ci = (by.iloc[len(by) // 2 :].mean() - by.iloc[: len(by) // 2].mean() for by in (by_mi, by_ci))
    return {
        "ACC falls as δMI rises": with_mi["ACC"] < 0,
        "ACC falls as δCI rises": with_ci["ACC"] < 0,
        "ED is least at a δMI from 0.2 to 0.5": by_mi["ED"].idxmin() <= 0.5,
        "TPR falls as δMI rises": with_mi["TPR"] < 0,
        "FPR rises as δMI rises": with_mi["FPR"] > 0,
        "δCI moves ED less than δMI does": by_ci["ED"].max() - by_ci["ED"].min()
        < by_mi["ED"].max() - by_mi["ED"].min(),
    }


def _of_methods(compared: pd.DataFrame) -> dict[str, bool]:
    ours, others = compared.loc["cln-mb"], compared.drop("cln-mb")
    return {
        "CLN-MB has the highest ACC": ours["errors"] <= others["errors"].min(),
        "CLN-MB has a higher ACC than EEMB": ours["errors"] < others.loc["eemb", "errors"],
        "CLN-MB has the lowest SNCC": ours["SNCC"] < others["SNCC"].min(),
        "CLN-MB has the fewest tests given a set": ours["conditional"] < others["conditional"].min(),
        "CLN-MB has the lowest SCO": ours["SCO"] < others["SCO"].min(),
    }
