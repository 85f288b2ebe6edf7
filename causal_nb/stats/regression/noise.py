"""Likelihoods that let the noise have any shape."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf

from causal_nb.stats.arrays import products
from causal_nb.stats.entropy import log_density, negentropy
from causal_nb.stats.regression.fit import SINGLE_RIDGE, Fit
from causal_nb.stats.samples import variance_of

SPREAD_FEE = 3  # nats for letting the spread vary at all, besides one for each coefficient


class Noise(NamedTuple):
    """What a fit leaves of a standardised column, and its log likelihood over that of a standard Gaussian."""

    values: np.ndarray
    likelihood: float
    shape: float  # the part of that which a Gaussian density would not get
    log_spread: np.ndarray | float = 0.0  # what was divided out of each row
    curved: bool = False

    @classmethod
    def of(cls, values: np.ndarray) -> "Noise":
        shape = negentropy(values, variance := variance_of(values))
        return cls(values, shape - len(values) / 2 * log(variance), shape)

    @property
    def losses(self) -> np.ndarray:
        """Minus each row's log density, up to a constant."""
        own = -log_density(self.values) if self.shape else self.values**2 / (2 * variance_of(self.values))
        return own + self.log_spread

    def less(self, cost: float) -> "Noise":
        return Noise(self.values, self.likelihood - cost, *self[2:])


def likeliest(*noises: Noise) -> Noise:
    return max(noises, key=lambda noise: noise.likelihood)


def refined(fit: Fit, best: Noise) -> Noise:
    """Least squares wastes non-Gaussian noise, so take two Newton steps from it towards the likeliest coefficients.

    The slope of the noise's log density is itself fitted, as a polynomial of the squashed noise.
    """
    powers = np.arange(1, 7)
    for _ in range(2 if best.shape and len(fit.features) > 1 else 0):
        room = np.abs(best.values) + np.abs(best.values).mean() + 1e-12
        terms, squashed = np.ones((len(powers) + 1, len(room))), best.values / room
        for power in powers:
            np.multiply(terms[power - 1], squashed, out=terms[power])
        slopes = powers * (terms[:-1] @ ((1 - np.abs(terms[1])) / room))
        terms = terms[1:] - terms[1:].mean(axis=1, keepdims=True)
        weights = dposv(products(terms) + 1e-9 * np.eye(len(terms)), slopes)[1]
        step = fit.project((weights * len(room) / (weights @ slopes) @ terms).astype(room.dtype))
        best = likeliest(best, Noise.of(best.values - step))
    return best


def heteroscedastic(noise: Noise, inputs: list[np.ndarray]) -> Noise:
    """The same noise over a spread that varies with these inputs, if that is likelier."""
    fit, rows = Fit(sizes := np.abs(noise.values), inputs), len(noise.values)
    fee = len(fit.features) - 1 + SPREAD_FEE
    if rows * (1 - variance_of(fit.residual) / variance_of(sizes)) < fee:  # a score test gives it under half its fee
        return noise
    spread = np.maximum((sizes - fit.residual) * (rows / (float(sizes.sum()) + 1e-12)), 0.25)
    even, logs = Noise.of(noise.values / spread), np.log(spread)
    return likeliest(noise, Noise(even.values, even.likelihood - float(logs.sum()) - fee, even.shape, logs))


def discriminant(
    members: np.ndarray, prior: np.ndarray, labels: np.ndarray, numbers: np.ndarray, target: np.ndarray
) -> float:
    """What some `numbers` add to the log likelihood of a category, less what they add to that of its `target` features.

    By Bayes' rule, taking them as Gaussian about a sum of shifts by the category and by the `labels`. `members` has
    each level's indicator, and `prior` its chance given the labels. All are [feature, row].
    """
    (levels, rows), count = members.shape, len(numbers)
    features = np.concatenate([members, labels, numbers, target])
    gram, known = products(features).astype(float), levels + len(labels)
    gram.ravel()[:: len(gram) + 1] += SINGLE_RIDGE * rows
    own = slice(known, known + count)
    shifts = dposv(gram[:known, :known], gram[:known, own])[1]
    slopes = dposv(gram[own, own] - gram[own, :known].dot(shifts), shifts[:levels].T)[1].T * rows
    weights = np.concatenate([np.zeros((levels, levels)), -slopes.dot(shifts[levels:].T), slopes], axis=1)
    weights[:, :levels] -= np.vecdot(slopes, shifts[:levels])[:, None] / 2  # a constant: each row has one level
    odds = weights.astype(np.float32).dot(features[: own.stop])
    odds -= np.maximum.reduce(odds)
    logs = np.add.reduce(odds * members) - np.log(np.add.reduce(np.exp(odds) * prior))
    # By least squares, the same gain is the drop in the log variance of the target, once the numbers join the labels.
    sums = np.add.reduce(gram[:levels, levels:])
    factor = dpotrf(gram[levels:, levels:] - sums[:, None] * (sums / rows), True)[0][-len(target) :, len(labels) :]
    drop = np.add.reduce(np.log(dpotrf(factor.dot(factor.T))[0].diagonal() / np.abs(factor.diagonal(count))))
    return float(np.add.reduce(np.maximum(logs, -log(rows)), dtype=float) - rows * drop)
