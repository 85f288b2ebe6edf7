"""A series as a table: earlier values as further columns."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

import numpy as np

from causal_nb.clock import ticking
from causal_nb.errors import DataError
from causal_nb.table.model import Column, Table
from causal_nb.table.ordering import shares_below

MOST_LAGS = 3  # unless the user asks for more
WEAKEST_LAG = 0.1  # a smaller partial correlation is not worth another copy of every column
TREND = 4.5  # standard errors; a random walk hardly ever mimics so clear a trend (Dickey and Fuller, 1981)
Lags = dict[str, tuple[str, int]]  # each new node's column and lag


def earlier_rows(table: Table, lag: int) -> np.ndarray:
    """For each row, the one of its group that lies `lag` steps earlier, or -1. Rows are sorted by group and time."""
    assert table.times is not None
    keys = table.times if table.groups is None else table.groups * (table.times.max() + lag + 1) + table.times
    found = keys.searchsorted(keys - lag)
    return np.where(keys[found] == keys - lag, found, -1)


def every_lag(table: Table, lags: int) -> Lags:
    """Each column at each lag up to this one. A clock needs none."""
    names = [name for name in table.names if name not in table.clocks]
    return {f"{name}[t-{lag}]": (name, lag) for lag in range(1, lags + 1) for name in names}


def with_lags(table: Table, lagged: Lags) -> Table:
    """Add these earlier values as columns, and keep the rows that have them all."""
    if taken := sorted(lagged.keys() & {*table.order}):
        raise DataError(f"The table already has a column named {taken[0]!r}.", "Rename it, or leave it out.")
    earlier = {lag: earlier_rows(table, lag) for lag in {0, *(lag for _, lag in lagged.values())}}
    rows = np.flatnonzero(np.min([*earlier.values()], axis=0) >= 0)
    present = table.take(rows)
    past = {
        node: replace(table[name], values=table[name].values[earlier[lag][rows]])
        for node, (name, lag) in ticking(lagged.items())
    }
    return present.changed(columns=present.columns | past, order=[*table.order, *past], lagged=lagged)


def find_clocks(table: Table) -> list[str]:
    """The columns that only count time, as an age, an hour of the day or a weekday does."""
    earlier = earlier_rows(table, 1)
    rows = np.flatnonzero(earlier >= 0)[:1000]

    def is_clock(column: Column) -> bool:
        now, before = column.values[rows], column.values[earlier[rows]]
        changes = (now - before)[now != before]
        if len(changes) < 10 or np.isnan(changes).all():
            return False
        cyclic = len(set(zip(now.tolist(), before.tolist()))) == len(set(before.tolist())) < len(rows) / 3
        return cyclic or np.nanmax(changes) - np.nanmin(changes) < 1e-9 * np.nanmax(np.abs(changes))

    return [name for name, column in table.columns.items() if is_clock(column)]


def useful_lags(table: Table) -> Lags:
    """Each column one step back, and further back where that clearly helps to predict some column."""
    kept, present = every_lag(table, MOST_LAGS), [name for name in table.names if name not in table.clocks]
    longest = with_lags(table, kept)
    if (spare := longest.rows - len(kept)) < max(table.rows / 3, 20) or not kept:
        return every_lag(table, 1)
    least = max(WEAKEST_LAG, ((log(longest.rows) + 4 * log(len(present))) / spare) ** 0.5)  # the BIC's, for every pair
    for lag in range(MOST_LAGS, 1, -1):
        told = np.abs(_partial_correlations(longest, present, [*kept], table.clocks)).max(axis=0)
        kept = {node: of for (node, of), size in zip(kept.items(), told) if of[1] != lag or size > least}
    return kept


def has_trend(table: Table, clock: str) -> bool:
    """Whether some column follows the clock, beyond what its own past accounts for."""
    for name in ticking(set(table.names).difference(table.lagged, table.clocks)):
        past = [node for node, (of, _) in table.lagged.items() if of == name]
        share = _partial_correlations(table, [name], [clock], past).item() ** 2
        if share * (table.rows - len(past) - 2) > TREND**2 * (1 - share):
            return True
    return False


def _partial_correlations(table: Table, effects: list[str], causes: list[str], given: list[str]) -> np.ndarray:
    """[effect, cause], given the other causes too."""
    values = centred(standard_scores([table[name] for name in (*effects, *causes, *given)]), table.groups)
    stretches, count = np.array_split(values, values.size // 10**6 + 1, axis=1), len(effects)
    products = sum(part @ part.T for part in ticking(stretches)) / table.rows + 1e-9 * np.eye(len(values))
    inverse = np.linalg.inv(products[count:, count:])
    slopes = products[:count, count:] @ inverse
    left = (products.diagonal()[:count] - np.vecdot(slopes, products[:count, count:])).clip(1e-12)[:, None]
    return (slopes / np.sqrt(slopes**2 + left * inverse.diagonal()))[:, : len(causes)]


def by_chance(columns: int) -> float:
    """The standard errors that two of so many columns hardly ever reach."""
    return 1 + (2 * log(columns)) ** 0.5


def centred(values: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """[column, row], less each group's mean."""
    if groups is None:
        return values
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    return values - np.array([np.bincount(group, each) / sizes for each in ticking(values)])[:, group]


def standard_scores(
    columns: Sequence[Column], ranks: bool = False, rows: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """As [column, row], with 0 in the gaps. A label counts as its code, which serves to detect dependence."""
    found = np.zeros((len(columns), len(columns[0].values[rows])))
    for column, scores in ticking(zip(columns, found)):
        present = column.present[rows]
        seen = column.values[rows][present].astype(float)
        seen = shares_below(seen) if ranks else seen
        seen -= seen.sum() / max(len(seen), 1)
        scores[present] = seen / max((seen @ seen / len(scores)) ** 0.5, 1e-300)
    return found
