"""Marks, copies, separation, and the ways from one kind of graph to another."""

from functools import partial
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest

from causal_nb import DataError, Graph, Oracle, datasets, equivalence_class
from causal_nb.datasets import random_dag
from causal_nb.graph import MARKS
from causal_nb.graph.ancestral import maximal_ancestral_graph
from causal_nb.graph.separation import paths_between, separated


def test_marks_and_their_views_agree_with_a_plain_table_of_marks():
    rng, graph, marks = np.random.default_rng(0), Graph("abcd"), {}
    for _ in range(1500):
        a, b = rng.choice(graph.nodes, 2, replace=False).tolist()
        change = rng.choice(["add", "orient", "remove", "remove_each", *MARKS * 2]).item()
        if change in MARKS and (a, b) in marks:
            graph.set_mark(a, b, change)
            marks[a, b] = change
        elif change in ("add", "orient"):
            getattr(graph, change)(a, b)
            marks[b, a], marks[a, b] = "tail", "arrow" if change == "orient" else "tail"
        elif change.startswith("remove"):
            graph.remove(a, b) if change == "remove" else graph.remove_each([a], [b])
            marks = {ends: mark for ends, mark in marks.items() if set(ends) != {a, b}}
        tails = {(x, y) for x, y in marks if marks[y, x] == "tail"}
        for twin in graph, graph.copy(), graph.with_nodes("abcde"), Graph("abcd", marked=graph.marked):
            assert all(twin.mark(x, y) == marks.get((x, y)) for x, y in product("abcd", repeat=2))
            assert twin.directed == {ends for ends in tails if marks[ends] == "arrow"}
            assert twin.undirected == {(x, y) for x, y in tails if x < y and (y, x) in tails}
            assert twin.undirected_neighbours(a) == [y for y in "abcd" if {(a, y), (y, a)} <= tails]


def test_ancestry_and_cycles_agree_with_networkx():
    rng = np.random.default_rng(0)
    for _ in range(100):
        graph = Graph("abcdefg", [tuple(rng.choice(list("abcdefg"), 2, replace=False).tolist()) for _ in range(9)])
        theirs, ancestry = graph.to_networkx(), graph.ancestry()
        assert graph.on_cycles() == sorted({node for cycle in nx.simple_cycles(theirs) for node in cycle})
        assert all(ancestry[node] - {node} == nx.ancestors(theirs, node) for node in graph.nodes)
        order = list(ancestry)
        assert graph.on_cycles() or all(order.index(a) < order.index(b) for a, b in graph.directed)


def test_a_mark_needs_an_edge_and_counts_in_equality():
    with pytest.raises(DataError, match="no edge"):
        Graph("ab").set_mark("a", "b", "arrow")
    assert Graph(marked=[("a", "o-o", "b")]) != Graph(undirected=["ab"])
    assert Graph(marked=[("a", "o->", "b"), ("b", "<->", "c")]).with_nodes("ab").lines == ["a o-> b"]


def test_a_misspelt_node_is_refused_with_the_right_name():
    oracle = Oracle(graph := Graph(directed=[("age", "height")]))
    questions = graph.parents, graph.children, graph.neighbours, graph.ancestors
    for ask in *questions, partial(oracle.separated, "age"), partial(oracle.separated, "age", "height"):
        with pytest.raises(DataError, match="Did you mean 'height'"):
            ask("hieght")


def test_separation_agrees_with_networkx_in_a_dag_and_in_its_mag():
    for seed in range(40):
        dag, rng = random_dag(8, 3, seed, hidden=2), np.random.default_rng(seed)
        theirs, mag = dag.to_networkx(), maximal_ancestral_graph(dag)
        for x, y in combinations(dag.measured, 2):
            given = {node for node in dag.measured if node not in (x, y) and rng.random() < 0.4}
            expected = nx.is_d_separator(theirs, x, y, given)
            assert separated(dag, x, y, given) == separated(mag, x, y, given) == expected
            if seed < 5:
                assert any(path.open for path in paths_between(mag, x, y, given)) != expected


def test_hidden_nodes_act_but_get_no_column():
    dag = Graph(directed=["ua", "ub"])
    for oracle in Oracle(dag, hidden="u"), Oracle(dag.hide("u")), Oracle(Graph(marked=[("a", "<->", "b")])):
        assert oracle.table().names == ["a", "b"] and not oracle.separated("a", "b")
    whole = datasets.simulate(dag)
    for network in datasets.simulate(dag, hidden=["u"]), whole.hide("u"):
        assert network.sample(50).equals(whole.sample(50)[["a", "b"]])
    for refuse in Oracle, datasets.simulate:
        with pytest.raises(DataError, match="is a PAG"):
            refuse(Graph(marked=[("a", "o->", "b")]))


def test_to_dag_follows_the_best_guess_and_lists_its_leans_as_chosen():
    guess = Graph(directed=["ab", "cb"], undirected=["cd"])
    (graph := guess.copy()).lean("c", "b", "tail")
    assert graph.is_undirected("b", "c") and graph.copy().best_guess == guess
    dag = graph.to_dag()
    assert dag.chosen == [("c", "b"), ("c", "d")] and dag.has_arrow("a", "b") and not dag.new_colliders
    assert dag.to_networkx().edges["c", "b"]["chosen"]
    graph.orient("b", "c")
    assert graph.best_guess == graph


def test_to_dag_stays_in_the_class_and_lists_its_choices():
    for seed in range(100):
        graph = equivalence_class(random_dag(8, 2.2, seed))
        dag = graph.to_dag()
        assert nx.is_directed_acyclic_graph(dag.to_networkx())
        assert equivalence_class(dag) == graph
        assert {tuple(sorted(arrow)) for arrow in dag.chosen} == graph.undirected
        assert str(dag).count("chosen") == len(graph.undirected)
        assert not dag.new_colliders


def test_to_dag_says_when_the_class_has_no_member():
    dag = Graph(undirected=["ab", "bc", "cd", "da"]).to_dag()
    assert nx.is_directed_acyclic_graph(dag.to_networkx())
    assert dag.new_colliders == [("a", "d", "c")]
    assert "adds a -> d <- c" in str(dag)
    with pytest.raises(DataError, match="cycle through 'a', 'b', 'c', so"):
        Graph(directed=["ab", "bc", "ca", "cd"]).to_dag()
