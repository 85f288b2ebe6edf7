"""`discover` on simulated series, beside the PCMCI+ of tigramite and of andrey.

python tests/benchmarks/series.py CACHE_FOLDER [FIRST_SEED]

Every method may look three steps back. An error is a missing link, an extra one, or a link within one step whose
arrow is absent or reversed; ours are read from `best_guess`. The peers' answers and times are kept in the folder.
"""

import sys
import time
from itertools import product

import numpy as np
import pandas as pd
from joblib import Memory

import causal_nb as cnb

LAGS, ALPHA, SEEDS = 3, 0.01, 2
SIZES = (5, 200), (5, 2000), (10, 500), (20, 2000), (30, 250), (30, 1000)
MEMORIES = {"weak": (0, 0.4), "strong": (0.6, 0.95)}
CURVES = (
    lambda x: x,
    lambda x: 2 * np.tanh(x),
    lambda x: x + 5 * x**2 * np.exp(-(x**2) / 20) / 4,
    lambda x: np.sqrt(1 + x**2),
)


def simulate(columns, rows, curved, memory, seed):
    """Each column follows its own past. There are 1.5 other links for each, and three in ten act within one step."""
    rng = np.random.default_rng([columns, rows, curved, seed, len(memory)])
    while True:
        links = {(at, at, 1): (rng.uniform(*MEMORIES[memory]), CURVES[0]) for at in range(columns)}
        while len(links) < 2.5 * columns:
            pair, lag = (
                rng.choice(columns, 2, replace=False).tolist(),
                int(rng.random() > 0.3) * rng.integers(1, LAGS + 1),
            )
            curve = CURVES[rng.integers(len(CURVES)) if curved else 0]
            links[*(pair if lag else sorted(pair)), int(lag)] = rng.uniform(0.15, 0.5) * rng.choice([-1, 1]), curve
        values = rng.normal(size=(rows + 200, columns)) * rng.uniform(0.5, 2, columns)
        in_turn = sorted(links.items(), key=lambda link: link[0][1])
        for now in range(LAGS, len(values)):
            for (cause, effect, lag), (weight, curve) in in_turn:
                values[now, effect] += weight * curve(values[now - lag, cause])
            if np.abs(values[now]).max() > 300:  # not stationary
                break
        else:
            place = rng.permutation(columns)
            truth = {(place[cause], place[effect], lag) for cause, effect, lag in links}
            return values[200:, place.argsort()], truth


def ours(values):
    result = cnb.discover(values, lags=LAGS, progress=False)
    graph, number = result.best_guess, {f"x{at}": at for at in range(values.shape[1])}
    arrows = graph.directed | graph.undirected | {(b, a) for a, b in graph.undirected}
    origins = ((*result.table.lagged.get(cause, (cause, 0)), effect) for cause, effect in arrows)
    return {(number.get(cause, -1), number[effect], lag) for cause, lag, effect in origins}


def tigramite(values):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    marks = PCMCI(DataFrame(values), ParCorr()).run_pcmciplus(tau_max=LAGS, pc_alpha=ALPHA)["graph"]
    return set(map(tuple, np.argwhere(np.isin(marks, ["-->", "o-o", "x-x"])).tolist()))


def andrey(values):
    import andrey

    found = andrey.pcmciplus(values, tau_max=LAGS, pc_alpha=ALPHA).structure
    # [i, j] is the mark at i: 1 for a tail, 2 for an arrow. A lagged link may have an arrow at each end.
    marks = [found.lag(0).to_numpy() == 1, *(found.lag(lag).to_numpy().T == 2 for lag in range(1, LAGS + 1))]
    return {(cause, effect, lag) for lag, cause, effect in np.argwhere(marks).tolist()}


def timed(method, values):
    started = time.perf_counter()
    return method(values), time.perf_counter() - started


def errors(found, truth):
    return len({(min(a, b), max(a, b), 0) if lag == 0 else (a, b, lag) for a, b, lag in found ^ truth})


if __name__ == "__main__":
    remembered, first, table = Memory(sys.argv[1], verbose=0).cache, int([*sys.argv, 0][2]), []
    for method in ours, andrey:  # the first call loads libraries
        method(simulate(5, 200, True, "weak", 0)[0])
    for size, curved, memory, seed in product(SIZES, (False, True), MEMORIES, range(first, first + SEEDS)):
        values, truth = remembered(simulate)(*size, curved, memory, seed)
        case = {"size": size, "kind": ("curved" if curved else "linear", memory), "links": len(truth)}
        for method in ours, tigramite, andrey:
            found, seconds = timed(method, values) if method is ours else remembered(timed)(method, values)
            case |= {method.__name__: errors(found, truth), f"{method.__name__} s": seconds}
        table.append(case)
    table = pd.DataFrame(table)
    for by in "kind", "size":
        print(table.groupby(by).sum(numeric_only=True).round(2).to_string())
    print(table.sum(numeric_only=True).round(2).to_string())
