"""Drawing a graph, and its key, on a still."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch

from causal_nb.graph import Graph, Pair
from causal_nb.graph.marks import LINKS
from causal_nb.views.layout import Layout, text_width
from causal_nb.views.looks import MOST_DRAWN, Light, leans
from causal_nb.views.stills import paper
from causal_nb.views.stills.paper import BLUE, FAINT, INK, LINE, ORANGE, PIXEL, PURPLE, SOFT, Still, write

CORNER, CIRCLE, KEY_ROW, SAMPLE = 12, 3.8, 20, 34
TURN = np.linspace(0, 2 * np.pi, 32, endpoint=False) + np.pi / 32
RIM = np.column_stack([np.cos(TURN), np.sin(TURN)])


class Stroke(NamedTuple):
    colour: str = LINE
    width: float = 1.4
    dashed: bool = False
    label: str = ""


class Entry(NamedTuple):
    """One item of a key: the look of a node or of an edge, and for an edge its link."""

    words: str
    look: str = ""
    link: str = "--"
    leaning: bool = False


STROKES = {
    "": Stroke(),
    **dict.fromkeys(["lit", "open"], Stroke(BLUE, 2.8)),
    **dict.fromkeys(["parted", "extra"], Stroke(ORANGE, 2.8)),
    **dict.fromkeys(["path", "reversed"], Stroke(PURPLE, 2.8)),
    **dict.fromkeys(["scaffold", "stray"], Stroke(ORANGE, 1.4, True)),
    "missing": Stroke(BLUE, 1.8, True),
    "resampled": Stroke(),
}
FILLS = {  # a node's fill, outline and text
    "": (paper.NODE, paper.RIM, INK),
    "focus": (BLUE, BLUE, "white"),
    "given": (paper.GOLD, INK, INK),
    **dict.fromkeys(["listed", "near", "neighbour"], (paper.PALE_BLUE, BLUE, INK)),
    "far": (paper.PALER_BLUE, paper.PALE_BLUE, INK),
    **dict.fromkeys(["spouse", "candidate"], (paper.PALE_PURPLE, PURPLE, INK)),
    "rejected": ("white", ORANGE, ORANGE),
    "peeled": ("#4a556b", "#4a556b", "white"),
    **dict.fromkeys(["dim", "beyond"], ("white", FAINT, paper.RIM)),
}


def strokes_of(lights: Mapping[Pair, Light]) -> dict[Pair, Stroke]:
    return {
        ends: STROKES[look]._replace(label=label, width=weight or STROKES[look].width)
        for ends, (look, label, weight) in lights.items()
    }


def draw_graph(
    still: Still,
    frame: tuple[float, float, float, float],
    graph: Graph,
    layout: Layout,
    strokes: Mapping[Pair, Stroke],
    nodes: Mapping[str, Light] | None = None,
    crowd: int = MOST_DRAWN,
) -> None:
    """Fit the graph into a frame. A stroke is drawn even where there is no edge. Over `crowd` edges, the rest fade."""
    axes, nodes, (left, top, width, height) = still.panel(*frame), nodes or {}, layout.box
    scale = min(frame[2] / width, frame[3] / height, 1.3)
    middle, reach = np.array([left + width / 2, top + height / 2]), np.array(frame[2:]) / scale / 2
    axes.set(xlim=(middle[0] - reach[0], middle[0] + reach[0]), ylim=(middle[1] + reach[1], middle[1] - reach[1]))
    lights = {name: nodes.get(name, Light("")) for name in layout.names}
    dim, edges = {name for name in nodes if FILLS[nodes[name].look] == FILLS["dim"]}, graph.edges
    crowded = len(edges) > crowd
    if len(edges) > MOST_DRAWN:  # a picture of them all would be grey
        still.write(frame[0] + 4, frame[1], f"Only some of the {len(edges):,} edges are drawn.", 11, color=SOFT)
        focus = [ends for ends in edges if "focus" in (lights[ends[0]].look, lights[ends[1]].look)]
        edges = focus or edges[:: 1 + len(edges) // MOST_DRAWN]
    plain = {ends: Stroke(FAINT, 0.8) if crowded or dim.intersection(ends) else Stroke() for ends in edges}
    drawn = dict(sorted((plain | dict(strokes)).items(), key=lambda item: -item[1].width)[:MOST_DRAWN])
    _draw_edges(axes, graph, layout, drawn, scale)

    for x, y, wide, high in layout.series + [6, 6, -12, -12]:
        axes.add_patch(
            FancyBboxPatch((x, y), wide, high, "round,pad=6,rounding_size=12", fc=paper.PALER_BLUE, lw=0, zorder=0)
        )
    corners = np.minimum(CORNER, layout.sizes[:, None, 1:] / 2)
    boxes = layout.centres[:, None] + np.sign(RIM) * (layout.sizes[:, None] / 2 - corners) + corners * RIM
    fills, outlines, inks = zip(*(FILLS[light.look] for light in lights.values()))
    axes.add_collection(PolyCollection(list(boxes), facecolors=fills, edgecolors=outlines, lw=scale * PIXEL, zorder=3))
    for name, lines, (x, y), (across, down), ink in zip(
        layout.names, layout.labels, layout.centres, layout.sizes, inks
    ):
        if scale > 0.25 or (name in nodes and name not in dim):
            write(axes, x, y + 0.5, "\n".join(lines), 12 * scale, color=ink, zorder=4)
        if lights[name].label:
            write(axes, x + across / 2 + 3, y + down / 2 + 3, lights[name].label, 11 * scale, weight="bold", zorder=4)


def _draw_edges(axes: Axes, graph: Graph, layout: Layout, strokes: Mapping[Pair, Stroke], scale: float) -> None:
    if not strokes:
        return
    index, best_guess = {name: at for at, name in enumerate(layout.names)}, graph.best_guess
    ends = np.array([(index[a], index[b]) for a, b in strokes])
    first, second = layout.centres[ends.T]
    bends = layout.bends(ends)[:, None]
    control = (first + second) / 2 + bends * (second - first)[:, ::-1] * [-1, 1]
    tips = []
    for centre, size in zip((first, second), layout.sizes[ends.T]):
        out = control - centre
        out /= np.hypot(*out.T)[:, None]
        rim = 1 / (np.abs(out) / (size / 2)).max(axis=1, keepdims=True)
        for _ in range(3):  # in to the rounded corner
            rim -= np.hypot(*np.maximum(0, rim * np.abs(out) - size / 2 + CORNER).T)[:, None] - CORNER - 1
        tips.append(centre + rim * out)
    control = np.where(bends, control, (tips[0] + tips[1]) / 2)  # midway between two centres can be inside a wide box
    marks = [(graph.mark(b, a), graph.mark(a, b)) for a, b in strokes]
    leaning = [(leans(graph, best_guess, b, a), leans(graph, best_guess, a, b)) for a, b in strokes]
    curves = _draw_links(axes, np.stack([tips[0], control, tips[1]], 1), marks, leaning, list(strokes.values()), scale)
    backing = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.9}
    taken, reach = layout.centres, layout.sizes / 2 + [26, 8]
    for spots, look in zip(curves[:, [6, 5, 7, 4, 8, 3]], strokes.values()):
        if look.label:  # as near the middle of its edge as nodes and other labels allow
            room = (np.abs(spots[:, None] - taken) / reach).max(axis=2).min(axis=1)
            x, y = spot = spots[np.minimum(room, 1).argmax()]
            taken, reach = np.vstack([taken, spot]), np.vstack([reach, [60, 15]])
            size = (9.5 if look.label[0].isdigit() else 14) * scale
            write(axes, x, y, look.label, size, color=look.colour, bbox=backing, zorder=2.5)


def _draw_links(
    axes: Axes,
    points: np.ndarray,
    marks: Sequence[Sequence[str | None]],
    leaning: Sequence[Sequence[bool]],
    strokes: Sequence[Stroke],
    scale: float,
) -> np.ndarray:
    """Curves through (start, control, end), with each end's mark. A lean is a small open chevron part-way along."""
    shapes, fills, outlines, lines, looks = [], [], [], [], []
    along = np.linspace(0, 1, 13)[:, None]
    weights = np.hstack([(1 - along) ** 2, 2 * along * (1 - along), along**2])
    for curve, at_ends, leans_to, stroke in zip(points, marks, leaning, strokes):
        for end, mark, lean in zip((0, 2), at_ends, leans_to):
            out = (curve[1] - curve[end]) / (np.hypot(*(curve[1] - curve[end])) or 1)
            if mark == "arrow":
                length = 7 + 1.5 * stroke.width
                shapes.append(curve[end] + length * _wedge(out, 0.42))
                curve[end] += 0.8 * length * out  # the line stops inside the head
            elif mark == "circle":
                shapes.append(curve[end] + CIRCLE * (out + RIM))
                curve[end] += 2 * CIRCLE * out
            if mark in ("arrow", "circle"):
                fills.append(stroke.colour if mark == "arrow" else "white")
                outlines.append("none" if mark == "arrow" else stroke.colour)
            if lean:
                tip, behind = weights[[8, 7] if end else [4, 5]] @ curve
                lines.append(tip + 5 * _wedge((behind - tip) / (np.hypot(*(behind - tip)) or 1), 0.7))
                looks.append(Stroke(stroke.colour, 1.1))
        unsure = stroke == Stroke() and "arrow" not in at_ends and any(leans_to)
        lines.append(weights @ curve)
        looks.append(Stroke(paper.RIM, 1.1) if unsure else stroke._replace(dashed=stroke.dashed or not at_ends[0]))
    widths = [look.width * PIXEL * max(scale, 0.6) for look in looks]
    styles = ["--" if look.dashed else "-" for look in looks]
    colours = [look.colour for look in looks]
    axes.add_collection(LineCollection(lines[::-1], colors=colours[::-1], lw=widths[::-1], linestyles=styles[::-1]))
    axes.add_collection(PolyCollection(shapes, facecolors=fills, edgecolors=outlines, lw=1.3 * PIXEL * scale, zorder=2))
    return weights @ points


