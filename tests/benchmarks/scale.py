"""How time and memory grow, and what else a person might wait for. It needs Linux.

python tests/benchmarks/scale.py [rows] [large] [waits] [methods]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import seconds, table_of

import causal_nb as cnb

LARGE = """import re, time, causal_nb as cnb
network = cnb.datasets.simulate(cnb.datasets.random_dag({columns}, 2, 7), "{model}", seed=7)
table, started = network.sample({rows}), time.process_time()
result = {call}
taken = time.process_time() - started
peak = int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
trace = result.trace
stored = sum(len(part) * part.itemsize for part in (trace.rows, trace.links, trace.numbers)) / len(trace)
print(f"{{taken:.1f}} s, {{peak:.0f}} MB, {{cnb.compare(result, network).skeleton_errors}} skeleton errors,",
      f"{{len(trace)}} events of {{stored:.0f}} bytes")"""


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
    """Each in a process of its own, so that its peak memory, the table included, is its own."""
    cases = [
        (model, *size, "discover") for size in ((1000, 5000), (30, 10**6)) for model in ("categorical", "non-gaussian")
    ]
    for model, columns, count, method in [*cases, ("linear", 500, 5000, "pc")]:
        code = LARGE.format(model=model, columns=columns, rows=count, call=f"cnb.{method}(table, progress=False)")
        print(f"{method}, {model}, {columns} x {count}: {run(code)}", flush=True)


def run(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def wall(*arguments):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return min(times)


def waits():
    folder = Path(tempfile.mkdtemp())
    cnb.datasets.penguins().to_csv(folder / "penguins.csv", index=False)
    for name, arguments in {
        "import numpy, pandas, scipy.special": ["-c", "import numpy, pandas, scipy.special"],
        "import causal_nb": ["-c", "import causal_nb"],
        "causal-nb --help": ["-m", "causal_nb", "--help"],
        "causal-nb discover penguins.csv": ["-m", "causal_nb", "discover", folder / "penguins.csv"],
        "the same, with a report": ["-m", "causal_nb", "discover", folder / "penguins.csv", "-o", folder / "r.html"],
    }.items():
        print(f"{name}: {wall(*arguments):.2f} s", flush=True)
    for network in cnb.datasets.network("alarm"), cnb.datasets.tile(cnb.datasets.network("child"), 10):
        table, path = network.sample(5000), folder / "run.cnb"
        cnb.discover(table, progress=False).save(path)
        print(network, end=": ")
        for name, job in {
            "sample": lambda: network.sample(5000),
            "discover": lambda: cnb.discover(table, progress=False),
            "load": lambda: cnb.load(path),
            "bootstrap of 10": lambda: cnb.bootstrap(table, 10, progress=False),
        }.items():
            print(f"{name} {seconds(job):.3f}", end=", ", flush=True)
        for name, job in {
            "why": lambda result: result.why(*result.graph.edges[0]),
            "trace.tests": lambda result: result.trace.tests,
            "edges": lambda result: result.edges,
            "check": lambda result: result.check(),
            "save": lambda result: result.save(path),
        }.items():
            fresh = iter([cnb.load(path) for _ in range(5)])  # a result remembers what it has worked out
            print(f"{name} {seconds(lambda: job(next(fresh))):.3f}", end=", ", flush=True)
        print()


def methods():
    """Every method on a classroom case: CHILD by 5000 rows (8 columns for SGS), or 5 continuous columns by 500."""
    child = cnb.datasets.network("child").sample(5000)
    for name, about in cnb.methods().query("returns != 'direction'").iterrows():
        table = child if "categorical" in about["tables"] and name != "af" else table_of("additive", 5, 500)
        print(
            f"{name} {seconds(cnb.discover, table.iloc[:, : 8 if name == 'sgs' else None], name, progress=False):.3f}"
        )


if __name__ == "__main__":
    for part in rows, large, waits, methods:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
