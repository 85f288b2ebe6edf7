"""A sample's entropy, from the gaps between its sorted values (Vasicek, JRSS-B 1976)."""

from functools import lru_cache
from math import e, log, pi

import numpy as np
from scipy.special import digamma

from causal_nb.stats.samples import variance_of


def entropy(values: np.ndarray) -> float:
    """In nats, for values on about a standard scale.

    >>> round(entropy(np.linspace(0, np.e, 1000)), 1)
    1.0
    """
    return float(_log_spacings(np.sort(values)).sum()) / (len(values) - 1) + _windows(len(values))[2]


def log_density(values: np.ndarray) -> np.ndarray:
    """At each value, up to a constant: how the same estimate is shared among the rows."""
    order, (low, high, _) = values.argsort(), _windows(len(values))
    by_gap, found = np.log(high - low) - _log_spacings(values.take(order)), np.empty(len(values))
    found[order] = np.concatenate([by_gap[:1], (by_gap[:-1] + by_gap[1:]) / 2, by_gap[-1:]])
    return found


def negentropy(values: np.ndarray, variance: float | None = None) -> float:
    """The log likelihood that a sample gains when its density need not be Gaussian, less what chance would give.

    >>> round(negentropy(np.random.default_rng(0).uniform(size=10_000)) / 10_000, 2)  # ½ ln(πe/6) is 0.18
    0.18
    """
    gain = len(values) * (log(2 * pi * e * (variance or variance_of(values))) / 2 - entropy(values))
    return max(0.0, gain - by_chance(len(values)))


def _log_spacings(ranked: np.ndarray) -> np.ndarray:
    low, high, _ = _windows(len(ranked))
    return np.log(ranked.take(high) - ranked.take(low) + 1e-9)


@lru_cache(256)
def _windows(rows: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The ranks on either side of each gap, and the constant that makes the estimate unbiased on a flat density."""
    gaps = np.arange(rows - 1)
    reach = np.maximum(np.minimum(round(rows**0.5 / 2), np.minimum(gaps, gaps[::-1]) // 2), 2)
    low, high = np.maximum(gaps - reach, 0), np.minimum(gaps + 1 + reach, rows - 1)
    return low, high, float(digamma(rows + 1) - digamma(high - low).mean())


def by_chance(rows: int) -> float:
    """How many nats an entropy estimated from this many rows may be out by."""
    return (2 * rows**0.5) ** 0.5
