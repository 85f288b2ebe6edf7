"""From what people pass to a finished run: check the options, read the table, run the algorithm, catch a stop."""

from collections.abc import Callable, Collection
from contextlib import closing
from inspect import Parameter, signature
from numbers import Integral, Real
from os import PathLike
from typing import Any

from causal_nb.algorithms.catalogue import Method, catalogue
from causal_nb.errors import DataError, Stop, known
from causal_nb.events import Kind, Reason
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import graph_of
from causal_nb.result import BlanketResult, Result
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.stats.directions import DIRECTIONS
from causal_nb.stats.independence.oracle import Oracle
from causal_nb.table import Table, read_table
from causal_nb.views.progress import Progress

TABLE_OPTIONS = [name for name, p in signature(read_table).parameters.items() if p.kind == Parameter.KEYWORD_ONLY]
RUN_OPTIONS = {
    "test": None,
    "knowledge": None,
    "seed": 0,
    "on_step": None,
    "time_limit": None,
    "max_tests": 5_000_000,
    "progress": True,
}
SHARE = ("a number between 0 and 1", lambda value: isinstance(value, Real) and 0 < float(value) < 1)
COUNT = ("a whole number, 0 or more", lambda value: isinstance(value, Integral) and int(value) >= 0)
POSITIVE = ("a number above 0", lambda value: isinstance(value, Real) and float(value) > 0)
FLAG = ("True or False", lambda value: value in (True, False))
RANGES = dict.fromkeys(["connected", "header", "case_sensitive"], FLAG) | {
    "alpha": SHARE,
    "delta_ci": SHARE,
    "delta_mi": ("a number from 0 to 1", lambda value: isinstance(value, Real) and 0 <= float(value) <= 1),
    "max_order": COUNT,
    "seed": COUNT,
    "runs": ("a whole number, 1 or more", lambda value: isinstance(value, Integral) and int(value) > 0),
    "radius": ("a number, 1 or more", lambda value: isinstance(value, Real) and float(value) >= 1),
    "time_limit": POSITIVE,
    "max_tests": POSITIVE,
    "on_step": ("a function of one event", callable),
    "knowledge": ("a Knowledge, or a knowledge file", lambda value: isinstance(value, Knowledge | str | PathLike)),
}


def find_method(method: str | Callable) -> Method:
    if callable(method):
        return Method(getattr(method, "__name__", "your method"), method)
    if str(method) in DIRECTIONS:
        raise DataError(
            f"{method!r} orients one pair. Pass it to `af` or `direction` (or: -m af --set direction={method})."
        )
    return catalogue()[known(method, catalogue(), "method")]


def take_table(source: object, options: dict[str, Any]) -> Table:
    """Read the table, taking its options out of `options`. An oracle may stand in for it."""
    reading = {name: options.pop(name) for name in TABLE_OPTIONS if name in options}
    if isinstance(source, Oracle):
        options["test"] = source
        return source.table()
    return read_table(source, **reading)


def launch(source: object, method: Method, options: dict[str, Any], target: object = None) -> Result:
    """Run a method on a table; with a `target`, for that node's blanket alone."""
    function = method.blanket if target is not None and method.blanket else method.function
    own = _own_options(function)
    for name in sorted(options.keys() - {*own, *RUN_OPTIONS, *TABLE_OPTIONS}):
        if able := [other.name for other in catalogue().values() if name in _own_options(other.function)]:
            raise DataError(f"There is no option of {method.name!r} named {name!r}. These have it: {', '.join(able)}.")
    check_options(options, [*own, *RUN_OPTIONS, *TABLE_OPTIONS], method.name)
    table = take_table(source, options)
    method.check(table)
    own, shared = ({name: _chosen(options, name, value) for name, value in part.items()} for part in (own, RUN_OPTIONS))
    if own.get("skeleton") is not None:
        own["skeleton"] = as_graph(own["skeleton"], table)
    targets = [] if target is None else [table.name(target)]
    knowledge = shared.pop("knowledge") or Knowledge()
    knowledge = knowledge if isinstance(knowledge, Knowledge) else Knowledge.read(knowledge)
    knowledge.check(table)

    wanted = shared.pop("progress")
    with closing(Progress()) as progress:
        run = Run(table, knowledge=knowledge, progress=progress if wanted else None, **shared)
        try:
            function(run, *(targets if method.blanket else ()), **own)
            apply_knowledge(run)
        except (Stop, KeyboardInterrupt) as stop:
            cause = "it was interrupted" if isinstance(stop, KeyboardInterrupt) else str(stop) or "on_step stopped it"
            run.wind_up()
            stopped = Reason("stopped", f"This result is partial, and its edges are not final: {cause}.")
            run.record(Kind.NOTE, stopped, source=type(stop).__name__)
            apply_knowledge(run)

    settings = own | {"test": run.test.name if "test" in vars(run) else None, "seed": shared["seed"]}
    settings = {name: _plain(value) for name, value in (settings | dict(zip(["target"], targets))).items()}
    return (BlanketResult if targets else Result)(method.name, run.graph, run.trace, table, settings, knowledge)


def check_options(options: dict[str, Any], allowed: list[str], method: str, needed: Collection[str] = ()) -> None:
    """None stands for the default, except in the options that are `needed`."""
    for name, value in options.items():
        known(name, allowed, f"option of {method!r}")
        if (value is not None or name in needed) and name in RANGES and not RANGES[name][1](value):
            raise DataError(f"{name} must be {RANGES[name][0]}, not {value!r}.")


def as_graph(given: Any, table: Table) -> Graph:
    """A result, a graph (ours or networkx's) or undirected pairs of names, as a graph on the table's columns."""
    graph = graph_of(given)
    if not hasattr(given, "graph") and not isinstance(given, Graph):
        graph = graph.skeleton()
    for node in graph.nodes:
        if graph.neighbours(node):
            table.name(node)
    return Graph(table.names, graph.directed, graph.undirected)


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
