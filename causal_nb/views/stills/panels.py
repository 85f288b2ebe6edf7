"""Stills of the panels that need only the trace: the screen's matrix, a node's rings and the peeled layers."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle

from causal_nb.events import Kind, Role, listing
from causal_nb.trace import A, B, Trace
from causal_nb.views.explain import steps_with
from causal_nb.views.scene import Ring, Scenes
from causal_nb.views.stills import paper
from causal_nb.views.stills.charts import WIDTH, cut
from causal_nb.views.stills.graph import FILLS
from causal_nb.views.stills.paper import BLUE, FAINT, ORANGE, SOFT, Still, write

MATRIX_HEIGHT, RINGS_HEIGHT, MOST_LAYERS = 440, 400, 12


def draw_matrix(still: Still, left: float, top: float, trace: Trace, step: int) -> None:
    """Each pair's mutual information, in blue where it reaches the cut."""
    count, steps = len(trace.names), steps_with(trace, Role.SCREEN, Kind.SCORE)
    (a, b), mi = trace.columns[steps, A : B + 1].T, trace.values(steps, "mi")
    passed = mi >= trace.values(steps, "cut")
    depth = np.where(passed, 0.45, 0.03) + 0.55 * np.sqrt(np.maximum(mi, 0) / (mi.max(initial=0) or 1))
    image = np.ones((count, count, 3))
    image[a, b] = image[b, a] = 1 - depth[:, None] * (1 - np.where(passed[:, None], to_rgb(BLUE), to_rgb(SOFT)))
    still.write(left, top, "Mutual information of every pair", 12, weight="bold")
    still.write(
        left, top + 16, "Darker is more. Blue reaches the δMI cut. × joins pieces of the graph.", 10, color=SOFT
    )
    side = min(MATRIX_HEIGHT - 110, 44 * count)
    axes = still.panel(left + 90, top + 36, side, side)
    axes.imshow(image, interpolation="nearest")
    joined = steps_with(trace, Role.SCAFFOLD, Kind.ADD)
    for ends in trace.columns[joined[joined <= step], A : B + 1]:
        axes.plot(ends, ends[::-1], "x", color=ORANGE, mew=1.6, ms=min(9, 0.6 * side / count + 1))
    for at, name in enumerate(trace.names if count <= 50 else []):
        size = min(10, 0.85 * side / count)
        write(axes, -0.5, at, cut(name, 13) + " ", size, ha="right", color=SOFT)
        write(axes, at, count - 0.5, cut(name, 11) + " ", size, va="top", rotation=90, color=SOFT)


def draw_rings(still: Still, left: float, top: float, centre: str, rings: list[Ring]) -> None:
    axes = still.panel(left, top, WIDTH, RINGS_HEIGHT)
    axes.set(xlim=(-1.25, 1.25), ylim=(-1.12, 1.12))
    for place, ring in reversed(list(enumerate(rings, 1))):
        radius, shown = (place + 0.15) / (len(rings) + 0.15), ring.nodes[: len(ring.inner)]
        axes.add_patch(Circle((0, 0), radius, fc=(*to_rgb(BLUE), 0.06), ec=paper.PALE_BLUE, ls="--"))
        more = len(ring.nodes) - len(shown)
        write(axes, 0, radius + 0.05, ring.title + f" ({more} more)" * bool(more), 10, color=BLUE)
        for at, node in enumerate(shown):
            # Even steps in height, down one side and then the other, keep wide labels apart.
            side, row, rows = at % 2, at // 2, (len(shown) + 1 - at % 2) // 2
            y = radius * (0.9 - 1.8 * (row + 0.5) / rows) + 0.1 * (place % 2 - 0.5) * (rows % 2)
            _chip(axes, (1 - 2 * side) * max(0, radius**2 - y**2) ** 0.5, y, node, ring.look)
    _chip(axes, 0, 0, centre, "focus")


def _chip(axes: Axes, x: float, y: float, name: str, look: str) -> None:
    colour, outline, ink = FILLS[look]
    box = {"boxstyle": "round,pad=0.35,rounding_size=0.8", "fc": colour, "ec": outline, "lw": 0.7}
    write(axes, x, y, cut(name, 13), 10, color=ink, bbox=box)


def peeling_lines(scenes: Scenes, step: int) -> list[tuple[str, str]]:
    """A heading and its words for each round so far: who was peeled and, in the latest, who was put up or rejected."""
    rounds, lines = [each for each in scenes.rounds if each.step <= step <= each.until], []
    for number, each in list(enumerate(rounds, 1))[-MOST_LAYERS:]:
        events = [scenes.trace.event(at) for at in each.steps if at <= step]
        peeled, put_up = ([str(e.a) for e in events if e.kind == kind] for kind in (Kind.PEEL, Kind.PROPOSE))
        stalled = " (after a stall)" * any(event.kind == Kind.STALL for event in events)
        lines += [(f"Layer {number}", listing(peeled) + stalled)] * bool(peeled)
        if each is rounds[-1]:
            lines += [("Candidates", listing(put_up))] * bool(set(put_up) - set(peeled))
            lines += [(e.kind.title(), str(e)) for e in events if e.kind in (Kind.REJECT, Kind.STALL)][:4]
    return [(heading, fill(words, 58)) for heading, words in lines]


def lines_height(lines: list[tuple[str, str]]) -> int:
    return sum(26 + 14 * words.count("\n") for _, words in lines)


def draw_lines(still: Still, left: float, top: float, lines: list[tuple[str, str]]) -> None:
    for at, (heading, words) in enumerate(lines):
        y, layer = top + lines_height(lines[:at]) + 4, heading.startswith("Layer")
        box = {"boxstyle": "round,pad=0.3", "fc": FILLS["peeled"][0] if layer else "white", "ec": FAINT}
        still.write(left, y, heading, 11, color=SOFT)
        still.write(left + 82, y, words, 11, bbox=box, color="white" if layer else paper.INK)
