"""Multinomial logistic regression: each parent adds its own effect to the log odds of a category's levels."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dpotrf, dpotrs

from causal_nb.stats.scores.families import FamilyTally

SPREAD = 1.5  # the prior's standard deviation for an effect on the log odds; twice that for the intercept
MOST_WEIGHTS, MOST_SETTINGS = 100, 5000


class Logistic(NamedTuple):
    likelihood: float
    evidence: float  # the log marginal likelihood, by Laplace's approximation


@cache
def contrasts(levels: int) -> np.ndarray:
    """Orthonormal, so that the prior treats all levels alike."""
    return helmert(levels).T


def small_enough(tally: FamilyTally, child: int, parents: tuple[int, ...]) -> bool:
    levels = tally.levels[list(parents)]
    weights = (1 + levels.sum() - len(levels)) * (tally.levels[child] - 1)
    return bool(weights <= MOST_WEIGHTS and min(levels.prod(dtype=float), tally.rows) <= MOST_SETTINGS)


def evidence_of_sum(tally: FamilyTally, child: int, parents: tuple[int, ...]) -> float:
    """The log chance of a category's counts if its categorical parents add up; -inf if there are too many levels."""
    if not small_enough(tally, child, parents):
        return -np.inf
    levels, (strata, count) = tally.levels.tolist(), tally.strata(parents)
    example = np.full(count, -1)
    example[strata] = np.arange(tally.rows)
    settings = (example >= 0).nonzero()[0]
    features = [contrasts(levels[parent])[tally.codes[parent][example[settings]]] for parent in parents]
    design = SPREAD * np.column_stack([np.full(len(settings), 2.0), *features])
    return logistic(tally.family(child, parents).counts[settings, :, 0], design).evidence


def logistic(counts: np.ndarray, design: np.ndarray) -> Logistic:
    """Newton's method on counts [setting, level] and a design [setting, feature], under a standard normal prior."""
    basis, sizes = contrasts(counts.shape[1]), counts.sum(axis=1, keepdims=True)
    shape = (design.shape[1], basis.shape[1])
    step, best, prior = np.zeros(shape), -np.inf, np.eye(shape[0] * shape[1])
    weighted = design.T * (sizes.T / len(basis))  # the first guess: a ridge fit to the log counts
    weights = np.linalg.solve(weighted @ design + np.eye(shape[0]), weighted @ np.log(counts + 0.3) @ basis)
    basis_pairs = _pairs(basis)
    while True:
        odds = design @ (weights @ basis.T)
        chances = np.exp(odds := odds - odds.max(axis=1, keepdims=True))
        chances /= (total := chances @ np.ones(len(basis)))[:, None]
        likelihood = np.vdot(counts, odds) - sizes[:, 0] @ np.log(total)
        if (height := likelihood - np.vdot(weights, weights) / 2) < best:  # the step overshot
            step /= 2
            weights -= step
            continue
        best, variances = height, (chances @ basis_pairs - _pairs(chances @ basis)) * sizes
        blocks = (design.T * variances.T[:, None] @ design).reshape(shape[1], shape[1], shape[0], shape[0])
        curvature = dpotrf(blocks.transpose(2, 0, 3, 1).reshape(prior.shape) + prior, lower=True)[0]
        slope = (design.T @ (counts - sizes * chances) @ basis - weights).ravel()
        step = dpotrs(curvature, slope, lower=True)[0].reshape(shape)
        if (left := slope @ step.ravel() / 2) < 0.02:
            return Logistic(likelihood + left, best + left - np.log(curvature.diagonal()).sum())
        weights += step


def _pairs(matrix: np.ndarray) -> np.ndarray:
    """The products of every two entries of each row."""
    return (matrix[:, :, None] * matrix[:, None]).reshape(len(matrix), -1)
