"""Explorers of one question: are X and Y independent, given a set?"""

from collections.abc import Iterable, Sequence

import ipywidgets as widgets

from causal_nb import questions
from causal_nb.algorithms.functional.skeleton import start_from
from causal_nb.datasets import Network
from causal_nb.errors import DataError, known
from causal_nb.explore.explorer import SNUG, Data, Explorer, menu, slider
from causal_nb.graph import Graph
from causal_nb.graph.separation import MOST_PATHS, paths_between
from causal_nb.metrics import graph_of
from causal_nb.result import Result
from causal_nb.run import Run
from causal_nb.stats.independence.choose import TESTS
from causal_nb.stats.independence.oracle import Oracle
from causal_nb.table import Table
from causal_nb.table.reading import name_list
from causal_nb.views.player import Player


def ci_test(
    table: object,
    x: str | None = None,
    y: str | None = None,
    given: Iterable[str] | str = (),
    *,
    test: str = "auto",
    rows: int | None = None,
    truth: object = None,
) -> Explorer:
    """Choose X, Y and the set, and see the evidence. With a true graph, click its nodes to change the set.

    >>> from causal_nb import datasets
    >>> ci_test(datasets.network("earthquake"), "Burglary", "Earthquake").result.trace.tests["independent"].tolist()
    [True]
    """
    data = Data(table, truth, rows)
    player, names = Player("chart" if data.truth is None else "click", isinstance(table, Network)), data.table.names

    def rerun(x: str, y: str, given: Sequence[str], test: str, alpha: float, rows: int) -> str:
        part, held = data.take(rows), [node for node in given if node not in (x, y)]
        answer = questions.ci_test(part, x, y, held, None if test == "auto" else test, alpha)
        player.show(_on_graph(answer, part, data.truth), -1)
        return ""

    more = {"test": menu("test", ["auto", *TESTS], test), "alpha": slider("α", (0.001, 0.01, 0.1, 0.2), 0.05)}
    return Explorer("CI test", _question(player, names, x, y, given) | more | {"rows": data.rows}, [player], rerun)


def d_separation(
    graph: object, x: str | None = None, y: str | None = None, given: Iterable[str] | str = ()
) -> Explorer:
    """Click the nodes of a DAG to condition on them, and see which paths between X and Y that opens or blocks.

    >>> d_separation([("a", "c"), ("b", "c")], "a", "b", ["c"]).result.trace.tests["independent"].tolist()
    [False]
    """
    oracle, player = Oracle(graph_of(graph)), Player("click")

    def rerun(x: str, y: str, given: Sequence[str]) -> str:
        held = [node for node in given if node not in (x, y)]
        answer, dag = questions.ci_test(oracle, x, y, held), oracle.dag
        paths = paths_between(dag, x, y, held)
        player.show(_on_graph(answer, oracle.table(), dag), -1, paths=paths)
        return f"There are more paths than the {MOST_PATHS} that are shown." * (len(paths) >= MOST_PATHS)

    return Explorer("d-separation", _question(player, oracle.dag.measured, x, y, given), [player], rerun)


def _question(
    player: Player, names: list[str], x: str | None, y: str | None, given: Iterable[str] | str
) -> dict[str, widgets.Widget]:
    """Controls for X, Y and the set. A click on a node of the player's graph adds it to the set, or takes it out."""
    if len(names) < 2:
        raise DataError("This explorer needs at least two columns.")
    x = x or next(name for name in names if name != y)
    y = y or next(name for name in reversed(names) if name != x)
    held = tuple(known(name, names, "column") for name in name_list(given))
    chooser = widgets.SelectMultiple(description="given", options=names, value=held, rows=3, style=SNUG)
    chooser.layout.width, chooser.tooltip = "auto", "Ctrl-click or ⌘-click to choose several, or none"

    def toggle(change: dict) -> None:
        if change["new"] is not None:
            chooser.value = tuple(sorted({change["new"]} ^ set(chooser.value)))

    player.observe(toggle, "clicked")
    return {"x": menu("X", names, x), "y": menu("Y", names, y), "given": chooser}


def _on_graph(answer: questions.CITest, table: Table, graph: Graph | None) -> Result:
    """A run that draws the graph and then asks one test."""
    run, test = Run(table), answer.trace.event(answer.step)
    if graph is not None:
        start_from(run, graph.with_nodes(table.names))
    run.trace.add(run.trace.form_id(test.form), test.a, test.b, test.nodes, (), test.numbers.values())
    return Result(answer.test, run.graph, run.trace, table)
