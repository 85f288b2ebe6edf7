"""The data behind one step, as plain charts that the browser and matplotlib both draw.

Unless rows are asked for, a chart holds only counts, and leaves out the groups and bins that have few rows.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from causal_nb.events import Event, Role, figure, listing
from causal_nb.stats.independence.choose import STRAIGHT
from causal_nb.stats.regression.fit import Sample, Variable, fit_pair
from causal_nb.stats.samples import standardise
from causal_nb.table import Column, Table
from causal_nb.table.model import RARE

Chart = dict[str, Any]
MOST_STRATA, MOST_LEVELS, MOST_POINTS = 12, 6, 500
MOST_ROWS = 5000  # a scatter of more would look no different, and a report draws hundreds
FEWEST_IN_BIN = 3  # a bin with fewer rows is left out, as is a rare stratum or level
THIRDS = ("low", "middle", "high")
NULLS = {  # each test's statistic, and what chance gives it: a normal, a chi-square, or a multiple of one
    "fisher-z": ("|z|", "normal"),
    "g2": ("G²", "chi-square"),
    "mixed": ("ratio", "chi-square"),
    "hsic": ("HSIC", "scaled"),
    "rcot": ("RCoT", "scaled"),
}


class Evidence:
    """Draws the steps of one run. They share their columns' splines, and many share a residual."""

    def __init__(self, table: Table, include_rows: bool = False):
        self.table, self.include_rows, self.fewest = table, include_rows, 1 if include_rows else RARE
        self._sample, self._residual = Sample(table, MOST_ROWS, cached=256), lru_cache(256)(_residual)

    def charts(self, event: Event) -> list[Chart]:
        """What the rows say about the pair in a test or a score."""
        if not self.table.rows or event.a is None or event.b is None:
            return []
        table, names = self.table, [event.a, event.b, *(n for n in event.nodes if n not in (event.a, event.b))]
        rows = np.arange(table.rows)[table.complete_rows(names)]
        if len(rows) < max(2, self.fewest):
            return []
        if table[event.a].categorical and table[event.b].categorical:
            part = {name: Column(table[name].values[rows], table[name].levels) for name in names}
            return [_counts(part, event.a, event.b, names[2:], self.fewest)]
        found = self._clouds(event, *self._sample.variables(names))
        if len(rows) > MOST_ROWS:
            found[0]["title"] += f", in {MOST_ROWS:,} rows"
        return found

    def _clouds(self, event: Event, x: Variable, y: Variable, *given: Variable) -> list[Chart]:
        flexible = event.form.source not in STRAIGHT  # as in the step's own model: the set may act through curves,
        curved = bool(event.numbers.get("curved", flexible))  # and so may the pair, unless the step says otherwise
        if event.form.role == Role.DIRECTION and not (x.categorical or y.categorical):
            return _fits(event, x, y, given, curved, self.include_rows)
        x, y = (y, x) if y.categorical else (x, y)
        found = [self._scatter(x, y, curved) | {"title": "As measured"}]
        if given:
            across, up = (one if one.categorical else self._residual(one, given, flexible) for one in (x, y))
            title = f"Given {listing([one.name for one in given], 3)}"
            found.append(self._scatter(across, up, curved) | {"title": title})
        return found

    def _scatter(self, x: Variable, y: Variable, curved: bool) -> Chart:
        """A cloud with its fitted line or curve or, against categories, with each one's mean."""
        words = {"x": x.name, "y": y.name, "note": ""}
        if x.categorical:
            kept = _largest(np.bincount(x.raw), MOST_LEVELS, self.fewest)
            inside = np.isin(x.raw, kept)
            place, up = kept.searchsorted(x.raw[inside]), y.raw[inside]
            chart = cloud(place, up, self.include_rows, (np.bincount(place, up) / np.bincount(place))[place], len(kept))
            return chart | words | {"levels": [self.table[x.name].levels[at] for at in kept]}
        fitted = y.raw - _residual(y, [x], curved).raw
        r = float(np.mean((standardise(fitted) if curved else x.values) * y.values))
        note = f"R² = {r**2:.2f}" if curved else f"r = {r:.2f}"
        return cloud(x.raw, y.raw, self.include_rows, fitted) | words | {"note": note}


def _residual(column: Variable, given: Sequence[Variable], curved: bool) -> Variable:
    """What least squares leaves of a column, in its own units."""
    return Variable(column.fit(given, curved).residual * column.raw.std(), name=column.name)


def _counts(part: dict[str, Column], x: str, y: str, given: list[str], fewest: int) -> Chart:
    """Observed and expected counts in the largest strata. A continuous column is cut in thirds, for the picture."""
    cuts = [part[name] if part[name].categorical else _thirds(part[name].values) for name in given]
    stratum = np.zeros(len(part[x].values), np.intp)
    for cut in cuts:
        stratum = _renumber(stratum * len(cut.levels) + cut.values)
    sizes, shape = np.bincount(stratum), (len(part[x].levels), len(part[y].levels))
    shown = [_largest(np.bincount(part[name].values), MOST_LEVELS, fewest) for name in (x, y)]
    cell, strata = part[x].values.astype(np.intp) * shape[1] + part[y].values, []
    for at in sorted(_largest(sizes, MOST_STRATA, fewest).tolist(), key=lambda at: -sizes[at]):
        inside = stratum == at
        observed = np.bincount(cell[inside], minlength=shape[0] * shape[1]).reshape(shape)
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / sizes[at]
        levels = [cut.levels[cut.values[inside.argmax()]] for cut in cuts]
        observed, expected = (counts[shown[0][:, None], shown[1]].tolist() for counts in (observed, expected.round(1)))
        strata.append({"levels": levels, "rows": int(sizes[at]), "observed": observed, "expected": expected})
    names = [[part[name].levels[at] for at in kept] for name, kept in zip((x, y), shown)]
    hidden = {"strata": len(sizes) - len(strata), "levels": sum(shape) - sum(map(len, shown))}
    return {"type": "counts", "x": x, "y": y, "given": given, "levels": names, "strata": strata, "hidden": hidden}


