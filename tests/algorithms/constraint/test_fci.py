"""FCI against the definition of a PAG, against a peer's recorded graphs, and with knowledge."""

import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from hidden_causes import BEYOND_NEIGHBOURS, EXACT_ALPHA, exact_table, random_case

import causal_nb as cnb
from causal_nb.datasets import random_dag, simulate
from causal_nb.graph.ancestral import maximal_ancestral_graph
from causal_nb.graph.separation import separated
from causal_nb.graph.zhang import partial_ancestral_graph

RECORDED = json.loads((Path(__file__).parents[2] / "fixtures/fci_graphs.json").read_text())["pags"]


def fci(source, **options):
    return cnb.discover(source, "fci", **options)


def ends(graph):
    return [end for edge in graph.edges for end in (edge, edge[::-1])]


def test_fci_finds_the_pags_that_andrey_does_and_every_rule_has_a_turn():
    keys = set()
    for seed, recorded in enumerate(RECORDED):
        dag, selected = random_case(seed)
        result = fci(exact_table(dag, selected), alpha=EXACT_ALPHA) if selected else fci(cnb.Oracle(dag))
        assert ", ".join(map(" ".join, result.graph.marked)) == recorded, seed
        assert selected or result.graph == partial_ancestral_graph(dag)
        keys |= {event.key for event in result.trace.find("mark")}
    assert keys >= {f"rule-{rule}" for rule in range(1, 11)}


def equivalent_mags(mag):
    """Every ancestral graph on the same skeleton that has the same m-separations."""
    apart = [(x, y) for x, y in combinations(mag.nodes, 2) if not mag.adjacent(x, y)]
    questions = [
        (x, y, given)
        for x, y in apart
        for size in range(len(mag.nodes) - 1)
        for given in combinations(sorted(set(mag.nodes) - {x, y}), size)
    ]
    answers = [separated(mag, *question) for question in questions]
    for links in product(["->", "<-", "<->"], repeat=len(mag.edges)):
        other = cnb.Graph(mag.nodes, marked=[(a, link, b) for (a, b), link in zip(mag.edges, links)])
        ancestral = not any(other.mark(a, b) == "arrow" and b in other.ancestors(a) for a, b in ends(other))
        if ancestral and all(separated(other, *question) == answer for question, answer in zip(questions, answers)):
            yield other


def test_a_mark_is_a_circle_just_where_the_equivalent_graphs_differ():
    checked = 0
    for seed in range(60):
        dag = random_dag(6 + seed % 2, 2.3, seed, hidden=1 + seed % 2)
        if len((mag := maximal_ancestral_graph(dag)).edges) <= 6:
            members, pag, checked = list(equivalent_mags(mag)), fci(cnb.Oracle(dag)).graph, checked + 1
            assert pag.edges == mag.edges
            for end in ends(pag):
                marks = {member.mark(*end) for member in members}
                assert pag.mark(*end) == (marks.pop() if len(marks) == 1 else "circle")
    assert checked > 30


def test_possible_d_sep_removes_an_edge_that_pc_keeps_within_max_order_and_the_knowledge():
    oracle = cnb.Oracle(cnb.Graph(directed=BEYOND_NEIGHBOURS, hidden="uv"))
    result = fci(oracle)
    assert cnb.pc(oracle).graph.adjacent("a", "e") and not result.graph.adjacent("a", "e")
    assert result.trace.find(key="possible-d-sep", about="ae")[0].nodes == ("b", "d", "c")
    assert fci(oracle, max_order=2).graph.adjacent("a", "e")
    assert fci(oracle, max_order=2).trace.tests.given.map(len).max() == 2
    assert fci(oracle, knowledge=cnb.Knowledge([("a", "e")])).graph.has_arrow("a", "e")


def test_rule_4_shows_its_path_even_when_no_other_rule_has_a_turn():
    result = fci(cnb.Oracle(cnb.Graph(directed=["da", "ba", "ac", "bc"])))
    (tail,) = [event for event in result.trace.find(key="rule-4") if event.b == "b"]
    assert tail.nodes == ("d", "a", "b", "c") and result.graph.has_arrow("b", "c")
    assert "discriminating" in str(result.why("b", "c"))


def test_a_forbidden_direction_gives_an_arrowhead_and_no_tail():
    oracle = cnb.Oracle(cnb.Graph(directed=["ab"]))
    assert fci(oracle, knowledge=cnb.Knowledge(tiers=["a", "b"])).graph.marked == [("a", "o->", "b")]
    assert fci(oracle, knowledge=cnb.Knowledge(exogenous=["a"])).graph.marked == [("a", "o->", "b")]


def test_true_knowledge_adds_only_true_marks():
    for seed in range(40):
        dag, rng = random_dag(9, 3, seed, hidden=2), np.random.default_rng(seed)
        mag, order = maximal_ancestral_graph(dag), sorted(dag.measured, key=lambda node: len(dag.ancestors(node)))
        required = [arrow for arrow in sorted(mag.directed) if rng.random() < 0.2]
        found = fci(cnb.Oracle(dag), knowledge=cnb.Knowledge(required, tiers=[order[:3], order[3:]])).graph
        assert found.edges == mag.edges
        assert all(found.mark(*end) in ("circle", mag.mark(*end)) for end in ends(mag))


@pytest.mark.parametrize("seed", range(30))
def test_noisy_answers_never_make_a_cycle(seed):
    result = fci(simulate(random_dag(12, 4, seed, hidden=2), seed=seed).sample(80, seed), alpha=0.2)
    assert not result.graph.on_cycles() and result.trace.replay() == result.graph
