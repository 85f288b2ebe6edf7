"""The edge table: an edge a row, with its evidence."""

import numpy as np
import pandas as pd

from causal_nb.events import Event, Kind
from causal_nb.graph import Graph
from causal_nb.stats.effects import effects
from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.explain import Explainer

TYPES = {"source": object, "target": object, "directed": bool, "p_value": float, "given": object}
TYPES |= {"gain": float, "margin": float, "reason": object}


def edge_table(explainer: Explainer, table: Table) -> pd.DataFrame:
    """docs/analysis.md says what each column means."""
    graph, rows, questions = explainer.graph, [], []
    for source, target in sorted(graph.directed | graph.undirected):
        tests, events = explainer.history(source, target)
        directed, weakest = graph.has_arrow(source, target), explainer.weakest(tests)
        changes = [event for event in events if event.kind in (Kind.ADD, Kind.ORIENT, Kind.UNORIENT)][-1:]
        test = (weakest.numbers["p_value"], weakest.nodes) if weakest else (np.nan, None)
        gain, margin = _latest(events, "gain"), _latest(changes if directed else [], "margin")
        rows.append((source, target, directed, *test, gain, margin, changes[0].key if changes else "not-separated"))
        held = sorted({*graph.parents(target), *(() if directed else graph.parents(source))} - {source})
        questions += [(source, target, held), (source, target, held) if directed else (target, source, held)]
    edges = pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)
    strength, sign = (found.reshape(-1, 2) for found in effects(table, questions))
    stronger = np.arange(len(edges)), strength.argmax(axis=1)  # an undirected edge is measured both ways
    edges.insert(3, "strength", strength[stronger])
    edges.insert(4, "sign", pd.array(sign[stronger], dtype="Int8"))
    if len(seen := frequency_table(explainer.trace, graph).set_index(["a", "b"])):
        both_ways = pd.concat([seen, seen.swaplevel().assign(forward=seen["backward"].to_numpy())])
        found = both_ways.loc[list(zip(edges["source"], edges["target"]))]
        edges.insert(5, "frequency", found["frequency"].to_numpy())
        edges.insert(6, "arrow_frequency", found["forward"].to_numpy())
    return edges


def frequency_table(trace: Trace, graph: Graph) -> pd.DataFrame:
    """Every pair that a bootstrap ever linked: the share of runs with an edge, with a → b and with b → a."""
    rows = []
    for event in trace.find(Kind.SCORE, key="frequency"):
        shares = [event.numbers[count] / event.numbers["runs"] for count in ("linked", "forward", "backward")]
        rows.append((event.a, event.b, *shares, graph.adjacent(str(event.a), str(event.b))))
    found = pd.DataFrame(rows, columns=["a", "b", "frequency", "forward", "backward", "in_graph"])
    return found.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)


def _latest(events: list[Event], field: str) -> float:
    return next((event.numbers[field] for event in reversed(events) if field in event.numbers), np.nan)
