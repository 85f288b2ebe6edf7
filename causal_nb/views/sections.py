"""What a report says under its player: the notes, the edges, the columns and the settings."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causal_nb.events import figure, listing
from causal_nb.views.evidence import FEWEST_IN_GROUP

if TYPE_CHECKING:
    from causal_nb.result import Result

SHARES = ("frequency", "arrow_frequency", "forward", "backward")
EDGE_GUIDE = "An arrow points from a cause to its effect. A dash is an edge whose direction is left open."
MEANINGS = {
    "strength": "from 0 to 1, with the target's other causes held fixed",
    "sign": "whether the two rise together, where there is a clear trend",
    "frequency": "how often the edge came back, in runs on random halves of the rows",
    "arrow_frequency": "how often it came back as source → target",
    "p_value": "of the test that came nearest to separating the two",
    "given": "the columns that this test held fixed",
    "gain": "what the edge adds to the score; near 0, it is a close call",
    "margin": "the arrow's lead over its reverse",
}
ARROW_FROM = {
    "collider": "a common effect",
    "af": "the direction method",
    "af-forced": "a forced guess",
    "given-arrow": "the graph that was given",
    "order": "the causal order",
}
ARROW_FROM |= dict.fromkeys(["required", "tiers", "one-way"], "prior knowledge")
ARROW_FROM |= {f"meek-{rule}": f"other arrows (Meek {rule})" for rule in range(1, 5)}


def report_sections(result: "Result", include_rows: bool) -> dict[str, str]:
    """Each section's HTML, by its heading."""
    found = {"Notes": _notes(result, include_rows), "Edges": _edges(result)}
    if len(left_out := result.frequencies.pipe(lambda pairs: pairs[~pairs["in_graph"].astype(bool)])):
        found["Resamples"] = "<p>Pairs that some runs on half of the rows linked, but this graph does not.</p>"
        found["Resamples"] += _table(
            ["a", "b", "frequency", "a → b", "b → a"], _cells(left_out.drop(columns="in_graph"))
        )
    columns = result.columns.reset_index()
    columns["levels"] = [_levels(result, name, include_rows) for name in columns["column"]]
    return found | {"Columns": _table(list(columns), _cells(columns)), "Settings": _settings(result)}


def _notes(result: "Result", include_rows: bool) -> str:
    held = "the table's rows" if include_rows else "counts, but none of the table's rows"
    assumed = [f"The method assumes: {result.assumes}."] if result.assumes else []
    return _list(map(escape, [*result.notes, *assumed, f"This file holds {held}."]))


def _edges(result: "Result") -> str:
    edges, index = result.edges, result.trace.index_of
    if edges.empty:
        return "<p>No edges were found. Click two nodes above to see why.</p>"
    facts = edges.drop(columns=["source", "target", "directed", "reason"])
    facts["arrow_from"] = edges["reason"].map(lambda key: ARROW_FROM.get(key, "the search")).where(edges["directed"])
    facts = facts.dropna(axis=1, how="all")
    rows = []
    for a, b, directed, cells in zip(edges["source"], edges["target"], edges["directed"], _cells(facts)):
        why = f'<button data-pair="{[index[a], index[b]]}">why</button>'
        rows.append([escape(a), "→" if directed else "–", escape(b), *cells, why])
    meanings = _list(f"<b>{name.replace('_', ' ')}</b>: {MEANINGS[name]}" for name in facts if name in MEANINGS)
    return f"<p>{EDGE_GUIDE}</p>" + _table(["source", "", "target", *facts, ""], rows) + meanings


def _settings(result: "Result") -> str:
    known = result.knowledge
    settings = {"method": result.method, **result.settings}
    settings |= {f"tier {place}": ", ".join(tier) for place, tier in enumerate(known.tiers, 1)}
    for name, arrows in ("required", known.required), ("forbidden", known.forbidden):
        settings[name] = ", ".join(f"{a} → {b}" for a, b in sorted(arrows)) or None
    rows = [[escape(name), escape(str(value))] for name, value in settings.items() if value is not None]
    return _table(["setting", "value"], rows)


def _levels(result: "Result", name: str, include_rows: bool) -> str:
    """A column's levels. A rare one could point to a row, so it is only counted."""
    if name not in result.table.columns or not (column := result.table[name]).categorical:
        return ""
    counts = np.bincount(column.seen, minlength=len(column.levels))
    common = [level for level, count in zip(column.levels, counts) if include_rows or count >= FEWEST_IN_GROUP]
    rare = len(column.levels) - len(common)
    return listing(common + [f"{rare} rare level{'s' * (rare > 1)}"] * bool(rare), 12)


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    return [[escape(_cell(*item)) for item in row.items()] for row in frame.to_dict("records")]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return listing(value)
    if pd.isna(value):
        return ""
    if name == "sign":
        return "+" if value > 0 else "−"
    if name == "strength":
        return f"{value:.2f}"
    return str(value) if not isinstance(value, float) else f"{value:.0%}" if name in SHARES else figure(value)


def _list(items: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{item}</li>" for item in items) + "</ul>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(heading.replace('_', ' '))}</th>" for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>\n{body}</table></div>'