def _renumber(codes: np.ndarray) -> np.ndarray:
    return ((np.bincount(codes) > 0).cumsum() - 1)[codes]


def _largest(counts: np.ndarray, most: int, fewest: int) -> np.ndarray:
    ranked = (-counts).argsort(kind="stable")[:most]
    return np.sort(ranked[counts[ranked] >= fewest])


def _thirds(values: np.ndarray) -> Column:
    return Column(np.quantile(values, [1 / 3, 2 / 3]).searchsorted(values), THIRDS)


def _fits(
    event: Event, a: Variable, b: Variable, given: Sequence[Variable], curved: bool, include_rows: bool
) -> list[Chart]:
    """Each way round: the fit, and what it leaves over."""
    score, found = event.numbers.get("score", 0), []
    adjusted, robust = ", adjusted" * bool(given), bool(event.numbers.get("robust", 1))
    for cause, effect, cost, lead in ((a, b, "cost_ab", score), (b, a, "cost_ba", -score)):
        x, y, fitted, left = fit_pair(cause.raw, effect.raw, given, curved, robust)
        note = f"cost {figure(event.numbers[cost])}" if np.isfinite(event.numbers.get(cost, np.nan)) else ""
        words = {"x": cause.name, "leads": bool(lead > 0) if event.numbers.get("decided", 1) else None}
        fit = {"title": f"If {cause.name} → {effect.name}", "y": effect.name + adjusted, "note": ""}
        rest = {"title": "What is left", "x": cause.name + adjusted, "y": "residual", "note": note}
        found.append(cloud(cause.raw, y, include_rows, fitted) | words | fit)
        found.append(cloud(x, left, include_rows, 0 * x) | words | rest)
    return found


def cloud(x: np.ndarray, y: np.ndarray, include_rows: bool, fitted: np.ndarray, groups: int = 0) -> Chart:
    """Dots as [across, up, rows] on a page 1000 square: single rows, or else the centres of well-filled bins."""
    if not len(x):
        return {"type": "cloud", "dots": [], "curve": [], "bins": 0, "limits": [[0, 1], [0, 1]]}
    limits = [[-0.5, groups - 0.5] if groups else span(x), span(y)]
    (left, right), (bottom, top) = limits
    across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
    inside = np.flatnonzero((np.abs(across - 0.5) < 0.5) & (np.abs(up - 0.5) < 0.5))
    bins = 0 if include_rows else int(np.clip(len(x) ** 0.5 / 1.6, 4, 20))
    if include_rows:
        order = inside[np.lexsort((up[inside], across[inside]))]  # by value, so that row order plays no part
        picked = order[:: 1 + len(order) // MOST_POINTS]
        jitter = (np.arange(len(picked)) * 0.618 % 1 - 0.5) * 0.6 / groups if groups else 0
        dots = np.column_stack([1000 * (across[picked] + jitter), 1000 * up[picked], np.ones(len(picked))])
    else:
        columns = groups or bins
        cells = (across[inside] * columns).astype(int) * bins + (up[inside] * bins).astype(int)
        counts = np.bincount(cells, minlength=columns * bins).reshape(columns, bins)
        at = np.argwhere(counts >= FEWEST_IN_BIN)
        dots = np.column_stack([1000 * (at + 0.5) / [columns, bins], counts[tuple(at.T)]])
    # The curve is read off on an even grid, so that its corners are not rows.
    grid = (np.arange(groups) + 0.5) / groups if groups else np.linspace(0.06, 0.94, 23)
    by_x = across.argsort()
    grid = grid if groups else grid[(grid >= across.min()) & (grid <= across.max())]
    height = (np.interp(grid, across[by_x], fitted[by_x]) - bottom) / (top - bottom)
    curve = 1000 * np.column_stack([grid, height])[np.abs(height - 0.5) <= 0.5]
    whole = {name: points.round().astype(int).tolist() for name, points in (("dots", dots), ("curve", curve))}
    return {"type": "cloud", **whole, "bins": bins, "limits": limits}


def span(values: np.ndarray) -> list[float]:
    """Round limits that hold nearly all the values, and are none of them.

    >>> [span(np.array(values)) for values in ([1.2, 8.7], [1e20, 1e20])]
    [[0.5, 9.5], [9.9999999995e+19, 1.00000000005e+20]]
    """
    low, high = np.sort(values)[[len(values) // 200, -1 - len(values) // 200]]
    width = max(high - low or 1, 1e-10 * abs(high))  # narrower limits would round to one number
    unit = 10 ** np.floor(np.log10(width)) / 2
    pad = (high - low) * 0.04 + unit / 100
    return [float(f"{end * unit:.15g}") for end in (np.floor((low - pad) / unit), np.ceil((high + pad) / unit))]
