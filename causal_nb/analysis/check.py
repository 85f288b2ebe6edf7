"""Does a graph fit the data? Test the independences that it implies."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.events import figure, listing
from causal_nb.graph import Graph
from causal_nb.graph.ancestral import maximal_ancestral_graph, member_of_pag
from causal_nb.graph.graph import orient_by_sinks
from causal_nb.graph.separation import separator
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import graph_of
from causal_nb.options import TABLE_OPTIONS, check_options, take_table
from causal_nb.run import Run
from causal_nb.stats.independence.choose import TestChoice
from causal_nb.stats.independence.prediction import Prediction
from causal_nb.threads import one_thread

PRINTED = 20


@dataclass(frozen=True, repr=False)
class Check:
    """`tests` has a row for each implied independence, the most doubtful first."""

    tests: pd.DataFrame
    alpha: float
    notes: list[str]

    @property
    def contradicted(self) -> pd.DataFrame:
        return self.tests[self.tests["contradicted"]]

    def __repr__(self) -> str:
        wrong, undecided = self.contradicted, int(self.tests["adjusted_p"].isna().sum())
        lines = [
            f"The data contradict {len(wrong)} of the {len(self.tests)} independences that the graph implies "
            f"(Holm's correction, at {self.alpha})."
        ]
        for x, y, given, adjusted in wrong[["x", "y", "given", "adjusted_p"]].head(PRINTED).itertuples(index=False):
            lines.append(f"  {x} and {y}{f' given {listing(given)}' * bool(given)}: adjusted p = {figure(adjusted)}")
        lines += [f"  … and {len(wrong) - PRINTED} more, in .contradicted"] * (len(wrong) > PRINTED)
        lines += [f"{undecided} could not be tested with these rows."] * bool(undecided)
        return "\n".join(lines + [f"Note: {note}" for note in self.notes])


@one_thread
def check(
    table: object,
    graph: object,
    alpha: float = 0.05,
    test: TestChoice = None,
    knowledge: Knowledge | None = None,
    **options: Any,
) -> Check:
    """Test each missing edge of a graph: a node should be independent of the nodes before it, given its parents.

    `graph` is a result, a DAG with or without hidden nodes, an equivalence class, a PAG or (cause, effect) pairs.
    Columns that it lacks are left out. Two columns that `knowledge` calls exogenous may depend on each other.
    By Holm's correction, a true graph has any independence contradicted with a chance of at most about `alpha`.

    >>> from causal_nb import datasets
    >>> table = datasets.network("earthquake").sample(5000)
    >>> len(check(table, [("JohnCalls", "Burglary"), ("MaryCalls", "Burglary")]).contradicted)
    1
    """
    check_options(options | {"alpha": alpha}, ["alpha", *TABLE_OPTIONS], "check", ["alpha"])
    dag, notes = _member(graph_of(graph))
    options["knowledge"] = knowledge or getattr(graph, "knowledge", Knowledge())
    whole = take_table(table, options, dag.nodes)
    for a, b in combinations(sorted(options["knowledge"].about(whole).exogenous.intersection(dag.nodes)), 2):
        dag.join(a, "<->", b)
    if not whole.rows and options.get("test", test) is None:
        raise DataError("This run asked an oracle, so it has no rows to check. Use check(table, graph).")
    run = Run(whole.only(map(whole.name, dag.nodes)), options.get("test", test))
    order = list(TopologicalSorter({node: dag.parents(node) for node in dag.nodes}).static_order())
    claims = ((x, y, separator(dag, x, y)) for at, y in enumerate(order) for x in order[:at])
    # A straight-line test would contradict a true graph whose effects are curved.
    run.tests(alpha, Prediction(run.table, order)).ask((x, y, given) for x, y, given in claims if given is not None)
    tests = run.trace.tests
    tests["adjusted_p"] = holm(tests["p_value"].where(tests["independent"].notna()).to_numpy())
    tests["contradicted"] = tests["adjusted_p"] <= alpha
    tests = tests.sort_values(["adjusted_p", "p_value", "statistic"], ascending=[True, True, False], ignore_index=True)
    return Check(tests.drop(columns=["independent", "stage"]), alpha, notes)


def _member(graph: Graph) -> tuple[Graph, list[str]]:
    """One graph of → and ↔ on the measured nodes. Equivalent graphs imply the same independences, so any serves."""
    if len(graph.measured) < 2:
        raise DataError("The graph to check needs at least two measured nodes.")
    guess = graph.best_guess
    notes = ["The edges that only lean were read as pointing the way they lean."] * (guess != graph)
    member, new_colliders = (member_of_pag(guess), []) if guess.is_pag else orient_by_sinks(guess)
    member.refuse_cycles()
    if new_colliders:
        chosen = listing([f"{a} → {b}" for a, b in sorted(member.directed - guess.directed)])
        notes.append(f"Every way to orient the undirected edges adds a collider. This check chose {chosen}.")
    elif guess.undirected:
        notes.append("Undirected edges were read as in an equivalence class: they hide no collider.")
    return maximal_ancestral_graph(member) if member.hidden else member, notes


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment (1979). A missing p-value stays missing and is not counted."""
    order = p_values.argsort()[: np.isfinite(p_values).sum()]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
