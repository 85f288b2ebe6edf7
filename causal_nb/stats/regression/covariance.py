"""The covariances of all features. With missing cells they are the EM estimate, so that every fit sees all rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from causal_nb.clock import ticking
from causal_nb.stats.arrays import groups, products

RIDGE = 1e-10  # on the diagonal, so that collinear features can still be factorised
CHUNK = 1 << 21  # values held at once
ROUNDS, SETTLED = 20, 0.15  # EM ends after so many rounds, or at one that moves by this share of a standard error


class Gaps(NamedTuple):
    """Rows that miss equally many features. They are 0 where they miss one."""

    features: np.ndarray  # [row, feature]
    missing: np.ndarray  # [pattern, the features that it misses]
    pattern: np.ndarray  # of each row
    counts: np.ndarray  # how many of the table's rows have each pattern


def covariances(blocks: Iterable[np.ndarray], ridge: float = RIDGE) -> np.ndarray:
    """Each block is some of the rows, as [feature, row], with NaN for a gap. Features must be near a standard scale."""
    complete, gappy, rows = np.zeros(()), list[Gaps](), 0
    for block in ticking(blocks):
        features = np.concatenate([block, np.ones((1, block.shape[1]))])  # the ones carry the means
        if (incomplete := np.isnan(block.sum(axis=0))).any():
            gappy += by_pattern(features.T[incomplete])
            features = features.compress(~incomplete, axis=1)
        complete, rows = complete + products(features), rows + block.shape[1]
    moments = expectation_maximisation(complete, gappy, rows) if gappy else complete / rows
    return moments[:-1, :-1] - np.outer(moments[-1, :-1], moments[-1, :-1]) + ridge * np.eye(len(moments) - 1)


def by_pattern(features: np.ndarray) -> Iterator[Gaps]:
    """EM needs only the products of a pattern's rows, so a few rows with the same products stand in for many."""
    gaps, width = np.isnan(features), features.shape[1]
    features[gaps] = 0
    sizes, keys = gaps.sum(axis=1), gaps @ np.random.default_rng(0).integers(1 << 30, size=width).astype(float)
    _, pattern, counts = np.unique(keys, return_inverse=True, return_counts=True)
    common = counts[pattern] > np.clip(CHUNK / 32 / sizes**2.0, 4, 2 * width)  # worth a group of their own
    for group in groups(sizes, np.where(common, pattern, -1)):
        size, alike = sizes.item(group[0]), common.item(group[0])
        for rows in np.array_split(group, 1 if alike else min(len(group), len(group) * size**2 // CHUNK + 1)):
            _, first, own, counts = np.unique(keys[rows], True, True, True)
            some = qr(features[rows], mode="raw")[1] if alike and len(rows) > 2 * width else features[rows]
            yield Gaps(some, gaps[rows[first]].nonzero()[1].reshape(-1, size), own[: len(some)], counts)


def expectation_maximisation(complete: np.ndarray, gappy: list[Gaps], rows: int) -> np.ndarray:
    """The mean products of the features (Dempster, Laird and Rubin, JRSS-B 1977), from those of the complete rows."""
    unit = np.eye(len(complete))
    steady = unit * (1e-7 + min(1, 0.1 * (len(unit) / rows) ** 2))
    # Where the gaps have one pattern, a single round from the complete rows gives the answer.
    moments = complete / complete[-1, -1] if complete[-1, -1] > 4 * len(unit) else pairwise(complete, gappy)
    # The more is missing, the further EM's steps fall short. Going on by a ratio keeps the matrix positive definite.
    overshoot = min(3 * sum(gaps.counts.sum() * gaps.missing.shape[1] for gaps in gappy) / rows / len(unit), 0.7)
    for _ in range(ROUNDS):
        precision, sums = np.linalg.inv(moments + steady), complete.copy()
        for gaps in ticking(gappy):
            add_expected(gaps, precision, sums)
        step = (found := sums / rows) - moments
        relative = precision @ step
        if np.vdot(relative, relative.T) * rows < (SETTLED * len(unit)) ** 2:
            break
        moments = found + overshoot * (step + step @ relative)
    return found


def pairwise(complete: np.ndarray, gappy: list[Gaps]) -> np.ndarray:
    """A start: each mean product from the rows that have both features, made positive definite."""
    sums, counts = complete.copy(), complete[-1, -1] + np.zeros_like(complete)
    for gaps in ticking(gappy):
        present = np.ones((len(gaps.counts), len(complete)))
        np.put_along_axis(present, gaps.missing, 0, axis=1)
        sums += gaps.features.T @ gaps.features
        counts += present.T * gaps.counts @ present
    spreads, axes = np.linalg.eigh(sums / np.maximum(counts, 1))
    return axes * np.maximum(np.abs(spreads), -spreads[0]) @ axes.T


def add_expected(gaps: Gaps, precision: np.ndarray, sums: np.ndarray) -> None:
    """The E step: add the products that these rows are expected to have, given what they show."""
    features, at = gaps.features.copy(), gaps.missing[gaps.pattern]
    at += np.arange(0, features.size, len(precision))[:, None]
    cells = gaps.missing[:, :, None] * len(precision) + gaps.missing[:, None]
    left = np.linalg.inv(precision.take(cells))  # the covariance of the gaps, given the rest of their row
    pull = (features @ precision).take(at)
    features.put(at, -(pull @ left[0] if len(left) == 1 else left[gaps.pattern] @ pull[:, :, None]))
    sums += features.T @ features
    np.add.at(sums.reshape(-1), cells.ravel(), (left * gaps.counts[:, None, None]).ravel())
