"""Floors, ratings, outliers, zeros and gaps: the default method gets each right with no options."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.datasets import random_dag, simulate

SEEDS = range(6)


def discover(table, **options):
    return cnb.discover(pd.DataFrame(table), **options)


def networks(columns, kind="linear"):
    return [(simulate(random_dag(columns, seed=seed), kind, seed=seed), np.random.default_rng(seed)) for seed in SEEDS]


def errors(table, network):
    return cnb.compare(discover(table), network).skeleton_errors


def without_one_cell(table):
    return table.mask(np.arange(table.size).reshape(table.shape) == 7)


@pytest.mark.parametrize(
    "measure",
    [
        lambda y, rng: np.maximum(y, 0),
        lambda y, rng: np.maximum(y, -2),
        lambda y, rng: np.minimum(y, 0.5),
        lambda y, rng: np.where(rng.random(len(y)) < 0.2, 0, y),
    ],
    ids=["floor", "low floor", "ceiling", "spike"],
)
def test_a_floor_a_ceiling_or_a_spike_never_reverses_an_arrow(measure):
    for rng in map(np.random.default_rng, SEEDS):
        x = rng.normal(size=2000) if rng.random() < 0.5 else rng.uniform(-2, 2, 2000)
        result = discover({"x": x, "y": measure(x / 2 + rng.normal(size=2000), rng)})
        assert result.graph.adjacent("x", "y") and not result.best_guess.has_arrow("y", "x")


@pytest.mark.parametrize("doses", [[1, 2, 3], [0.5, 1, 1.5], [-1.2247, 0, 1.2247]])
def test_a_dose_whose_middle_level_works_is_found_in_any_unit(doses):
    for rng in map(np.random.default_rng, SEEDS):
        level = rng.integers(3, size=2000)
        table = {"dose": np.take(doses, level), "y": (level == 1) / 2 + rng.normal(size=2000)}
        assert str(discover(table).best_guess) == "dose -- y"


def ratings(values, levels):
    return pd.qcut(values, levels, labels=False) + 1


def test_the_order_of_ratings_is_used_and_an_effect_that_is_not_monotone_is_still_found():
    lost = 0
    for rng in map(np.random.default_rng, SEEDS):
        latent = [rng.normal(size=300)]
        while len(latent) < 6:
            latent.append(0.32 * latent[-1] + 0.95 * rng.normal(size=300))
        table = {name: ratings(values, 7) for name, values in zip("abcdef", latent)}
        graph = discover(table | {"u": ratings(abs(latent[0]) + rng.normal(size=300) / 2, 7)}).graph
        lost += sum(not graph.adjacent(*link) for link in pairwise("abcdef"))
        assert graph.adjacent("a", "u")
    assert lost <= 1


def test_there_is_no_step_at_twelve_or_at_thirty_distinct_values():
    def cut(table, levels):
        return table.assign(**{table.columns[3]: ratings(table.iloc[:, 3], levels)})

    def total(levels):
        return sum(errors(cut(network.sample(2000), levels), network) for network, _ in networks(15))

    assert abs(total(12) - total(13)) <= 2 and abs(total(30) - total(31)) <= 2


def test_one_empty_rating_changes_next_to_nothing():
    changed = 0
    for network, _ in networks(15):
        table = network.sample(800)
        table = table.assign(**{name: ratings(table[name], 5) for name in table.columns[:14]})
        changed += cnb.compare(discover(without_one_cell(table)), discover(table)).skeleton_errors
    assert changed <= 2


@pytest.mark.parametrize(
    "change",
    [
        lambda table, rng: table,
        lambda table, rng: without_one_cell(table),
        lambda table, rng: table.assign(coin=rng.choice(["heads", "tails"], len(table))),
    ],
    ids=["as it is", "one empty cell", "a coin flip"],
)
def test_heavy_tails_that_whole_rows_share_add_no_edge(change):
    total = 0
    for network, rng in networks(10):
        total += errors(change(network.sample(2000) / np.sqrt(rng.chisquare(3, (2000, 1))), rng), network)
    assert total <= 1


@pytest.mark.parametrize(
    "spoil", [lambda row: row * [10, 10, 1, 1, 1, 1], lambda row: row * 0 - 999], ids=["x10", "-999"]
)
def test_no_single_row_carries_an_edge_and_a_note_names_it(spoil):
    for rng in map(np.random.default_rng, SEEDS):
        table = pd.DataFrame(rng.normal(10, 2, (500, 6)), columns=list("abcdef"))
        clean, table.loc[123] = discover(table), spoil(table.loc[123])
        result = discover(table)
        assert result.graph == clean.graph and any("row 123" in note for note in result.notes)


def test_one_far_cell_leaves_a_network_as_it_was():
    for network, _ in networks(10, "non-gaussian"):
        table = network.sample(2000)
        clean, table.iloc[5, 4] = discover(table), 30 * table.iloc[:, 4].std()
        assert discover(table).best_guess == clean.best_guess


@pytest.mark.parametrize(("rows", "columns", "zeros"), [(500, 30, 0.98), (44, 60, 0.85)])
def test_independent_amounts_that_are_mostly_zero_get_next_to_no_edges(rows, columns, zeros):
    tables = (
        rng.lognormal(size=(rows, columns)) * (rng.random((rows, columns)) > zeros)
        for rng in map(np.random.default_rng, SEEDS)
    )
    assert sum(len(discover(table).graph.edges) for table in tables) <= 2


def test_ten_rows_of_noise_give_no_edge_and_say_how_little_they_can_show():
    results = [discover(np.random.default_rng(seed).normal(size=(10, 30))) for seed in range(20)]
    assert sum(bool(result.graph.edges) for result in results) <= 1
    assert any("With 10 rows, only a correlation above about 0.9" in note for note in results[0].notes)


def test_a_question_that_only_some_are_asked_links_nothing_falsely():
    for rng in map(np.random.default_rng, SEEDS):
        smoker, age, amount = rng.random(2000) < 0.4, rng.normal(50, 10, 2000), rng.gamma(4, 4, 2000)
        lung = -age / 10 - smoker * amount / 8 + rng.normal(size=2000)
        result = discover({"smoker": smoker, "age": age, "cigarettes": np.where(smoker, amount, np.nan), "lung": lung})
        assert result.graph.neighbours("age") == ["lung"] and result.graph.adjacent("cigarettes", "lung")


def test_a_pair_that_no_row_has_both_of_cannot_be_judged():
    t, first, second = np.random.default_rng(0).normal(size=(3, 2000))
    half = np.arange(2000) % 2 == 0
    result = discover({"t": t, "a": np.where(half, t + first, np.nan), "b": np.where(half, np.nan, t + second)})
    assert result.graph.edges == [("a", "t"), ("b", "t")] and "could not be judged" in str(result.why("a", "b"))


def test_a_level_that_one_row_has_changes_nothing():
    table = cnb.datasets.penguins()
    stray = table.assign(sex=table["sex"].astype(object).mask(table.index == 0, "Male<br>").astype("category"))
    assert discover(stray).graph == discover(table).graph


def test_names_change_no_arrow():
    table = cnb.datasets.penguins()
    expected = discover(table).best_guess
    for rng in map(np.random.default_rng, SEEDS):
        name = dict(zip(table, map("v{}".format, rng.permutation(table.shape[1]))))
        found = discover(table.rename(columns=name)).best_guess
        assert found.directed == {(name[a], name[b]) for a, b in expected.directed}


def test_the_seed_changes_no_firm_arrow(alarm):
    table = alarm.sample(5000, 5)
    assert len({str(discover(table, seed=seed).graph) for seed in range(5)}) == 1
