"""Checking a graph against a table."""

from itertools import combinations

import numpy as np
import pytest

import causal_nb as cnb
from causal_nb.analysis.check import holm


def test_holm_on_an_example_worked_by_hand():
    adjusted = holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005]))
    assert adjusted == pytest.approx([0.03, 0.06, np.nan, 0.06, 0.02], nan_ok=True)


@pytest.mark.parametrize("model", ["linear", "additive", "categorical"])
def test_true_graphs_are_seldom_contradicted(model):
    alarms = 0
    for seed in range(40):
        network = cnb.datasets.simulate(cnb.datasets.random_dag(7, 2, seed), model, seed=seed)
        alarms += len(cnb.check(network.sample(1500, seed), cnb.equivalence_class(network.graph)).contradicted) > 0
    assert alarms <= 6


def test_a_missing_edge_and_a_false_collider_are_contradicted():
    table = cnb.datasets.simulate([("a", "b"), ("b", "c"), ("c", "d")]).sample(1000)
    wrong = cnb.check(table, [("a", "b"), ("c", "b"), ("c", "d")]).contradicted
    assert {wrong.x[0], wrong.y[0]} == {"a", "c"}
    assert len(cnb.check(table, cnb.Graph("d", [("a", "b"), ("b", "c")])).contradicted) >= 1
    assert cnb.pc(table).check().contradicted.empty


def test_a_cyclic_graph_cannot_be_checked():
    with pytest.raises(cnb.DataError, match="cycle through"):
        cnb.check(cnb.datasets.sachs(), [("PIP2", "PIP3"), ("PIP3", "plcg"), ("plcg", "PIP2")])


def test_with_hidden_nodes_exactly_the_pairs_that_can_be_separated_are_tested():
    for seed in range(30):
        oracle = cnb.Oracle(dag := cnb.datasets.random_dag(8, 3, seed, hidden=2))
        tests, seen = cnb.check(oracle, dag).tests, dag.measured
        sets = [given for size in range(5) for given in combinations(seen, size)]
        apart = {
            (x, y)
            for x, y in combinations(seen, 2)
            if any(oracle.separated(x, y, given) for given in sets if x not in given and y not in given)
        }
        assert {tuple(sorted(ends)) for ends in zip(tests.x, tests.y)} == apart and not tests.contradicted.any()


def test_a_pag_is_checked_by_what_it_implies():
    table = cnb.datasets.simulate(["ab", "ub", "uc", "dc"], hidden="u").sample(2000)
    pag = cnb.Graph(marked=[("a", "o->", "b"), ("b", "<->", "c"), ("d", "o->", "c")])
    assert len(cnb.check(table, pag).tests) == 3 and cnb.check(table, pag).contradicted.empty
    pag.set_mark("c", "b", "tail")
    assert not cnb.check(table, pag).contradicted.empty


def test_leans_are_followed_and_exogenous_columns_may_depend_on_each_other():
    (graph := cnb.Graph(directed=["ac", "bc"])).lean("b", "c", "tail")
    assert cnb.check(cnb.datasets.simulate(["ac", "bc"]).sample(1000), graph).contradicted.empty
    table = cnb.datasets.simulate(["ab", "ac", "bc"]).sample(1000)
    assert not cnb.check(table, graph).contradicted.empty
    assert cnb.check(table, graph, knowledge=cnb.Knowledge(exogenous=["a", "b"])).contradicted.empty
