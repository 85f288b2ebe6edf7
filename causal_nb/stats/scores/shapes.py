"""A column given its parents, fitted on the rows themselves, so that its noise can have its real shape."""

from collections.abc import Mapping
from math import inf, log
from typing import NamedTuple

import numpy as np

from causal_nb.stats.entropy import negentropy
from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise, discriminant, heteroscedastic, likeliest, refined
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

    def inputs(self, parents: Curved, rows: Rows = slice(None)) -> list[np.ndarray]:
        found = [self.features.sampled(at, self.raw[at], curved) for at, curved in parents.items()]
        return [each[:, rows] if isinstance(rows, slice) else each.take(rows, 1) for each in found]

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
        even = best = refined(fit, Noise.of(fit.residual)) if careful else Noise.of(fit.residual)
        if spread and parents:  # it may grow towards one end of a parent's range, or towards both
            lines = self.inputs(dict.fromkeys(parents, False), rows)
            sizes = [np.abs(line) for at, line in zip(parents, lines) if self.features.smooth[at]]
            best = likeliest(even, heteroscedastic(Fit(target, lines + sizes), even))
        return Fits(gaussian, even, best)

    def beyond_gaussian(self, child: int, parents: Curved, spread: bool, careful: bool) -> float:
        """What a number's real noise adds to its Gaussian log likelihood, for all the table's rows."""
        fits = self.fits(child, parents, self.features.complete((child, *parents)), spread, careful)
        return (fits.best.likelihood - fits.gaussian) * self.features.rows / len(fits.best.values) if fits else 0.0

    def of_noise(self, child: int, parents: Curved, coefficients: np.ndarray) -> float:
        """The same for an even spread, where the Gram matrix has given the coefficients. A search asks this most."""
        noise = self.features.untied(child)
        if parents:
            noise = noise - coefficients.astype(np.float32).dot(np.concatenate(self.inputs(parents)))
        noise = noise[self.features.complete((child, *parents))]
        enough = len(noise) >= FEWEST_ROWS + 2 * len(coefficients)
        return negentropy(noise) * self.features.rows / len(noise) if enough else 0.0

    def of_category(self, child: int, parents: Curved) -> float:
        """The same for a category: what its numeric parents really tell about it, less what least squares says."""
        features, rows = self.features, self.features.complete((child, *parents))
        labels = {at: False for at in parents if features.labelled[at]}
        held, numbers = (
            self.inputs(labels, rows),
            self.inputs({x: parents[x] for x in parents if x not in labels}, rows),
        )
        column, target = features.readings[child].values, features.sampled(child, False, False)[:, rows]
        if (size := target.shape[1]) < FEWEST_ROWS + 2 * sum(map(len, held + numbers)):
            return 0.0
        strata = np.zeros(size, int)
        for each in (features.readings[at].values for at in labels):
            strata = strata * len(each.levels) + each.values[features.sample[rows]]
            strata = np.unique(strata, return_inverse=True)[1] if strata.max() > size else strata
        of_numbers, of_labels = (np.concatenate([np.empty((0, size)), *blocks]) for blocks in (numbers, held))
        found = discriminant(column.values[features.sample[rows]], of_numbers, of_labels, strata)
        gain = found.shape
        if spare := np.count_nonzero(column.counts) - 1 - len(target):  # ordered levels, which paid for one slope
            fitted = np.log(Fit(target[0], held).residual.var() / Fit(target[0], held + numbers).residual.var())
            gain = found.likelihood - size / 2 * fitted - 1.5 * spare * len(numbers)
        return gain * features.rows / size

    def logistic(self, child: int, parents: Curved, also: tuple[int, ...]) -> float:
        """The log likelihood of a category whose parents add up on the log odds, for all the table's rows."""
        column, rows = self.features.readings[child].values, self.features.complete((child, *parents, *also))
        counts = np.eye(len(column.levels))[column.values[self.features.sample[rows]]]
        design = np.concatenate([np.ones((1, len(counts))), *self.inputs(parents, rows)]).T
        return logistic(counts, 3 * design).likelihood * self.features.rows / max(len(counts), 1)
