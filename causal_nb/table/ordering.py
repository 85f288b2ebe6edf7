"""Ways to order the rows that depend only on their values, and not on how the table was sorted or named."""

from collections.abc import Iterable

import numpy as np

from causal_nb.clock import tick, ticking


def shares_below(values: np.ndarray) -> np.ndarray:
    """Each value's rank, as a share of the sample. Ties all get their middle one."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / max(len(values), 1))[level]


def fingerprints(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A random-looking number for each row. Equal rows get the same one."""
    keys = np.zeros(1, np.uint64)
    for column in ticking(sorted(columns, key=_signature)):
        keys = _scramble(keys + _bits(column))
    return keys


def shuffled(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A random-looking order of the rows, so that its start is a fair subsample."""
    return np.random.default_rng(0).permutation(fingerprints(columns).argsort())


def _signature(column: np.ndarray) -> int:
    tick()
    return int(_scramble(_bits(column)).sum())


def _bits(column: np.ndarray) -> np.ndarray:
    return np.add(column, 0, dtype=float).view(np.uint64)  # adding 0 turns −0 into 0


def _scramble(words: np.ndarray) -> np.ndarray:
    words = (words ^ (words >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    return words ^ (words >> np.uint64(29))
