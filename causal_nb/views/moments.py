"""From what a person asks to see (a step, a view, a node or a pair) to a step of the trace."""

from collections.abc import Sequence
from numbers import Integral

from causal_nb.errors import DataError, known
from causal_nb.events import Kind
from causal_nb.trace import Trace

About = str | Sequence[str] | None
VIEWS = {  # the kind and the key of the events that show each view
    "test": (Kind.TEST, None),
    "screen": (Kind.END, "screen"),
    "neighbourhood": (Kind.NEIGHBOURHOOD, "radius"),
    "blanket": (Kind.NEIGHBOURHOOD, "blanket"),
    "direction": (Kind.SCORE, "direction"),
    "peeling": (Kind.PEEL, None),
}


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
    if view is None:
        steps = trace.steps(about=nodes)
    else:
        kind, key = VIEWS[known(view, VIEWS, "view")]
        steps = trace.steps(kind, key=key, about=nodes)
    if not len(steps):
        wanted = ("step" if view is None else f"{view!r} view") + (f" about {' and '.join(nodes)}" if nodes else "")
        has = [name for name, (kind, key) in VIEWS.items() if len(trace.steps(kind, key=key, about=nodes))]
        raise DataError(f"This run has no {wanted}." + (f" It has: {', '.join(has)}." if has else ""))
    return int(max(steps))
