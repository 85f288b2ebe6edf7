"""Every direction method on the Tübingen cause-effect pairs (Mooij et al., JMLR 2016).

python tests/benchmarks/tuebingen.py FOLDER [METHOD ...]

FOLDER holds pairmeta.txt and either the pair files or pairs.tar.gz. The 99 pairs are those of 1 to 108 that have
one cause, one effect and no binary column. "Forced" takes the sign of every score, as published figures do.
"""

import sys
import tarfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import causal_nb as cnb
from causal_nb.stats.directions import DIRECTIONS

LEFT_OUT = {47, 52, 53, 54, 55, 70, 71, 105, 107}


def read_pairs(folder):
    """For each pair: its two columns, whether the first is the cause, and its weight."""
    archive = tarfile.open(folder / "pairs.tar.gz") if (folder / "pairs.tar.gz").exists() else None  # noqa: SIM115
    for number, cause, *_, weight in np.loadtxt(folder / "pairmeta.txt"):
        if number not in LEFT_OUT:
            name = f"pair{number:04.0f}.txt"
            x, y = np.loadtxt(archive.extractfile(name) if archive else folder / name, usecols=(0, 1)).T
            yield x, y, cause == 1, weight


def measure(pairs, method):
    started = time.process_time()
    found = [cnb.direction(x, y, method, continuous=True) for x, y, _, _ in pairs]
    seconds, weights = time.process_time() - started, np.array([pair[3] for pair in pairs])
    right = np.array([np.sign(answer.score) == (1 if pair[2] else -1) for answer, pair in zip(found, pairs)])
    answered = np.array([answer.forward is not None for answer in found])
    return {
        "forced, weighted %": 100 * np.average(right, weights=weights),
        "forced, unweighted %": 100 * right.mean(),
        "pairs answered": answered.sum(),
        "of those, weighted %": 100 * np.average(right[answered], weights=weights[answered]),
        "seconds": seconds,
    }


if __name__ == "__main__":
    pairs = list(read_pairs(Path(sys.argv[1])))
    print(pd.DataFrame({name: measure(pairs, name) for name in sys.argv[2:] or DIRECTIONS}).T.round(1).to_string())
