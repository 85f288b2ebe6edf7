"""How the default method copes with missing labels, pure noise and a hidden cause of every column.

python tests/benchmarks/discover_limits.py [FOLDER OF BIF FILES]
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import causal_nb as cnb

networks = {name: cnb.datasets.network(name) for name in ("alarm", "child", "insurance")}
for name in ("hepar2", "hailfinder", "win95pts", "andes") if sys.argv[1:] else ():
    networks[name] = cnb.datasets.read_bif(Path(sys.argv[1]) / f"{name}.bif.gz")
for name, network in networks.items():
    errors = []
    for seed in range(3):
        full = network.sample(5000, seed)
        gappy = full.mask(np.random.default_rng(100 + seed).random(full.shape) < 0.05)
        errors.append([cnb.compare(cnb.discover(t, progress=False), network).skeleton_errors for t in (full, gappy)])
    print(name, "skeleton errors, full and with 5% missing:", np.mean(errors, axis=0).round(1), flush=True)

rng = np.random.default_rng(0)
noise, shared = rng.normal(size=(40, 200)), rng.normal(size=(5000, 1)) + rng.normal(size=(5000, 40))
for name, table in {"noise": noise, "one hidden cause": shared}.items():
    for kind, frame in {"numbers": pd.DataFrame(table), "labels": pd.DataFrame(table > 0)}.items():
        start = time.process_time()
        edges = cnb.discover(frame, progress=False).graph.edges
        print(f"{name}, {kind}: {len(edges)} edges in {time.process_time() - start:.1f} s", flush=True)
