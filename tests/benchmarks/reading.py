"""Time and peak memory of reading a table: python tests/benchmarks/reading.py"""

import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from causal_nb.table import read_table


def cases(folder):
    rng = np.random.default_rng(0)
    codes = pd.DataFrame(rng.integers(3, size=(5000, 37)))
    labels = codes.map(["low", "mid", "high"].__getitem__)
    wide = pd.DataFrame(rng.normal(size=(5000, 1000))).add_prefix("v")
    wide.round(4).to_csv(folder / "wide.csv", index=False)
    yield "5000 x 20 floats", wide.iloc[:, :20].copy()
    yield "5000 x 37 small integers", codes
    yield "5000 x 37 pandas categories", labels.astype("category")
    yield "5000 x 37 text labels", labels
    yield "5000 x 1000 floats", wide
    yield "5000 x 1000 floats, 5% missing", wide.mask(rng.random(wide.shape) < 0.05)
    yield "5000 x 1000 floats, from CSV", folder / "wide.csv"
    yield "1,000,000 x 30 floats (240 MB)", pd.DataFrame(rng.random((1_000_000, 30)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, source in cases(Path(folder)):
            seconds = min(timeit.repeat(partial(read_table, source), timer=time.process_time, number=1, repeat=5))
            tracemalloc.start()
            read_table(source)
            print(f"{name:34}{seconds * 1000:8.2f} ms {tracemalloc.get_traced_memory()[1] / 1e6:7.1f} MB")
            tracemalloc.stop()
