from math import log

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

import causal_nb as cnb


@pytest.fixture(scope="module")
def result(alarm_rows):
    return cnb.cln_mb(alarm_rows)


def test_the_screen_is_equation_7_and_its_repair_a_maximum_spanning_tree():
    table = cnb.datasets.network("child").sample(1000).assign(noise=np.random.default_rng(0).integers(2, size=1000))
    graph = nx.complete_graph(sorted(table))
    for x, y in graph.edges:
        joint = pd.crosstab(table[x], table[y]).to_numpy()
        graph[x][y]["weight"] = entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())
    best = {node: max(edge["weight"] for edge in graph[node].values()) for node in graph}
    passed = {(x, y) for x, y, mi in graph.edges(data="weight") if mi >= 0.9 * min(best[x], best[y])}
    nx.set_edge_attributes(graph, dict.fromkeys(passed, 100), "weight")
    bridges = {tuple(sorted(edge)) for edge in nx.maximum_spanning_tree(graph).edges} - passed

    trace = cnb.cln_mb(table, delta_mi=0.9).trace
    assert bridges
    assert {(event.a, event.b) for event in trace.find("add", key="screen")} == passed
    assert set(trace.replay(trace.find("end", key="screen")[0].step).edges) == passed | bridges


def test_neighbourhoods_are_balls_of_the_papers_radius(result):
    prune, recover = (result.trace.find("begin", key=key)[0] for key in ("prune", "recover"))
    screened = result.trace.replay(prune.step).to_networkx()
    radius = log(37 + screened.number_of_edges() / 2) / 2
    balls = [ball for ball in result.trace.find("neighbourhood", key="radius") if ball.step < recover.step]
    assert prune.numbers["radius"] == pytest.approx(radius)
    assert len(balls) == 37
    for ball in balls:
        assert {ball.a, *ball.nodes} == set(nx.ego_graph(screened, ball.a, int(radius)))


def test_recovery_adds_and_never_deletes(result):
    first, last = (result.trace.find(kind, key="recover")[0].step for kind in ("begin", "end"))
    assert set(result.trace.replay(first).edges) < set(result.trace.replay(last).edges)


def test_with_an_oracle_polytrees_give_exact_skeletons_and_blankets():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        links = [(f"n{node}", f"n{rng.integers(node)}")[:: rng.choice([1, -1])] for node in range(1, 9)]
        dag = cnb.Graph(directed=links)
        result = cnb.cln_mb(cnb.Oracle(dag))
        assert result.graph == dag.skeleton()
        assert set(result.moral_graph.edges) == {tuple(sorted(e)) for e in nx.moral_graph(dag.to_networkx()).edges}


def test_scaffolding_stays_only_on_request():
    oracle = cnb.Oracle(cnb.Graph(["alone"], [("a", "b"), ("c", "d")]))
    assert cnb.cln_mb(oracle).graph.edges == [("a", "b"), ("c", "d")]
    assert nx.is_weakly_connected(cnb.cln_mb(oracle, connected=True).graph.to_networkx())


def test_it_asks_far_fewer_tests_than_pc(result, alarm, alarm_rows):
    assert 3 * result.trace.counts["conditional"] <= cnb.pc(alarm_rows).trace.counts["conditional"]
    assert cnb.compare(result, alarm).skeleton_errors <= 13


def test_the_blanket_of_one_target_holds_its_spouse():
    table = cnb.datasets.simulate([("t", "child"), ("spouse", "child"), ("child", "far"), ("parent", "t")]).sample(3000)
    assert cnb.markov_blanket(table, "t", method="cln-mb").blanket == {"parent", "child", "spouse"}
