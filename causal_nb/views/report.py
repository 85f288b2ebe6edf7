"""A result as HTML: a summary for a notebook, and a report in one file."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from itertools import combinations, islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from causal_nb.events import Kind, Role
from causal_nb.files import replacing
from causal_nb.graph import Graph, Pair, pair
from causal_nb.metrics import graph_or_none
from causal_nb.table import Column
from causal_nb.trace import A, B
from causal_nb.views.evidence import Evidence
from causal_nb.views.explain import steps_with
from causal_nb.views.layout import lay_out
from causal_nb.views.looks import MOST_DRAWN
from causal_nb.views.moments import Shown
from causal_nb.views.payload import pack, script, source, styles, why_of
from causal_nb.views.scene import PANELS, Scenes
from causal_nb.views.sections import overview_html, report_sections
from causal_nb.views.wording import as_html

MOST_WHYS, MOST_CHARTS, MOST_CHART_ROWS = 3000, 1500, 30_000_000  # the last bounds charts times the table's rows
MOST_NODES_DRAWN = 80  # a larger graph is drawn only on request
PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{page_style}</style>
</head>
<body>
<header><h1>{title}</h1><nav>{links}</nav></header>
<div id="player">{still}</div>
{sections}
<script type="text/plain" id="player-style">{player_style}</script>
<script type="text/plain" id="run">{run}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def summary_html(result: Shown) -> str:
    """The summary, the graph (or, for a large one, its first edges) and the notes."""
    headline, *lines = repr(result).splitlines()
    listed = as_html("\n".join(line for line in lines if line.startswith("  ")))
    body = _picture(result, None) or f"<pre>{listed}</pre>"
    notes = "".join(f"<li>{as_html(line.removeprefix('Note: '))}</li>" for line in lines if not line.startswith("  "))
    hint = '<small style="opacity:.7">Next: <code>.play()</code>, <code>.why(a, b)</code>, <code>.edges</code></small>'
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(headline)}</b><br>{body}<ul>{notes}</ul>{hint}</div>'


def _picture(result: Shown, truth: Graph | None) -> str:
    if len(result.graph.nodes) > MOST_NODES_DRAWN:
        return ""
    from causal_nb.views.stills import plot_result

    still = plot_result(result, truth=truth)
    address = f"data:image/png;base64,{b64encode(still.png()).decode()}"
    return f'<img alt="{escape(str(result.graph))}" width="{still.pixels[0]:.0f}" src="{address}">'


def write_report(result: Shown, path: str | PathLike, include_rows: bool, truth: object, title: str) -> Path:
    page = report_html(result, include_rows, graph_or_none(truth), title)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    return Path(path)


def report_html(result: Shown, include_rows: bool, truth: Graph | None, title: str) -> str:
    table, scenes = result.table, Scenes(result.explainer, truth)
    rows = [_encoded(column) for column in table.columns.values()] if include_rows else None
    layout = lay_out(result.graph, truth, scenes.roomy)
    run = pack(result, scenes, layout, columns=rows, **answers_ahead(result, scenes, include_rows))
    sections, code = report_sections(result, include_rows), script("page.js")
    return PAGE.format(
        title=as_html(title or f"What causes what among {len(table.names) - len(table.lagged)} columns"),
        links="".join(f'<a href="#{name.lower()}">{name}</a>' for name in sections),
        still=_picture(result, truth) + overview_html(result),
        sections="\n".join(f'<h2 id="{name.lower()}">{name}</h2>\n{body}' for name, body in sections.items()),
        page_style=source("theme.css") + source("page.css"),
        player_style=styles(),
        run=b64encode(run).decode(),
        script=code,
        digest=b64encode(sha256(code.encode()).digest()).decode(),
    )


def answers_ahead(result: Shown, scenes: Scenes, include_rows: bool) -> dict[str, Any]:
    """The explanations and charts that a player with no kernel carries with it."""
    trace, index = result.trace, result.trace.index_of
    whys = {index[a] * len(index) + index[b]: why_of(result.explainer, a, b) for a, b in _pairs(scenes)}
    cited = [step for part in (2, 3) for why in whys.values() for _, step, *_ in why[part] if step is not None]
    evidence = Evidence(result.table, include_rows)
    drawn = {step: evidence.charts(trace.event(step)) for step in _decisive(result, scenes, cited)}
    return {"whys": whys, "charts": drawn}


def _pairs(scenes: Scenes) -> list[Pair]:
    """The pairs to explain: the edges and mistakes and, while there is room, the near misses and then the rest."""
    trace, wrong = scenes.trace, [pair(mistake.a, mistake.b) for mistake in scenes.mistakes or ()]
    needed = scenes.explainer.graph.edges[:MOST_DRAWN] + wrong[:MOST_DRAWN]
    changed = trace.columns[trace.steps(Kind.REMOVE, Kind.CONFLICT)[::-1][:MOST_WHYS], A : B + 1]
    near = [pair(trace.names[a], trace.names[b]) for a, b in changed.tolist() if min(a, b) >= 0]
    pairs = dict.fromkeys([*needed, *near, *islice(combinations(trace.names, 2), MOST_WHYS)])
    return list(pairs)[: max(MOST_WHYS, len(needed))]


def _decisive(result: Shown, scenes: Scenes, cited: list[int]) -> list[int]:
    """The steps to draw ahead: the comparisons of two directions, and then what `why` cites."""
    room = MOST_CHARTS if result.table.kind == "categorical" else MOST_CHARTS // 2  # scatters are larger
    most = min(room, MOST_CHART_ROWS // result.table.rows) if result.table.rows else 0
    steps = np.array([*steps_with(result.trace, Role.DIRECTION), *cited], int)
    return list(dict.fromkeys(scenes.basis[steps[scenes.panel[steps] == PANELS.index("chart")]].tolist()))[:most]


def _encoded(column: Column) -> dict:
    values = np.where(column.present, column.values.astype(object), None).tolist()  # type: ignore[call-overload]
    return {"levels": column.levels or None, "values": values}
