"""Properties that every registered method must have."""

import re
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import causal_nb as cnb
from causal_nb.algorithms.catalogue import catalogue

DAG = cnb.Graph(directed=[("a", "c"), ("b", "c"), ("c", "d"), ("d", "e"), ("b", "e")])
CASES = [(name, kind) for name, method in catalogue().items() for kind in method.tables]
each_case = pytest.mark.parametrize(("method", "kind"), CASES)


@cache
def table_of(kind):
    if kind == "categorical":
        return cnb.datasets.simulate(DAG, "categorical", seed=3).sample(1000)
    table = cnb.datasets.simulate(DAG, "non-gaussian", seed=3).sample(200)
    return table if kind == "continuous" else table.assign(a=np.where(table.a > 0, "high", "low"))


@cache
def result_of(method, kind):
    return cnb.discover(table_of(kind), method)


@each_case
def test_replaying_the_trace_gives_the_result(method, kind):
    result = result_of(method, kind)
    assert result.graph.edges
    assert result.trace.replay() == result.graph
    assert all(step < event.step for event in result.trace for step in event.because)
    assert not result.partial


@each_case
def test_the_order_of_columns_and_rows_changes_nothing(method, kind):
    table = table_of(kind)
    shuffled = cnb.discover(table.sample(frac=1, random_state=0)[list("dbeac")], method)
    assert shuffled.graph == result_of(method, kind).graph


@each_case
def test_every_event_has_a_sentence_and_every_stage_an_end(method, kind):
    trace = result_of(method, kind).trace
    assert all(str(event) and not re.search(r"\{\w+\}", str(event)) for event in trace)
    assert len(trace.steps("begin")) == len(trace.steps("end"))


@each_case
def test_why_quotes_the_trace_for_every_pair(method, kind):
    result = result_of(method, kind)
    for a, b in combinations(result.graph.nodes, 2):
        why = result.why(a, b)
        assert why.headline.startswith("No edge") != result.graph.adjacent(a, b)
        assert why.lines and set(why.steps) <= set(range(len(result.trace)))
        assert why.steps or not result.graph.adjacent(a, b)
    assert len(result.edges) == len(result.graph.edges)


@each_case
def test_a_saved_run_opens_whole(method, kind, tmp_path):
    result = result_of(method, kind)
    result.save(tmp_path / "run.cnb")
    loaded = cnb.load(tmp_path / "run.cnb")
    assert (repr(loaded), loaded.settings) == (repr(result), result.settings)
    assert list(map(repr, loaded.trace)) == list(map(repr, result.trace))
    assert loaded.edges.equals(result.edges) and loaded.columns.equals(result.columns)


def random_knowledge(rng):
    """Consistent with some order of the columns, but seldom with the true one."""
    order, arrows = rng.permutation(DAG.nodes).tolist(), list(permutations(DAG.nodes, 2))
    required = [arrow for arrow in combinations(order, 2) if rng.random() < 0.15]
    forbidden = [arrow for arrow in arrows if arrow not in required and rng.random() < 0.25]
    return cnb.Knowledge(required, forbidden, [order[:1], order[3:]] if rng.random() < 0.5 else [])


@each_case
def test_knowledge_holds_in_the_output(method, kind):
    for seed in range(1 if method == "cgnn" else 8):
        knowledge = random_knowledge(np.random.default_rng(seed))
        result = cnb.discover(table_of(kind), method, knowledge=knowledge)
        graph = result.graph
        assert knowledge.required <= graph.directed
        assert all(knowledge.allows(a, b) for a, b in graph.directed)
        assert all(knowledge.allows(a, b) and knowledge.allows(b, a) for a, b in graph.undirected)
        assert method == "bm-hsic" or nx.is_directed_acyclic_graph(nx.DiGraph(list(graph.directed)))
        assert all("knowledge" in str(result.why(*arrow)) for arrow in knowledge.required)
        assert result.trace.replay() == graph


@each_case
def test_a_hook_sees_each_event_and_can_stop_the_run(method, kind):
    whole, seen = result_of(method, kind).trace, []
    last = len(whole) // 2

    def watch(event):
        seen.append(repr(event))
        if event.step == last:
            raise cnb.Stop

    result = cnb.discover(table_of(kind), method, on_step=watch)
    assert seen == list(map(repr, whole[: last + 1]))
    assert result.partial and "partial" in repr(result)
    assert result.graph == result.trace.replay() == whole.replay(last)


@pytest.mark.parametrize("seed", range(6))
def test_discover_with_missing_labels_keeps_its_trace_and_the_knowledge(seed):
    table, rng = table_of("categorical"), np.random.default_rng(seed)
    knowledge = random_knowledge(rng)
    result = cnb.discover(table.mask(rng.random(table.shape) < 0.05), knowledge=knowledge)
    assert result.trace.replay() == result.graph and knowledge.required <= result.graph.directed
    assert all(knowledge.allows(a, b) for a, b in result.graph.directed)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(list(result.graph.directed)))
