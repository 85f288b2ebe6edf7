"""The edge table: an edge a row, with its evidence."""

import numpy as np
import pandas as pd

from causal_nb.events import Event, Kind
from causal_nb.views.explain import Explainer

COLUMNS = ["source", "target", "directed", "p_value", "given", "gain", "margin", "reason"]


def edge_table(explainer: Explainer) -> pd.DataFrame:
    """`p_value` and `given` are the edge's weakest test, `gain` what it adds to a score, `margin` the lead of its
    arrow over the reverse, and `reason` the key of the step that last changed it.
    """
    graph, rows = explainer.graph, []
    for source, target in sorted(graph.directed | graph.undirected):
        tests, events = explainer.history(source, target)
        directed, weakest = graph.has_arrow(source, target), explainer.weakest(tests)
        changes = [event for event in events if event.kind in (Kind.ADD, Kind.ORIENT, Kind.UNORIENT)][-1:]
        test = (weakest.numbers["p_value"], weakest.nodes) if weakest else (np.nan, None)
        gain, margin = _latest(events, "gain"), _latest(changes if directed else [], "margin")
        rows.append((source, target, directed, *test, gain, margin, changes[0].key if changes else "not-separated"))
    return pd.DataFrame(rows, columns=COLUMNS).astype(
        {"directed": bool, "p_value": float, "gain": float, "margin": float}
    )


def _latest(events: list[Event], field: str) -> float:
    return next((event.numbers[field] for event in reversed(events) if field in event.numbers), np.nan)
