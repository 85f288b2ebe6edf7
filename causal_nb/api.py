"""The functions that start a run."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from causal_nb.algorithms.catalogue import catalogue
from causal_nb.errors import known
from causal_nb.launch import find_method, launch
from causal_nb.result import BlanketResult, Result
from causal_nb.stats.directions import DIRECTIONS
from causal_nb.threads import one_thread

if TYPE_CHECKING:
    from causal_nb.views.stills import Still


def discover(table: object, method: str | Callable = "discover", **options: Any) -> Result:
    """Learn a causal graph from a DataFrame, a 2-D array or a file.

    `method` is a name from `methods()`, or your own function of a run. Besides its own options, every method takes:

    - `test`: "g2", "fisher-z", "mixed", "hsic", "rcot", an `Oracle`, or a function (x, y, given) → p-value;
    - `knowledge`: a `Knowledge`, or the path of a Tetrad knowledge file;
    - `on_step`: a function that sees each event, and may raise `Stop`;
    - `time_limit` in seconds, and `max_tests`: past either, the result is partial;
    - `seed`, and `progress=False` to keep long runs quiet;
    - `categorical`, `continuous` and the other options for reading a table.

    >>> from causal_nb import datasets
    >>> print(discover(datasets.network("earthquake").sample(5000)).graph)
    Alarm -> JohnCalls
    Alarm -> MaryCalls
    Burglary -> Alarm
    Earthquake -> Alarm
    """
    return launch(table, find_method(method), options)


def cln_mb(
    table: object,
    delta_mi: float = 0.35,
    delta_ci: float = 0.075,
    *,
    max_order: int = 2,
    radius: float | None = None,
    connected: bool = False,
    **options: Any,
) -> Result:
    """A skeleton, with `.blankets` and `.moral_graph`, by CLN-MB (Liu et al., CMC 80(2), 2024).

    A larger `delta_mi` screens out more pairs; `delta_ci` is the tests' significance level. `connected=True` keeps
    the edges that only hold the graph together, as the paper does. Other options are as for `discover`.

    >>> from causal_nb import datasets
    >>> sorted(cln_mb(datasets.network("earthquake").sample(5000)).blankets["Burglary"])
    ['Alarm', 'Earthquake']
    """
    own = {"delta_mi": delta_mi, "delta_ci": delta_ci, "max_order": max_order, "radius": radius, "connected": connected}
    return discover(table, "cln-mb", **own, **options)


def pc(table: object, alpha: float = 0.05, *, max_order: int | None = None, **options: Any) -> Result:
    """An equivalence class by PC-stable with the majority rule (Colombo and Maathuis, JMLR 2014).

    >>> from causal_nb import Graph, Oracle
    >>> print(pc(Oracle(Graph(directed=[("a", "c"), ("b", "c"), ("c", "d")]))).graph)
    a -> c
    b -> c
    c -> d
    """
    return discover(table, "pc", alpha=alpha, max_order=max_order, **options)


def fci(table: object, alpha: float = 0.01, *, max_order: int | None = None, **options: Any) -> Result:
    """A partial ancestral graph by FCI, which allows for hidden common causes, with Zhang's rules (AIJ 2008).

    >>> from causal_nb import Graph, Oracle
    >>> print(fci(Oracle(Graph(directed=[("a", "c"), ("b", "c"), ("c", "d")]))).graph)
    a o-> c
    b o-> c
    c -> d
    """
    return discover(table, "fci", alpha=alpha, max_order=max_order, **options)


def af(table: object, skeleton: object = None, method: str | Callable = "anm-hsic", **options: Any) -> Result:
    """Orient a skeleton by peeling roots (Chen and Kaptein, arXiv:2305.16904).

    `skeleton` is a result, a graph (partly directed or not) or pairs of names; by default, `discover`'s. `method` is
    a direction method's name, or a function (x, y) or (x, y, given) that is positive when x causes y.

    >>> from causal_nb import Graph, datasets
    >>> table = datasets.simulate(Graph(directed=[("a", "b"), ("b", "c")]), "non-gaussian").sample(1000)
    >>> print(af(table, [("b", "a"), ("c", "b")], method="likelihood").graph)
    a -> b
    b -> c
    """
    return discover(table, "af", skeleton=skeleton, direction=method, **options)


def markov_blanket(table: object, target: object, method: str = "eemb", **options: Any) -> BlanketResult:
    """The columns that make all the others irrelevant to `target`: its causes, its effects and their other causes.

    >>> from causal_nb import datasets
    >>> markov_blanket(datasets.network("earthquake").sample(5000), "Burglary")
    Markov blanket of Burglary by eemb: Alarm, Earthquake
    """
    able = [name for name, found in catalogue().items() if found.blanket or name == "cln-mb"]
    return cast(BlanketResult, launch(table, find_method(known(method, able, "blanket method")), options, str(target)))


def methods() -> pd.DataFrame:
    """Every method: what it returns, the tables it takes, what it assumes and where it comes from.

    Those that return a direction are for `direction` and `af`; the others are for `discover`.
    """
    columns = ["name", "returns", "tables", "summary", "assumes", "source", "caveat"]
    rows = [found._asdict() | {"tables": ", ".join(found.tables)} for found in catalogue().values()]
    for judge in DIRECTIONS.values():
        rows.append(judge._asdict() | {"returns": "direction", "tables": "continuous", "summary": judge.summary})
    return pd.DataFrame(rows, columns=columns).set_index("name")


@one_thread
def plot_graph(graph: object, *, truth: object = None, title: str = "", like: object = None) -> "Still":
    """Draw a graph, a network, a result or (cause, effect) pairs, as a matplotlib figure.

    `truth` marks the extra, missing and reversed edges. `like` is a graph whose layout to borrow, so that two
    pictures can be compared.

    >>> plot_graph([("rain", "wet"), ("sprinkler", "wet")])
    <Picture: Graph(3 nodes, 2 arrows, 0 undirected edges)>
    """
    from causal_nb.views import stills

    return stills.plot_any(graph, truth=truth, title=title, like=like)
