"""Firm arrows, leaning ones, the price of an edge, and what a missing edge leaves open."""

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.datasets import random_dag, simulate


def collider(rows, seed, weight=1.0):
    a, b, first, second = np.random.default_rng(seed).normal(size=(4, rows))
    c = weight * (a + b) + first
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": c + second})


def test_a_textbook_collider_is_firm_and_so_is_what_it_passes_on():
    results = [cnb.discover(collider(1000, seed)) for seed in range(20)]
    assert {str(result.graph) for result in results} == {"a -> c\nb -> c\nc -> d"}
    assert "the mark of a common effect" in str(results[0].why("a", "c"))
    assert "passes it on" in str(results[0].why("c", "d"))
    assert set(results[0].edges["arrow"]) == {"firm"}


def test_a_collider_that_a_faint_edge_would_undo_only_leans():
    result = cnb.discover(collider(1000, 2, weight=0.22)[list("abc")])
    assert result.graph.undirected == result.best_guess.directed == {("a", "c"), ("b", "c")}
    why = str(result.why("a", "c"))
    assert "only leans" in why and "The best graph found with c → a scores" in why
    assert set(result.edges["arrow"]) == {"leans"} and result.to_dag().chosen == [("a", "c"), ("b", "c")]
    assert result.trace.replay() == result.graph


def test_knowledge_settles_a_leaning_arrow():
    result = cnb.discover(collider(1000, 0, weight=0.22)[list("abc")], knowledge=cnb.Knowledge(exogenous=["a", "b"]))
    assert result.graph.directed == {("a", "c"), ("b", "c")} and set(result.edges["arrow"]) == {"known"}


@pytest.mark.parametrize("kind", ["linear", "non-gaussian", "additive", "categorical"])
def test_firm_arrows_are_right_and_are_most_of_the_best_guess(kind):
    firm = right = guessed = 0
    for seed in range(6):
        network = simulate(random_dag(12, 3, seed), kind, seed=seed)
        result = cnb.discover(network.sample(5000))
        assert result.graph.edges == result.best_guess.edges and result.graph.directed <= result.best_guess.directed
        firm, guessed = firm + len(result.graph.directed), guessed + len(result.best_guess.directed)
        right += len(result.graph.directed & network.graph.directed)
    assert right >= 0.98 * firm and firm >= 0.75 * guessed


def test_weak_hidden_factors_behind_everything_leave_few_arrows_firm():
    firm = guessed = 0
    for rng in map(np.random.default_rng, range(5)):
        result = cnb.discover(rng.normal(size=(1500, 3)) @ rng.normal(0, 0.4, (3, 12)) + rng.normal(size=(1500, 12)))
        assert result.trace.find(key="crowded")
        firm, guessed = firm + len(result.graph.directed), guessed + len(result.best_guess.directed)
    assert firm < guessed / 4


@pytest.mark.parametrize("name", ["ecoli70", "insurance"])
def test_a_larger_penalty_gives_a_sparser_graph(name):
    table = cnb.datasets.network(name).sample(300)
    sizes = [len(cnb.discover(table, penalty=penalty).graph.edges) for penalty in (0.6, 1, 4)]
    assert sizes[0] > sizes[1] > sizes[2]


def test_a_missing_edge_leaves_room_for_a_small_effect_and_more_rows_leave_less():
    bounds = []
    for rows in 400, 10_000:
        result = cnb.discover(collider(rows, 0))
        (gap,) = result.trace.find(key="cost", about=["a", "b"])
        why = str(result.why("a", "b"))
        assert "A small effect is not ruled out" in why and f"of about {gap.numbers['bound']:.3g}" in why
        bounds.append(gap.numbers["bound"] * rows**0.5)
    assert all(1.9 < bound < 4.5 for bound in bounds)


def test_tiers_keep_the_edge_to_an_effect_with_a_floor():
    for rng in map(np.random.default_rng, range(5)):
        x = rng.uniform(0, 24, 2000)
        table = {"x": x, "y": np.maximum(0, np.sin(x / 4)) * rng.random(2000)}
        assert str(cnb.discover(table, knowledge=cnb.Knowledge(tiers=[["x"], ["y"]])).graph) == "x -> y"
