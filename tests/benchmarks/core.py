"""CLN-MB's tests beside PC's, and what the bootstrap gives to true and absent edges.

python tests/benchmarks/core.py FOLDER

FOLDER holds the tiled samples of Tsamardinos, Brown and Aliferis (2006); see `datasets.read_tiled`.
"""

import sys
from math import comb

import numpy as np

import causal_nb as cnb


def tests_asked(folder):
    for name in "Alarm1", "Child3", "Child5":
        for replicate in 1, 2:
            table, truth = cnb.datasets.read_tiled(folder, name, 5000, replicate)
            pc, cln = cnb.pc(table), cnb.cln_mb(table)
            asked = [result.trace.counts["conditional"] for result in (pc, cln)]
            errors = [cnb.compare(result, truth).skeleton_errors for result in (pc, cln)]
            for_arrows = (pc.trace.tests.stage == "Colliders").sum()
            print(
                name, replicate, "conditional tests", asked, f"x{asked[0] / asked[1]:.1f}", "errors", errors, for_arrows
            )


def frequencies():
    for model in "categorical", "linear", "non-gaussian":
        true, absent = [], []
        for seed in range(5):
            dag = cnb.datasets.random_dag(15, 2.5, seed)
            found = cnb.bootstrap(
                cnb.datasets.simulate(dag, model, seed=seed).sample(1000), 30, progress=False
            ).frequencies
            real = np.array([dag.adjacent(a, b) for a, b in zip(found.a, found.b)])
            true += [*found.frequency[real], *[0] * (len(dag.edges) - real.sum())]
            absent += [*found.frequency[~real], *[0] * (comb(15, 2) - len(dag.edges) - (~real).sum())]
        above = f"{(np.array(absent) > 0.5).sum()} of {len(absent)} above 0.5"
        print(f"{model}: true edges {np.mean(true):.2f}, absent pairs {np.mean(absent):.4f}, {above}")


if __name__ == "__main__":
    tests_asked(sys.argv[1])
    frequencies()
