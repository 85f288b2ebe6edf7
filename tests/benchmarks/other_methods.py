"""Time GES, MMHC and IAMB beside the fastest peers, with the same test, threshold and score, and the trace on.

OMP_NUM_THREADS=1 RSCRIPT=Rscript python tests/benchmarks/other_methods.py CACHE_FOLDER [METHOD ...]
"""

import json
import os
import subprocess
import sys
import time
import warnings
from pathlib import Path
from statistics import geometric_mean

import causal_nb as cnb

SIZES = [(20, 500), (20, 50_000), (50, 5000), (100, 500), (100, 20_000), (200, 2000), (400, 500), (400, 5000)]
LIMIT = 60  # seconds; a peer that takes longer is counted as taking this long
BNLEARN = {
    "iamb": 'iamb(data, test = "{test}", alpha = 0.01, undirected = TRUE)',
    "mmhc": 'mmhc(data, restrict.args = list(test = "{test}", alpha = 0.05, max.sx = 3))',
}
TIMED = """library(bnlearn)
data <- read.csv(file("stdin"), colClasses = "{kind}")
once <- function() sum(system.time(suppressWarnings({call}))[1:2])
setTimeLimit(cpu = {limit})
first <- tryCatch(once(), error = function(e) if (grepl("time limit", e$message)) {limit} else stop(e))
cat(if (first < 2) min(first, once()) else first)"""


def seconds(function):
    """Processor time: the better of two runs, unless one is slow."""
    times = []
    while len(times) < 2 and sum(times) < 2:
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def peer_seconds(method, frame, categorical):
    if method == "ges":  # andrey's is far quicker than causal-learn's or the ges package's
        import andrey

        coded = frame.apply(lambda column: column.cat.codes) if categorical else frame
        score = "local_score_BIC_categorical" if categorical else "local_score_BIC"
        with warnings.catch_warnings(action="ignore"):
            return seconds(lambda: andrey.ges(coded, score_func=score))
    call = BNLEARN[method].format(test="mi-adf" if categorical else "zf")
    script = TIMED.format(kind="factor" if categorical else "numeric", call=call, limit=LIMIT)
    command = [os.environ.get("RSCRIPT", "Rscript"), "-e", script]
    rows = frame.to_csv(index=False, float_format="%.6g")
    return float(subprocess.run(command, input=rows, capture_output=True, text=True, check=True).stdout)


def main(folder, *methods):
    for method in methods or ("ges", "mmhc", "iamb"):
        for model in "categorical", "linear":
            ratios = []
            for seed, (columns, rows) in enumerate(SIZES):
                network = cnb.datasets.simulate(cnb.datasets.random_dag(columns, 2.5, seed), model, seed=seed)
                frame, path = network.sample(rows), Path(folder) / f"{method} {model} {columns} {rows}.json"
                frame = frame.loc[:, frame.nunique() > 1]  # bnlearn refuses a constant column
                if not path.exists():
                    path.write_text(json.dumps(peer_seconds(method, frame, model == "categorical")))
                theirs = json.loads(path.read_text())
                ours = seconds(lambda: cnb.discover(frame, method, progress=False))  # noqa: B023
                ratios.append(theirs / ours)
                print(f"{method} {model} {columns} x {rows}: {ours:.3f} s, peer {theirs:.3f} s", flush=True)
            print(f"{method} {model}: {geometric_mean(ratios):.1f}x, at worst {min(ratios):.1f}x", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
