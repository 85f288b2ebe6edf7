"""Stills of the views that need only the trace: the screen's matrix, a node's rings and the peeled layers."""

from collections.abc import Mapping
from textwrap import fill

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle

from causal_nb.events import Event, Kind, listing
from causal_nb.trace import A, B, Trace
from causal_nb.views.stills import paper
from causal_nb.views.stills.charts import WIDTH, cut
from causal_nb.views.stills.graph import ROLES
from causal_nb.views.stills.paper import BLUE, FAINT, ORANGE, SOFT, Still, write

MATRIX_HEIGHT, RINGS_HEIGHT, MOST_LAYERS, MOST_ON_RING = 440, 400, 12, 22
JOINING = ("repair", "restore")


def draw_matrix(still: Still, left: float, top: float, trace: Trace) -> None:
    """Each pair's mutual information, in blue where it reaches the cut."""
    count, steps = len(trace.names), trace.steps(Kind.SCORE)
    mi, cuts = trace.values(steps, "mi"), trace.values(steps, "cut")
    screened = np.isfinite(mi + cuts)
    (a, b), mi, passed = trace.columns[steps[screened], A : B + 1].T, mi[screened], (mi >= cuts)[screened]
    depth = np.where(passed, 0.45, 0.03) + 0.55 * np.sqrt(np.maximum(mi, 0) / (mi.max() or 1))
    image = np.ones((count, count, 3))
    image[a, b] = image[b, a] = 1 - depth[:, None] * (1 - np.where(passed[:, None], to_rgb(BLUE), to_rgb(SOFT)))
    still.write(left, top, "Mutual information of every pair", 12, weight="bold")
    still.write(
        left, top + 16, "Darker is more. Blue reaches the δMI cut. × joins pieces of the graph.", 10, color=SOFT
    )
    side = min(MATRIX_HEIGHT - 110, 44 * count)
    axes = still.panel(left + 90, top + 36, side, side)
    axes.imshow(image, interpolation="nearest")
    for event in trace.find(Kind.ADD, key="repair"):
        ends = [trace.index_of[str(node)] for node in (event.a, event.b)]
        axes.plot(ends, ends[::-1], "x", color=ORANGE, mew=1.6, ms=min(9, 0.6 * side / count + 1))
    for at, name in enumerate(trace.names if count <= 50 else []):
        size = min(10, 0.85 * side / count)
        write(axes, -0.5, at, cut(name, 13) + " ", size, ha="right", color=SOFT)
        write(axes, at, count - 0.5, cut(name, 11) + " ", size, va="top", rotation=90, color=SOFT)


def ring_roles(trace: Trace, event: Event) -> dict[str, tuple[int, str]]:
    """The ring and the role of each member of a neighbourhood. A blanket's outer ring is its spouses."""
    # Some methods find a blanket before they draw its edges, so a blanket is read against the final graph.
    distance = trace.replay(None if event.key == "blanket" else event.step).distances(str(event.a))
    if event.key == "blanket" and 1 in map(distance.get, event.nodes):
        return {node: (1, "near") if distance.get(node) == 1 else (2, "spouse") for node in event.nodes}
    if event.key != "radius":
        return dict.fromkeys(event.nodes, (1, "member"))
    return {node: (distance.get(node, 1), "near" if distance.get(node, 1) == 1 else "far") for node in event.nodes}


def draw_rings(still: Still, left: float, top: float, event: Event, members: Mapping[str, tuple[int, str]]) -> None:
    rings, axes = max([1, *(ring for ring, _ in members.values())]), still.panel(left, top, WIDTH, RINGS_HEIGHT)
    axes.set(xlim=(-1.25, 1.25), ylim=(-1.12, 1.12))
    for ring in range(rings, 0, -1):
        nodes, radius = [node for node in members if members[node][0] == ring], (ring + 0.15) / (rings + 0.15)
        axes.add_patch(Circle((0, 0), radius, fc=(*to_rgb(BLUE), 0.06), ec=paper.PALE_BLUE, ls="--"))
        kinds = {"near": "neighbours", "spouse": "spouses", "member": "members"}
        name = f"distance {ring}" if event.key == "radius" else "".join({kinds[members[node][1]] for node in nodes})
        more = f" ({len(nodes) - MOST_ON_RING} more)" if len(nodes) > MOST_ON_RING else ""
        write(axes, 0, radius + 0.05, name + more, 10, color=BLUE)
        for at, node in enumerate(shown := nodes[:MOST_ON_RING]):
            # Even steps in height, down one side and then the other, keep wide labels apart.
            side, row, rows = at % 2, at // 2, (len(shown) + 1 - at % 2) // 2
            y = radius * (0.9 - 1.8 * (row + 0.5) / rows) + 0.1 * (ring % 2 - 0.5) * (rows % 2)
            _chip(axes, (1 - 2 * side) * max(0, radius**2 - y**2) ** 0.5, y, node, members[node][1])
    _chip(axes, 0, 0, str(event.a), "focus")


def _chip(axes: object, x: float, y: float, name: str, role: str) -> None:
    colour, outline, ink = ROLES[role]
    box = {"boxstyle": "round,pad=0.35,rounding_size=0.8", "fc": colour, "ec": outline, "lw": 0.7}
    write(axes, x, y, cut(name, 13), 10, color=ink, bbox=box)  # type: ignore[arg-type]


def peeling_lines(trace: Trace, step: int) -> list[tuple[str, str]]:
    """A heading and its words for each round so far: who was peeled and, in the latest, who was put up or rejected."""
    starts, lines = [at for at in trace.steps(Kind.BEGIN, key="round").tolist() if at <= step], []
    steps = trace.steps(Kind.PEEL, Kind.PROPOSE, Kind.REJECT, Kind.STALL)
    for number, (start, end) in list(enumerate(zip(starts, [*starts[1:], step + 1]), 1))[-MOST_LAYERS:]:
        events = [trace.event(at) for at in steps[(steps >= start) & (steps < end)].tolist()]
        peeled, put_up = ([str(e.a) for e in events if e.kind == kind] for kind in (Kind.PEEL, Kind.PROPOSE))
        if start == starts[-1]:
            lines += [("Candidates", listing(put_up))] * bool(set(put_up) - set(peeled))
            lines += [(e.kind.title(), str(e)) for e in events if e.kind in (Kind.REJECT, Kind.STALL)][:4]
        stalled = " (after a stall)" * any(event.kind == Kind.STALL for event in events)
        lines += [(f"Layer {number}", listing(peeled) + stalled)] * bool(peeled)
    return [(heading, fill(words, 58)) for heading, words in sorted(lines, key=lambda line: line[0][:5] != "Layer")]


def lines_height(lines: list[tuple[str, str]]) -> int:
    return sum(26 + 14 * words.count("\n") for _, words in lines)


def draw_lines(still: Still, left: float, top: float, lines: list[tuple[str, str]]) -> None:
    for at, (heading, words) in enumerate(lines):
        y, layer = top + lines_height(lines[:at]) + 4, heading.startswith("Layer")
        box = {"boxstyle": "round,pad=0.3", "fc": ROLES["peeled"][0] if layer else "white", "ec": FAINT}
        still.write(left, y, heading, 11, color=SOFT)
        still.write(left + 82, y, words, 11, bbox=box, color="white" if layer else paper.INK)
