"""Columns that add nothing: row numbers, copies and exact sums.

An exact relation holds on any subset of the rows, so a few rows clear most columns. Only the suspects are read in full.
"""

import re
from bisect import bisect
from collections.abc import Collection, Container, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from operator import and_

import numpy as np

from causal_nb.clock import ticking
from causal_nb.table.model import Column
from causal_nb.table.ordering import fingerprints

EXACT = 1e-12  # the share of a column's variance that an exact relation may leave unexplained
SUSPECT = 1e-8  # the same on a few rows, with room for their being unlike the rest
SPARE_ROWS = 10  # a relation counts only if this many rows, beyond those that fit it, bear it out
ROW_NAME = re.compile("index|row", re.IGNORECASE)

Columns = Mapping[str, Column]


def row_numbers(columns: Columns, declared: Container[str]) -> dict[str, str]:
    """Whole numbers that never repeat, and either run without a gap or are named as such. Years and ranks stay."""
    named: list[str] = []
    running: list[str] = []
    for name, column in columns.items():
        if column.categorical or name in declared or column.values.item(0) % 1 > 0:
            continue
        values = column.seen
        low, high = values.min(), values.max()
        gapless = high - low + 1 == len(values) and not 1700 <= low < high <= 2100
        if (gapless or ROW_NAME.fullmatch(name)) and len(np.unique(values)) == len(values) and not (values % 1).any():
            (named if ROW_NAME.fullmatch(name) else running).append(name)
    ranks = len(running) > 2 or len(running) == len(columns)
    return dict.fromkeys(named if ranks else named + running, "it looks like a row number or an ID")


def relabellings(columns: Columns) -> Iterator[tuple[str, str]]:
    """Pairs of categorical columns that split the rows in the same way."""
    alike: dict[tuple[int, ...], list[str]] = {}
    for name in sorted(name for name, column in columns.items() if column.categorical):
        codes, counts = columns[name].values, columns[name].counts.tolist()
        counts = sorted([*counts, len(codes) - sum(counts)])
        if len(codes) - counts[-1] < 2 * SPARE_ROWS:  # a handful of rows can agree by chance
            continue
        others = alike.setdefault(tuple(counts), [])
        for other in others[:SPARE_ROWS]:
            translation = np.empty(len(counts), codes.dtype)
            translation[columns[other].values] = codes
            if np.array_equal(translation[columns[other].values], codes):
                yield other, name
                break
        else:
            others.append(name)


def copied_rows(columns: Collection[Column]) -> int:
    """How many rows equal an earlier row in all these columns."""
    hashes = np.sort(fingerprints(column.values for column in columns))
    return int(np.count_nonzero(hashes[1:] == hashes[:-1]))


def linear_relations(columns: Columns) -> dict[str, str]:
    """The continuous columns to set aside so that none is an exact linear function of others, each with its reason."""
    amounts = {name for name, column in columns.items() if not column.categorical}
    names = [name for name, column in columns.items() if column.numeric] if amounts else []
    if len(names) < 2:
        return {}
    return {name: why for name, why in _relations(columns, names).items() if name in amounts}


def _relations(columns: Columns, names: list[str]) -> dict[str, str]:
    # Of two copies, the one that comes first here is kept.
    names.sort(key=lambda name: (0 if columns[name].complete else (~columns[name].present).sum(), len(name), name))
    values = {name: columns[name].numbers() for name in names}
    rows = _complete_rows(columns, names)
    if len(rows) >= len(names) + SPARE_ROWS:
        names = _sum_suspects(values, names, rows)
    if not names:
        return {}
    found = _copies(values, _copy_suspects(values, names))
    names = [name for name in names if name not in found]
    # The columns with most gaps go, until enough rows are left. With more columns than rows, any is a sum of others.
    kept = bisect(
        range(len(names)), False, key=lambda at: len(_complete_rows(columns, names[: at + 1])) <= at + SPARE_ROWS
    )
    if kept < 3 or any(columns[name].complete for name in names[kept:]):
        return found
    if names := _sum_suspects(values, names[:kept], _complete_rows(columns, names[:kept])):
        found |= _sums(_matrix(values, names, _complete_rows(columns, names)), names)
    return found


def _complete_rows(columns: Columns, names: list[str]) -> np.ndarray:
    gaps = [columns[name].present for name in names if not columns[name].complete]
    return np.flatnonzero(reduce(and_, gaps)) if gaps else np.arange(len(columns[names[0]].values))


