"""A still of one step: its sentence, the graph as it stood, and the evidence."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from textwrap import fill

from causal_nb.events import Event, Kind
from causal_nb.graph import Graph, Pair, pair
from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.evidence import charts, grounds, is_direction
from causal_nb.views.layout import Layout
from causal_nb.views.stills import charts as evidence
from causal_nb.views.stills import views
from causal_nb.views.stills.graph import Stroke, draw_graph, draw_key, mark_mistakes
from causal_nb.views.stills.paper import BLUE, ORANGE, SOFT, Still

Part = tuple[float, Callable[[Still, float, float], None]]  # a height, and what draws it at (left, top)


def plot_evidence(trace: Trace, table: Table, step: int, include_rows: bool = False) -> Still:
    """One test or direction, with no graph."""
    event = trace.event(step)
    parts, words = _parts(trace, table, event, None, include_rows), fill(str(event), 66)
    top = 34 + 16 * words.count("\n")
    still = Still(evidence.WIDTH + 24, top + sum(height for height, _ in parts), str(event))
    still.write(12, 8, words, 12.5)
    _stack(still, 12, top, parts)
    return still


def plot_step(
    trace: Trace,
    table: Table,
    step: int,
    layout: Layout,
    truth: Graph | None,
    include_rows: bool,
    title: str = "",
    paths: list[dict] | None = None,
) -> Still:
    """`paths` are those between a tested pair, as d-separation judges them."""
    event, graph = trace.event(step), trace.replay(step)
    parts, (_, _, wide, high) = _parts(trace, table, event, graph, include_rows), layout.box
    if lines := [(["blocked", "open"][p["open"]], fill(f"{p['route']}: {p['why']}", 58)) for p in paths or ()]:
        parts.append((views.lines_height(lines), partial(views.draw_lines, lines=lines)))
    scale = min(1.15, (620 if parts else 1000) / wide)
    left = max(wide * scale, 260 if parts else 520) + 30
    width = left + (evidence.WIDTH + 10) * bool(parts)
    stages = _stages(trace, step - (event.kind == Kind.END))  # a stage's end is best told by what the stage does
    sentence = title or str(stages[-1] if event.kind == Kind.END and stages else event)
    words = fill(sentence, int(width / 7.9))
    top, height = 58 + 17 * words.count("\n"), max(high * scale, sum(height for height, _ in parts))
    still = Still(width, top + height + (8 if truth is None else 30), f"step {step}: {event}")
    asked = int((trace.steps(Kind.TEST) <= step).sum())
    where = [
        " › ".join(stage.title for stage in stages),
        f"step {step}",
        f"tests asked: {asked:,}" * bool(asked),
    ]
    still.write(12, 8, "  ·  ".join(filter(None, where)), 10.5, color=SOFT)
    still.write(12, 26, words, 13.5)
    strokes, roles = _lighting(trace, event, graph)
    if paths is not None:
        strokes = {pair(*ends): Stroke(BLUE, 2.8) for p in paths if p["open"] for ends in pairwise(p["nodes"])}
    wrong, key = ({}, {}) if truth is None else mark_mistakes(graph, truth)
    draw_graph(still, (10, top, left - 30, height), graph, layout, wrong | strokes, roles)
    draw_key(still, key)
    _stack(still, left, top, parts)
    return still


def _stack(still: Still, left: float, top: float, parts: list[Part]) -> None:
    for height, draw in parts:
        draw(still, left, top)
        top += height


def _stages(trace: Trace, step: int) -> list[Event]:
    stages: list[Event] = []
    marks = trace.steps(Kind.BEGIN, Kind.END)
    for mark in map(trace.event, marks[marks <= step].tolist()):
        stages = [*stages, mark] if mark.kind == Kind.BEGIN else stages[:-1]
    return stages


def _parts(trace: Trace, table: Table, event: Event, graph: Graph | None, include_rows: bool) -> list[Part]:
    parts: list[Part] = []
    if graph is not None and event.kind == Kind.NEIGHBOURHOOD and event.a:
        return [(views.RINGS_HEIGHT, partial(views.draw_rings, event=event, members=views.ring_roles(trace, event)))]
    basis, screened = grounds(trace, event.step), any(form.fields == ("mi", "cut") for form in trace.forms)
    if screened and (event.key == "screen" or (basis and basis.form.fields == ("mi", "cut"))):
        return [(views.MATRIX_HEIGHT, partial(views.draw_matrix, trace=trace))]
    if basis and (drawn := charts(table, basis, include_rows)):
        parts.append((evidence.charts_height(drawn) + 6, partial(evidence.draw_charts, charts=drawn)))
    if basis and basis.kind == Kind.TEST and evidence.has_null(basis):
        parts.append((evidence.NULL_HEIGHT, partial(evidence.draw_null, test=basis)))
    peeling = event.kind == Kind.PEEL or any(stage.key == "af" for stage in _stages(trace, event.step))
    if graph is not None and peeling and (lines := views.peeling_lines(trace, event.step)):
        parts.append((views.lines_height(lines), partial(views.draw_lines, lines=lines)))
    return parts


def _lighting(trace: Trace, event: Event, graph: Graph) -> tuple[dict[Pair, Stroke], dict[str, str]]:
    """The edge and the nodes that a step is about."""
    roles, strokes = {}, {}
    if any(stage.key == "af" for stage in _stages(trace, event.step)):
        roles = {str(peel.a): "peeled" for peel in trace.find(Kind.PEEL) if peel.step <= event.step}
    confirmed = (trace.steps(Kind.END, key="scaffold") <= event.step).any()  # by then, those left are real edges
    joined = [] if confirmed else [each for key in views.JOINING for each in trace.find(Kind.ADD, key=key)]
    for joining in (each for each in joined if each.step <= event.step):
        ends = pair(str(joining.a), str(joining.b))
        if graph.adjacent(*ends) and trace.steps(Kind.ADD, about=ends).max() == joining.step:
            strokes[ends] = Stroke(ORANGE, 1.4, dashed=True)
    if event.kind == Kind.NEIGHBOURHOOD and event.a:
        members = {node: role for node, (_, role) in views.ring_roles(trace, event).items()}
        roles = dict.fromkeys(graph.nodes, "dim") | members
    elif event.kind != Kind.CONNECT:
        conditioning = event.kind == Kind.TEST or is_direction(event)
        roles |= dict.fromkeys(event.nodes, "given" if conditioning else "near")
    if event.a and event.b:
        colour = ORANGE if event.kind == Kind.REMOVE or event.key == "independent" else BLUE
        strokes[pair(event.a, event.b)] = Stroke(colour, 2.8, dashed=not graph.adjacent(event.a, event.b))
    return strokes, roles | {node: "focus" for node in (event.a, event.b) if node}
