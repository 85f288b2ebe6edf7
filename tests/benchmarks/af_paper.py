"""The AF paper's Table 1: mean SHD on its three-variable model, 100 rows a run, given the skeleton.

python tests/benchmarks/af_paper.py [RUNS]
"""

import sys

import pandas as pd

import causal_nb as cnb

ROWS = {  # method, options, the paper's figure
    "af, anm-hsic": ("af", {}, None),
    "af, anm-hsic, least squares": ("af", {"regression": "linear"}, 0.08),
    "af, likelihood": ("af", {"direction": "likelihood"}, None),
    "af, lingam": ("af", {"direction": "lingam"}, None),
    "bf1": ("bf1", {}, 0.32),
    "bf2": ("bf2", {}, 0.08),
    "resit, least squares": ("resit", {"regression": "linear"}, 0.15),
    "bm-hsic": ("bm-hsic", {}, 0.31),
}


def errors(seed):
    network = cnb.datasets.three_variables(seed)
    table, truth = network.sample(100, seed), network.graph
    return {
        name: len(truth.directed - cnb.discover(table, method, skeleton=truth.skeleton(), **options).graph.directed)
        for name, (method, options, _) in ROWS.items()
    }


if __name__ == "__main__":
    runs = pd.DataFrame(map(errors, range(int(sys.argv[1]) if sys.argv[1:] else 300)))
    paper = pd.Series({name: row[2] for name, row in ROWS.items()})
    print(pd.DataFrame({"mean SHD": runs.mean(), "standard error": runs.sem(), "paper": paper}).round(3).to_string())
