"""What missing cells cost: the time with 20% of the cells empty, over the time on the complete table.

python tests/benchmarks/gaps.py [--short] [METHOD ...]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from timing import seconds, table_of

import causal_nb as cnb

SIZES = [(50, 2000), (100, 1000), (100, 10_000)]
if "--short" in sys.argv:
    sys.argv.remove("--short")
    SIZES.pop()
LIMIT = 10  # seconds, after which a run is stopped
RNG = np.random.default_rng(0)


def tables():
    for size in SIZES:
        numbers = table_of("linear", *size)
        thirds = {name: pd.qcut(numbers[name], 3, labels=list("abc")) for name in numbers.columns[::2]}
        yield "numbers", numbers
        yield "labels", table_of("categorical", *size)
        yield "mixed", numbers.assign(**thirds)
    place = RNG.integers(190, size=5000)
    x = RNG.normal(size=190)[place] + RNG.normal(size=5000)
    yield (
        "190 labels",
        pd.DataFrame({"place": place.astype(str), "x": x, "y": x + RNG.normal(size=5000)}).assign(
            place=lambda table: "p" + table.place
        ),
    )


def calls():
    facts = cnb.methods()
    for name in facts.index[facts.returns != "direction"]:
        yield name, partial(cnb.discover, method=name, progress=False, time_limit=LIMIT)
    yield "markov_blanket", lambda table: cnb.markov_blanket(table, table.columns[1])
    yield "ci_test", lambda table: cnb.ci_test(table, *table.columns[:2], table.columns[2:4])
    yield "direction", lambda table: cnb.direction(table.iloc[:, 1], table.iloc[:, -1])


def ratio(call, table):
    try:
        whole, gappy = (seconds(call, each) for each in (table, table.mask(RNG.random(table.shape) < 0.2)))
    except cnb.DataError:  # the wrong kind of column, too many columns, or no complete rows
        return "refused"
    if whole > LIMIT / 2:
        return "too slow"
    return f"{gappy / whole:.1f} ({whole:.2g} s)"


if __name__ == "__main__":
    cases = list(tables())
    print(*(f"{kind} {table.shape[1]} x {len(table)}" for kind, table in cases), sep=" | ")
    for name, call in calls():
        if name in sys.argv or len(sys.argv) == 1:
            print(name, *(ratio(call, table) for _, table in cases), sep=" | ", flush=True)
