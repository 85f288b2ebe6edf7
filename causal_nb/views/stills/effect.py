"""A still of an effect: its paths on the graph, the unadjusted figure beside the adjusted ones, and its curve."""

from itertools import pairwise
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from causal_nb.events import figure
from causal_nb.graph import pair
from causal_nb.views.layout import lay_out
from causal_nb.views.looks import Light
from causal_nb.views.stills.charts import cut
from causal_nb.views.stills.graph import STROKES, Entry, draw_graph, draw_key, key_height
from causal_nb.views.stills.paper import BLUE, FAINT, ORANGE, PALER_BLUE, PIXEL, SOFT, Still, write

if TYPE_CHECKING:
    from causal_nb.analysis.effect import Effect

SIDE, BAR, CURVE, MOST_BARS, MOST_NODES = 400, 42, 200, 8, 24
Bar = tuple[str, float, float, float, str]  # its words, an estimate, the ends of its interval, and its colour


def plot_effect(effect: "Effect") -> Still:
    backdoor = [path.nodes for path in effect.backdoor_paths]
    edges = {pair(*ends): "parted" for path in backdoor for ends in pairwise(path)}
    edges |= {pair(*ends): "lit" for path in effect.causal_paths for ends in pairwise(path)}
    looks = dict.fromkeys(effect.graph.hidden, "dim") | dict.fromkeys(effect.must_not_adjust, "spouse")
    looks |= dict.fromkeys(effect.adjusted_for, "given") | dict.fromkeys([effect.x, effect.y], "focus")
    graph = effect.graph
    if len(graph.nodes) > MOST_NODES:
        graph = graph.with_nodes({effect.x, effect.y, *effect.adjusted_for[:MOST_NODES]}.union(*edges))
    words = {
        "lit": "carries the effect" if effect.fitted else "may carry the effect",
        "parted": "backdoor path",
        "given": "adjusted for",
        "spouse": "do not adjust" if effect.fitted else "not safe to adjust",
        "dim": "hidden",
    }
    shown = {*edges.values(), *map(looks.get, graph.nodes)}
    key = [Entry(words[look], look) for look in words if look in shown]

    layout, bars = lay_out(graph), _bars(effect)
    scale = min(1.1, 620 / layout.box[2], 620 / layout.box[3])
    left, curved = max(layout.box[2] * scale, 240) + 30, effect.curve is not None and len(effect.curve) > 2
    notes = "\n".join(fill(note, 68) for note in [effect.remedy, effect.sensitivity, *effect.notes] if note)
    notes_at = BAR * len(bars) + 40 + CURVE * curved
    height = max(layout.box[3] * scale, notes_at + 15 * len(notes.splitlines()))
    still = Still(left + SIDE + 25, 44 + height + key_height(key, left + SIDE) + 6, effect.subject)
    still.write(still.pixels[0] / 2, 9, cut(effect.subject, int(still.pixels[0] / 9)), 14, ha="center", weight="bold")
    strokes, lights = {ends: STROKES[look] for ends, look in edges.items()}, {n: Light(k) for n, k in looks.items()}
    draw_graph(still, (10, 44, left - 30, height), graph, layout, strokes, lights)
    _draw_bars(still.chart(left, 44, SIDE, BAR * len(bars)), bars)
    if curved:
        _draw_curve(
            still.chart(left + 50, 44 + notes_at - CURVE + 16, SIDE - 50, CURVE - 62), effect.curve, effect.outcome
        )
    still.write(left, 44 + notes_at, notes, 11, color=SOFT)
    draw_key(still, key)
    return still


def _bars(effect: "Effect") -> list[Bar]:
    cases = effect.cases.drop_duplicates(["estimate", "low", "high"])
    if len(cases) > MOST_BARS:  # those with the lowest and the highest estimates stay
        cases = cases.sort_values("estimate").iloc[np.linspace(0, len(cases) - 1, MOST_BARS).round().astype(int)]
    settled = "adjusted" if effect.fitted else "by the graph"
    return [("unadjusted", *effect.unadjusted[:3], ORANGE)] + [
        (f"with {case.assuming}" if len(cases) > 1 else settled, case.estimate, case.low, case.high, BLUE)
        for case in cases.itertuples()
    ]


def _draw_bars(axes: Axes, bars: list[Bar]) -> None:
    ends = np.array([0.0, *(end for bar in bars for end in bar[2:4])])
    least, most = ends[np.isfinite(ends)].min(), ends[np.isfinite(ends)].max()
    least, most = least - (margin := 0.08 * (most - least) or 1), most + margin
    axes.set(xlim=(least, most), ylim=(len(bars), 0), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=FAINT, lw=1.2 * PIXEL, zorder=0)
    for row, (words, value, low, high, colour) in enumerate(bars):
        unknown = np.isnan(value)
        axes.plot([max(low, least), min(high, most)], [row + 0.68] * 2, ":" if unknown else "-", color=colour, lw=2)
        axes.plot(value, row + 0.68, "o", color=colour, ms=6)
        write(axes, least, row + 0.3, f"{cut(words, 52)}: {'any size' if unknown else figure(value)}", 11.5, ha="left")


def _draw_curve(axes: Axes, curve: pd.DataFrame, outcome: str) -> None:
    axes.axhline(0, color=FAINT, lw=1.2 * PIXEL, zorder=0)
    if isinstance(curve.index[0], str):
        places = np.arange(len(curve))
        axes.vlines(places, curve["low"], curve["high"], color=BLUE, lw=2)
        axes.plot(places, curve["effect"], "o", color=BLUE, ms=5)
        named = places[:: len(curve) // 13 + 1]
        axes.set_xticks(named, [cut(curve.index[at], 48 // len(named)) for at in named], parse_math=False)
    else:
        axes.fill_between(curve.index, curve["low"], curve["high"], color=PALER_BLUE, lw=0, zorder=-1)
        axes.plot(curve.index, curve["effect"], color=BLUE, lw=2)
    style: dict = {"fontsize": 11 * PIXEL, "color": SOFT, "parse_math": False}
    axes.set_xlabel(f"{cut(str(curve.index.name), 40)} is set to", **style)
    axes.set_title(f"change in {cut(outcome, 50)}", loc="left", pad=4, **style)
