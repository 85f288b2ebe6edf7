"""A still of a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from causal_nb.graph import Graph, Pair, pair
from causal_nb.metrics import compare
from causal_nb.views.layout import MOST_BENT, Layout, lay_out
from causal_nb.views.marks import shown_frequencies
from causal_nb.views.stills import paper
from causal_nb.views.stills.paper import BLUE, FAINT, INK, LINE, ORANGE, PIXEL, PURPLE, SOFT, Still, write

MOST_FAINT, CORNER = 2500, 12


class Stroke(NamedTuple):
    colour: str = LINE
    width: float = 1.4
    dashed: bool = False
    label: str = ""


WRONG = {"extra": Stroke(ORANGE, 2.8), "missing": Stroke(BLUE, 1.8, True), "reversed": Stroke(PURPLE, 2.8, label="⇄")}
ROLES = {  # a node's fill, outline and text
    "": (paper.NODE, "#aab3c5", INK),
    "focus": (BLUE, BLUE, "white"),
    "given": (paper.GOLD, INK, INK),
    "near": (paper.PALE_BLUE, BLUE, INK),
    "member": (paper.PALE_BLUE, BLUE, INK),
    "far": (paper.PALER_BLUE, paper.PALE_BLUE, INK),
    "spouse": (paper.PALE_PURPLE, PURPLE, INK),
    "peeled": ("#4a556b", "#4a556b", "white"),
    "dim": ("white", FAINT, "#a5adbd"),
}


def plot_graph(
    graph: Graph, truth: Graph | None, like: Graph | None, title: str, frequencies: pd.DataFrame | None = None
) -> Still:
    if truth is not None:  # a column that the table lacked is drawn too, with its edges missing
        graph = Graph([*graph.nodes, *truth.nodes], graph.directed, graph.undirected)
    layout, strokes, key = lay_out(graph, like or truth), {}, {}
    if shares := [] if frequencies is None else shown_frequencies(frequencies, graph):
        layout = replace(layout, centres=layout.centres * 1.45)  # room for the figures
        key = {"% of resamples with the edge (and its arrow)": Stroke()}
    for a, b, edge, arrow in shares:
        label, absent = (
            f"{100 * edge:.0f}" + ("" if arrow is None else f" ({100 * arrow:.0f})"),
            not graph.adjacent(a, b),
        )
        strokes[pair(a, b)] = Stroke(ORANGE if absent else LINE, 0.5 + 2.2 * edge, absent, label)
        key |= {"only in resamples": Stroke(ORANGE, 1, True)} if absent else {}
    if truth is not None:
        wrong, key = mark_mistakes(graph, truth)
        strokes |= wrong
    _, _, width, height = layout.box
    scale, above = min(1.15, 2200 / width), 32 * bool(title)
    across = max(width * scale, (500 if shares else 470) * bool(key), 9.5 * len(title), 160)
    still = Still(across, height * scale + above + 30 * bool(key), title or repr(graph))
    still.write(across / 2, 9, title, 14, ha="center", weight="bold")
    draw_graph(still, (0, above, across, height * scale), graph, layout, strokes)
    draw_key(still, key)
    return still


def plot_beside(graphs: Sequence[tuple[str, Graph]], truth: Graph | None, like: Graph | None) -> Still:
    """Titled graphs in a row, all on one layout."""
    layouts = [lay_out(graph, like or truth or graphs[0][1]) for _, graph in graphs]
    _, _, width, height = layouts[0].box
    scale = min(1.15, 1200 / len(graphs) / width)
    across, below = max(width * scale, 220) + 20, 30 * (truth is not None)
    still = Still(across * len(graphs), height * scale + 32 + below, " beside ".join(title for title, _ in graphs))
    for at, ((title, graph), layout) in enumerate(zip(graphs, layouts)):
        still.write(across * (at + 0.5), 9, title, 14, ha="center", weight="bold")
        strokes = {} if truth is None else mark_mistakes(graph, truth)[0]
        draw_graph(still, (across * at + 10, 32, across - 20, height * scale), graph, layout, strokes)
    draw_key(still, {} if truth is None else {"right": Stroke(), **WRONG})
    return still


def mark_mistakes(graph: Graph, truth: Graph) -> tuple[dict[Pair, Stroke], dict[str, Stroke]]:
    """A stroke for each wrong edge, and the key to them."""
    comparison, nodes = compare(graph, truth), set(graph.nodes)
    edges = {kind: [pair(*ends) for ends in getattr(comparison, kind) if nodes >= set(ends)] for kind in WRONG}
    right = len(graph.edges) - len(edges["extra"]) - len(edges["reversed"])
    key = {f"{right} right": Stroke(), **{f"{len(edges[kind])} {kind}": stroke for kind, stroke in WRONG.items()}}
    return {ends: WRONG[kind] for kind in WRONG for ends in edges[kind]}, key


def draw_key(still: Still, key: Mapping[str, Stroke]) -> None:
    lines = [Line2D([], [], color=s.colour, lw=s.width * PIXEL, ls="--" if s.dashed else "-") for s in key.values()]
    if key:
        still.legend(lines, list(key), loc="lower center", ncols=4, frameon=False, fontsize=8, labelcolor=SOFT)


def draw_graph(
    still: Still,
    frame: tuple[float, float, float, float],
    graph: Graph,
    layout: Layout,
    strokes: Mapping[Pair, Stroke],
    roles: Mapping[str, str] | None = None,
) -> None:
    """Fit the graph into a frame. A stroke is drawn even where the graph has no edge."""
    midway = roles is not None
    axes, roles, (left, top, width, height) = still.panel(*frame), roles or {}, layout.box
    scale = min(frame[2] / width, frame[3] / height, 1.3)
    middle, reach = np.array([left + width / 2, top + height / 2]), np.array(frame[2:]) / scale / 2
    axes.set(xlim=(middle[0] - reach[0], middle[0] + reach[0]), ylim=(middle[1] + reach[1], middle[1] - reach[1]))
    edges = graph.edges
    crowded = midway and len(edges) > max(60, 4 * len(graph.nodes))
    dim = {node for node, role in roles.items() if role == "dim"}
    if crowded and len(edges) > MOST_FAINT:  # early in a run, a picture of them all would be grey
        edges = [ends for ends in edges if "focus" in map(roles.get, ends)]
    plain = {ends: Stroke(FAINT, 0.8) if crowded or dim.intersection(ends) else Stroke() for ends in edges}
    faint_first = sorted((plain | dict(strokes)).items(), key=lambda item: item[1].width)
    _draw_edges(axes, graph, layout, dict(faint_first), scale)

    looks = [ROLES[roles.get(name, "")] for name in layout.names]
    turn = np.linspace(0, 2 * np.pi, 32, endpoint=False) + np.pi / 32
    rim = np.column_stack([np.cos(turn), np.sin(turn)])
    boxes = layout.centres[:, None] + np.sign(rim) * (layout.sizes[:, None] / 2 - CORNER) + CORNER * rim
    fills, outlines, _ = zip(*looks)
    axes.add_collection(PolyCollection(list(boxes), facecolors=fills, edgecolors=outlines, lw=scale * PIXEL, zorder=3))
    for name, lines, (x, y), look in zip(layout.names, layout.labels, layout.centres, looks):
        if scale > 0.25 or roles.get(name, "dim") != "dim":
            write(axes, x, y + 0.5, "\n".join(lines), 12 * scale, color=look[2], zorder=4)


def _draw_edges(axes: Axes, graph: Graph, layout: Layout, strokes: Mapping[Pair, Stroke], scale: float) -> None:
    if not strokes:
        return
    index = {name: at for at, name in enumerate(layout.names)}
    ends = np.array([(index[a], index[b]) for a, b in strokes])
    first, second = layout.centres[ends.T]
    bends = layout.bends(ends) if len(ends) <= MOST_BENT else np.zeros(len(ends))
    control = (first + second) / 2 + bends[:, None] * (second - first)[:, ::-1] * [-1, 1]
    tips = []
    for centre, size in zip((first, second), layout.sizes[ends.T]):
        out = control - centre
        out /= np.hypot(*out.T)[:, None]
        rim = 1 / (np.abs(out) / (size / 2)).max(axis=1, keepdims=True)
        for _ in range(3):  # in to the rounded corner
            rim -= np.hypot(*np.maximum(0, rim * np.abs(out) - size / 2 + CORNER).T)[:, None] - CORNER - 1
        tips.append((centre + rim * out, out))
    heads, colours = [], []
    for at, ((a, b), stroke) in enumerate(strokes.items()):
        if graph.has_arrow(a, b) or graph.has_arrow(b, a):
            tip, out = (part[at] for part in tips[graph.has_arrow(a, b)])
            length = 7 + 1.5 * stroke.width
            side = 0.42 * length * out[::-1] * [-1, 1]
            heads.append([tip.copy(), tip + length * out + side, tip + length * out - side])
            colours.append(stroke.colour)
            tip += 0.8 * length * out  # the line stops inside the head
    along = np.linspace(0, 1, 13)[:, None, None]
    curves = (1 - along) ** 2 * tips[0][0] + 2 * along * (1 - along) * control + along**2 * tips[1][0]
    looks = list(strokes.values())
    lines = LineCollection(
        list(curves.swapaxes(0, 1)),
        colors=[look.colour for look in looks],
        linewidths=[look.width * PIXEL * max(scale, 0.6) for look in looks],
        linestyles=["--" if look.dashed else "-" for look in looks],
    )
    axes.add_collection(lines)
    axes.add_collection(PolyCollection(heads, facecolors=colours, lw=0, zorder=2))
    backing = {"boxstyle": "round,pad=0.12", "fc": "white", "ec": "none", "alpha": 0.9}
    taken, reach = layout.centres, layout.sizes / 2 + [22, 8]
    for spots, look in zip(curves[[6, 5, 7, 4, 8, 3]].swapaxes(0, 1), looks):
        if look.label:  # as near the middle of its edge as nodes and other labels allow
            room = (np.abs(spots[:, None] - taken) / reach).max(axis=2).min(axis=1)
            x, y = spot = spots[np.minimum(room, 1).argmax()]
            taken, reach = np.vstack([taken, spot]), np.vstack([reach, [44, 15]])
            size = (9.5 if look.label[0].isdigit() else 14) * scale
            write(axes, x, y, look.label, size, color=look.colour, bbox=backing, zorder=2.5)
