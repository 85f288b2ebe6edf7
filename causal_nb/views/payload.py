"""What the browser is sent: the player's script and styles, and a run packed into one compressed block."""

import json
import re
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from causal_nb.events import Form, Kind
from causal_nb.graph import MARKS
from causal_nb.graph.marks import LINKS as ENDS
from causal_nb.graph.separation import DRAWN
from causal_nb.stats.independence.choose import STRAIGHT
from causal_nb.trace import LINKS, NUMBERS, A, B, Trace
from causal_nb.views.evidence import NULLS
from causal_nb.views.explain import Edge, Explainer
from causal_nb.views.layout import MOST_BENT, Layout
from causal_nb.views.looks import KEY, MOST_DRAWN, crowd, edge_key
from causal_nb.views.moments import Shown
from causal_nb.views.scene import PANELS, Scenes
from causal_nb.views.sections import overview
from causal_nb.views.wording import Line, without_options

WEB = Path(__file__).parent / "web"
IMPORT = re.compile(r'^import [^;]* from "\./(\w+\.js)";\n', re.MULTILINE)
NOTHING = Form(Kind.NOTE, "nothing", "This run recorded no steps.")
RELATIONS = {  # what the target of each kind of edge is to its source, and the source to its target
    "->": ("Effects", "Causes"),
    "leans": ("May be effects: the edge only leans", "May be causes: the edge only leans"),
    "o->": ("Effects, or they share a hidden cause", "Causes, or they share a hidden cause"),
    "<->": ("Share a hidden cause",) * 2,
    "open": ("Linked, with the direction open",) * 2,
}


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
    return "".join(map(source, ("theme.css", "player.css", "panels.css", "shapes.css")))


def why_of(explainer: Explainer, a: str, b: str) -> list:
    """An explanation's parts. A line that is just its step's sentence goes without the words."""

    def brief(line: Line) -> tuple:
        return line[:2] if line.step is not None and line.text == str(explainer.trace.event(line.step)) else line

    why = explainer.why(a, b)
    return [why.headline, why.meaning, [*map(brief, why.lines)], [*map(brief, why.history)]]


def pack(result: Shown, scenes: Scenes, layout: Layout, **more: Any) -> bytes:
    """The trace's arrays and the scenes', then JSON of all else. web/trace.js reads it."""
    if not len(scenes.trace):
        lone = Trace(scenes.trace.names)
        lone.add(lone.form_id(NOTHING), None, None, (), (), ())
        scenes = Scenes(Explainer(lone, result.graph, result.knowledge))
    trace, index = scenes.trace, scenes.trace.index_of
    plain = without_options if more.get("mode") == "edit" else str
    about = {
        "method": result.method,
        "summary": result.summary,
        "partial": result.partial,
        "rows": result.table.rows,
        "names": trace.names,
        "forms": [form._asdict() | {"flexible": form.source not in STRAIGHT} for form in trace.forms],
        "labels": layout.labels,
        "centres": layout.centres.tolist(),
        "sizes": layout.sizes.tolist(),
        "series": layout.series.tolist(),
        "box": layout.box,
        "bends": _bends(scenes, layout),
        "overview": [(heading, [*map(plain, lines)]) for heading, lines in overview(result).items()],
        "relations": [(index[e.source], index[e.target], _relation(e)) for e in result.explainer.edges],
        "headings": list(RELATIONS.values()),
    }
    about |= _scenery(scenes) | {"mode": "full", "start": None, "about": [], "charts": {}, "whys": {}} | more
    back = np.arange(len(trace)) - scenes.basis
    per_step = [
        scenes.part,
        np.where(scenes.basis < 0, -1, back),
        *scenes.reach.T,
        scenes.panel,
        scenes.code,
        scenes.line,
    ]
    columns = np.vstack([trace.columns.T, *per_step], dtype="<i4", casting="same_kind")
    columns[[LINKS, NUMBERS]] = np.diff(columns[[LINKS, NUMBERS]], prepend=0)  # gaps compress far better than offsets
    sizes = np.array([len(trace.numbers), columns.size, len(trace.links), len(trace)], "<u4")
    parts = (sizes, np.array(trace.numbers, "<f8"), columns, np.array(trace.links, "<i4"))
    return zlib.compress(b"".join(part.tobytes() for part in parts) + json.dumps(about, allow_nan=False).encode(), 1)


def _relation(edge: Edge) -> int:
    return list(RELATIONS).index("leans" if edge.arrow == "leans" else edge.link if edge.link in RELATIONS else "open")


def _scenery(scenes: Scenes) -> dict[str, Any]:
    """The tables of the scenes, with nodes as numbers, and the words that go with them."""
    explainer = scenes.explainer
    index: dict[str | None, int] = {node: at for at, node in enumerate([None, *scenes.trace.names], -1)}
    rings = {
        step: [(*ring[:3], *([index[node] for node in part] for part in ring[3:])) for ring in scenes.rings(event)]
        for step in np.flatnonzero(scenes.panel == PANELS.index("rings")).tolist()
        for event in [scenes.trace.event(step)]
    }
    wrong = [m._asdict() | {"a": index[m.a], "b": index[m.b]} for m in scenes.mistakes or ()]
    return {
        "cues": [cue._asdict() for cue in scenes.cues],
        "spans": [(first, last, index[a], index[b], light) for first, last, a, b, light in scenes.spans],
        "stages": [part._asdict() for part in scenes.parts],
        "rounds": [each._asdict() for each in scenes.rounds],
        "rings": rings,
        "mistakes": None if scenes.mistakes is None else wrong,
        "unseen": scenes.unseen,
        "panels": PANELS,
        "key": KEY,
        "edgeKey": edge_key(explainer.graph, explainer.graded),
        "linkKinds": {link: ([1 + MARKS.index(mark) for mark in marks], DRAWN[link]) for link, marks in ENDS.items()},
        "nulls": NULLS,
        "crowd": crowd(explainer.graph),
        "mostDrawn": MOST_DRAWN,
    }


def _bends(scenes: Scenes, layout: Layout) -> dict[int, float]:
    """The bow of each edge that the run ever draws or, on a small graph, of every pair."""
    trace, index, count = scenes.trace, scenes.trace.index_of, len(scenes.trace.names)
    final = [(edge.source, edge.target) for edge in scenes.explainer.edges[:MOST_BENT]]
    first = [(index[a], index[b]) for a, b in final + [(span.a, span.b) for span in scenes.spans if span.b is not None]]
    drawn = trace.columns[trace.steps(Kind.ADD, Kind.ORIENT)[:MOST_BENT], A : B + 1].tolist()
    others = np.column_stack(np.triu_indices(count, 1)).tolist() if count <= 16 else drawn
    pairs = list(dict.fromkeys((min(ends), max(ends)) for ends in [*first, *others]))[:MOST_BENT]
    bends = layout.bends(np.array(pairs, int).reshape(-1, 2)).tolist()
    return {a * count + b: bend for (a, b), bend in zip(pairs, bends) if bend}
