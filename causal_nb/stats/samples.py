"""Small statistics of one sample, which the regressions and the direction methods share."""

import numpy as np
from scipy.special import ndtr

NOT_NORMAL = 1.3  # the Anderson-Darling statistic that one normal sample in 450 exceeds


def standardise(values: np.ndarray) -> np.ndarray:
    """Mean 0 and variance 1 along the last axis. What is constant becomes 0."""
    centred = values - values.mean(axis=-1, keepdims=True)
    largest = np.ptp(values, axis=-1, keepdims=True).astype(float)
    centred /= np.where(largest > 0, largest, np.inf)  # first, so that squaring cannot overflow
    spread = np.sqrt((centred**2).mean(axis=-1, keepdims=True))
    return centred / np.where(spread > 0, spread, 1)


def variance_of(values: np.ndarray) -> float:
    """The variance of values that are near a standard scale, in one pass, and never quite 0."""
    return max(float(values.dot(values)) / len(values) - (float(np.add.reduce(values)) / len(values)) ** 2, 1e-10)


def rescale(values: np.ndarray) -> np.ndarray:
    """Map a sample that varies onto [0, 1]."""
    return (values - values.min()) / np.ptp(values)


def anderson_darling(values: np.ndarray) -> float:
    """How far a sample is from a normal distribution (Stephens, JASA 1974)."""
    if not (rows := len(values)):
        return 0.0
    below = ndtr(np.sort(standardise(values.astype(float)))).clip(1e-15, 1 - 1e-15)
    distance = -rows - np.arange(1.0, 2 * rows, 2) @ np.log(below * (1 - below[::-1])) / rows
    return float(distance * (1 + 0.75 / rows + 2.25 / rows**2))


def looks_normal(values: np.ndarray) -> bool:
    return anderson_darling(values) < NOT_NORMAL
