"""Three estimates of a sample's entropy: row by row, as a gain over the Gaussian, and a quick one from two moments."""

from functools import lru_cache
from math import e, log, pi

import numpy as np
from scipy.special import digamma

from causal_nb.stats.samples import variance_of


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


def negentropy(values: np.ndarray) -> float:
    """The log likelihood that a sample gains when its density need not be Gaussian, less what chance would give.

    The entropy comes from the gaps between sorted values (Vasicek, JRSS-B 1976).

    >>> round(negentropy(np.random.default_rng(0).uniform(size=10_000)) / 10_000, 2)  # ½ ln(πe/6) is 0.18
    0.18
    """
    rows, ranked, variance = len(values), np.sort(values), variance_of(values)
    low, high, constant = _windows(rows)
    entropy = np.log(ranked[high] - ranked[low] + 1e-9).sum() / (rows - 1) + constant
    return max(0.0, float(rows * (log(2 * pi * e * variance) / 2 - entropy)) - by_chance(rows))


@lru_cache(256)
def _windows(rows: int) -> tuple[np.ndarray, np.ndarray, float]:
    """The ranks on either side of each gap, and the constant that makes the estimate unbiased on a flat density."""
    gaps = np.arange(rows - 1)
    reach = np.maximum(np.minimum(round(rows**0.5 / 2), np.minimum(gaps, gaps[::-1]) // 2), 2)
    low, high = np.maximum(gaps - reach, 0), np.minimum(gaps + 1 + reach, rows - 1)
    return low, high, digamma(rows + 1) - digamma(high - low).mean()


def by_chance(rows: int) -> float:
    """How many nats an entropy estimated from this many rows may be out by."""
    return (2 * rows**0.5) ** 0.5


def approximate_entropy(standardised: np.ndarray) -> np.ndarray:
    """Hyvärinen's maximum-entropy approximation (NIPS 1997), along the last axis."""
    sizes, mean = np.abs(standardised), np.full(standardised.shape[-1], 1 / standardised.shape[-1], standardised.dtype)
    near = np.minimum(sizes, 10)  # the exponentials are nothing beyond this, and slow where they underflow
    log_cosh = (sizes + np.log(1 + np.exp(-2 * near))) @ mean
    skew = (standardised * np.exp(-0.5 * near * near)) @ mean
    excess, skew = np.asarray(log_cosh, float) - np.log(2) - 0.37457, np.asarray(skew, float)
    return (1 + np.log(2 * np.pi)) / 2 - 79.047 * excess**2 - 7.4129 * skew**2
