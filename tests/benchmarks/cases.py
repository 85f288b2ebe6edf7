"""What a benchmark case is, and how its truth is kept from leaking."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_nb import Graph


class Family(NamedTuple):
    name: str
    make: Callable  # (rows, seed) -> (DataFrame, true DAG)
    peers: tuple[str, ...]
    rows: tuple[int, ...] = (500, 5000)
    seeds: tuple[int, ...] = (0, 1)
    held_out: bool = False  # not looked at while the method was designed
    measure: str = "skeleton_errors"  # or "shd", or "shd_class": an attribute of what `compare` returns


def disguised(frame, truth, seed):
    """Random names, column order and labels, and standardised numbers."""
    rng = np.random.default_rng(seed)
    name = {old: f"v{new:03}" for old, new in zip(frame, rng.permutation(frame.shape[1]))}
    columns = {}
    for old in sorted(frame, key=name.get):
        if frame[old].dtype.kind == "f":
            columns[name[old]] = (frame[old] - frame[old].mean()) / frame[old].std()
        elif frame[old].nunique() > 1:
            codes, levels = pd.factorize(frame[old])
            labels = [f"s{level:02}" for level in range(len(levels))]
            columns[name[old]] = pd.Categorical.from_codes(rng.permutation(len(levels))[codes], labels)
    return pd.DataFrame(columns), Graph(name.values(), [(name[a], name[b]) for a, b in truth.directed])
