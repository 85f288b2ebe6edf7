"""Stills of an experiment's results: heat maps over two settings, and bars with their standard errors."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from causal_nb.views.stills.paper import BLUE, FAINT, INK, NODE, ORANGE, PALE_BLUE, PIXEL, SOFT, Still, write

BETTER = LinearSegmentedColormap.from_list("better", [NODE, PALE_BLUE, BLUE], N=16)
SYMBOLS = {"delta_mi": "δMI", "delta_ci": "δCI"}
LOWER_IS_BETTER = ("ED", "FPR")
MAP, GAP = (184, 168), 62
BAR, BAR_LENGTH = 15, 430


def heat_maps(
    results: pd.DataFrame,
    title: str,
    across: str = "delta_mi",
    up: str = "delta_ci",
    measures: Sequence[str] = ("ACC", "ED", "TPR", "FPR"),
) -> Still:
    """A map of each measure over two settings. Darker is better, and a ring marks the best cell.

    >>> heat_maps(pd.DataFrame({"delta_mi": [0.2, 0.3], "delta_ci": 0.05, "ED": [0.1, 0.2]}), "ASIA", measures=["ED"])
    <Picture: ASIA>
    """
    still = Still(len(measures) * (MAP[0] + GAP) + 8, MAP[1] + 100, title)
    still.write(8, 6, title, 13, weight="bold")
    for place, measure in enumerate(measures):
        grid, left = results.pivot_table(measure, up, across), GAP - 8 + place * (MAP[0] + GAP)
        merit = grid.to_numpy() * (-1 if measure in LOWER_IS_BETTER else 1)
        worst, best = (grid.to_numpy().flat[at] for at in (merit.argmin(), merit.argmax()))
        still.write(left, 32, measure, 12, weight="bold")
        still.write(left + MAP[0], 34, f"pale {worst:.4f}, dark {best:.4f}", 10, ha="right", color=SOFT)
        axes = still.panel(left, 52, *MAP)
        axes.pcolormesh(merit, cmap=BETTER, edgecolors="white", lw=0.5)
        row, column = np.unravel_index(merit.argmax(), merit.shape)
        axes.plot(column + 0.5, row + 0.5, "o", mfc="none", mec="white", ms=8 * PIXEL, scalex=False, scaley=False)
        for at, value in enumerate(grid.columns):
            still.write(
                left + (at + 0.5) * MAP[0] / grid.shape[1], MAP[1] + 57, f"{value:g}", 9, ha="center", color=SOFT
            )
        for at, value in enumerate(grid.index[::-1]):
            top = 52 + (at + 0.5) * MAP[1] / len(grid)
            still.write(left - 4, top, f"{value:g}", 9, ha="right", va="center", color=SOFT)
        still.write(left + MAP[0] / 2, MAP[1] + 74, SYMBOLS.get(across, across), 11, ha="center")
        still.write(left - 38, 52 + MAP[1] / 2, SYMBOLS.get(up, up), 11, ha="center", va="center", rotation=90)
    return still


def bars(results: pd.DataFrame, title: str, series: Sequence[str] = ("paper", "ours")) -> Still:
    """For each row, a bar for each of the columns in `series`. A column such as "ours SE" gives its whiskers.

    >>> bars(pd.DataFrame({"paper": [0.3], "ours": [0.2], "ours SE": [0.05]}, ["BF1"]), "Mean SHD")
    <Picture: Mean SHD>
    """
    pitch = BAR * len(series) + 12
    errors = results.reindex(columns=[f"{name} SE" for name in series]).fillna(0).to_numpy()
    values = results[list(series)].to_numpy(float)
    still = Still(BAR_LENGTH + 250, pitch * len(results) + 44, title)
    still.write(8, 6, title, 13, weight="bold")
    axes, longest = still.panel(96, 34, BAR_LENGTH, pitch * len(results)), (values + errors).max() or 1
    axes.set(xlim=(0, longest), ylim=(pitch * len(results), 0))
    axes.axvline(0, color=FAINT)
    for row, label in enumerate(results.index):
        write(axes, -longest / 50, (row + 0.5) * pitch, str(label), 12, ha="right")
        for place, name in enumerate(series):
            value, error, middle = values[row, place], errors[row, place], row * pitch + 6 + (place + 0.5) * BAR
            axes.barh(middle, value, BAR - 2, color=ORANGE if name == "paper" else BLUE, alpha=0.55, lw=0)
            axes.plot([value - error, value + error], [middle] * 2, color=INK, lw=bool(error), clip_on=False)
            words = f"{value:.3g}" + f" ± {error:.2g}" * bool(error) + f"  {name}" * (len(series) > 1)
            write(axes, value + error + longest / 60, middle, words, 10, ha="left", color=SOFT)
    return still