def _matrix(values: Mapping[str, np.ndarray], names: list[str], rows: np.ndarray | slice) -> np.ndarray:
    """A row per column, scaled to at most 1 so that no product overflows, and then centred."""
    matrix = np.array([values[name][rows] for name in names])
    matrix -= np.fmin.reduce(matrix, axis=1, keepdims=True)
    matrix /= np.fmax(np.fmax.reduce(matrix, axis=1, keepdims=True), 1e-300)
    present = ~np.isnan(matrix)
    matrix -= matrix.sum(axis=1, where=present, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    return matrix


def _correlations(matrix: np.ndarray) -> np.ndarray:
    products = matrix @ matrix.T
    norms = np.maximum(np.sqrt(products.diagonal()), 1e-150)
    return products / norms / norms[:, None]


def _sum_suspects(values: Mapping[str, np.ndarray], names: list[str], rows: np.ndarray) -> list[str]:
    wanted = len(names) + 5 * SPARE_ROWS
    correlations = _correlations(_matrix(values, names, rows[:: max(1, len(rows) // wanted)][:wanted]))
    with suppress(np.linalg.LinAlgError):
        if np.linalg.cholesky(correlations).diagonal().min() ** 2 > SUSPECT:
            return []
    variances, directions = np.linalg.eigh(correlations)
    involved = np.linalg.norm(directions[:, variances < SUSPECT], axis=1) > 1e-6
    return [name for name, suspect in zip(names, involved) if suspect]


def _close_pairs(matrix: np.ndarray, undecided: bool) -> Iterator[tuple[int, int]]:
    """Each (later, earlier) pair that lies on a line where both are present; if asked, also those that might."""
    present = (~np.isnan(matrix)).astype(float)
    x = np.nan_to_num(matrix)
    squares = x * x
    for start in ticking(range(0, len(x), 128)):
        block, before = slice(start, start + 128), slice(start + 128)
        rows = np.maximum(present[block] @ present[before].T, 1)
        sum_a, sum_b = x[block] @ present[before].T, present[block] @ x[before].T
        spread_a = squares[block] @ present[before].T - sum_a**2 / rows
        spread_b = present[block] @ squares[before].T - sum_b**2 / rows
        close = (x[block] @ x[before].T - sum_a * sum_b / rows) ** 2 >= (1 - SUSPECT) * spread_a * spread_b
        flat = np.minimum(spread_a, spread_b) < 1e-14
        close = close | flat if undecided else close & ~flat
        yield from ((start + i, j) for i, j in np.argwhere(np.tril(close, start - 1)).tolist())


def _copy_suspects(values: Mapping[str, np.ndarray], names: list[str]) -> list[str]:
    matrix = _matrix(values, names, slice(None, None, max(1, len(values[names[0]]) // 64)))
    return [names[i] for i in sorted({i for close in _close_pairs(matrix, undecided=True) for i in close})]


def _copies(values: Mapping[str, np.ndarray], names: list[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for i, j in _close_pairs(_matrix(values, names, slice(None)), undecided=False) if names else ():
        copy, original = names[i], names[j]
        if copy in found or original in found:
            continue
        present = ~np.isnan(values[copy])
        shared = present & ~np.isnan(values[original])
        if shared.sum() >= max(min(SPARE_ROWS, len(shared)), present.sum() / 2):
            x, y = _matrix(values, [original, copy], shared)
            if _negligible(y - x * (x @ y) / (x @ x), y):
                found[copy] = f"it is a copy of {original!r}, perhaps in other units"
    return found


def _sums(matrix: np.ndarray, names: list[str]) -> dict[str, str]:
    """Gram-Schmidt on the correlations: a column with nothing left over gives weights that add up to zero."""
    matrix /= np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-150)
    correlations = matrix @ matrix.T
    weights, relations = np.eye(len(names)), []
    for i, own in ticking(enumerate(weights)):
        shared = correlations @ own
        if own @ shared > EXACT:
            weights[i + 1 :] -= np.outer(weights[i + 1 :] @ shared / (own @ shared), own)
        else:
            relations.append(own)
    found = {}
    for place, relation in enumerate(relations):
        members = np.flatnonzero(np.abs(relation) > 1e-6 * np.abs(relation).max())
        # A total is the one member whose sign differs from all the others'.
        total = min(members[::-1], key=lambda i: (relation[members] * relation[i] > 0).sum() > 1)
        if len(members) > 2 and _negligible(relation @ matrix / relation[total], matrix[total]):
            parts = ", ".join(map(repr, sorted(names[i] for i in members if i != total)))
            found[names[total]] = f"it is an exact sum, perhaps weighted, of {parts}"
            for later in relations[place + 1 :]:
                later -= relation * later[total] / relation[total]
    return found


def _negligible(residual: np.ndarray, column: np.ndarray) -> bool:
    """Small in all rows together, and in the typical row: one huge outlier can make any two columns look alike."""
    left, spread = (np.median(np.abs(x - np.median(x))) for x in (residual, column))
    return bool(residual @ residual <= EXACT * (column @ column) and (spread == 0 or left <= 1e-4 * spread))