def _wedge(back: np.ndarray, spread: float) -> np.ndarray:
    """Two arms of length 1 that open backwards from the origin."""
    side = spread * back[::-1] * [-1, 1]
    return np.array([back + side, [0, 0], back - side])


def key_rows(key: Iterable[Entry], width: float) -> list[list[tuple[float, Entry]]]:
    """The entries in centred rows, each with its left edge."""
    rows, used = list[list[tuple[float, Entry]]](), list[float]()
    for entry in key:
        wide = SAMPLE + 22 + 0.92 * text_width(entry.words)
        if not rows or used[-1] + wide > width:
            rows.append([])
            used.append(0)
        rows[-1].append((used[-1], entry))
        used[-1] += wide
    return [[(x + (width - total + 16) / 2, entry) for x, entry in row] for row, total in zip(rows, used)]


def key_height(key: Sequence[Entry], width: float) -> float:
    return KEY_ROW * len(key_rows(key, width)) + 6


def draw_key(still: Still, key: Sequence[Entry]) -> None:
    """At the foot of the still."""
    (width, foot), height = still.pixels, key_height(key, still.pixels[0])
    axes = still.panel(0, foot - height, width, height)
    axes.set(xlim=(0, width), ylim=(height, 0))
    for row, entries in enumerate(key_rows(key, width)):
        y = KEY_ROW * (row + 0.5)
        for x, (words, look, link, leaning) in entries:
            write(axes, x + SAMPLE + 6, y, words, 11, ha="left", color=SOFT)
            if look in STROKES:
                points = np.array([[[x, y], [x + SAMPLE / 2, y], [x + SAMPLE, y]]])
                _draw_links(axes, points, [LINKS[link]], [(False, leaning)], [STROKES[look]], 1)
            else:
                axes.fill(*([x + SAMPLE - 10, y] + RIM * [10, 6]).T, fc=FILLS[look][0], ec=FILLS[look][1], lw=PIXEL)
