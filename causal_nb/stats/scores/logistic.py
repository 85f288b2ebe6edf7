"""Multinomial logistic regression: each parent adds its own effect to the log odds of a category's levels."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dposv, dpotrf, dpotrs

from causal_nb.stats.arrays import interactions
from causal_nb.stats.scores.families import FamilyTally

SPREAD = 1.5  # the prior's standard deviation for an effect on the log odds; twice that for the intercept
MOST_WEIGHTS, MOST_SETTINGS = 100, 5000


class Logistic(NamedTuple):
    likelihood: float
    evidence: float  # the log marginal likelihood, by Laplace's approximation
    weights: np.ndarray  # [contrast, feature]
    factor: np.ndarray  # the lower Cholesky factor of their precision

    def wald(self, features: slice) -> float:
        """About what the log likelihood would lose without these features. Where it errs far, it is too low."""
        places = np.arange(self.weights.size).reshape(self.weights.shape)[:, features].ravel()
        covariance = dpotrs(self.factor, np.eye(self.weights.size)[:, places], lower=True)[0][places]
        return float((weights := self.weights.take(places)) @ np.linalg.solve(covariance, weights)) / 2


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
    if tally.levels[child] == 1:  # as it may be in a half of the rows
        return 0.0
    levels, (strata, count) = tally.levels.tolist(), tally.strata(parents)
    example = np.full(count, -1)
    example[strata] = np.arange(tally.rows)
    settings = (example >= 0).nonzero()[0]
    features = [contrasts(levels[parent])[tally.codes[parent][example[settings]]] for parent in parents]
    design = SPREAD * np.column_stack([np.full(len(settings), 2.0), *features])
    return logistic(tally.family(child, parents).counts[settings, :, 0].T.astype(float), design.T).evidence


def logistic(counts: np.ndarray, design: np.ndarray) -> Logistic:
    """Newton's method on counts [level, setting] and a design [feature, setting], under a standard normal prior.

    The curvature is the dearest part, and is only as precise as the design.
    """
    basis, sizes, exact = contrasts(len(counts)), np.add.reduce(counts), design.astype(float)
    shape = (basis.shape[1], len(design))
    step, best, prior = np.zeros(shape), -np.inf, np.eye(shape[0] * shape[1])
    weighted = exact * (sizes / len(basis))  # the first guess: a ridge fit to the log counts
    weights = dposv(weighted @ exact.T + np.eye(shape[1]), weighted @ np.log(counts + 0.3).T @ basis)[1].T
    basis_pairs = interactions(basis.T, basis.T)
    while True:
        odds = basis @ weights @ exact
        odds -= np.maximum.reduce(odds)
        chances = np.exp(odds)
        chances /= (total := np.add.reduce(chances))
        likelihood = np.vdot(counts, odds) - sizes @ np.log(total)
        if (height := likelihood - np.vdot(weights, weights) / 2) < best:  # the step overshot
            step /= 2
            weights -= step
            continue
        best, means = height, basis.T @ chances
        variances = (basis_pairs @ chances - interactions(means, means)) * sizes
        variances = (variances + 1e-12).astype(design.dtype)  # floats that are far smaller are slow to multiply
        blocks = (variances[:, None] * design @ design.T).reshape(shape[0], shape[0], shape[1], shape[1])
        factor = dpotrf(blocks.transpose(0, 2, 1, 3).reshape(prior.shape) + prior, lower=True)[0]
        slope = (basis.T @ ((counts - sizes * chances) @ exact.T) - weights).ravel()
        step = dpotrs(factor, slope, lower=True)[0].reshape(shape)
        if not (left := slope @ step.ravel() / 2) >= 0.02:
            return Logistic(likelihood + left, best + left - np.log(factor.diagonal()).sum(), weights + step, factor)
        weights += step
