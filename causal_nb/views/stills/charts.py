"""Stills of the evidence: counts, clouds and a statistic on its null distribution."""

from math import ceil

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from scipy.special import chdtri

from causal_nb.events import Event, figure
from causal_nb.views.evidence import NULLS, Chart
from causal_nb.views.looks import cue_of
from causal_nb.views.stills import paper
from causal_nb.views.stills.paper import BLUE, FAINT, INK, ORANGE, PIXEL, SOFT, Still, write

WIDTH, NULL_HEIGHT, CLOUD_HEIGHT = 460, 140, 196
CELL, MOST_TABLES = (44, 31), 6
DEPARTURE = LinearSegmentedColormap.from_list("departure", ["#f2a672", paper.NODE, "#86aef2"])


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def charts_height(charts: list[Chart]) -> int:
    if charts and charts[0]["type"] == "counts":
        across, _, height = _table_grid(charts[0])
        return 44 + height * ceil(min(MOST_TABLES, len(charts[0]["strata"])) / across)
    return CLOUD_HEIGHT * ceil(len(charts) / 2)


def draw_charts(still: Still, left: float, top: float, charts: list[Chart]) -> None:
    for at, chart in enumerate(charts):
        if chart["type"] == "counts":
            _draw_counts(still, left, top, chart)
        else:
            across = WIDTH / 4 if len(charts) == 1 else at % 2 * WIDTH / 2
            _draw_cloud(still, left + across, top + at // 2 * CLOUD_HEIGHT, chart)


def _table_grid(chart: Chart) -> tuple[int, int, int]:
    """How many tables fit in a row, and the width and height of each."""
    width = max(148, 62 + CELL[0] * len(chart["levels"][1]))
    return max(1, WIDTH // width), width, 26 + 13 * len(chart["given"][:3] or "a") + CELL[1] * len(chart["levels"][0])


def _draw_counts(still: Still, left: float, top: float, chart: Chart) -> None:
    (across, width, height), (down_levels, across_levels) = _table_grid(chart), chart["levels"]
    shown, more = chart["strata"][:MOST_TABLES], chart["hidden"]["strata"] + len(chart["strata"][MOST_TABLES:])
    still.write(left, top, f"{cut(chart['x'], 24)} (down) against {cut(chart['y'], 24)} (across)", 12, weight="bold")
    note = "Rows seen, over rows expected if independent. Blue: more. Orange: fewer."
    left_out = [
        f"{count} {what}"
        for count, what in ((more, "smaller groups"), (chart["hidden"]["levels"], "rarer levels"))
        if count
    ]
    still.write(left, top + 16, note + (f"\nNot shown: {' and '.join(left_out)}." if left_out else ""), 10, color=SOFT)
    for at, stratum in enumerate(shown if down_levels and across_levels else []):
        x, y = left + at % across * width, top + 44 + at // across * height
        observed, expected = np.array(stratum["observed"]), np.array(stratum["expected"])
        words = [f"{cut(name, 13)} = {cut(level, 8)}" for name, level in zip(chart["given"][:3], stratum["levels"])]
        words = words or [f"All {stratum['rows']} rows"]
        still.write(x + 4, y, "\n".join(words) + " …" * (len(chart["given"]) > 3), 10)
        axes = still.panel(x + 54, y + 14 + 13 * len(words), *(np.array(CELL) * observed.shape[::-1]))
        departure = (observed - expected) / np.sqrt(np.maximum(expected, 1))
        axes.pcolormesh(departure, cmap=DEPARTURE, vmin=-4, vmax=4, edgecolors="white", lw=1)
        axes.invert_yaxis()
        for (row, column), count in np.ndenumerate(observed):
            write(axes, column + 0.5, row + 0.36, str(count), 11, weight="bold")
            write(axes, column + 0.5, row + 0.74, f"{expected[row, column]:.{int(expected[row, column] < 10)}f}", 9)
        for row, level in enumerate(down_levels):
            write(axes, -0.08, row + 0.5, cut(level, 8), 9, ha="right", color=SOFT)
        for column, level in enumerate(across_levels):
            write(axes, column + 0.5, -0.2, cut(level, 7), 9, color=SOFT)


def _draw_cloud(still: Still, left: float, top: float, chart: Chart) -> None:
    colour = SOFT if chart.get("leads") is False else BLUE
    title = cut(chart["title"], 31) + ("  ✓" if chart.get("leads") and chart["y"] != "residual" else "")
    still.write(left + 28, top + 2, title, 11, weight="bold")
    axes = still.panel(left + 28, top + 20, WIDTH / 2 - 40, CLOUD_HEIGHT - 56)
    axes.fill([0, 1000, 1000, 0], [0, 0, 1000, 1000], fc="none", ec=FAINT, lw=1, clip_on=False)
    x, y, rows = np.array(chart["dots"]).reshape(-1, 3).T
    area = (PIXEL * 165 / chart["bins"]) ** 2 * (rows / rows.max(initial=1)) ** 0.7 if chart["bins"] else 7
    axes.scatter(x, y, s=area, color=colour, alpha=0.6 if chart["bins"] else 0.45, lw=0)
    means: dict = {"ls": "", "marker": "_", "ms": 20, "mew": 2} if "levels" in chart else {}
    axes.plot(*np.array(chart["curve"]).reshape(-1, 2).T, color=ORANGE, lw=1.6, **means)
    axes.set(xlim=(0, 1000), ylim=(0, 1000))
    write(axes, 980, 975, chart["note"], 10, ha="right", va="top", bbox={"fc": "white", "ec": "none", "pad": 1})
    write(axes, -60, 500, cut(chart["y"], 16), 10, rotation=90, color=SOFT)
    write(axes, 500, -160 if "levels" in chart else -85, cut(chart["x"], 20), 10, color=SOFT)
    for place, level in enumerate(levels := chart.get("levels", [])):
        write(axes, 1000 * (place + 0.5) / len(levels), -60, cut(level, 32 // len(levels)), 9, color=SOFT)
    for place, end, across, up in zip((0, 1000), ("left", "right"), *chart["limits"]):
        write(axes, place, -60, "" if levels else f"{across:g}", 8, ha=end, color=SOFT)
        write(axes, -50, place, f"{up:g}", 8, va="top" if place else "bottom", rotation=90, color=SOFT)


def draw_null(still: Still, left: float, top: float, test: Event) -> None:
    """Where the statistic falls among those that independent columns would give."""
    statistic, df, p_value, alpha = (test.numbers[name] for name in ("statistic", "df", "p_value", "alpha"))
    (name, shape), verdict = NULLS[test.form.source], cue_of(test.form).verdict
    normal, scaled = shape == "normal", shape == "scaled"
    power, df = (0.5, 1) if normal else (1, df)  # |z| is the root of a chi-square with one degree
    critical, far = chdtri(df, [alpha, min(alpha / 10, 1e-3)]) ** power
    seen = chdtri(df, p_value) if scaled else statistic
    right = 1.08 * max(far, min(seen, 2 * far))
    x = np.linspace(right / 60, right, 200)
    height = -(x**2) / 2 if normal else (df / 2 - 1) * np.log(x) - x / 2
    height = np.exp(height - height.max())
    null = "the standard normal" if normal else f"{'a scaled ' * scaled}χ² with {figure(df)} df"
    still.write(left, top, f"What chance alone would give: {null}", 12, weight="bold")
    axes = still.panel(left + 4, top + 22, WIDTH - 16, NULL_HEIGHT - 56)
    axes.fill_between(x, height, color=FAINT, lw=0)
    axes.fill_between(x, np.maximum(height, 0.04), where=x >= critical, color=paper.PALE_BLUE, lw=0)
    axes.plot(x, height, color=SOFT, lw=1)
    axes.plot([critical] * 2, [-0.08, 0.6], color=INK, lw=0.8, ls="--")
    write(
        axes, critical, -0.2, f"threshold{f' {figure(critical)}' * (not scaled)} (α = {figure(alpha)})", 10, color=SOFT
    )
    at, colour = min(seen, right), {"dependent": BLUE, "undecided": SOFT}.get(verdict, ORANGE)
    axes.plot(
        [at, at], [0, 1.02], color=colour, lw=2, marker=">" if seen > right else "o", markevery=[1], clip_on=False
    )
    words = f"{name} = {figure(statistic)},  p = {figure(p_value)}:  {verdict}"
    write(
        axes, at, 1.22, words, 11, color=colour, weight="bold", ha=["left", "center", "right"][int(2.99 * at / right)]
    )
    axes.set(xlim=(0, right), ylim=(-0.08, 1.35))
