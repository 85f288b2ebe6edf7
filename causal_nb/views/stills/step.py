"""A still of one step: its sentence, the graph as it stood, and the evidence."""

from collections.abc import Callable, Sequence
from functools import partial
from textwrap import fill

from causal_nb.events import Event, Kind
from causal_nb.graph.separation import Path
from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.evidence import NULLS, Evidence
from causal_nb.views.layout import Layout
from causal_nb.views.looks import KEY, crowd, edge_key
from causal_nb.views.scene import PANELS, Scenes
from causal_nb.views.stills import charts as evidence
from causal_nb.views.stills import panels
from causal_nb.views.stills.graph import Entry, draw_graph, draw_key, key_height, strokes_of
from causal_nb.views.stills.paper import SOFT, Still

MOST_PATHS = 12
Piece = tuple[float, Callable[[Still, float, float], None]]  # a height, and what draws it at (left, top)


def plot_evidence(trace: Trace, table: Table, step: int, include_rows: bool = False) -> Still:
    """One test or direction, with no graph."""
    event = trace.event(step)
    pieces, words = _evidence(table, event, include_rows), fill(str(event), 66)
    top = 34 + 16 * words.count("\n")
    still = Still(evidence.WIDTH + 24, top + sum(height for height, _ in pieces), str(event))
    still.write(12, 8, words, 12.5)
    _stack(still, 12, top, pieces)
    return still


def plot_step(
    scenes: Scenes,
    table: Table,
    step: int,
    layout: Layout,
    include_rows: bool,
    title: str = "",
    paths: Sequence[Path] = (),
) -> Still:
    """`paths` are those between a tested pair, as d-separation judges them."""
    trace, (nodes, edges), (_, _, wide, high) = scenes.trace, scenes.at(step), layout.box
    event, graph, parts = trace.event(step), trace.replay(step), scenes.parts_at(step)
    pieces = _panel(scenes, table, event, include_rows)
    if lines := [
        (["blocked", "open"][path.open], fill(f"{path.route}: {path.why}", 58)) for path in paths[:MOST_PATHS]
    ]:
        lines += [("", f"and {len(paths) - MOST_PATHS} more paths")] * (len(paths) > MOST_PATHS)
        pieces.append((panels.lines_height(lines), partial(panels.draw_lines, lines=lines)))
    scale = min(1.15, (620 if pieces else 1000) / wide)
    left = max(wide * scale, 260 if pieces else 520) + 30
    width = left + (evidence.WIDTH + 10) * bool(pieces)
    told = trace.event(parts[-1].step) if event.kind == Kind.END and parts else event  # by what the stage does
    words = fill(title or str(told), int(width / 7.9))
    looks = {light.look for light in (*nodes.values(), *edges.values())}
    key = [Entry(says, "", link, lean) for link, lean, says in edge_key(graph) if lean or "o" in link]
    key += [Entry(says, look) for look, says in KEY.items() if look in looks]
    top, height = 58 + 17 * words.count("\n"), max(high * scale, sum(height for height, _ in pieces))
    still = Still(width, top + height + key_height(key, width), f"step {step}: {event}")
    asked = int((trace.steps(Kind.TEST) <= step).sum())
    where = [" › ".join(part.title for part in parts), f"step {step}", f"tests asked: {asked:,}" * bool(asked)]
    where.append("a draft, not the result" * any(part.draft for part in parts))
    still.write(12, 8, "  ·  ".join(filter(None, where)), 10.5, color=SOFT)
    still.write(12, 26, words, 13.5)
    frame = 10, top, left - 30, height
    draw_graph(still, frame, graph, layout, strokes_of(edges), nodes, crowd(scenes.explainer.graph))
    draw_key(still, key)
    _stack(still, left, top, pieces)
    return still


def _stack(still: Still, left: float, top: float, pieces: list[Piece]) -> None:
    for height, draw in pieces:
        draw(still, left, top)
        top += height


def _panel(scenes: Scenes, table: Table, event: Event, include_rows: bool) -> list[Piece]:
    panel, basis = PANELS[scenes.panel[event.step]], int(scenes.basis[event.step])
    if panel == "rings":
        return [(panels.RINGS_HEIGHT, partial(panels.draw_rings, centre=str(event.a), rings=scenes.rings(event)))]
    if panel == "matrix":
        return [(panels.MATRIX_HEIGHT, partial(panels.draw_matrix, trace=scenes.trace, step=event.step))]
    pieces = _evidence(table, scenes.trace.event(basis), include_rows) if panel == "chart" else []
    if lines := panels.peeling_lines(scenes, event.step):
        pieces.append((panels.lines_height(lines), partial(panels.draw_lines, lines=lines)))
    return pieces


def _evidence(table: Table, basis: Event, include_rows: bool) -> list[Piece]:
    pieces: list[Piece] = []
    if drawn := Evidence(table, include_rows).charts(basis):
        pieces.append((evidence.charts_height(drawn) + 6, partial(evidence.draw_charts, charts=drawn)))
    if basis.kind == Kind.TEST and basis.form.source in NULLS and basis.numbers["df"] > 0 <= basis.numbers["p_value"]:
        pieces.append((evidence.NULL_HEIGHT, partial(evidence.draw_null, test=basis)))
    return pieces
