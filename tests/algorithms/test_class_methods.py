"""SGS, TPDA, REC, MMHC and GES, against oracles, peers' recorded graphs and plain versions of their shortcuts."""

import json
from functools import partial
from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pytest

import causal_nb as cnb
from causal_nb.algorithms.blankets.mmpc import mmpc
from causal_nb.algorithms.blankets.search import Searches
from causal_nb.algorithms.blankets.spouses import corrected
from causal_nb.algorithms.score import ges
from causal_nb.datasets import random_dag, simulate
from causal_nb.graph import extend_to_dag
from causal_nb.graph.equivalence import cliques
from causal_nb.graph.paths import semi_directed_path
from causal_nb.run.scores import Scores

DAGS = [random_dag(8, 1.5 + seed % 4 * 0.7, seed) for seed in range(24)]
RECORDED = json.loads((Path(__file__).parents[1] / "fixtures" / "ges_graphs.json").read_text())["cases"]


def total(scores, dag):
    return sum(scores(node, dag.parents(node)) for node in dag.nodes)


def is_dag(graph):
    return not any(node in graph.ancestors(node) for node in graph.nodes)


@pytest.mark.parametrize("method", ["sgs", "rec"])
def test_an_oracle_gives_the_exact_class(method):
    for dag in DAGS:
        assert cnb.discover(cnb.Oracle(dag), method).graph == cnb.equivalence_class(dag)


def test_sgs_refuses_a_wide_table_unless_its_sets_are_capped(alarm_rows):
    with pytest.raises(cnb.DataError, match="37. Use 'pc', or set max_order"):
        cnb.discover(alarm_rows, "sgs")
    assert cnb.discover(alarm_rows, "sgs", max_order=1).trace.tests.given.map(len).max() == 1


def test_rec_cuts_a_long_chain_evenly():
    chain = cnb.Graph(directed=[(f"n{at:02}", f"n{at + 1:02}") for at in range(32)])
    result = cnb.discover(cnb.Oracle(chain), "rec")
    assert result.graph == chain.skeleton()
    assert len(result.trace.find("begin", key="round")) == 6


def test_tpda_misses_no_true_edge_and_is_exact_on_trees():
    for dag in DAGS:
        assert set(dag.edges) <= set(cnb.discover(cnb.Oracle(dag), "tpda").graph.edges)
    for seed in range(10):
        rng = np.random.default_rng(seed)
        tree = cnb.Graph(directed=[tuple(map(str, rng.permutation([at, rng.integers(at)]))) for at in range(1, 10)])
        assert cnb.discover(cnb.Oracle(tree), "tpda").graph == cnb.equivalence_class(tree)


@pytest.mark.parametrize("method", ["sgs", "tpda", "rec"])
def test_an_undecided_test_removes_no_edge(method):
    def only_marginal(x, y, given):
        return None if given.shape[1] else 0.0

    table = simulate(random_dag(5)).sample(50)
    assert cnb.discover(table, method, test=only_marginal).graph.edges == list(combinations(sorted(table), 2))


def test_mmpc_finds_the_exact_skeleton_but_only_with_its_symmetry_check():
    one_sided = 0
    for dag in DAGS:
        run = cnb.Run(cnb.Oracle(dag).table(), cnb.Oracle(dag))
        found = corrected(run, Searches(partial(mmpc, run, run.tests(0.05), 8)), run.names)
        assert all(sorted(found[node]) == dag.neighbours(node) for node in dag.nodes)
        one_sided += len(run.trace.find(key="and-rule"))
    assert one_sided


@pytest.mark.parametrize("model", ["linear", "categorical"])
def test_no_legal_move_improves_the_dag_of_mmhc(model):
    for seed, truth in enumerate(DAGS[:8]):
        result = cnb.discover(simulate(truth, model, seed=seed).sample(1000), "mmhc")
        dag = result.trace.replay(result.trace.find("end", key="climb")[0].step)
        scores = Scores(run := cnb.Run(result.table), "bic")
        allowed = corrected(run, Searches(partial(mmpc, run, run.tests(0.05), 3)), run.names)
        assert is_dag(dag) and not dag.undirected and result.graph == cnb.equivalence_class(dag)
        assert all(a in allowed[b] for a, b in dag.edges)
        for a, b in permutations(dag.nodes, 2):
            moved = dag.copy()
            (moved.remove if dag.has_arrow(a, b) else moved.orient)(a, b)
            if a in allowed[b] and is_dag(moved):
                assert total(scores, moved) <= total(scores, dag) + 1e-4


