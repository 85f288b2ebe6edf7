"""The edges of a result: with their evidence, against a bootstrap, and against the true graph."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_nb.events import CHANGES, Event, Kind, Role
from causal_nb.graph import Graph
from causal_nb.metrics import compare
from causal_nb.stats.effects import effects
from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.explain import Explainer, steps_with

TYPES = {"source": object, "target": object, "directed": bool, "arrow": object, "p_value": float, "given": object}
TYPES |= {"gain": float, "margin": float, "reason": object, "link": object}
MADE_BY = {"extra": Kind.ADD, "missing": Kind.REMOVE, "reversed": Kind.ORIENT}


class Mistake(NamedTuple):
    kind: str  # "extra", "missing" or "reversed"
    a: str
    b: str
    step: int


def edge_table(explainer: Explainer, table: Table) -> pd.DataFrame:
    """docs/analysis.md says what each column means."""
    guess, rows, questions = explainer.best_guess, [], []
    for source, target, link, arrow in explainer.edges:
        tests, events = explainer.history(source, target)
        weakest, changes = explainer.weakest(tests), [event for event in events if event.kind in CHANGES]
        test = (weakest.numbers["p_value"], weakest.nodes) if weakest else (np.nan, None)
        grades = changes[-1:] + [event for event in events if event.form.role == Role.FIRM]
        gain, margin = _latest(events, "gain"), _latest(grades if arrow != "none" else [], "margin")
        reason = changes[-1].key if changes else "not-separated"
        rows.append((source, target, link == "->", arrow, *test, gain, margin, reason, link))
        pointed = guess.has_arrow(source, target)
        held = sorted({*guess.parents(target), *(() if pointed else guess.parents(source))} - {source})
        questions += [(source, target, held), (source, target, held) if pointed else (target, source, held)]
    edges = pd.DataFrame(rows, columns=list(TYPES)).astype(TYPES)
    strength, sign = (found.reshape(-1, 2) for found in effects(table, questions))
    stronger = np.arange(len(edges)), strength.argmax(axis=1)  # an edge with no direction is measured both ways
    edges.insert(4, "strength", strength[stronger])
    edges.insert(5, "sign", pd.array(sign[stronger], dtype="Int8"))
    if len(seen := frequency_table(explainer.trace, explainer.graph).set_index(["a", "b"])):
        both_ways = pd.concat([seen, seen.swaplevel().assign(forward=seen["backward"].to_numpy())])
        found = both_ways.loc[list(zip(edges["source"], edges["target"]))]
        edges.insert(6, "frequency", found["frequency"].to_numpy())
        edges.insert(7, "arrow_frequency", found["forward"].to_numpy())
    return edges


def frequency_table(trace: Trace, graph: Graph) -> pd.DataFrame:
    """Every pair that a bootstrap ever linked: the share of runs with an edge, with a → b and with b → a."""
    rows = []
    for event in map(trace.event, steps_with(trace, Role.FREQUENCY).tolist()):
        shares = [event.numbers[count] / event.numbers["runs"] for count in ("linked", "forward", "backward")]
        rows.append((event.a, event.b, *shares, graph.adjacent(str(event.a), str(event.b))))
    found = pd.DataFrame(rows, columns=["a", "b", "frequency", "forward", "backward", "in_graph"])
    return found.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)


def mistakes(explainer: Explainer, truth: Graph) -> list[Mistake]:
    """Each wrong edge, with the step that settled it: the change itself, or else the evidence that `why` leads with."""
    comparison, nodes, found = compare(explainer.graph, truth), set(explainer.graph.nodes), []
    for kind, change in MADE_BY.items():
        for a, b in getattr(comparison, kind):
            if nodes >= {a, b}:  # a hidden cause's edges cannot be found
                tests, events = explainer.history(a, b)
                changes = [event.step for event in events if event.kind == change]
                if kind == "extra" and not changes:  # there from the start: the last test was the last chance
                    changes = tests[-1:].tolist() or [event.step for event in events if event.kind in CHANGES][:1]
                steps = changes[-1:] or explainer.why(a, b).steps or [len(explainer.trace) - 1]
                ends = (b, a) if truth.has_arrow(b, a) and kind == "missing" else (a, b)
                found.append(Mistake(kind, *ends, steps[0]))
    return found


def _latest(events: list[Event], field: str) -> float:
    return next((event.numbers[field] for event in reversed(events) if field in event.numbers), np.nan)
