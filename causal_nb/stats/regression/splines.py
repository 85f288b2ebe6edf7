"""Cubic B-splines, with knots at a sample's quantiles."""

import numpy as np


def knots_for(values: np.ndarray, count: int) -> np.ndarray:
    """Knots at the quantiles, for at most `count` cubic B-splines."""
    inner = np.unique(np.sort(values)[np.linspace(0, len(values) - 1, count - 2).round().astype(int)])
    return np.concatenate([inner[:1].repeat(3), inner, inner[-1:].repeat(3)])


def b_splines(values: np.ndarray, knots: np.ndarray, degree: int = 3) -> np.ndarray:
    """Each B-spline at each value, one spline a row, by the Cox-de Boor recursion."""
    cell = np.minimum(knots.searchsorted(values, side="right") - 1, len(knots) - 5)
    pieces = np.ones((1, len(values)))  # only degree + 1 splines are non-zero in any one cell
    for order in range(1, degree + 1):
        first = cell + np.arange(1 - order, 1)[:, None]
        start = knots[first]
        rising = pieces * (values - start) / (knots[first + order] - start)
        pieces = np.concatenate([pieces - rising, rising[-1:]])
        pieces[1:-1] += rising[:-1]
    basis = np.zeros((len(knots) - degree - 1, len(values)))
    basis[cell + np.arange(-degree, 1)[:, None], np.arange(len(values))] = pieces
    return basis
