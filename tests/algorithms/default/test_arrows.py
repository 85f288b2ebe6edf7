"""What `discover` makes of numbers: the model that it picks, the arrows that it draws and those that it does not."""

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.datasets import random_dag, simulate
from causal_nb.graph import equivalence_class

LENSES = {
    "as it is": lambda x: x,
    "exp": np.exp,
    "cube": lambda x: x**3,
    "rounded": lambda x: (2 * x).round() / 2 + 0.25,
}


def discover(table, **options):
    return cnb.discover(pd.DataFrame(table), progress=False, **options)


def model_of(result):
    return next(note for note in result.notes if note.startswith("How the columns were modelled"))


def base_table(rows=2000):
    a, b, c, d = np.random.default_rng(0).uniform(-1, 1, (4, rows))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.mask(np.random.default_rng(1).random(table.shape) < 0.05),
        lambda table: table * [1e9, 1, 1e-9, 1] + [0, 0, 0, 1e6],
        lambda table: table * [1e200, 1, 1e-200, -1],
    ],
)
def test_the_base_table_comes_out_exactly(change):
    assert str(discover(change(base_table())).graph) == "a -> c\nb -> c\nc -> d"


@pytest.mark.parametrize(("kind", "model"), [("non-gaussian", "noise of any shape"), ("additive", "Curved effects")])
def test_identifiable_models_are_recovered(kind, model):
    networks = [simulate(random_dag(10, seed=seed), kind, seed=seed) for seed in range(5)]
    results = [discover(network.sample(1500)) for network in networks]
    assert sum(cnb.compare(result.best_guess, network).shd for result, network in zip(results, networks)) <= 2
    assert all(model in model_of(result) for result in results)


@pytest.mark.parametrize("lens", LENSES)
def test_gaussian_pairs_get_no_arrow_however_they_are_measured(lens):
    rng, arrows = np.random.default_rng(0), 0
    for rows in [100, 300, 1500] * 14:
        x = rng.normal(size=rows)
        graph = discover({"x": LENSES[lens](x), "y": LENSES[lens](x + rng.normal(size=rows))}).graph
        assert graph.adjacent("x", "y")
        arrows += len(graph.directed)
    assert arrows <= 2


@pytest.mark.parametrize(
    ("lens", "model"),
    [("as it is", "with Gaussian (bell-shaped) noise"), ("exp", "10 by rank"), ("cube", "10 by rank")],
)
def test_a_gaussian_model_gives_its_equivalence_class(lens, model):
    network = simulate(random_dag(10, seed=1), seed=1)
    result = discover(LENSES[lens](network.sample(2000)))
    assert network.graph != result.graph == equivalence_class(network.graph)
    assert model in model_of(result)


def test_each_edge_is_decided_on_its_own():
    rng = np.random.default_rng(0)
    (a, b, c), (x, y) = rng.normal(size=(3, 1500)), rng.uniform(-1, 1, (2, 1500))
    result = discover({"a": a, "b": a + b, "c": np.abs(a + b) + c / 2, "x": x, "y": x + y})
    assert str(result.graph) == "a -- b\nb -> c\nx -> y"
    assert "a curved effect" in str(result.why("b", "c"))
    assert "noise that is not Gaussian" in str(result.why("x", "y"))
    assert "cannot tell" in str(result.why("a", "b"))
    assert result.edges.set_index("source").loc["x", "margin"] > 50


@pytest.mark.parametrize("spread", [lambda x: np.exp(np.tanh(x)), lambda x: 0.3 + np.abs(x)])
def test_a_varying_spread_does_not_reverse_the_arrow(spread):
    rng = np.random.default_rng(0)
    found = [discover({"x": x, "y": x + spread(x) * noise}).graph for x, noise in rng.normal(size=(10, 2, 1000))]
    assert sum(graph.has_arrow("x", "y") for graph in found) >= 8
    assert not any(graph.has_arrow("y", "x") for graph in found)


def test_a_short_lead_is_reported_with_its_figures():
    x, noise = np.random.default_rng(0).gumbel(size=(2, 300))
    result = discover({"x": x, "y": x + noise})
    (verdict,) = result.trace.find(cnb.Kind.SCORE, key="direction")
    assert result.graph.undirected == {("x", "y")}
    assert 0 < verdict.numbers["score"] < verdict.numbers["needed"]
    assert f"a firm arrow needs {verdict.numbers['needed']:.3g}" in str(result.why("x", "y"))


def test_categories_get_no_arrow_and_why_says_so_but_whole_numbers_can():
    rng = np.random.default_rng(0)
    group, count = rng.integers(3, size=2000), rng.integers(20, size=2000)
    table = {
        "group": np.array(["low", "middle", "high"])[group],
        "y": (group == 1) + rng.uniform(-1, 1, 2000),
        "flag": rng.random(2000) < 0.2 + 0.3 * group,
        "count": count,
        "z": count + rng.uniform(-8, 8, 2000),
    }
    result = discover(table)
    assert str(result.graph) == "count -> z\nflag -- group\ngroup -- y"
    assert "one is a category" in str(result.why("group", "y"))
    assert "both are categories" in str(result.why("flag", "group"))


def test_one_number_does_not_spoil_a_table_of_categories(alarm, alarm_rows):
    reading = pd.factorize(alarm_rows["HR"])[0] + np.random.default_rng(0).normal(size=len(alarm_rows))
    found = cnb.compare(discover(alarm_rows.assign(reading=reading)), [*alarm.graph.directed, ("HR", "reading")])
    assert found.skeleton_errors <= 4


@pytest.mark.parametrize("rows", [600, 12_000])
def test_row_order_and_units_change_nothing_even_with_ties_and_subsamples(rows):
    table = simulate(random_dag(5, seed=3), "non-gaussian", seed=3).sample(rows).round(1)
    first, second = discover(table), discover(table.sample(frac=1, random_state=0) * [3, 0.01, 7, 1e4, 1] + 5)
    assert first.graph == second.graph
    assert first.edges["margin"].notna().any()
    assert first.edges["margin"].tolist() == pytest.approx(second.edges["margin"].tolist(), abs=0.01, nan_ok=True)


def test_knowledge_outranks_shapes():
    knowledge = cnb.Knowledge(required=[("d", "c")])
    assert discover(base_table()[["c", "d"]], knowledge=knowledge).graph.directed == {("d", "c")}


def test_labels_with_very_many_levels_raise_no_warning():
    rows = np.arange(300)
    table = {"x": [f"l{row % 40}" for row in rows], "w": [f"m{row // 4}" for row in rows], "y": np.sin(rows * rows)}
    with np.errstate(divide="raise", invalid="raise"):
        assert not discover(table).graph.directed


def test_heavy_tails_that_favour_neither_direction_seldom_give_a_firm_arrow():
    firm = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        x, noise = rng.normal(size=(2, 1000)) / np.sqrt(rng.chisquare(4, 1000) / 4)
        firm += len(cnb.discover({"x": x, "y": x + noise}).graph.directed)
    assert firm <= 3
