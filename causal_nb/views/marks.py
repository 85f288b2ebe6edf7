"""What is marked on edges: where a run departs from the true graph, and how often resamples agree with it."""

from typing import NamedTuple

import pandas as pd

from causal_nb.events import CHANGES
from causal_nb.graph import Graph
from causal_nb.metrics import compare
from causal_nb.views.explain import Explainer

RARE = 0.2  # an edge outside the graph is drawn if this share of resamples had it


class Mistake(NamedTuple):
    kind: str  # "extra", "missing" or "reversed"
    a: str
    b: str
    step: int


def mistakes(explainer: Explainer, truth: Graph) -> list[Mistake]:
    """Each wrong edge, with the step that settled it: the change itself, or else the evidence that `why` leads with."""
    comparison, nodes, found = compare(explainer.graph, truth), set(explainer.graph.nodes), []
    wrong = {"extra": ("add",), "missing": ("remove",), "reversed": ("orient",)}
    for kind, causes in wrong.items():
        for a, b in getattr(comparison, kind):
            if nodes >= {a, b}:  # a hidden cause's edges cannot be found
                tests, events = explainer.history(a, b)
                changes = [event.step for event in events if event.kind in causes]
                if kind == "extra" and not changes:  # there from the start: the last test was the last chance
                    changes = tests[-1:].tolist() or [event.step for event in events if event.kind in CHANGES][:1]
                steps = changes[-1:] or explainer.why(a, b).steps or [len(explainer.trace) - 1]
                found.append(
                    Mistake(kind, *((b, a) if truth.has_arrow(b, a) and kind == "missing" else (a, b)), steps[0])
                )
    return found


def shown_frequencies(frequencies: pd.DataFrame, graph: Graph) -> list[tuple[str, str, float, float | None]]:
    """Each pair worth drawing, with the share of resamples that had its edge and, if it has one, its arrow."""
    shown = []
    for a, b, edge, forward, backward in (
        frequencies[["a", "b", "frequency", "forward", "backward"]].to_numpy().tolist()
    ):
        if graph.adjacent(a, b) or edge >= RARE:
            shown.append(
                (a, b, edge, forward if graph.has_arrow(a, b) else backward if graph.has_arrow(b, a) else None)
            )
    return shown
