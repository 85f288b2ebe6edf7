"""Likelihoods that let the noise have any shape."""

from math import log
from typing import NamedTuple

import numpy as np

from causal_nb.stats.entropy import log_density, negentropy
from causal_nb.stats.regression.fit import Fit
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
        shape = negentropy(values)
        return cls(values, shape - len(values) / 2 * log(variance_of(values)), shape)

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
        terms = np.ones((len(powers) + 1, len(room)))
        for power in powers:
            terms[power] = terms[power - 1] * best.values / room
        slopes = powers * (terms[:-1] @ ((1 - np.abs(terms[1])) / room))
        terms = terms[1:] - terms[1:].mean(axis=1, keepdims=True)
        weights = np.linalg.solve(terms @ terms.T + 1e-9 * np.eye(len(terms)), slopes)
        step = fit.project(weights @ terms) * len(room) / (weights @ slopes)
        best = likeliest(best, Noise.of(best.values - step))
    return best


def heteroscedastic(fit: Fit, noise: Noise) -> Noise:
    """The same noise, over a spread that varies with the fit's features."""
    sizes = np.abs(noise.values)
    spread = np.maximum(fit.project(sizes) / (sizes.mean() + 1e-12), 0.25)
    even, logs = Noise.of(noise.values / spread), np.log(spread)
    return even._replace(log_spread=logs).less(logs.sum() + len(fit.features) - 1 + SPREAD_FEE)


def discriminant(codes: np.ndarray, numbers: np.ndarray, labels: np.ndarray, strata: np.ndarray) -> Noise:
    """What some `numbers` add to the log likelihood of a category, beyond its shares in each stratum.

    By Bayes' rule, taking them as Gaussian about a sum of shifts by the category and by the strata's `labels`.
    """
    rows, members = len(codes), codes == np.flatnonzero(np.bincount(codes))[:, None]
    if not len(numbers):
        return Noise(np.zeros(rows), 0.0, 0.0)
    shares = np.array([np.bincount(strata, member) for member in members]) + members.mean(axis=1, keepdims=True)
    prior = (shares / shares.sum(axis=0)).take(strata, axis=1)
    known = np.vstack([np.ones(rows), labels])
    both = np.vstack([members, numbers])
    both -= np.linalg.solve(known @ known.T + 1e-7 * np.eye(len(known)), known @ both.T).T @ known
    groups, numbers = both[: len(members)], both[len(members) :]
    shifts = np.linalg.solve(groups @ groups.T + 1e-7 * np.eye(len(groups)), groups @ numbers.T)
    noise, ridge = numbers - shifts.T @ groups, 1e-6 * np.eye(len(numbers))
    within = noise @ noise.T / rows + ridge
    slopes = np.linalg.solve(within, shifts.T).T
    odds = slopes @ (noise + shifts.T @ members) - (slopes * shifts).sum(axis=1, keepdims=True) / 2
    odds = prior * np.exp(odds - odds.max(axis=0))
    ratios = (odds * members).sum(axis=0) / odds.sum(axis=0) / (prior * members).sum(axis=0)
    logs = np.log(np.maximum(ratios, 1 / rows))
    gaussian = rows / 2 * (np.linalg.slogdet(numbers @ numbers.T / rows + ridge)[1] - np.linalg.slogdet(within)[1])
    return Noise(logs, float(logs.sum()), float(logs.sum() - gaussian))
