from itertools import combinations, product

import networkx as nx
import pytest

import causal_nb as cnb
from causal_nb.graph import colliders, extend_to_dag


def class_by_enumeration(dag):
    """Verma and Pearl: the arrows shared by every acyclic orientation with the same colliders."""
    members = []
    for flips in product([1, -1], repeat=len(dag.edges)):
        other = cnb.Graph(dag.nodes, [edge[::flip] for edge, flip in zip(dag.edges, flips)])
        if colliders(other) == colliders(dag) and nx.is_directed_acyclic_graph(other.to_networkx()):
            members.append(other.directed)
    return cnb.Graph(dag.nodes, set.intersection(*members), dag.edges)


def test_equivalence_class_matches_enumeration():
    for seed in range(60):
        dag = cnb.datasets.random_dag(6, 2 + seed % 2, seed)
        expected = class_by_enumeration(dag)
        assert cnb.equivalence_class(dag) == expected
        assert cnb.equivalence_class(extend_to_dag(expected)) == expected


def test_pc_with_an_oracle_gives_the_exact_class():
    for seed in range(400):
        dag = cnb.datasets.random_dag(3 + seed % 7, 1 + seed % 4, seed)
        assert cnb.pc(cnb.Oracle(dag)).graph == cnb.equivalence_class(dag)


def one_at_a_time(table, alpha):
    """PC-stable's skeleton search as the textbook has it, with no batches."""
    run, asked = cnb.Run(table), {}
    adjacent = {node: set(run.names) - {node} for node in run.names}
    for order in range(len(run.names)):
        frozen = {node: sorted(others) for node, others in adjacent.items()}
        for x, y in [(a, b) for a in run.names for b in frozen[a] if a < b]:
            pools = [[z for z in frozen[end] if z not in (x, y)] for end in (x, y)]
            for given in [s for pool in pools for s in sorted(combinations(pool, order), key=lambda s: s[::-1])]:
                asked[x, y, given] = run.ask([(x, y, given)])[0].p_value
                if asked[x, y, given] > alpha:
                    adjacent[x].remove(y)
                    adjacent[y].remove(x)
                    break
    return asked


def test_the_trace_holds_the_tests_of_the_one_at_a_time_algorithm_in_order():
    result = cnb.pc(cnb.datasets.simulate(cnb.datasets.random_dag(10, 3), "linear").sample(500))
    tests, expected = result.trace.tests.query("stage != 'Colliders'"), one_at_a_time(result.table, 0.05)
    assert list(zip(tests.x, tests.y, tests.given)) == list(expected)
    assert tests.p_value.tolist() == pytest.approx(list(expected.values()))
    assert result.trace.counts["computed"] > result.trace.counts["consulted"] == len(result.trace.tests)


def test_a_hidden_cause_is_a_recorded_conflict():
    truth = cnb.Graph(directed=[("a", "b"), ("h", "b"), ("h", "c"), ("d", "c")])
    result = cnb.pc(cnb.datasets.simulate(truth).sample(100).drop(columns="h"), test=cnb.Oracle(truth))
    assert result.graph == cnb.Graph(directed=[("a", "b"), ("d", "c")], undirected=[("b", "c")])
    assert "both ways" in str(result.why("b", "c"))


def test_noisy_answers_never_make_a_cycle():
    for seed in range(150):
        table = cnb.datasets.simulate(cnb.datasets.random_dag(10, 4, seed), seed=seed).sample(60, seed)
        assert nx.is_directed_acyclic_graph(nx.DiGraph(list(cnb.pc(table, 0.3).graph.directed)))


def test_knowledge_leads_meeks_rules_to_every_arrow_that_it_implies():
    for seed in range(150):
        dag = cnb.datasets.random_dag(5, 2.8, seed)
        required = sorted(dag.directed)[seed % 3 :: 4]
        members = []
        for flips in product([1, -1], repeat=len(dag.edges)):
            other = cnb.Graph(dag.nodes, [edge[::flip] for edge, flip in zip(dag.edges, flips)])
            fits = set(required) <= other.directed and colliders(other) == colliders(dag)
            if fits and nx.is_directed_acyclic_graph(other.to_networkx()):
                members.append(other.directed)
        found = cnb.pc(cnb.Oracle(dag), knowledge=cnb.Knowledge(required=required))
        assert found.graph.directed == set.intersection(*members)


def test_pc_is_accurate_on_alarm(alarm, alarm_rows):
    assert cnb.compare(cnb.pc(alarm_rows), alarm).skeleton_errors <= 6
