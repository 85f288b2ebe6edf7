"""Stills of a plain DataFrame, for the lessons: a scatter with its trends, and a line for each column."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from causal_nb.errors import known
from causal_nb.views.stills.paper import BLUE, FAINT, INK, ORANGE, PIXEL, PURPLE, SOFT, Still

LOOKS = ((BLUE, "o"), (ORANGE, "^"), (PURPLE, "s"), (SOFT, "D"))


def scatter(table: pd.DataFrame, x: str, y: str, by: str | None = None, title: str = "") -> Still:
    """The rows, with a dashed trend through them all and a solid one through each group of the column `by`.

    >>> scatter(pd.DataFrame({"a": [1, 2, 3], "b": [2, 1, 4]}), "a", "b")
    <Picture: b against a>
    """
    for name in filter(None, (x, y, by)):
        known(name, list(map(str, table.columns)), "column")
    still, axes = _sheet(title or f"{y} against {x}" + (f", by {by}" if by else ""), x, y)
    table = table.dropna(subset=[x, y])
    groups = [(f"{by} = {level}", rows) for level, rows in table.groupby(by, observed=True)] if by else [("", table)]
    for place, (label, rows) in enumerate(groups):
        colour, marker = LOOKS[place % len(LOOKS)]
        axes.scatter(rows[x], rows[y], s=11, color=colour, marker=marker, alpha=0.45, lw=0)
        if by:
            _trend(axes, rows[x], rows[y], label, color=colour, marker=marker, ms=4)
    _trend(axes, table[x], table[y], "all rows", color=INK, ls="--")
    _legend(axes)
    return still


def lines(table: pd.DataFrame, title: str, *, log_x: bool = False, log_y: bool = False) -> Still:
    """A line for each column, against the index, whose name labels the axis.

    >>> lines(pd.DataFrame({"power": [0.2, 0.9]}, [100, 1000]), "Power", log_x=True)
    <Picture: Power>
    """
    still, axes = _sheet(title, str(table.index.name or ""), "")
    for place, name in enumerate(table):
        colour, marker = LOOKS[place % len(LOOKS)]
        axes.plot(table.index, table[name], color=colour, marker=marker, ms=4.5, lw=1.8, label=name, clip_on=False)
    axes.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    axes.set_xticks(table.index, [f"{value:,g}" for value in table.index])
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    axes.set_ylim(bottom=None if log_y else min(0, table.min().min()))
    axes.grid(axis="y", color=FAINT)
    _legend(axes)
    return still


def _sheet(title: str, across: str, up: str) -> tuple[Still, Axes]:
    still = Still(720, 320, title)
    still.write(8, 6, title, 13, weight="bold")
    axes = still.chart(64, 34, 400, 240)
    for label, words in ((axes.set_xlabel, across), (axes.set_ylabel, up)):
        label(words, fontsize=12 * PIXEL, color=INK, parse_math=False)
    return still, axes


def _trend(axes: Axes, x: pd.Series, y: pd.Series, label: str, **style: Any) -> None:
    ends = np.array([x.min(), x.max()])
    axes.plot(ends, np.polyval(np.polyfit(x, y, 1), ends), lw=2, label=f"{label}: r = {x.corr(y):.2f}", **style)


def _legend(axes: Axes) -> None:
    legend = axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=11 * PIXEL, labelcolor=INK)
    for text in legend.get_texts():
        text.set_parse_math(False)
