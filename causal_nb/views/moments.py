"""What the views are asked to show: a result, and one moment of it (a step, a view, a node or a pair)."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Protocol

import numpy as np
import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.events import Kind, Role
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.explain import Explainer, steps_with

About = str | Sequence[str] | None
VIEWS = {  # the events that show each view
    "test": (Role.NONE, Kind.TEST),
    "screen": (Role.SCREEN, Kind.END),
    "neighbourhood": (Role.RADIUS, Kind.NEIGHBOURHOOD),
    "blanket": (Role.BLANKET, Kind.NEIGHBOURHOOD),
    "direction": (Role.DIRECTION, Kind.SCORE),
    "peeling": (Role.NONE, Kind.PEEL),
}


class Shown(Protocol):
    """What the views read of a result."""

    method: str
    graph: Graph
    trace: Trace
    table: Table
    settings: dict[str, Any]
    knowledge: Knowledge

    @property
    def explainer(self) -> Explainer: ...
    @property
    def edges(self) -> pd.DataFrame: ...
    @property
    def summary(self) -> str: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def assumes(self) -> str: ...
    @property
    def partial(self) -> bool: ...
    @property
    def effects(self) -> Sequence[object]: ...


def nodes_of(trace: Trace, about: About) -> list[str]:
    names = [] if about is None else list(about) if isinstance(about, tuple | list) else [about]
    if len(names) > 2:
        raise DataError(f"about takes one column or a pair, not {len(names)} columns.")
    return [known(name, trace.names, "column") for name in names]


def find_step(trace: Trace, step: int | None, view: str | None, about: About) -> int | None:
    """The step asked for by number, or the last that shows a view or concerns `about`. None if nothing was asked."""
    nodes = nodes_of(trace, about)
    if step is not None:
        if not isinstance(step, Integral) or not -len(trace) <= step < len(trace):
            raise DataError(f"step must be a whole number from 0 to {len(trace) - 1}, not {step!r}.")
        return int(step) % len(trace)
    if view is None and not nodes:
        return None
    about_them = trace.steps(about=nodes)

    def showing(view: str) -> np.ndarray:
        return np.intersect1d(about_them, steps_with(trace, *VIEWS[view]), assume_unique=True)

    steps = about_them if view is None else showing(known(view, VIEWS, "view"))
    if not len(steps):
        wanted = ("step" if view is None else f"{view!r} view") + (f" about {' and '.join(nodes)}" if nodes else "")
        has = [name for name in VIEWS if len(showing(name))]
        raise DataError(f"This run has no {wanted}." + (f" It has: {', '.join(has)}." if has else ""))
    return int(steps[-1])
