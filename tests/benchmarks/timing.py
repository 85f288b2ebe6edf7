"""Seconds by the clock, of our own calls and of the peers. Keep the machine idle."""

import os
import signal
import subprocess
import time
import warnings
from functools import cache

LIMIT = 20  # seconds; a peer is stopped after this long and counts as finished, which flatters it
BNLEARN = """library(bnlearn)
data <- read.csv(file("stdin"), colClasses = "{kind}")
once <- function() system.time(suppressWarnings({call}))[3]
setTimeLimit(cpu = {limit})
first <- tryCatch(once(), error = function(e) if (grepl("time limit", e$message)) {limit} else stop(e))
cat(max(0.001, if (first < 1) min(first, once(), once()) else first))"""
LINGAM = """import sys, time, lingam, numpy as np
from lingam.hsic import hsic_test_gamma
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer
data = np.loadtxt(sys.stdin, delimiter=",")
splines = make_pipeline(SplineTransformer(n_knots=8, knots="quantile"), LinearRegression())
started = time.perf_counter()
{call}
print(time.perf_counter() - started)"""


class TooSlow(BaseException):
    pass


def seconds(function, *arguments, limit=0, **options):
    """The best of up to five calls, or fewer once they have taken a second."""

    def give_up(*_):
        raise TooSlow

    signal.signal(signal.SIGALRM, give_up)
    times = []
    try:
        signal.setitimer(signal.ITIMER_REAL, limit)
        while len(times) < 5 and sum(times) < 1:
            started = time.perf_counter()
            with warnings.catch_warnings(action="ignore"):
                function(*arguments, **options)
            times.append(time.perf_counter() - started)
    except TooSlow:
        times = times or [time.perf_counter() - started]
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    return min(times)


def bnlearn_seconds(call, table):
    numbers = table.dtypes.iloc[0].kind == "f"
    call = call.format(test="zf" if numbers else "mi-adf")
    script = BNLEARN.format(kind="numeric" if numbers else "factor", call=call, limit=LIMIT)
    command, rows = [os.environ.get("RSCRIPT", "Rscript"), "-e", script], table.to_csv(index=False, float_format="%.6g")
    return float(subprocess.check_output(command, input=rows, text=True))


def lingam_seconds(call, table):
    command = [os.environ["LINGAM_PYTHON"], "-W", "ignore", "-c", LINGAM.format(call=call)]
    rows = ((table - table.mean()) / table.std()).to_csv(header=False, index=False)
    return float(subprocess.check_output(command, input=rows, text=True))


@cache
def table_of(model, columns, rows, seed=7):
    """A random model with 2.5 neighbours a node. Categories come as integers, which every peer takes."""
    from causal_nb import datasets

    table = datasets.simulate(datasets.random_dag(columns, 2.5, seed), model, seed=seed).sample(rows)
    if model == "categorical":
        table = table.apply(lambda column: column.cat.codes).astype(int)
    return table.loc[:, table.nunique() > 1]
