"""A panel as a table: what is constant within a group is taken out, so that rows compare a group only with itself."""

import numpy as np
from scipy.special import chdtrc

from causal_nb.clock import ticking
from causal_nb.table.model import Column, Table
from causal_nb.table.redundancy import linear_relations
from causal_nb.table.series import by_chance, standard_scores

INFLATION = 0.25  # groups matter where they add this share to the variance of a correlation


def within_groups(table: Table, called: str) -> tuple[Table, dict[str, str]]:
    """Each column as deviations from its group's mean, in one row fewer for each group but one.

    Rows are sorted by group, and the last of each is folded into the others by a reflection. One row is then unfolded
    for the table as a whole, because every method takes out a mean of its own. That keeps each sum of products of the
    deviations, and leaves as many degrees of freedom as a regression with fixed effects has.
    Also returns the columns of which nothing is left, each with its reason.
    """
    assert table.groups is not None
    _, group, sizes = np.unique(table.groups, return_inverse=True, return_counts=True)
    last = (sizes.cumsum() - 1)[group]
    rows = np.flatnonzero(last != np.arange(table.rows))

    def deviations(values: np.ndarray) -> np.ndarray:
        present = ~np.isnan(values)
        counts = np.bincount(group, present)[group]
        apart = values - np.bincount(group, np.where(present, values, 0))[group] / counts.clip(1)
        apart[np.abs(apart) < 1e-12 * np.abs(values)] = 0  # rounding
        folded = np.where(counts > 1, apart - np.nan_to_num(apart[last]) / (1 + np.sqrt(counts)), np.nan)[rows]
        root = np.sqrt(np.count_nonzero(~np.isnan(folded)) + 1)
        extra = -np.nansum(folded) / root
        return np.append(folded + extra / (1 + root), extra)

    features = {
        name: np.array([*map(deviations, _as_numbers(column))]) for name, column in ticking(table.columns.items())
    }
    varying = {name: block for name, block in features.items() if np.nan_to_num(block).any()}
    columns = {name: Column(_contrast(name, varying), note=f"less its mean in each {called}") for name in varying}
    aside = dict.fromkeys(features.keys() - varying, f"it is constant within each {called}")
    aside |= {name: f"within each {called}, {why}" for name, why in linear_relations(columns).items()}
    fewer = table.take(np.append(rows, table.rows - 1))
    return fewer.changed(columns=fewer.columns | columns), aside


def _as_numbers(column: Column) -> np.ndarray:
    """[feature, row]: the column's amounts, its places in an order, or an indicator of each label."""
    if column.numeric:
        return column.numbers()[None]
    if column.ordered or len(column.levels) == 2:
        return np.where(column.present, column.values, np.nan)[None]
    return np.where(column.present, column.values == np.arange(len(column.levels))[:, None], np.nan)


def _contrast(name: str, features: dict[str, np.ndarray]) -> np.ndarray:
    """One number for a column of labels: the mix of them that another column clearly follows, or else varies most."""
    if len(block := features[name]) == 1:
        return block[0]
    sizes, own = _directions(block)
    best, least = own[:, 0], 0.01 / len(features)
    for other in ticking(sorted(features.keys() - {name})):
        theirs = _directions(features[other])[1]
        mixes, correlations, _ = np.linalg.svd(own.T @ theirs)
        if (p := chdtrc(own.shape[1] * theirs.shape[1], len(own) * correlations @ correlations)) < least:
            best, least = own @ mixes[:, 0], p
    return np.where(np.isnan(block[0]), np.nan, best * sizes[0])


def _directions(block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The principal components that vary: their sizes, and orthonormal scores as [row, component]."""
    scores, sizes, _ = np.linalg.svd(np.nan_to_num(block).T, full_matrices=False)
    return sizes, scores[:, sizes > 1e-8 * sizes[0]]


def clustered(table: Table, group: np.ndarray, skip: list[str]) -> int:
    """How many columns are clearly alike within the groups, by enough to matter. -1 is no group.

    Each group is compared with the next, so that a number which merely has a smooth effect is not taken for an ID.
    """
    rows, names = np.flatnonzero(group >= 0), [name for name in table.names if name not in skip]
    _, group, sizes = np.unique(group[rows], return_inverse=True, return_counts=True)
    if not names or not 1 < len(sizes) < len(rows):
        return 0
    count, typical = 0, sizes @ sizes.astype(float) / len(rows)
    for values in standard_scores([table[name] for name in names], True, rows):
        means = np.bincount(group, values) / sizes
        within = ((values - means[group]) ** 2).sum() / (len(rows) - len(sizes)) + 1e-12
        between = np.mean(np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1]))
        share = (between - within) / (between + (sizes.mean() - 1) * within)  # the intraclass correlation
        error = (3 / len(sizes) + 2 / (len(rows) - len(sizes))) ** 0.5  # of the log of the ratio
        count += between > within * np.exp(error * by_chance(len(names))) and share**2 * (typical - 1) > INFLATION
    return count
