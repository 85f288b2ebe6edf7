import networkx as nx
import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.algorithms.functional.af import peel
from causal_nb.algorithms.functional.skeleton import start_from
from causal_nb.run.directions import Directions
from causal_nb.table import read_table

TRIANGLE = cnb.Graph(directed=[("a", "b"), ("a", "c"), ("b", "c")])


def sample(dag, model="non-gaussian", rows=500, seed=0):
    return cnb.datasets.simulate(dag, model, seed=seed).sample(rows, seed)


def scripted(table, leads):
    """A direction method with a fixed answer for each pair. It knows a column by its first value."""
    name_of = {table[name].iloc[0]: name for name in table}

    def method(x, y, given):
        x, y = name_of[x[0]], name_of[y[0]]
        return leads[x, y] if (x, y) in leads else -leads[y, x]

    return method


def test_with_oracles_it_finds_the_exact_dag_from_a_skeleton_and_from_a_class():
    misled = 0
    for seed in range(300):
        dag = cnb.datasets.random_dag(4 + seed % 7, 1.5 + seed % 3, seed)
        for start in (dag.skeleton(), cnb.equivalence_class(dag)):
            result = cnb.af(cnb.Oracle(dag), start, cnb.Oracle(dag), progress=False)
            assert result.graph == dag
            assert not result.trace.find("stall")
            misled += any(dag.has_arrow(event.b, event.a) for event in result.trace.find(key="direction"))
    assert misled > 200  # the oracle really does lie about confounded pairs


def test_algorithm_1_finds_all_the_roots_and_only_their_edges():
    rejected = 0
    for seed in range(200):
        dag = cnb.datasets.random_dag(8, 3, seed)
        result = cnb.af(cnb.Oracle(dag), dag.skeleton(), roots_only=True, progress=False)
        roots = {node for node in dag.nodes if not dag.parents(node)}
        assert {event.a for event in result.trace.find("peel")} == roots
        assert result.graph.directed == {arrow for arrow in dag.directed if arrow[0] in roots}
        rejected += len(result.trace.find("reject"))
    assert rejected


def test_a_candidate_that_loses_to_another_is_not_peeled():
    dag = cnb.Graph(directed=[("r", "a"), ("r", "b"), ("a", "b"), ("a", "z"), ("b", "z")])
    trace = cnb.af(cnb.Oracle(dag), dag.skeleton(), roots_only=True).trace
    assert [event.a for event in trace.find("propose")] == ["r", "z"]
    assert [(event.a, event.b) for event in trace.find("reject")] == [("z", "r")]
    assert [event.a for event in trace.find("peel")] == ["r"]


def test_a_collider_with_no_undirected_edge_never_enters_a_blocking_set():
    start = cnb.Graph(directed=[("a", "c"), ("b", "c")], undirected=[("a", "b")])
    result = cnb.af(cnb.Oracle(TRIANGLE), start)
    assert [event.nodes for event in result.trace.find(key="direction")] == [()]
    assert [event.a for event in result.trace.find("peel")] == ["a", "b", "c"]


def test_the_inner_arrow_of_a_triangle_is_judged_given_the_root():
    result = cnb.af(sample(TRIANGLE, rows=2000), TRIANGLE.skeleton())
    last = result.trace.find(key="direction")[-1]
    assert result.graph == TRIANGLE and (last.a, last.b, last.nodes) == ("b", "c", ("a",))
    assert last.numbers["cost_ba"] - last.numbers["cost_ab"] == pytest.approx(result.edges.margin.iloc[-1])
    assert "round 2" in str(result.why("b", "c")) and "given a" in str(result.why("b", "c"))


def test_a_stall_peels_the_smallest_worst_loss_and_only_af_forces_the_lost_edge():
    table = sample(TRIANGLE)
    method = scripted(table, {("a", "b"): 1, ("b", "c"): 3, ("c", "a"): 2})
    forced = cnb.af(table, TRIANGLE.skeleton(), method)
    assert [event.a for event in forced.trace.find("stall")] == ["b"]
    assert forced.graph.directed == {("b", "a"), ("b", "c"), ("c", "a")}
    assert forced.edges.margin.tolist() == [-1, 3, 2] and "forced guess" in str(forced.why("a", "b"))

    run = cnb.Run(read_table(table))
    start_from(run, TRIANGLE.skeleton())
    peel(run, run.tests(0.05), Directions(run, method))
    assert run.graph.undirected == {("a", "b")}
    assert [event.key for event in run.trace.find("conflict")] == ["af-stalled"]


