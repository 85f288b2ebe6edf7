"""A result as HTML: a summary for a notebook, and a report in one file."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from itertools import combinations, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from causal_nb.events import Kind
from causal_nb.files import replacing
from causal_nb.graph import Graph, Pair, pair
from causal_nb.table import Column
from causal_nb.trace import A, B
from causal_nb.views.evidence import charts, grounds
from causal_nb.views.layout import lay_out
from causal_nb.views.marks import mistakes
from causal_nb.views.payload import pack, script, source, styles, why_of
from causal_nb.views.sections import report_sections

if TYPE_CHECKING:
    from causal_nb.result import Result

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
<header><h1>{title}</h1>{links}</header>
<div id="player">{still}</div>
{sections}
<script type="text/plain" id="player-style">{player_style}</script>
<script type="text/plain" id="run">{run}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def summary_html(result: "Result") -> str:
    """The summary, the graph (or, for a large one, its first edges) and the notes."""
    headline, *lines = repr(result).splitlines()
    listed = escape("\n".join(line for line in lines if line.startswith("  ")))
    body = _picture(result, None) or f"<pre>{listed}</pre>"
    notes = "".join(f"<li>{escape(note)}</li>" for note in result.notes)
    hint = '<small style="opacity:.7">Next: <code>.play()</code>, <code>.why(a, b)</code>, <code>.edges</code></small>'
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(headline)}</b><br>{body}<ul>{notes}</ul>{hint}</div>'


def _picture(result: "Result", truth: Graph | None) -> str:
    if len(result.graph.nodes) > MOST_NODES_DRAWN:
        return ""
    still = result.plot(truth=truth)
    address = f"data:image/png;base64,{b64encode(still.png()).decode()}"
    return f'<img alt="{escape(str(result.graph))}" width="{still.pixels[0]:.0f}" src="{address}">'


def write_report(result: "Result", path: str | PathLike, include_rows: bool, truth: Graph | None, title: str) -> Path:
    trace, table = result.trace, result.table
    wrong = [] if truth is None else mistakes(result.explainer, truth)
    index, pairs = trace.index_of, _pairs(result, [pair(m.a, m.b) for m in wrong])
    whys = {index[a] * len(index) + index[b]: why_of(result.explainer, a, b) for a, b in pairs}
    cited = [step for _, lines in whys.values() for _, step, *_ in lines if step is not None]
    drawn = {step: charts(table, trace.event(step), include_rows) for step in _decisive(result, cited, include_rows)}
    rows = [_encoded(column) for column in table.columns.values()] if include_rows else None
    start = max(0, len(trace) - 1)
    run = pack(result, lay_out(result.graph, truth), truth, start=start, whys=whys, charts=drawn, columns=rows)
    sections, code = report_sections(result, include_rows), script("page.js")
    page = PAGE.format(
        title=escape(title or result.summary),
        links="".join(f'<a href="#{name.lower()}">{name}</a>' for name in sections),
        still=_picture(result, truth) or "<p>The player needs JavaScript.</p>",
        sections="\n".join(f'<h2 id="{name.lower()}">{name}</h2>\n{body}' for name, body in sections.items()),
        page_style=source("theme.css") + source("page.css"),
        player_style=styles(),
        run=b64encode(run).decode(),
        script=code,
        digest=b64encode(sha256(code.encode()).digest()).decode(),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    return Path(path)


def _pairs(result: "Result", wrong: list[Pair]) -> list[Pair]:
    """The pairs to explain: every edge and mistake and, while there is room, the near misses and then the rest."""
    trace, needed = result.trace, result.graph.edges + wrong
    changed = trace.columns[trace.steps(Kind.REMOVE, Kind.CONFLICT)[::-1][:MOST_WHYS], A : B + 1]
    near = [pair(trace.names[a], trace.names[b]) for a, b in changed.tolist() if min(a, b) >= 0]
    pairs = dict.fromkeys([*needed, *near, *islice(combinations(trace.names, 2), MOST_WHYS)])
    return list(pairs)[: max(MOST_WHYS, len(needed))]


def _decisive(result: "Result", cited: list[int], include_rows: bool) -> list[int]:
    """The steps to draw ahead: AF's comparisons, then what `why` cites. With the rows, the browser draws the tests."""
    trace, steps = result.trace, set[int]()
    room = MOST_CHARTS if result.table.kind == "categorical" else MOST_CHARTS // 2  # scatters are larger
    most = min(room, MOST_CHART_ROWS // result.table.rows) if result.table.rows else 0
    for step in [*trace.steps(Kind.SCORE, key="direction").tolist(), *([] if include_rows else cited)]:
        if len(steps) < most and (basis := grounds(trace, step)) and "cut" not in basis.numbers:
            steps.add(basis.step)
    return sorted(steps)


def _encoded(column: Column) -> dict:
    values = np.where(column.present, column.values.astype(object), None).tolist()  # type: ignore[call-overload]
    return {"levels": column.levels or None, "values": values}
