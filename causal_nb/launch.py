"""From what people pass to a finished run: check the options, read the table, run the algorithm, catch a stop."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from inspect import signature
from math import inf
from numbers import Integral, Real
from time import monotonic
from typing import Any

from causal_nb.algorithms.catalogue import Method, catalogue
from causal_nb.clock import watched
from causal_nb.errors import DataError, Stop, known
from causal_nb.events import Kind, Reason
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import graph_of
from causal_nb.options import RUN_OPTIONS, TABLE_OPTIONS, check_options, take_table
from causal_nb.result import BlanketResult, Result
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.stats.directions import DIRECTIONS
from causal_nb.threads import one_thread
from causal_nb.views.progress import Progress

GRACE = 0.5  # seconds


def find_method(method: str | Callable) -> Method:
    if callable(method):
        return Method(getattr(method, "__name__", "your method"), method)
    if str(method) in DIRECTIONS:
        raise DataError(
            f"{method!r} orients one pair. Pass it to `af` or `direction` (or: -m af --set direction={method})."
        )
    return catalogue()[known(method, catalogue(), "method")]


@one_thread
def launch(source: object, method: Method, options: dict[str, Any], target: object = None) -> Result:
    """Run a method on a table; with a `target`, for that node's blanket alone."""
    function = method.blanket if target is not None and method.blanket else method.function
    own = _own_options(function)
    for name in sorted(options.keys() - {*own, *RUN_OPTIONS, *TABLE_OPTIONS}):
        if able := [other.name for other in catalogue().values() if name in _own_options(other.function)]:
            raise DataError(f"There is no option of {method.name!r} named {name!r}. These have it: {', '.join(able)}.")
    check_options(options, [*own, *RUN_OPTIONS, *TABLE_OPTIONS], method.name)
    skeleton = None if options.get("skeleton") is None else as_skeleton(options["skeleton"])
    named = [node for edge in skeleton.edges for node in edge] if skeleton else []
    deadline = monotonic() + (options.get("time_limit") or inf)
    try:
        with watched(partial(_limit_reading, deadline)):
            table = take_table(source, options, named + [str(target)] * (target is not None))
    except Stop:
        remedy = "Raise time_limit, or pass a smaller table."
        raise DataError("The time limit passed while the table was being read.", remedy) from None
    method.check(table)
    own, shared = ({name: _chosen(options, name, value) for name, value in part.items()} for part in (own, RUN_OPTIONS))
    if skeleton:
        own["skeleton"] = skeleton.with_nodes({*table.names, *map(table.name, named)})
    targets = [] if target is None else [table.name(target)]
    knowledge = (shared.pop("knowledge") or Knowledge()).about(table)

    with closing(Progress(shared.pop("progress"))) as progress:
        shared["time_limit"] = deadline - monotonic()
        run = Run(table, knowledge=knowledge, progress=progress.steps if progress.visible else None, **shared)
        try:
            with watched(run.tick):
                function(run, *(targets if method.blanket else ()), **own)
            if method != catalogue().get(method.name) and run.graph != run.trace.replay():
                raise DataError(
                    "Your algorithm changed run.graph directly, so the trace missed it.",
                    "Call run.remove, run.add or run.orient instead.",
                )
            run.note_silent_test()
            apply_knowledge(run)
        except (Stop, KeyboardInterrupt) as stop:
            cause = "it was interrupted" if isinstance(stop, KeyboardInterrupt) else str(stop) or "on_step stopped it"
            run.wind_up()
            stopped = Reason("stopped", f"This result is partial, and its edges are not final: {cause}.")
            run.record(Kind.NOTE, stopped, source=type(stop).__name__)
            apply_knowledge(run)

    settings = own | {"test": run.test_name, "seed": shared["seed"]}
    settings = {name: _plain(value) for name, value in (settings | dict(zip(["target"], targets))).items()}
    return (BlanketResult if targets else Result)(method.name, run.graph, run.trace, table, settings, knowledge)


def _limit_reading(deadline: float) -> None:
    """Without a table there is no result, not even a partial one. So reading that is nearly done may finish."""
    if monotonic() > deadline + GRACE:
        raise Stop


def as_skeleton(given: Any) -> Graph:
    """A result or a graph (ours or networkx's) keeps its arrows. Bare pairs of names are undirected."""
    graph = graph_of(given)
    return graph if hasattr(given, "graph") or isinstance(given, Graph) else graph.skeleton()


def _own_options(function: Callable) -> dict[str, Any]:
    return {name: p.default for name, p in signature(function).parameters.items() if p.default is not p.empty}


def _chosen(options: dict[str, Any], name: str, default: Any) -> Any:
    return default if options.get(name) is None else options[name]


def _plain(value: Any) -> Any:
    """A setting as something that JSON can hold."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return getattr(value, "__name__", None) or repr(value)
