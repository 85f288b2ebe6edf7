"""CPU seconds of HSIC, DirectLiNGAM and RESIT beside their peers, and how every functional method grows with rows.

OMP_NUM_THREADS=1 python tests/benchmarks/functional_speed.py LINGAM_PYTHON

It needs andrey-core. LINGAM_PYTHON is an interpreter that has lingam, which pins its own scipy.
"""

import subprocess
import sys
import time
from functools import partial

import andrey

import causal_nb as cnb

discover = partial(cnb.discover, progress=False)
LINGAM = """
import sys, time, lingam, numpy as np
from lingam.hsic import hsic_test_gamma
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
data = np.loadtxt(sys.stdin, delimiter=",")
splines = make_pipeline(SplineTransformer(n_knots=8, knots="quantile"), LinearRegression())
started = time.process_time()
hsic_test_gamma(data[:, 0], data[:, 1]) if sys.argv[1] == "hsic" else lingam.RESIT(splines).fit(data)
print(time.process_time() - started)
"""


def table_of(columns, rows, model):
    return cnb.datasets.simulate(cnb.datasets.random_dag(columns, 2, seed=1), model, seed=1).sample(rows)


def seconds(function, *arguments, **options):
    """The best of up to three calls."""
    times = []
    while len(times) < 3 and sum(times) < 3:
        started = time.process_time()
        function(*arguments, **options)
        times.append(time.process_time() - started)
    return min(times)


def lingam_seconds(method, table):
    text = ((table - table.mean()) / table.std()).to_csv(header=False, index=False)
    return float(subprocess.check_output([sys.argv[1], "-W", "ignore", "-c", LINGAM, method], input=text, text=True))


def report(name, table, ours, theirs):
    print(
        f"{name} {table.shape[1]} x {len(table)}: {ours:.3f} s, peer {theirs:.3f} s, {theirs / ours:.1f}x", flush=True
    )


if __name__ == "__main__":
    table = table_of(2, 5000, "additive")
    report("hsic", table, seconds(cnb.ci_test, table, *table, test="hsic"), lingam_seconds("hsic", table))
    for shape in [(20, 500), (20, 50_000), (50, 5000), (100, 1000)]:
        table = table_of(*shape, "non-gaussian")
        report("direct-lingam", table, seconds(discover, table, "direct-lingam"), seconds(andrey.direct_lingam, table))
    for shape in [(5, 500), (20, 500), (5, 2000)]:
        table = table_of(*shape, "additive")
        report("resit", table, seconds(discover, table, "resit"), lingam_seconds("resit", table))

    print("5 columns; 500, 5000 and 50,000 rows")
    tables, skeleton = [table_of(5, rows, "additive") for rows in (500, 5000, 50_000)], cnb.datasets.random_dag(5, 2, 1)
    for method in ("af", "bm-hsic", "bf1", "bf2", "cgnn", "direct-lingam", "resit", "cam"):
        given = None if method in ("direct-lingam", "resit", "cam") else skeleton.skeleton()
        print(method, *(f"{seconds(discover, table, method, skeleton=given):.3f}" for table in tables), flush=True)
    for test in ("hsic", "rcot"):
        print(test, *(f"{seconds(cnb.ci_test, table, 'x0', 'x1', ['x2', 'x3'], test):.3f}" for table in tables))
