"""What a report says in words: the overview beside the graph, and the tables under it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from causal_nb.events import figure, listing
from causal_nb.graph.separation import DRAWN
from causal_nb.views.edges import frequency_table
from causal_nb.views.looks import MOST_DRAWN
from causal_nb.views.moments import Shown
from causal_nb.views.wording import TRUST, as_html

SHARES = ("frequency", "arrow_frequency", "forward", "backward")
TALLY = {
    "known": "Arrows known beforehand",
    "firm": "Firm arrows",
    "leans": "Edges that only lean one way",
    "none": "Edges with no direction",
}
COLUMNS = {  # of the edge table: a heading, and what it means. Those about the arrow come first.
    "arrow": ("direction", "whether the arrow is known from your knowledge, is firm, or only leans"),
    "arrow_frequency": ("arrow found", "how often this direction came back, in runs on random halves of the rows"),
    "margin": ("arrow's lead", "by how much this direction beat its reverse"),
    "strength": ("strength", "from 0 to 1, adjusted for the other causes"),
    "sign": ("sign", "whether the two rise together, where there is a clear trend"),
    "frequency": ("edge found", "how often those runs linked the two, in any direction"),
    "gain": ("edge's gain", "what the edge adds to the score; near 0, it is a close call"),
    "p_value": ("edge's p-value", "of the test that came nearest to separating the two. It says nothing of direction"),
    "given": ("tested given", "the conditioning set of this test"),
}


def overview(result: Shown) -> dict[str, list[str]]:
    """What a reader needs beside the graph, as sentences under headings."""
    explainer, graph = result.explainer, result.graph
    counts = Counter(edge.arrow for edge in explainer.edges)
    words = TALLY if explainer.graded else TALLY | {"firm": "Arrows"}
    words = words | {"firm": "Edges with an arrowhead"} if graph.allows_hidden_causes else words
    found = [f"{words[arrow]}: {counts[arrow]:,}" for arrow in words if counts[arrow]] or ["No edges were found."]
    kind = "hidden" if graph.allows_hidden_causes else "graded" if explainer.graded else "ungraded"
    trust = [TRUST[kind]] * bool(result.table.rows and counts["firm"] + counts["leans"])
    if counts["leans"] + counts["none"] and not graph.allows_hidden_causes:
        trust.append("If you know which columns come first in time, say so: that settles the edges between them.")
    parts = {
        "This result is partial" if result.partial else "What was found": found,
        "Effects": [str(effect).splitlines()[0] for effect in result.effects],
        "How far to trust the arrows": trust,
        "What was assumed": [f"{result.assumes[:1].upper()}{result.assumes[1:]}."] * bool(result.assumes)
        + [f"Your knowledge, {name}: {value}." for name, value in _knowledge(result).items()],
        "Notes on the table and the run": result.notes,
    }
    return {heading: lines for heading, lines in parts.items() if lines}


def overview_html(result: Shown) -> str:
    return "".join(f"<h3>{heading}</h3>{_list(map(as_html, lines))}" for heading, lines in overview(result).items())


def report_sections(result: Shown, include_rows: bool) -> dict[str, str]:
    """Each section's HTML, by its heading."""
    found = {"Effects": "".join(f"<pre>{as_html(str(effect))}</pre>" for effect in result.effects)}
    found["Edges"], pairs = _edges(result), frequency_table(result.trace, result.graph)
    if len(left_out := pairs[~pairs["in_graph"].astype(bool)].drop(columns="in_graph")):
        found["Resamples"] = "<p>Pairs that some runs on half of the rows linked, but this graph does not.</p>"
        found["Resamples"] += _table(["a", "b", "edge found", "as a → b", "as b → a"], _cells(left_out))
    columns = result.table.describe().reset_index()
    found["Columns"] = _table(list(columns), _cells(columns))
    settings = {"method": result.method, **result.settings, **_knowledge(result)}
    rows = [[as_html(name), as_html(str(value))] for name, value in settings.items() if value is not None]
    held = "the table's rows" if include_rows else "counts, but none of the table's rows"
    found["Settings"] = _table(["setting", "value"], rows) + f"<p>This file holds {held}.</p>"
    return {heading: body for heading, body in found.items() if body}


def _edges(result: Shown) -> str:
    if not 0 < (count := len(result.explainer.edges)) <= MOST_DRAWN:
        listed = f"The {count:,} edges are too many to list here; <code>result.edges</code> has them all."
        return f"<p>{listed if count else 'No edges were found.'} Click two columns above to see why.</p>"
    edges, index, rows = result.edges.copy(), result.trace.index_of, []
    edges.loc[edges["gain"].notna(), ["p_value", "given"]] = None  # a score chose these edges, whatever a test said
    facts = edges[[name for name in COLUMNS if name in edges]].dropna(axis=1, how="all")
    facts = facts.replace({"arrow": {"leans": "leans →", "firm": "firm" if result.explainer.graded else "not graded"}})
    for (a, b, link, _), cells in zip(result.explainer.edges, _cells(facts)):
        drawn = f"<b>{as_html(a)}</b> {DRAWN[link]} <b>{as_html(b)}</b>"
        rows.append([drawn, *cells, f'<button data-pair="{[index[a], index[b]]}">why</button>'])
    meanings = _list("<b>{}</b>: {}.".format(*COLUMNS[name]) for name in facts)
    return _table(["edge", *(COLUMNS[name][0] for name in facts), ""], rows) + meanings


def _knowledge(result: Shown) -> dict[str, str]:
    known = result.knowledge
    said = {"time order": ", then ".join(listing(tier, 20) for tier in known.tiers)}
    declared = known.exogenous.difference(result.table.lagged, result.table.clocks)
    said["caused by nothing in the table"] = ", ".join(sorted(declared))
    for name, arrows in ("required", known.required), ("forbidden", known.forbidden):
        said[name] = listing([f"{a} → {b}" for a, b in sorted(arrows)], 20) * bool(arrows)
    return {name: words for name, words in said.items() if words}


def _cells(frame: pd.DataFrame) -> list[list[str]]:
    return [[as_html(_cell(str(name), value)) for name, value in row.items()] for row in frame.to_dict("records")]


def _cell(name: str, value: Any) -> str:
    if isinstance(value, tuple):
        return listing(value, 12) if value or name == "given" else ""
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
    """Each cell carries its heading, because a phone shows a row as a card."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    cells = (zip(headings, row) for row in rows)
    body = "\n".join("<tr>" + "".join(f'<td data-of="{of}">{cell}</td>' for of, cell in row) + "</tr>" for row in cells)
    return f"<table><thead><tr>{head}</tr></thead>\n{body}</table>"
