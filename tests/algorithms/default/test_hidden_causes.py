"""`discover(hidden=True)`, against the true ancestors."""

import numpy as np
import pytest
from hidden_causes import linear_table

import causal_nb as cnb
from causal_nb.datasets import random_dag, simulate

TEXTBOOK = cnb.Graph(directed=["ab", "ub", "uc", "dc"], hidden="u")


@pytest.mark.parametrize("model", ["linear", "non-gaussian"])
def test_a_hidden_cause_between_two_colliders_is_found(model):
    result = cnb.discover(simulate(TEXTBOOK, model).sample(5000), hidden=True)
    assert result.graph.marked == [("a", "o->", "b"), ("b", "<->", "c"), ("d", "o->", "c")]
    assert result.trace.replay() == result.graph == result.best_guess


def test_an_effect_of_a_collider_gets_its_tail_and_a_chain_gets_none():
    table = simulate(["ac", "bc", "cd"]).sample(2000)
    assert cnb.discover(table, hidden=True).graph == cnb.Graph(
        marked=[("a", "o->", "c"), ("b", "o->", "c")], directed=["cd"]
    )
    assert {link for _, link, _ in cnb.discover(table[list("acd")], hidden=True).graph.marked} == {"o-o"}


def test_few_firm_claims_are_false_and_the_best_guess_only_adds_to_them():
    right = wrong = leans = 0
    for seed in range(1000, 1008):
        dag = random_dag(24, 4, seed, hidden=4)
        result = cnb.discover(linear_table(dag, 1000, seed), hidden=True)
        firm, guess = cnb.compare(result.graph, dag), cnb.compare(result.best_guess, dag)
        assert {*firm.right_marks, *firm.wrong_marks} <= {*guess.right_marks, *guess.wrong_marks}
        assert result.graph.edges == result.best_guess.edges and not result.best_guess.on_cycles()
        right, wrong = right + len(firm.right_marks), wrong + len(firm.wrong_marks)
        leans += len(result.trace.find("lean"))
    assert right >= 8 * 850 / 20 and wrong <= 0.08 * (right + wrong) and leans


def test_alarm_shows_no_hidden_cause(alarm, alarm_rows):
    result = cnb.discover(alarm_rows, hidden=True)
    found = cnb.compare(result, alarm)
    assert "<->" not in {link for _, link, _ in result.graph.marked}
    assert len(found.right_marks) > 30 and len(found.wrong_marks) <= 2


@pytest.mark.parametrize("labelled", [0, 0.4, 1])
def test_every_kind_of_table_with_gaps_keeps_the_knowledge(labelled):
    dag = random_dag(9, 3, seed=3, hidden=1)
    table = linear_table(dag, 1500, 3, labelled)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.02)
    order = sorted(dag.measured, key=lambda node: len(dag.ancestors(node)))
    required = next(arrow for arrow in sorted(dag.directed) if set(arrow) <= set(order))
    knowledge = cnb.Knowledge([required], tiers=[order[:4], order[4:]])
    result = cnb.discover(table, hidden=True, knowledge=knowledge)
    assert len(result.graph.edges) > 4 and result.graph.has_arrow(*required)
    for a, b in result.graph.edges + [edge[::-1] for edge in result.graph.edges]:
        assert knowledge.allows(b, a) or result.graph.mark(a, b) == "arrow"
        assert result.why(a, b).steps
    assert result.trace.replay() == result.graph
