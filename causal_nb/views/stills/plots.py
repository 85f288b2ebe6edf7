"""Stills of whole graphs: a result's, any other, and several side by side."""

from collections.abc import Sequence

from causal_nb.errors import DataError
from causal_nb.graph import Graph, Pair, pair
from causal_nb.metrics import compare, graph_of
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
    (true, guide), explainer = (None if graph is None else graph_of(graph) for graph in (truth, like)), result.explainer
    if (step := find_step(result.trace, step, view, about)) is not None:
        layout = lay_out(explainer.best_guess, guide or true)
        return plot_step(Scenes(explainer, true), result.table, step, layout, include_rows, title)
    heading = " · ".join(filter(None, [title, PARTIAL * result.partial]))
    lights = frequency_lights(explainer)
    still = _plot(result.graph, explainer.best_guess, true, guide, heading, lights, explainer.graded)
    still.caption = title or result.summary
    return still


def plot_any(graph: object, *, truth: object = None, title: str = "", like: object = None) -> Still:
    """A graph, a network, a result or (cause, effect) pairs."""
    true, guide = (None if other is None else graph_of(other) for other in (truth, like))
    if not (drawn := graph_of(graph)).nodes and true is None:
        raise DataError("This graph has no nodes to draw. Pass at least one pair, or a Graph with nodes.")
    return _plot(drawn, getattr(graph, "best_guess", drawn), true, guide, title, {}, False)


def _plot(
    graph: Graph, guess: Graph, truth: Graph | None, like: Graph | None, title: str, lights: dict, graded: bool
) -> Still:
    key = _edge_entries(edge_key(graph, guess, graded))
    key += [Entry(KEY[look], look) for look in sorted({light.look for light in lights.values()})]
    roomy = any(light.label for light in lights.values())
    if truth is not None:  # a column that the table lacked is drawn too, with its edges missing
        wrong = _mistakes(graph, truth)
        graph, guess = (each.with_nodes([*each.nodes, *truth.nodes]) for each in (graph, guess))
        counts = {kind: sum(light.look == kind for light in wrong.values()) for kind in WRONG}
        key += [Entry(f"{len(graph.edges) - counts['extra'] - counts['reversed']} right")]
        key += [Entry(f"{count} {kind}", kind) for kind, count in counts.items()]
        lights = lights | wrong
    layout = lay_out(guess, like or truth, roomy)
    _, _, width, height = layout.box
    scale, above = min(1.15, 2200 / width), 32 * bool(title)
    across = max(width * scale, 500 * bool(key), 9.5 * len(title), 160)
    still = Still(across, height * scale + above + key_height(key, across), title or repr(graph))
    still.write(across / 2, 9, title, 14, ha="center", weight="bold")
    hidden = dict.fromkeys(graph.hidden | (truth.hidden if truth else set()), Light("dim"))
    draw_graph(still, (0, above, across, height * scale), graph, layout, strokes_of(lights), hidden, guess)
    draw_key(still, key)
    return still


def plot_beside(results: Sequence[tuple[str, Shown]], truth: Graph | None, like: Graph | None) -> Still:
    """Titled results in a row, all on one layout."""
    explainers = [result.explainer for _, result in results]
    layouts = [lay_out(each.best_guess, like or truth or explainers[0].best_guess) for each in explainers]
    _, _, width, height = layouts[0].box
    scale = min(1.15, 1200 / len(results) / width)
    across = max(width * scale, 260) + 20
    key = _edge_entries([*dict.fromkeys(e for each in explainers for e in edge_key(each.graph, each.best_guess))])
    key += [Entry(kind, kind) for kind in WRONG if truth is not None]
    size = across * len(results), height * scale + 32 + key_height(key, across * len(results))
    still = Still(*size, " beside ".join(title for title, _ in results))
    for at, ((title, result), layout) in enumerate(zip(results, layouts)):
        still.write(across * (at + 0.5), 9, title, 14, ha="center", weight="bold")
        wrong = {} if truth is None else _mistakes(result.graph, truth)
        strokes = strokes_of({ends: light for ends, light in wrong.items() if set(layout.names) >= set(ends)})
        frame = across * at + 10, 32, across - 20, height * scale
        draw_graph(still, frame, result.graph, layout, strokes, None, result.explainer.best_guess)
    draw_key(still, key)
    return still


def _edge_entries(kinds: list[tuple[str, bool, str]]) -> list[Entry]:
    """Plain arrows and lines need no key."""
    needed = any(leaning or link not in ("->", "--") for link, leaning, _ in kinds)
    return [Entry(words, "", link, leaning) for link, leaning, words in kinds if needed]


def _mistakes(graph: Graph, truth: Graph) -> dict[Pair, Light]:
    found = compare(graph, truth)
    return {pair(*ends): Light(kind, LABELS.get(kind, "")) for kind in WRONG for ends in getattr(found, kind)}