@pytest.mark.parametrize("peer", ["ges", "causal-learn"])
def test_ges_finds_the_graphs_that_its_peers_do(peer):
    for case in RECORDED:
        seed = case["seed"]
        table = simulate(random_dag(case["nodes"], case["degree"], seed), seed=seed).sample(case["rows"], seed)
        graph = cnb.discover(table, "ges").graph
        arcs = graph.directed | graph.undirected | {(b, a) for a, b in graph.undirected}
        assert arcs == set(map(tuple, case[peer])), seed


@pytest.mark.parametrize(("model", "score"), [("linear", "bic"), ("categorical", "bic"), ("categorical", "bdeu")])
def test_each_gain_of_ges_is_the_change_in_the_total_score(model, score):
    keys = set()
    for seed in range(6):
        result = cnb.discover(simulate(random_dag(8, 4, seed), model, seed=seed).sample(3000), "ges", score=score)
        scores, trace = Scores(cnb.Run(result.table), score), result.trace
        moves = trace.find("add", "remove")
        before = [event.step - 1 for event in moves] + [trace.find("end", key="backward")[0].step]
        totals = [total(scores, extend_to_dag(trace.replay(step))) for step in before]
        assert np.diff(totals) == pytest.approx([event.numbers["rise"] for event in moves], abs=1e-3)
        assert result.graph == trace.replay(before[-1])
        keys |= {event.key for event in moves}
    assert "insert" in keys and (model != "linear" or "delete" in keys)


def test_completing_a_class_locally_equals_starting_afresh():
    for seed in range(30):
        rng, graph = np.random.default_rng(seed), cnb.Graph(map(str, range(9)))
        for _ in range(60):
            x, y = rng.choice(graph.nodes, 2, replace=False).tolist()
            near, deleting = ges.shared(graph, x, y), graph.adjacent(x, y)
            choices = cliques(graph, near if deleting else graph.undirected_neighbours(y))
            clique = choices[rng.integers(len(choices))]
            barred = not deleting and (not set(near) <= set(clique) or semi_directed_path(graph, y, x, clique))
            if barred or graph.has_arrow(y, x):
                continue
            plain, before = graph.copy(), graph.copy()
            if deleting:
                plain.remove(x, y)
                arrows = [(end, h) for h in near if h not in clique for end in (x, y) if plain.is_undirected(end, h)]
            else:
                arrows = [(x, y)] + [(t, y) for t in clique if t not in near]
            for arrow in arrows:
                plain.orient(*arrow)
            changed = ges.apply(graph, ges.Move(0, x, y, clique))
            assert graph == cnb.equivalence_class(extend_to_dag(plain))
            assert {node for arrow in graph.directed ^ before.directed for node in arrow} <= changed


@pytest.mark.parametrize("method", ["ges", "mmhc"])
def test_a_score_method_weighs_every_edge_and_accounts_for_every_gap(method, alarm_rows):
    result = cnb.discover(alarm_rows, method)
    assert (result.edges.gain > 0).all()
    for a, b in combinations(result.graph.nodes, 2):
        assert result.why(a, b).steps


@pytest.mark.parametrize("method", ["ges", "mmhc"])
def test_true_knowledge_does_not_cost_a_score_method_the_true_graph(method):
    truth = cnb.Graph(directed=[("a", "b"), ("b", "c"), ("c", "d"), ("e", "c")])
    knowledge = cnb.Knowledge(required=[("c", "d")], tiers=[["a"], ["b", "e"], ["c"]])
    assert cnb.discover(simulate(truth).sample(2000), method, knowledge=knowledge).graph == truth


@pytest.mark.parametrize("method", ["ges", "mmhc"])
def test_a_score_method_refuses_an_oracle(method):
    with pytest.raises(cnb.DataError, match="'pc'"):
        cnb.discover(cnb.Oracle(DAGS[0]), method)
