"""How soon a run can be stopped: the longest processor time between two ticks, and the time from a limit to the result.

python tests/benchmarks/ticks.py [METHOD ...] [TABLE ...]

Each run is cut short after $LIMIT seconds, 3 by default. Raise that to see the later stages of a slow method.
Ctrl+C needs no tick, but it waits for the array operation in hand, which the longest gap also bounds.
"""

import os
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from timing import table_of

import causal_nb as cnb
from causal_nb import launch
from causal_nb.run.recorder import Recorder

LIMIT = float(os.environ.get("LIMIT", 3))
RNG = np.random.default_rng(0)


def gappy(table):
    return table.mask(RNG.random(table.shape) < 0.2)


def factors(columns, rows):
    """Four hidden factors behind every column."""
    return pd.DataFrame(RNG.normal(size=(rows, 4)) @ RNG.normal(size=(4, columns)) + RNG.normal(size=(rows, columns)))


def as_file(table):
    table.to_csv(path := Path(FOLDER.name) / "table.csv", index=False, float_format="%.5g")
    return path


FOLDER = tempfile.TemporaryDirectory()
TABLES = {
    "gaps": lambda: gappy(table_of("non-gaussian", 100, 1000)),
    "long-gaps": lambda: gappy(table_of("non-gaussian", 100, 10_000)),
    "label-gaps": lambda: gappy(table_of("categorical", 100, 10_000)),
    "dense": lambda: factors(100, 1000),
    "ratings": lambda: factors(30, 10_000).apply(pd.qcut, q=5, labels=False),
    "wide-dense": lambda: factors(500, 1000),
    "wide": lambda: table_of("non-gaussian", 1000, 5000),
    "wide-labels": lambda: table_of("categorical", 1000, 5000),
    "million": lambda: table_of("non-gaussian", 30, 1_000_000),
    "million-labels": lambda: table_of("categorical", 30, 1_000_000),
    "series": lambda: table_of("non-gaussian", 30, 1_000_000).ewm(alpha=0.3).mean(),
    "panel": lambda: (
        (table := table_of("non-gaussian", 30, 1_000_000))
        .add(table.index // 10 % 7, axis=0)
        .assign(id=table.index // 10)
    ),
    "text": lambda: table_of("non-gaussian", 4, 1_000_000).map("{:.6f} kg".format),
    "file": lambda: as_file(table_of("non-gaussian", 30, 1_000_000)),
}


class Watch:
    """Notes each tick, whether of the reading or of the run."""

    def __init__(self):
        self.last, self.longest, self.where = time.process_time(), 0.0, ""

    def note(self):
        if (gap := time.process_time() - self.last) > self.longest:
            self.longest = gap
            frames = [each for each in traceback.extract_stack() if "causal_nb" in each.filename] if gap > 0.3 else []
            self.where = " ".join(f"{Path(each.filename).stem}:{each.lineno}" for each in frames[-6:])
        self.last = time.process_time()


def noted(function):
    def noting(*arguments):
        watch.note()
        function(*arguments)

    return noting


if __name__ == "__main__":
    Recorder.tick, launch._limit_reading = noted(Recorder.tick), noted(launch._limit_reading)
    facts = cnb.methods()
    methods = {name: {"method": name} for name in facts.index[facts.returns != "direction"]}
    methods["hidden"] = {"hidden": True}
    for case in [name for name in TABLES if name in sys.argv] or TABLES:
        table = TABLES[case]()
        for method in [name for name in methods if name in sys.argv] or methods:
            watch, started = Watch(), time.monotonic()
            with suppress(cnb.DataError):  # a method that refuses this table
                result = cnb.discover(table, time_limit=LIMIT, progress=False, **methods[method])
            watch.note()
            late = max(time.monotonic() - started - LIMIT, 0)
            print(f"{case:15}{method:15}gap {watch.longest:5.2f} s, late {late:5.2f} s  {watch.where}", flush=True)
            result = None
