"""How time and memory grow. It needs Linux.

python tests/benchmarks/scale.py [rows] [large] [factors] [methods]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import seconds, table_of

import causal_nb as cnb

ALONE = """import re, time, pandas, causal_nb as cnb
network = None
{setup}
started = time.process_time()
result = cnb.{method}(table, progress=False)
taken = time.process_time() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
print(f"{{taken:.1f}} s, {{peak:.0f}} MB, {{len(result.graph.edges)}} edges, {{len(result.graph.directed)}} arrows",
      f"and {{cnb.compare(result, network).skeleton_errors}} skeleton errors" if network else "")"""
SIMULATED = """network = cnb.datasets.simulate(cnb.datasets.random_dag({}, 2, 7), {!r}, seed=7)
table = network.sample({})"""


def rows():
    """Ten times the rows, twice over."""
    cases = {"g2": "categorical", "fisher-z": "linear", "mixed": "linear", "hsic": "additive", "rcot": "additive"}
    for test, model in cases.items():
        tables = [table_of(model, 5, count) for count in (5000, 50_000, 500_000)]
        growth(test, [seconds(cnb.ci_test, table, "x0", "x1", ["x2", "x3"], test) for table in tables])
    for model in "categorical", "linear", "non-gaussian", "additive":
        tables = [table_of(model, 20, count) for count in (5000, 50_000, 500_000)]
        growth(f"discover, {model}", [seconds(cnb.discover, table, progress=False) for table in tables])


def growth(name, times):
    print(f"{name}: {times[0]:.4f} s, then x{times[1] / times[0]:.1f}, then x{times[2] / times[1]:.1f}", flush=True)


def large():
    cases = [
        (model, *size, "discover") for size in ((1000, 5000), (30, 10**6)) for model in ("categorical", "non-gaussian")
    ]
    for model, columns, count, method in [*cases, ("linear", 500, 5000, "pc")]:
        print(
            f"{method}, {model}, {columns} x {count}: {run(SIMULATED.format(columns, model, count), method)}",
            flush=True,
        )


def run(setup, method):
    """In a process of its own, so that its peak memory, the table included, is its own."""
    return subprocess.check_output([sys.executable, "-c", ALONE.format(setup=setup, method=method)], text=True).strip()


def factors():
    """Four hidden factors behind every column."""
    rng = np.random.default_rng(0)

    def table(columns, count):
        return pd.DataFrame(
            rng.normal(size=(count, 4)) @ rng.normal(size=(4, columns)) + rng.normal(size=(count, columns))
        )

    long, path = table(30, 10_000), Path(tempfile.mkdtemp()) / "table.pickle"
    for name, frame in {
        "100 numbers": table(100, 1000),
        "30 ratings": long.apply(lambda column: pd.qcut(column, 5, labels=False) + 1),
        "30 numbers": long,
        "30 numbers, 20% missing": long.mask(rng.random(long.shape) < 0.2),
        "500 numbers": table(500, 1000),
    }.items():
        frame.to_pickle(path)
        print(f"{name}: {run(f'table = pandas.read_pickle({str(path)!r})', 'discover')}", flush=True)


def methods():
    """Every method on a classroom case: CHILD by 5000 rows (8 columns for SGS), or 5 continuous columns by 500."""
    child = cnb.datasets.network("child").sample(5000)
    for name, about in cnb.methods().query("returns != 'direction'").iterrows():
        table = child if "categorical" in about["tables"] and name != "af" else table_of("additive", 5, 500)
        print(
            f"{name} {seconds(cnb.discover, table.iloc[:, : 8 if name == 'sgs' else None], name, progress=False):.3f}"
        )


if __name__ == "__main__":
    for part in rows, large, factors, methods:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
