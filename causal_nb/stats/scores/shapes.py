"""A column given its parents, fitted on the rows themselves, so that its noise can have its real shape."""

from collections.abc import Mapping
from functools import lru_cache
from math import inf, log
from typing import NamedTuple

import numpy as np

from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise, discriminant, heteroscedastic, refined
from causal_nb.stats.samples import variance_of
from causal_nb.stats.scores.features import Features
from causal_nb.stats.scores.logistic import logistic

FEWEST_ROWS = 20  # beyond two for each coefficient
Curved = Mapping[int, bool]  # each parent, and whether its effect may be a curve
Rows = np.ndarray | slice


class Fits(NamedTuple):
    """The log likelihoods of one family."""

    gaussian: float  # as the Gram matrix sees it
    even: Noise  # with noise of any shape
    best: Noise  # and of varying spread, if that was tried


class Shapes:
    """Each column is taken by its scores or, if `raw`, on its own scale. Rows are places in the sample."""

    def __init__(self, features: Features, raw: np.ndarray):
        self.features, self.raw = features, raw.tolist()
        self._shares = lru_cache(32)(self._count_shares)

    def inputs(self, parents: Curved, rows: Rows = slice(None)) -> list[np.ndarray]:
        return [taken(self.features.sampled(at, self.raw[at], curved), rows) for at, curved in parents.items()]

    def fits(
        self, child: int, parents: Curved, rows: Rows, spread: bool, careful: bool, least: float = -inf
    ) -> Fits | None:
        """Of a number; None if the rows are too few, or if the Gaussian log likelihood is under `least`.

        A `careful` fit refines the coefficients of least squares.
        """
        target, inputs = self.features.untied(child)[rows], self.inputs(parents, rows)
        if len(target) < FEWEST_ROWS + 2 * sum(map(len, inputs)):
            return None
        fit = Fit(target, inputs)
        if (gaussian := -len(target) / 2 * log(variance_of(fit.residual))) < least:
            return None
        even = refined(fit, Noise.of(fit.residual)) if careful else Noise.of(fit.residual)
        return Fits(gaussian, even, self._with_spread(even, parents, rows) if spread else even)

    def _with_spread(self, noise: Noise, parents: Curved, rows: Rows) -> Noise:
        """It may grow towards one end of a parent's range, or towards both."""
        lines = self.inputs(dict.fromkeys(parents, False), rows)
        sizes = [np.abs(line) for at, line in zip(parents, lines) if self.features.smooth.item(at)]
        return heteroscedastic(noise, lines + sizes) if parents else noise

    def of_number(self, child: int, parents: Curved, spread: bool, coefficients: np.ndarray | None) -> float:
        """What a number's real noise adds to its Gaussian log likelihood, for all the table's rows.

        A search takes the `coefficients` from the Gram matrix. Without them, the fit is a careful one.
        """
        rows = self.features.complete((child, *parents))
        if coefficients is None:
            fits = self.fits(child, parents, rows, spread, careful=True)
            return (fits.best.likelihood - fits.gaussian) * self.features.rows / len(fits.best.values) if fits else 0.0
        values = self.features.untied(child)
        if parents:
            values = values - coefficients.astype(np.float32).dot(np.concatenate(self.inputs(parents)))
        if len(values := values[rows]) < FEWEST_ROWS + 2 * len(coefficients):
            return 0.0
        even = Noise.of(values)
        gain = self._with_spread(even, parents, rows).likelihood - even.likelihood if spread else 0
        return (even.shape + gain) * self.features.rows / len(values)

    def of_category(self, child: int, parents: Curved) -> float:
        """The same for a category: what its numeric parents really tell about it, less what least squares says."""
        features, labels = self.features, tuple(at for at in parents if self.features.labelled.item(at))
        rows = features.complete((child, *parents))
        target, *held = self.inputs(dict.fromkeys((child, *labels), False), rows)
        numbers = self.inputs({at: curved for at, curved in parents.items() if at not in labels}, rows)
        if (size := target.shape[1]) < FEWEST_ROWS + 2 * sum(map(len, held + numbers)):
            return 0.0
        members, prior = (taken(each, rows) for each in self._shares(child, labels))
        gain = discriminant(members, prior, np.concatenate([target[:0], *held]), np.concatenate(numbers), target)
        spare = len(members) - 1 - len(target)  # ordered levels paid for one slope only
        return (gain - 1.5 * spare * sum(map(len, numbers))) * features.rows / size

    def _count_shares(self, child: int, labels: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """[level, row]: whether the row has this level of a category, and its log share among rows with its labels."""
        column, sample = self.features.readings[child].values, self.features.sample
        strata = np.zeros(len(sample), int)
        for each in (self.features.readings[at].values for at in labels):
            strata = strata * (len(each.levels) + 1) + each.values[sample] + 1
            strata = np.unique(strata, return_inverse=True)[1] if strata.max() > len(sample) else strata
        members = (column.values[sample] == np.flatnonzero(column.counts)[:, None]).astype(np.float32)
        shares = np.array([np.bincount(strata, each) for each in members]) + members.mean(axis=1, keepdims=True) + 1e-9
        return members, np.log(shares / shares.sum(axis=0), dtype=np.float32).take(strata, axis=1)

    def logistic(self, child: int, parents: Curved, also: tuple[int, ...]) -> float:
        """The log likelihood of a category whose parents add up on the log odds, for all the table's rows."""
        column, rows = self.features.readings[child].values, self.features.complete((child, *parents, *also))
        counts = np.eye(len(column.levels))[column.values[self.features.sample[rows]]]
        design = np.concatenate([np.ones((1, len(counts))), *self.inputs(parents, rows)]).T
        return logistic(counts, 3 * design).likelihood * self.features.rows / max(len(counts), 1)


def taken(features: np.ndarray, rows: Rows) -> np.ndarray:
    return features[:, rows] if isinstance(rows, slice) else features.take(rows, axis=1)
