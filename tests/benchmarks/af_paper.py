"""AF's mean SHD on its paper's three-variable model, 100 rows a run, given the skeleton.

python tests/benchmarks/af_paper.py [RUNS]
"""

import sys

import pandas as pd

import causal_nb as cnb


def errors(seed):
    network = cnb.datasets.three_variables(seed)
    table, skeleton = network.sample(100, seed), network.graph.skeleton()
    methods = ("anm-hsic", "likelihood", "lingam")
    return {method: cnb.compare(cnb.af(table, skeleton, method), network).shd for method in methods}


if __name__ == "__main__":
    runs = pd.DataFrame(map(errors, range(int(sys.argv[1]) if sys.argv[1:] else 300)))
    print(pd.DataFrame({"mean SHD": runs.mean(), "standard error": runs.sem()}).round(3).to_string())
