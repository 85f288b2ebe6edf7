"""A column as the default method reads it: by rank as well as on its own scale, and with no odd cells."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from causal_nb.table import Column
from causal_nb.thresholds import LARGEST_TIE, ODD_REACH, SPIKE


class Reading:
    """One column's `values`, with its `odd` cells as gaps, and the `scores` that stand for it in any unit.

    Numbers and ordered levels get their normal scores, and labels stay labels. A column is `smooth` if it is measured
    so finely that its values have a density. Where it is `skipped`, a blank is an answer and not a gap.
    """

    def __init__(self, column: Column, skipped: np.ndarray | None = None):
        self.odd = _odd_cells(column)
        if self.odd.any():
            column = replace(column, values=np.where(self.odd, -1 if column.categorical else np.nan, column.values))
        self.values = self.scores = column
        self.smooth = False
        self.rounding: np.ndarray | None = None  # for each row that shares its value, the step to the next value
        if not column.categorical:
            distinct, level, counts = np.unique(column.seen, return_inverse=True, return_counts=True)
            beside = np.maximum(np.append(counts[1:], 0), np.append(0, counts[:-1]))
            tied = counts.max(initial=0) > LARGEST_TIE * len(level) or (counts > SPIKE * (beside + 1)).any()
            self.smooth = not tied and skipped is None and len(level) > 0
            self.scores = _scored(column, normal_scores(counts)[level])
            if self.smooth and 1 < len(distinct) < len(level):
                gaps, self.seed = np.diff(distinct), int(counts @ np.arange(len(counts), dtype=float))
                steps = np.minimum(np.append(gaps[0], gaps), np.append(gaps, gaps[-1])) * (counts > 1)
                self.rounding = _scored(column, steps[level]).values
        elif column.ordered and len(column.levels) > 2:
            self.scores = _scored(column, normal_scores(column.counts)[column.seen])
        if skipped is not None:
            self.values, self.scores = _answered(self.values, skipped), _answered(self.scores, skipped)


def normal_scores(counts: np.ndarray) -> np.ndarray:
    """For levels in order, with these counts: the mean of a Gaussian over the stretch that each one's rows cover.

    >>> normal_scores(np.array([1, 2, 1])).round(2).tolist()
    [-1.27, 0.0, 1.27]
    """
    rows = max(counts.sum(), 1)
    density = np.exp(-(ndtri(np.append(0, counts.cumsum()) / rows) ** 2) / 2) / (2 * np.pi) ** 0.5
    return (density[:-1] - density[1:]) * rows / np.maximum(counts, 1)


def used_levels(column: Column) -> Column:
    """A category without the levels that no row has."""
    used = column.counts > 0
    codes = np.append(used.cumsum() - 1, -1).astype(np.int16)[column.values]
    return Column(codes, tuple(level for level, occurs in zip(column.levels, used) if occurs) or ("",))


def _scored(column: Column, scores: np.ndarray) -> Column:
    if column.complete:
        return Column(scores)
    values = np.full(len(column.values), np.nan)
    values[column.present] = scores
    return Column(values)


def _odd_cells(column: Column) -> np.ndarray:
    """A level that one row has to itself, or a number that lies far beyond the rest."""
    if column.categorical:
        return np.append((column.counts == 1) & (np.count_nonzero(column.counts > 1) > 1), False)[column.values]
    if (rows := len(column.seen)) < 30:
        return np.zeros(len(column.values), bool)
    low, middle, high = np.sort(column.seen)[[5, rows // 2, rows - 6]].tolist()  # quicker than three partitions
    return np.abs(column.values - middle) > (ODD_REACH * max(high - middle, middle - low) or np.inf)


def _answered(column: Column, skipped: np.ndarray) -> Column:
    """These blanks as a level of their own or, among numbers, as the mean, which has no say in any slope."""
    if column.categorical:
        return Column(np.where(skipped, len(column.levels), column.values), (*column.levels, ""))
    return Column(np.where(skipped, column.seen.sum() / max(len(column.seen), 1), column.values))
