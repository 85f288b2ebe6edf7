"""A categorical score in which each parent may simply add its own effect to the child's log odds."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.linalg.lapack import dpotrf, dpotrs, dtrtrs

from causal_nb.stats.arrays import groups
from causal_nb.stats.scores.categorical import Dirichlet
from causal_nb.stats.scores.families import Families
from causal_nb.stats.scores.local import LocalScore

SPREAD = 1.5  # the prior's standard deviation for an effect on the log odds; twice that for the intercept
MOST_WEIGHTS = 100
MOST_SETTINGS = 5000
HOPELESS = 8  # a sum this far behind the table misses an interaction, which one more parent will not mend
CLOSE = 2  # an estimate this close to a gain is replaced by a full fit


class Sum(NamedTuple):
    """A multinomial logistic regression on the settings of the parents that occur. Weights have a standard prior."""

    evidence: float  # the log marginal likelihood, by Laplace's approximation
    settings: np.ndarray
    design: np.ndarray  # [setting, feature]
    chances: np.ndarray  # [setting, level of the child]
    variances: np.ndarray  # [setting, contrast × contrast] of the child
    curvature: np.ndarray  # the Cholesky factor of the log posterior's
    unfinished: np.ndarray  # the step that was too small to take


@cache
def contrasts(levels: int) -> np.ndarray:
    """Orthonormal, so that the prior treats all levels alike."""
    return helmert(levels).T


class TableOrSum(LocalScore):
    """The chance of the data under a full table plus that under a sum, which needs far fewer rows for each parent."""

    name = "table-or-sum"
    restarts, effort = 0, 5

    def __init__(self, tables: Dirichlet):
        super().__init__(tables.table)
        self.tables, self.tally, self.cost = tables, tables.tally, tables.cost
        self._sum = lru_cache(1024)(self._fit)

    def lead(self, child: int, parents: tuple[int, ...]) -> float:
        """How much better a sum explains the child than a table does."""
        return self._summed(child, parents) - self.tables(child, [parents]).item()

    def __call__(self, child: int, parent_sets: Sequence[tuple[int, ...]]) -> np.ndarray:
        sums = [self._summed(child, parents) if len(parents) > 1 else -np.inf for parents in parent_sets]
        return np.logaddexp(self.tables(child, parent_sets), sums)

    def grown(self, child: int, parents: tuple[int, ...], extras: Sequence[int]) -> np.ndarray:
        scores, columns, levels = self.tables.grown(child, parents, extras), np.array(extras, int), self.tally.levels
        fit = self._sum(child, parents) if parents else None
        if fit is None or (lead := self.lead(child, parents)) < -HOPELESS:
            return scores
        small = (len(fit.curvature) + (levels[columns] - 1) * (levels[child] - 1) <= MOST_WEIGHTS).nonzero()[0]
        sums, own = np.full(len(extras), -np.inf), self._summed(child, parents)
        for at, tables in self.tally.grown(child, parents, columns[small]) if len(small) else ():
            sums[small[at]] = own - self.cost + _one_step(fit, tables)
        for close in (sums > own - min(lead, 0) - CLOSE).nonzero()[0].tolist():
            sums[close] = self._summed(child, tuple(sorted((*parents, extras[close]))))
        return np.logaddexp(scores, sums)

    def _summed(self, child: int, parents: tuple[int, ...]) -> float:
        fit = self._sum(child, parents)
        return fit.evidence - self.cost * len(parents) if fit else -np.inf

    def _fit(self, child: int, parents: tuple[int, ...]) -> Sum | None:
        tally, levels = self.tally, self.tally.levels.tolist()
        strata, count = tally.strata(parents)
        weights = (1 + sum(levels[parent] - 1 for parent in parents)) * (levels[child] - 1)
        if weights > MOST_WEIGHTS or count > MOST_SETTINGS:
            return None
        example = np.full(count, -1)
        example[strata] = np.arange(tally.rows)
        settings = (example >= 0).nonzero()[0]
        features = [contrasts(levels[parent])[tally.codes[parent][example[settings]]] for parent in parents]
        design = SPREAD * np.column_stack([np.full(len(settings), 2.0), *features])
        return _newton(tally.family(child, parents).counts[settings, :, 0], design, settings)


def _newton(counts: np.ndarray, design: np.ndarray, settings: np.ndarray) -> Sum:
    """The weights at the peak of the posterior. A step that overshoots is halved."""
    basis, sizes = contrasts(counts.shape[1]), counts.sum(axis=1, keepdims=True)
    shape = (design.shape[1], basis.shape[1])
    step, best, prior = np.zeros(shape), -np.inf, np.eye(shape[0] * shape[1])
    weighted = design.T * (sizes.T / len(basis))  # the first guess: a ridge fit to the log counts
    weights = np.linalg.solve(weighted @ design + np.eye(shape[0]), weighted @ np.log(counts + 0.3) @ basis)
    design_pairs, basis_pairs = _pairs(design), _pairs(basis)
    while True:
        odds = design @ (weights @ basis.T)
        odds -= np.logaddexp.reduce(odds, axis=1, keepdims=True)
        if (height := np.vdot(counts, odds) - np.vdot(weights, weights) / 2) < best:
            step /= 2
            weights -= step
            continue
        best, chances = height, np.exp(odds)
        variances = chances @ basis_pairs - _pairs(chances @ basis)
        blocks = (design_pairs.T @ (variances * sizes)).reshape(shape[0], *shape, -1)
        curvature = dpotrf(blocks.transpose(0, 2, 1, 3).reshape(prior.shape) + prior, lower=True)[0]
        slope = (design.T @ (counts - sizes * chances) @ basis - weights).ravel()
        step = dpotrs(curvature, slope, lower=True)[0].reshape(shape)
        if (left := slope @ step.ravel() / 2) < 0.02:
            evidence = best + left - np.log(curvature.diagonal()).sum()
            return Sum(evidence, settings, design, chances, variances, curvature, step.ravel())
        weights += step


def _one_step(fit: Sum, tables: Families) -> np.ndarray:
    """What each table's own parent would add to the evidence, estimated by one Newton step from the fit without it."""
    counts = tables.counts[fit.settings]
    sizes, (settings, levels, width), free = SPREAD * counts.sum(axis=1), counts.shape, counts.shape[1] - 1
    slopes = (SPREAD * counts.sum(axis=0).T - sizes.T @ fit.chances) @ contrasts(levels)
    own = SPREAD * (sizes.T @ fit.variances).reshape(width, free, free)
    shared = (fit.design[:, :, None] * fit.variances[:, None]).reshape(settings, -1).T @ sizes
    shared = shared.reshape(len(fit.curvature), -1)
    slopes -= (fit.unfinished @ shared).reshape(free, width).T
    shared = dtrtrs(fit.curvature, shared, lower=True)[0].reshape(-1, free, width).T
    widths, gains = np.diff(tables.starts, append=width), np.empty(len(tables.starts))
    for at in groups(widths):
        places, size = tables.starts[at, None] + np.arange(widths[at[0]]), widths[at[0]] * free
        known, slope = shared[places].reshape(len(at), size, -1), slopes[places].reshape(len(at), size, 1)
        diagonal = (own[places][:, :, :, None] * np.eye(widths[at[0]])[:, None, :, None]).reshape(len(at), size, size)
        curvature = diagonal - known @ known.transpose(0, 2, 1) + np.eye(size)
        gains[at] = (np.linalg.solve(curvature, slope) * slope).sum(axis=(1, 2)) - np.linalg.slogdet(curvature)[1]
    return gains / 2


def _pairs(matrix: np.ndarray) -> np.ndarray:
    """The products of every two entries of each row."""
    return (matrix[:, :, None] * matrix[:, None]).reshape(len(matrix), -1)
