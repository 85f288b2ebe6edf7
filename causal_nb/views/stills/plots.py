"""Stills of whole graphs: a result's, any other, and several side by side."""

from collections.abc import Sequence

from causal_nb.errors import DataError
from causal_nb.graph import Graph, Pair, pair
from causal_nb.metrics import compare, graph_of, graph_or_none
from causal_nb.views.layout import lay_out
from causal_nb.views.looks import KEY, LABELS, Light, edge_key, frequency_lights
from causal_nb.views.moments import About, Shown, find_step
from causal_nb.views.scene import Scenes
from causal_nb.views.stills.graph import Entry, draw_graph, draw_key, key_height, strokes_of
from causal_nb.views.stills.paper import Still
from causal_nb.views.stills.step import plot_step

WRONG = ("extra", "missing", "reversed")
PARTIAL = "Partial result: these edges are not final"


def plot_result(
    result: Shown,
    step: int | None = None,
    *,
    view: str | None = None,
    about: About = None,
    truth: object = None,
    like: object = None,
    title: str = "",
    include_rows: bool = False,
) -> Still:
    """The final graph or, if a moment is asked for, that step."""
    true, guide, explainer = graph_or_none(truth), graph_or_none(like), result.explainer
    if (step := find_step(result.trace, step, view, about)) is not None:
        layout = lay_out(result.graph, guide or true)
        return plot_step(Scenes(explainer, true), result.table, step, layout, include_rows, title)
    heading = " · ".join(filter(None, [title, PARTIAL * result.partial]))
    lights = frequency_lights(explainer)
    still = _plot(result.graph, true, guide, heading, lights, explainer.graded)
    still.caption = title or result.summary
    return still


def plot_any(graph: object, *, truth: object = None, title: str = "", like: object = None) -> Still:
    """A graph, a network, a result or (cause, effect) pairs."""
    true, guide = graph_or_none(truth), graph_or_none(like)
    if not (drawn := graph_of(graph)).nodes and true is None:
        raise DataError("This graph has no nodes to draw. Pass at least one pair, or a Graph with nodes.")
    return _plot(drawn, true, guide, title, {}, False)


def _plot(graph: Graph, truth: Graph | None, like: Graph | None, title: str, lights: dict, graded: bool) -> Still:
    key = _edge_entries(edge_key(graph, graded))
    key += [Entry(KEY[look], look) for look in sorted({light.look for light in lights.values()})]
    roomy = any(light.label for light in lights.values())
    if truth is not None:  # a column that the table lacked is drawn too, with its edges missing
        wrong = _mistakes(graph, truth)
        graph = graph.with_nodes([*graph.nodes, *truth.nodes])
        counts = {kind: sum(light.look == kind for light in wrong.values()) for kind in WRONG}
        key += [Entry(f"{len(graph.edges) - counts['extra'] - counts['reversed']} right")]
        key += [Entry(f"{count} {kind}", kind) for kind, count in counts.items()]
        lights = lights | wrong
    layout = lay_out(graph, like or truth, roomy)
    _, _, width, height = layout.box
    scale, above = min(1.15, 2200 / width), 32 * bool(title)
    across = max(width * scale, 500 * bool(key), 9.5 * len(title), 160)
    still = Still(across, height * scale + above + key_height(key, across), title or repr(graph))
    still.write(across / 2, 9, title, 14, ha="center", weight="bold")
    hidden = dict.fromkeys(graph.hidden | (truth.hidden if truth else set()), Light("dim"))
    draw_graph(still, (0, above, across, height * scale), graph, layout, strokes_of(lights), hidden)
    draw_key(still, key)
    return still


def plot_beside(graphs: Sequence[tuple[str, Graph]], truth: Graph | None, like: Graph | None) -> Still:
    """Titled graphs in a row, all on one layout."""
    layouts = [lay_out(graph, like or truth or graphs[0][1]) for _, graph in graphs]
    _, _, width, height = layouts[0].box
    scale = min(1.15, 1200 / len(graphs) / width)
    across = max(width * scale, 260) + 20
    key = _edge_entries([*dict.fromkeys(kind for _, graph in graphs for kind in edge_key(graph))])
    key += [Entry(kind, kind) for kind in WRONG if truth is not None]
    size = across * len(graphs), height * scale + 32 + key_height(key, across * len(graphs))
    still = Still(*size, " beside ".join(title for title, _ in graphs))
    for at, ((title, graph), layout) in enumerate(zip(graphs, layouts)):
        still.write(across * (at + 0.5), 9, title, 14, ha="center", weight="bold")
        wrong = {} if truth is None else _mistakes(graph, truth)
        strokes = strokes_of({ends: light for ends, light in wrong.items() if set(graph.nodes) >= set(ends)})
        draw_graph(still, (across * at + 10, 32, across - 20, height * scale), graph, layout, strokes)
    draw_key(still, key)
    return still


def _edge_entries(kinds: list[tuple[str, bool, str]]) -> list[Entry]:
    """Plain arrows and lines need no key."""
    needed = any(leaning or link not in ("->", "--") for link, leaning, _ in kinds)
    return [Entry(words, "", link, leaning) for link, leaning, words in kinds if needed]


def _mistakes(graph: Graph, truth: Graph) -> dict[Pair, Light]:
    found = compare(graph, truth)
    return {pair(*ends): Light(kind, LABELS.get(kind, "")) for kind in WRONG for ends in getattr(found, kind)}
