"""Small statistics of one sample, which the regressions and the direction methods share."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_ndtr

NOT_NORMAL = 1.3  # the Anderson-Darling statistic that one normal sample in 450 exceeds


def standardise(values: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1 along the last axis. What is constant becomes 0."""
    centred = values - values.mean(axis=-1, keepdims=True)
    largest = np.ptp(values, axis=-1, keepdims=True).astype(float)
    centred /= np.where(largest > 0, largest, np.inf)  # first, so that squaring cannot overflow
    spread = np.sqrt((centred**2).mean(axis=-1, keepdims=True))
    return centred / np.where(spread > 0, spread, 1)


def deviation(values: np.ndarray) -> float:
    """The standard deviation, even of values whose squares would overflow or vanish.

    >>> [round(deviation(np.array([-unit, unit])) / unit, 9) for unit in (1e-200, 1, 1e200)]
    [1.0, 1.0, 1.0]
    """
    power = np.frexp(np.abs(values).max())[1]  # scaling by a power of two loses no digit
    return float(np.ldexp(np.ldexp(values, -power, dtype=float).std(), power))


def shares_below(values: np.ndarray) -> np.ndarray:
    """Each value's rank, as a share of the sample. Ties all get their middle one."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return ((counts.cumsum() - counts / 2) / len(values))[level]


def rescale(values: np.ndarray) -> np.ndarray:
    """Map a sample that varies onto [0, 1]."""
    return (values - values.min()) / np.ptp(values)


def shuffled(columns: Sequence[np.ndarray]) -> np.ndarray:
    """A random-looking order of the rows that depends only on their values, so that its start is a fair subsample."""

    def scramble(words: np.ndarray) -> np.ndarray:
        words = (words ^ (words >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        return words ^ (words >> np.uint64(29))

    def bits(column: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(column, float).view(np.uint64)

    keys = np.zeros(len(columns[0]), np.uint64)
    for column in sorted(columns, key=lambda column: scramble(bits(column)).sum()):
        keys = scramble(keys + bits(column))
    return np.random.default_rng(0).permutation(keys.argsort())


def surprises(values: np.ndarray) -> np.ndarray:
    """Minus the log density at each value, from the gap between its neighbours in rank. The mean is the entropy.

    This is Vasicek's spacing estimate (JRSS-B 1976), with shorter windows at the two ends.

    >>> round(float(surprises(np.linspace(0, np.e, 1000)).mean()), 2)
    1.0
    """
    rows, order = len(values), values.argsort()
    ranked, window = values[order], max(2, round(rows**0.5 / 2))
    low, high = np.maximum(np.arange(rows) - window, 0), np.minimum(np.arange(rows) + window, rows - 1)
    found = np.empty(rows)
    found[order] = np.log(np.maximum(ranked[high] - ranked[low], 1e-12) * rows / (high - low))
    return found


def looks_normal(values: np.ndarray) -> bool:
    """Whether the Anderson-Darling test (Stephens, JASA 1974) finds nothing against a normal distribution."""
    rows, ranked = len(values), np.sort(standardise(values))
    distance = -rows - np.arange(1, 2 * rows, 2) @ (log_ndtr(ranked) + log_ndtr(-ranked[::-1])) / rows
    return bool(distance * (1 + 0.75 / rows + 2.25 / rows**2) < NOT_NORMAL)
