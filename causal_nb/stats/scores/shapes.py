"""A column given its parents, fitted on the rows themselves, so that its noise can have its real shape."""

from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import accumulate, pairwise, starmap
from math import inf, log
from typing import NamedTuple

import numpy as np

from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise, discriminant, heteroscedastic, refined
from causal_nb.stats.samples import variance_of
from causal_nb.stats.scores.features import Features
from causal_nb.stats.scores.logistic import logistic
from causal_nb.stats.scores.readings import used_levels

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
        self._shares, self._codes = lru_cache(32)(self._count_shares), cache(self._code)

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
        (codes, levels), prior = self._codes(child), taken(self._shares(child, labels), rows)
        members = codes[rows] == np.arange(1, levels + 1)[:, None]
        gain = discriminant(members, prior, np.concatenate([target[:0], *held]), np.concatenate(numbers), target)
        spare = levels - 1 - len(target)  # ordered levels paid for one slope only
        return (gain - 1.5 * spare * sum(map(len, numbers))) * features.rows / size

    def _count_shares(self, child: int, labels: tuple[int, ...]) -> np.ndarray:
        """[level, row]: the share of each level of a category, among the rows that have the same labels."""
        strata, count = np.zeros(len(self.features.sample), np.intp), 1
        for codes, levels in map(self._codes, (*labels, child)):
            if count > len(strata):
                occurring, strata = np.unique(strata, return_inverse=True)
                count = len(occurring)
            before, strata, count = strata, strata * (levels + 1) + codes, count * (levels + 1)
        counts = np.bincount(strata, minlength=count).reshape(-1, levels + 1)[:, 1:].T
        shares = counts + counts.sum(axis=1, keepdims=True) / len(strata) + 1e-9
        return (shares / shares.sum(axis=0)).astype(np.float32).take(before, axis=1)

    def _code(self, at: int) -> tuple[np.ndarray, int]:
        """Each row's level among those that occur, from 1 up and with 0 for a gap; and how many those are."""
        column = used_levels(self.features.readings[at].values)
        return column.values[self.features.sample] + 1, len(column.levels)

    def logistic_margins(self, child: int, parents: Curved, costs: Mapping[int, float]) -> dict[int, float]:
        """What some parents add to a category's log likelihood beyond their `costs`, if effects add up on the log odds.

        Those that plainly pay are left out.
        """
        column, rows = self.features.readings[child].values, self.features.complete((child, *parents))
        counts = np.eye(len(column.levels)).take(column.values[self.features.sample[rows]], axis=1)
        design = 3 * np.concatenate([np.ones_like(counts[:1], np.float32), *(inputs := self.inputs(parents, rows))])
        whole, scale, found = logistic(counts, design), self.features.rows / max(counts.shape[1], 1), {}
        for parent, own in zip(parents, starmap(slice, pairwise(accumulate(map(len, inputs), initial=1)))):
            if parent in costs and whole.wald(own) * scale < 2 * costs[parent]:
                loss = whole.likelihood - logistic(counts, np.delete(design, own, axis=0)).likelihood
                found[parent] = loss * scale - costs[parent]
        return found


def taken(features: np.ndarray, rows: Rows) -> np.ndarray:
    return features[:, rows] if isinstance(rows, slice) else features.take(rows, axis=1)
