"""What the browser is sent: the player's script and styles, and a run packed into one compressed block."""

import json
import re
import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from causal_nb.events import Form, Kind
from causal_nb.graph import Graph
from causal_nb.trace import LINKS, NUMBERS, A, B, Trace
from causal_nb.views.explain import Explainer
from causal_nb.views.layout import MOST_BENT, Layout
from causal_nb.views.marks import mistakes, shown_frequencies

if TYPE_CHECKING:
    from causal_nb.result import Result

WEB = Path(__file__).parent / "web"
IMPORT = re.compile(r'^import [^;]* from "\./(\w+\.js)";\n', re.MULTILINE)
NOTHING = Form(Kind.NOTE, "nothing", "This run recorded no steps.")


def source(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


@cache
def script(entry: str) -> str:
    """One ES module: a file after all that it imports. The files share a scope, so their top-level names differ."""
    ordered: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in ordered:
            for imported in IMPORT.findall(text := source(name)):
                add(imported)
            ordered[name] = IMPORT.sub("", text)

    add(entry)
    return "\n".join(ordered.values())


def styles() -> str:
    return "".join(map(source, ("theme.css", "player.css", "panels.css")))


def why_of(explainer: Explainer, a: str, b: str) -> list:
    """A headline and its lines. A line that is just its step's sentence goes without the words."""
    why, trace = explainer.why(a, b), explainer.trace
    quoted = [line.step is not None and line.text == str(trace.event(line.step)) for line in why.lines]
    return [why.headline, [line[:2] if same else line for line, same in zip(why.lines, quoted)]]


def pack(result: "Result", layout: Layout, truth: Graph | None, **more: Any) -> bytes:
    """The trace's arrays, then JSON of all else. web/trace.js reads it."""
    trace, index = result.trace, result.trace.index_of
    if not len(trace):
        trace = Trace(trace.names)
        trace.add(NOTHING, None, None, (), (), ())
    wrong = [] if truth is None else mistakes(result.explainer, truth)
    shown = shown_frequencies(result.frequencies, result.graph)
    final = [(index[a], index[b]) for a, b in result.graph.edges + [(m.a, m.b) for m in wrong]]
    about = {
        "method": result.method,
        "summary": result.summary,
        "partial": result.partial,
        "rows": result.table.rows,
        "names": trace.names,
        "forms": [form._asdict() for form in trace.forms],
        "labels": layout.labels,
        "centres": layout.centres.tolist(),
        "sizes": layout.sizes.tolist(),
        "box": layout.box,
        "bends": _bends(trace, layout, final + [(index[a], index[b]) for a, b, *_ in shown]),
        "finalEdges": [index[a] * len(index) + index[b] for a, b in result.graph.edges],
        "mistakes": None if truth is None else [m._asdict() | {"a": index[m.a], "b": index[m.b]} for m in wrong],
        "unseen": [] if truth is None else [node for node in truth.nodes if node not in index],
        "frequencies": [(index[a], index[b], *shares) for a, b, *shares in shown],
    }
    about |= {"mode": "full", "start": 0, "about": [], "charts": {}, "whys": {}} | more
    columns = trace.columns.T.astype("<i4", order="C")
    columns[[LINKS, NUMBERS]] = np.diff(columns[[LINKS, NUMBERS]], prepend=0)  # gaps compress far better than offsets
    sizes = np.array([len(trace.numbers), columns.size, len(trace.links), 0], "<u4")
    parts = (sizes, np.array(trace.numbers, "<f8"), columns, np.array(trace.links, "<i4"))
    return zlib.compress(b"".join(part.tobytes() for part in parts) + json.dumps(about, allow_nan=False).encode(), 1)


def _bends(trace: Trace, layout: Layout, first: list[tuple[int, int]]) -> dict[int, float]:
    """The bow of each edge that the run ever draws or, on a small graph, of every pair."""
    count = len(trace.names)
    drawn = trace.columns[trace.steps(Kind.ADD, Kind.ORIENT)[:MOST_BENT], A : B + 1].tolist()
    others = np.column_stack(np.triu_indices(count, 1)).tolist() if count <= 16 else drawn
    pairs = list(dict.fromkeys((min(ends), max(ends)) for ends in [*first, *others]))[:MOST_BENT]
    bends = layout.bends(np.array(pairs, int).reshape(-1, 2)).tolist()
    return {a * count + b: bend for (a, b), bend in zip(pairs, bends) if bend}