def test_random_verdicts_still_give_a_dag():
    rng = np.random.default_rng(0)
    for seed in range(30):
        dag = cnb.datasets.random_dag(7, 4, seed)
        graph = cnb.af(sample(dag, rows=40), dag.skeleton(), lambda x, y, given: rng.normal()).graph
        assert len(graph.directed) == len(dag.directed)
        assert nx.is_directed_acyclic_graph(graph.to_networkx())


def test_cannot_tell_is_neither_a_win_nor_a_loss():
    result = cnb.af(sample(TRIANGLE), TRIANGLE.skeleton(), lambda x, y: None)
    assert result.graph == TRIANGLE.skeleton() and not result.trace.find("stall")
    assert "cannot tell" in str(result.why("a", "b"))


def test_igci_is_admissible_only_for_roots():
    table = sample(TRIANGLE)
    with pytest.raises(cnb.DataError, match="roots_only"):
        cnb.af(table, TRIANGLE.skeleton(), "igci")
    assert len(cnb.af(table, TRIANGLE.skeleton(), "igci", roots_only=True).graph.directed) == 2


def test_a_cycle_among_the_given_arrows_is_refused():
    with pytest.raises(cnb.DataError, match="cycle"):
        cnb.af(sample(TRIANGLE), cnb.Graph(directed=[("a", "b"), ("b", "c"), ("c", "a")]))


def test_linear_gaussian_arrows_are_called_guesses():
    result = cnb.af(sample(TRIANGLE, "linear"), TRIANGLE.skeleton())
    assert len(result.graph.directed) == 3
    assert any("3 of the arrows" in note for note in result.notes) and "guess" in str(result.why("a", "b"))
    assert not cnb.af(sample(TRIANGLE), TRIANGLE.skeleton()).notes


def test_categories_get_no_arrow_but_still_block():
    rng = np.random.default_rng(0)
    group, noise = rng.integers(3, size=1000), rng.uniform(-1, 1, (2, 1000))
    x = np.array([0, 4, 1])[group] + noise[0]
    table = pd.DataFrame({"group": group, "x": x, "y": x + np.array([3, -3, 0])[group] + noise[1]})
    result = cnb.af(table, [("group", "x"), ("group", "y"), ("x", "y")])
    assert result.graph.directed == {("x", "y")}
    assert "given group" in str(result.why("x", "y"))
    assert "categorical" in str(result.why("group", "x"))


def test_each_question_uses_its_own_complete_rows():
    table = sample(TRIANGLE, rows=3000)
    table.loc[:999, "c"] = np.nan
    result = cnb.af(table, TRIANGLE.skeleton(), "likelihood")
    assert result.graph == TRIANGLE
    assert [event.numbers["rows"] for event in result.trace.find(key="direction")] == [3000, 2000, 2000, 2000]


def test_additive_models_are_oriented_with_splines():
    wrong = 0
    for seed in range(5):
        dag = cnb.datasets.random_dag(6, 2.5, seed)
        wrong += len(
            dag.directed - cnb.af(sample(dag, "additive", 1000, seed), dag.skeleton(), "likelihood").graph.directed
        )
    assert wrong <= 2


def test_kcdc_starts_from_an_equivalence_class():
    x, first, second = np.random.default_rng(0).normal(size=(3, 200))
    table = pd.DataFrame({"x": x, "y": x**3 + x + first, "z": x**3 + x + second})
    dag = cnb.Graph(directed=[("x", "y"), ("x", "z")])
    assert cnb.af(table, cnb.equivalence_class(dag), "kcdc").graph == dag


@pytest.mark.parametrize(("method", "most"), [("anm-hsic", 0.14), ("likelihood", 0.03)])
def test_the_papers_three_variable_model(method, most):
    networks = [cnb.datasets.three_variables(seed) for seed in range(100)]
    found = [cnb.af(net.sample(100, seed), net.graph.skeleton(), method) for seed, net in enumerate(networks)]
    assert np.mean([len(net.graph.directed - result.graph.directed) for net, result in zip(networks, found)]) <= most
