"""Do the rows follow one another in time, or have they only been sorted or stacked?"""

import numpy as np

from causal_nb.table.model import Table
from causal_nb.table.series import by_chance, centred, earlier_rows, find_clocks, standard_scores

GLANCE, ROWS, COLUMNS = 500, 2000, 60  # that are looked at
FAR = 8  # rows
SHORTEST_STRETCH = 6
MEMORY = 0.3  # two columns with this autocorrelation add a fifth to the variance of their correlation
ROUGHNESS = 0.5  # between neighbours, as a share of that between far rows: an autocorrelation of about 0.4


def autocorrelated(table: Table, keys: list[str]) -> bool:
    """For rows whose time is known: whether two columns follow their own past, which can make them look linked."""
    table = table.take(slice(5 * ROWS))
    skipped, earlier = {*keys, *find_clocks(table)}, earlier_rows(table, 1)
    if len(columns := [table[name] for name in table.names if name not in skipped][:COLUMNS]) < 2:
        return False
    values = centred(standard_scores(columns, ranks=True), table.groups)
    now, before = values[:, earlier >= 0], values[:, earlier[earlier >= 0]]
    memory = 2 * (now * before).sum(axis=1) / ((now**2 + before**2).sum(axis=1) + 1e-6)
    return int((memory > max(MEMORY, by_chance(len(columns)) / max(now.shape[1], 1) ** 0.5)).sum()) > 1


def wanders(table: Table) -> bool:
    """With only the order to go by: whether two columns have noise that carries over from one row to the next.

    Neighbouring rows are then more alike than rows a little further apart, which sorting and stacking do not bring
    about. Rows are compared by second differences, which a smooth trend does not reach, and less what the other
    columns explain, as those may have set the order.
    """
    columns = list(table.columns.values())
    if _sticky(np.array([column.values[:GLANCE] for column in columns], float)) < 2:
        return False
    values = np.array([np.where(column.present[:ROWS], column.values[:ROWS], np.nan) for column in columns])
    labels = np.array([column.categorical for column in columns])
    rows, stretch, rising = _stretches(values, labels, table.groups)
    far = int(np.clip(_length(stretch) / 3, 2, FAR))
    middle = far + np.flatnonzero(stretch[2 * far :] == stretch[: -2 * far])
    judged = ~rising & (labels if labels.all() else ~labels & _drifts(np.diff(values[:, rows])[:, middle]))
    if len(middle) < 20 or judged.sum() < 2:
        return False
    picked = np.argsort(~judged, kind="stable")[: min(COLUMNS, len(middle) // 10)]
    ranks = standard_scores([columns[at] for at in picked], True, rows)
    near, apart = (_left_over(ranks[:, middle - k] - 2 * ranks[:, middle] + ranks[:, middle + k]) for k in (1, far))
    serial = judged[picked] & (
        near < apart * min(ROUGHNESS, np.exp(-by_chance(len(picked)) * (6 / len(middle)) ** 0.5))
    )
    if labels.all() or rising.any():  # a few columns may just follow the region, or the column that rises
        return int((serial & (apart > 0.01)).sum()) > max(1, int(judged[picked].sum()) / 3)
    return int(serial.sum()) > 1


def _sticky(values: np.ndarray) -> int:
    """How many columns tend to stay on one side of their median. This clears most tables at a glance."""
    sides = np.sign(np.nan_to_num(values - np.sort(values[:, ::8])[:, values.shape[1] // 16, None]))
    sides -= sides.mean(axis=1, keepdims=True)
    return int((np.vecdot(sides[:, 1:], sides[:, :-1]) > MEMORY / 2 * np.vecdot(sides, sides)).sum())


def _stretches(values: np.ndarray, labels: np.ndarray, groups: np.ndarray | None) -> tuple[np.ndarray, ...]:
    """The rows to compare, and the stretch of each: rows that tie in every column by which the table is sorted.

    Columns that rise or fall with few ties are returned instead, because a population does that in a series too.
    """
    tied = whole = np.ones(values.shape[1] - 1, bool) if groups is None else np.diff(groups[:ROWS]) == 0
    while (keys := _sort_keys(values, labels, tied)).any():
        finer = tied & (np.diff(np.nan_to_num(values[keys], nan=1e300)) == 0).all(axis=0)
        if tied is whole and _length(_numbered(finer)) < SHORTEST_STRETCH:
            return (rows := np.flatnonzero(np.append(True, ~finer))), _numbered(whole)[rows], keys
        tied = finer
    return np.arange(values.shape[1]), _numbered(tied), keys


def _numbered(tied: np.ndarray) -> np.ndarray:
    return np.append(0, (~tied).cumsum())


def _sort_keys(values: np.ndarray, labels: np.ndarray, tied: np.ndarray) -> np.ndarray:
    """The columns that are in order within each stretch of tied rows. Labels need only keep together."""
    steps = np.diff(values)[:, tied]
    rises, falls = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1)
    keys, stretch = (rises == 0) != (falls == 0), _numbered(tied)
    most = (stretch[-1] + 1) * np.fmax.reduce(values, axis=1)
    for at in np.flatnonzero(labels & ~keys & (rises > 0) & (rises + falls <= most)):
        cells = (stretch + 1j * values[at])[~np.isnan(values[at])]
        keys[at] = len(np.unique(cells)) == 1 + np.count_nonzero(np.diff(cells))
    return keys


def _drifts(steps: np.ndarray) -> np.ndarray:
    """The columns that neither stay put for blocks of rows, nor sweep through a range again and again."""
    rises, falls, steps = (steps > 0).sum(axis=1), (steps < 0).sum(axis=1), np.nan_to_num(steps, nan=1e-300)
    sweeps = (np.maximum(rises, falls) > 5 * np.minimum(rises, falls)) & (
        2 * abs(steps.sum(axis=1)) < abs(steps).sum(axis=1)
    )
    return (rises + falls > (steps == 0).sum(axis=1)) & ~sweeps


def _length(stretch: np.ndarray) -> float:
    """Of the stretch that a typical row is in."""
    sizes = np.bincount(stretch)
    return sizes @ sizes / sizes.sum()


def _left_over(values: np.ndarray) -> np.ndarray:
    """Each column's mean square, given all the others."""
    return 1 / np.linalg.inv(values @ values.T / values.shape[1] + 1e-9 * np.eye(len(values))).diagonal()
