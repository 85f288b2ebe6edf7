"""How well each blanket method finds single blankets: the mean F1 over all targets, and the time for one target.

python tests/benchmarks/blankets.py
"""

import time

import pandas as pd

import causal_nb as cnb
from causal_nb.datasets import network, random_dag, simulate

METHODS = ("cln-mb", "iamb", "eamb", "hiton", "dcmb", "eemb")
NETWORKS = [
    *map(network, ("alarm", "child", "insurance", "ecoli70")),
    *(simulate(random_dag(40, 3, seed=5), model, seed=5) for model in ("categorical", "linear")),
]

rows = []
for model in NETWORKS:
    truth = cnb.moral_graph(model.graph)
    for size in 500, 5000:
        for seed in range(3):
            table = model.sample(size, seed)
            for method in METHODS:
                found = cnb.discover(table, method, progress=False).blankets
                pairs = [(found[node], set(truth.neighbours(node))) for node in found if truth.neighbours(node)]
                f1 = sum(2 * len(ours & true) / (len(ours) + len(true)) for ours, true in pairs) / len(pairs)
                started = time.process_time()
                cnb.markov_blanket(table, sorted(found)[seed], method, progress=False)
                rows.append((model.name, size, method, f1, 1000 * (time.process_time() - started)))
results = pd.DataFrame(rows, columns=["network", "rows", "method", "f1", "ms"])
print(results.pivot_table("f1", ["network", "rows"], "method", margins=True).round(3))
print(results.pivot_table("f1", "rows", "method").round(3))
print(results.groupby("method").ms.mean().round())
