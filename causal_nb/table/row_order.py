"""Do the rows follow one another in time, or have they only been sorted or stacked?"""

import numpy as np

from causal_nb.table.model import Table
from causal_nb.table.series import by_chance, centred, earlier_rows, find_clocks, standard_scores

GLANCE, ROWS, COLUMNS = 500, 2000, 60  # that are looked at

FAR, FARTHEST = 8, 64  # rows apart; the second sees a slow drift under much noise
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
    if _sticky(np.array([column.values[:GLANCE] for column in columns])) < 2:
        return False
    values = np.array([np.where(column.present[:ROWS], column.values[:ROWS], np.nan) for column in columns])
    labels = np.array([column.categorical for column in columns])
    if _grow(np.diff(values[~labels][:COLUMNS])):
        return True
    rows, stretch, rising = _stretches(values, labels, table.groups)
    judged = ~rising & (
        labels if labels.all() else ~labels & _drifts(np.diff(values[:, rows])[:, np.diff(stretch) == 0])
    )
    picked = np.argsort(~judged, kind="stable")[: min(COLUMNS, len(rows) // 10)]
    if (count := int(judged[picked].sum())) < 2:
        return False
    ranks, doubtful = standard_scores([columns[at] for at in picked], True, rows), labels.all() or rising.any()
    usual = int(np.clip(_length(stretch) / 3, 2, FAR))
    for far in {usual, usual if doubtful else int(np.clip(_length(stretch) / 12, usual, FARTHEST))}:
        serial = judged[picked] & _smoother_nearby(ranks, stretch, far, floor=0.01 * doubtful)
        # A few columns may only follow the column that rises, or change with the region.
        if serial.sum() > (max(1, count / 3) if doubtful or far > usual else 1):
            return True
    return False


def _smoother_nearby(ranks: np.ndarray, stretch: np.ndarray, far: int, floor: float) -> np.ndarray:
    """The columns whose second differences are much smaller one row apart than `far` apart, where they top `floor`."""
    if len(middle := far + np.flatnonzero(stretch[2 * far :] == stretch[: -2 * far])) < max(20, 5 * len(ranks)):
        return np.zeros(len(ranks), bool)
    near, apart = (_left_over(ranks[:, middle - k] - 2 * ranks[:, middle] + ranks[:, middle + k]) for k in (1, far))
    return (near < apart * min(ROUGHNESS, np.exp(-by_chance(len(ranks)) * (6 / len(middle)) ** 0.5))) & (apart > floor)


def _grow(steps: np.ndarray) -> bool:
    """Whether three columns keep rising or falling, each by steps of its own. Sorting does that to one column."""
    steady = steps[(np.abs(np.sign(np.nan_to_num(steps)).mean(axis=1)) > 0.5) & _drifts(steps)]
    jolts = np.sign(np.nan_to_num(np.diff(steady, axis=1)))
    if len(jolts := jolts[jolts.std(axis=1) > 0.3]) < 3 or steps.shape[1] < 30:
        return False
    return bool(np.median(np.abs(np.corrcoef(jolts)[np.triu_indices(len(jolts), 1)])) < 0.5)


def _sticky(values: np.ndarray) -> int:
    """How many columns tend to stay on one side of their median. This clears most tables at a glance."""
    middle = np.sort(values[:, ::8])[:, values.shape[1] // 16, None]
    sides = ((values > middle).view(np.int8) - (values < middle).view(np.int8)).astype(np.float32)
    sides -= sides.sum(axis=1, keepdims=True) / values.shape[1]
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
