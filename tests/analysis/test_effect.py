"""Effects: their size, their intervals, what is left open, and the reasons given."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

import causal_nb as cnb
from causal_nb import Graph, Knowledge, effect
from causal_nb.table import Column, Table

TRIANGLE = [("z", "x"), ("z", "y"), ("x", "y")]


def noise(seed, columns=4, rows=1000):
    return np.random.default_rng(seed).normal(size=(columns, rows))


def curved(seed):
    z, a, b, _ = noise(seed)
    x = np.abs(z) + a
    return {"z": z, "x": x, "y": 2 * x + z**2 + b}, 2


def uneven(seed):
    """The effect differs with z, and the treated are not typical."""
    z, a, b, _ = noise(seed)
    x = np.random.default_rng(seed + 99).random(len(z)) < expit(z - 1.5)
    return {"z": z, "x": x, "y": x * (1 + z) + z + b * (1 + x)}, 1


def yes_or_no(seed):
    z, x, y = np.random.default_rng(seed).random((3, 1000))
    x = x < np.where(z < 0.3, 0.7, 0.2)
    y = y < np.where(z < 0.3, 0.2 + 0.6 * x, 0.3)
    return {"z": np.where(z < 0.3, "old", "young"), "x": x, "y": np.where(y, "yes", "no")}, 0.18


def gaps(seed):
    z, a, b, c = noise(seed)
    return {"z": np.where(c + (x := z + a) > 0.5, np.nan, z), "x": x, "y": x + 2 * z + b}, 1


def rating(seed):
    z, a, b, _ = noise(seed)
    x = 10 * np.clip(np.round(z + a), -2, 2)
    return {"z": z, "x": x, "y": 0.3 * x + z + b}, 0.3


@pytest.mark.parametrize("world", [curved, uneven, yes_or_no, gaps, rating])
def test_intervals_cover_the_true_effect_and_are_no_wider_than_that_needs(world):
    errors, reaches = [], []
    for seed in range(60):
        columns, truth = world(seed)
        found = effect(pd.DataFrame(columns), TRIANGLE, "x", "y")
        errors.append(found.estimate - truth)
        reaches.append(found.interval[1] - found.estimate)
    assert (np.abs(errors) < reaches).sum() >= 53
    assert np.mean(reaches) < 2.7 * np.std(errors)


@pytest.mark.parametrize("structure", ["groups", "times"])
def test_dependent_rows_get_honest_intervals(structure):
    covered = 0
    for seed in range(60):
        x, e, slopes, _ = noise(seed)
        if structure == "times":
            x, e = lfilter([1], [1, -0.8], [x, e])
        else:
            e = e + slopes[:40].repeat(25) * x
        steps = np.arange(1000) // (25 if structure == "groups" else 1)
        table = Table({"x": Column(x), "y": Column(x + e)}, **{structure: steps})
        low, high = effect(table, [("x", "y")], "x", "y").interval
        covered += low < 1 < high
    assert covered >= 53


def test_an_effect_of_the_past_follows_the_same_arrows_at_earlier_steps():
    a, b, c, _ = noise(0, rows=3000)
    z = lfilter([1], [1, -0.7], a)
    x = lfilter([1], [1, -0.5], 0.6 * np.roll(z, 1) + b)
    y = lfilter([1], [1, -0.6], 0.4 * x + 0.5 * np.roll(x + z, 1) + c)
    table = pd.DataFrame({"t": range(3000), "x": x, "y": y, "z": z})
    result = cnb.discover(table, time="t", lags=2)
    assert result.effect("x[t-1]", "y").estimate == pytest.approx(0.5 + 0.6 * 0.4 + 0.5 * 0.4, abs=0.08)
    assert all("y[t-1]" not in members and members for members in cnb.adjustment_sets(result, "x[t-1]", "y"))
    assert result.effect("x[t-2]", "y").estimate is None and "more lags" in str(result.effect("x[t-2]", "y"))
    assert effect(table, [("x", "y")], "x", "y", time="t", lags=2).estimate == pytest.approx(0.4, abs=0.06)


def test_exogenous_columns_may_be_confounded():
    table = cnb.datasets.simulate(["ux", "uz", "xy", "zy"], hidden="u").sample(2000)
    result = cnb.discover(table, knowledge=Knowledge(exogenous=["x", "z"]))
    assert result.effect("x", "y").adjusted_for == ["z"] and cnb.adjustment_sets(result, "x", "y") == [{"z"}]


def test_the_curve_and_any_two_values_follow_a_bend():
    z, a, b, _ = noise(0, rows=4000)
    table = pd.DataFrame({"z": z, "x": z + a, "y": (z + a) ** 2 + z + b})
    found = effect(table, TRIANGLE, "x", "y")
    assert found.curve["effect"].to_numpy() == pytest.approx(found.curve.index**2, abs=0.35)
    assert "not a straight line" in str(found)
    assert "straight line" not in str(effect(pd.DataFrame(curved(0)[0]), TRIANGLE, "x", "y"))
    assert effect(table, TRIANGLE, "x", "y", levels=(1, 2)).estimate == pytest.approx(3, abs=0.2)


def test_levels_are_compared_and_a_rare_one_is_never_named():
    x = np.array(["a", "b", "c"] * 333 + ["Huntington"])
    table = pd.DataFrame({"x": x, "y": (x == "b") * 2 - (x == "c") + noise(0)[0] / 10})
    found = effect(table, [("x", "y")], "x", "y")
    assert found.curve["effect"].round(1).to_dict() == {"a": 0, "b": 2, "c": -1} and "Huntington" not in str(found)
    assert effect(table, [("x", "y")], "x", "y", levels=("c", "b")).estimate == pytest.approx(3, abs=0.05)
    assert found.plot().caption == "Effect of changing x from a to c on y"


def test_it_explains_its_paths_and_what_must_not_be_adjusted_for():
    graph = Graph(directed=["zx", "zy", "xm", "my", "yc", "xd", "ux", "uk", "vk", "vy"], hidden="uv")
    table = cnb.datasets.simulate(graph).sample(2000)
    found = effect(table, graph, "x", "y")
    assert found.adjusted_for == ["z"] and found.possible == [found.estimate]
    assert found.must_not_adjust == {
        "c": "is an effect of y",
        "d": "is an effect of x",
        "k": "would open a path through a collider",
        "m": "carries part of the effect",
    }
    assert "x → m → y" in str(found) and "x ← z → y: blocked, as z is conditioned on" in str(found)
    assert found.unadjusted.value == pytest.approx(np.polyfit(table.x, table.y, 1)[0])
    assert sorted(found.to_networkx().edges) == sorted(TRIANGLE)


def test_an_open_edge_off_the_causal_paths_carries_none_of_the_effect():
    graph = Graph(directed=["xy", "yc", "xd", "zc"])
    table = cnb.datasets.simulate(graph).sample(500)
    graph.lean("y", "c", "tail")
    graph.lean("x", "d", "tail")
    assert effect(table, graph, "x", "y").must_not_adjust == dict.fromkeys("cd", "may be an effect of x")


def test_an_open_effect_gives_no_advice_that_its_cases_or_the_knowledge_contradict():
    table = cnb.datasets.simulate(Graph(directed=["ax", "ay", "bx", "by", "xy", "ea", "ey"])).sample(500)
    graph = Graph(directed=["ay", "by", "ey"], undirected=["ax", "bx", "xy", "ab", "ae"])
    found = effect(table, graph, "x", "y", knowledge=cnb.Knowledge(tiers=["e", "x"]))
    assert found.estimate is None and "a and b → x → y" in found.cases["assuming"].tolist()
    assert not {"a", "b"} & set(found.must_not_adjust)
    assert ["x", "y"] in found.causal_paths and not any("e" in path for path in found.causal_paths)


def test_a_hidden_cause_of_the_stated_strength_erases_the_estimate():
    u, a, b, _ = noise(0, rows=20_000)
    table = pd.DataFrame({"x": u + 2 * a, "y": u + 2 * b})
    # u explains a fifth of x, and of what x leaves of y it explains 1 - 4 / 4.8: the answer lies between the two.
    assert 1 / 6 - 0.01 < effect(table, [("x", "y")], "x", "y").robustness < 1 / 5


def test_an_open_edge_gives_every_possible_effect_and_no_estimate():
    z, a, b, _ = noise(0, rows=5000)
    table = pd.DataFrame({"z": z, "x": z + a, "y": 2 * z + a + b})
    (leaning := Graph(directed=TRIANGLE)).lean("z", "x", "tail")
    for graph in Graph(directed=TRIANGLE[1:], undirected=["zx"]), leaning:
        found = effect(table, graph, "x", "y")
        assert found.estimate is None and found.possible == pytest.approx([1, 1.5], abs=0.05)
        assert found.interval[0] < 1 < 1.5 < found.interval[1] and "x comes before or after z" in str(found)
        with pytest.raises(cnb.DataError, match="no adjustment to hand over"):
            found.to_networkx()
    assert found.plot().caption == found.subject
    settled = effect(table, leaning, "x", "y", knowledge=Knowledge(tiers=[["z"], ["x"]]))
    assert settled.estimate == pytest.approx(1, abs=0.05)
    assert effect(table, Graph(undirected=TRIANGLE), "x", "y").possible == pytest.approx([0, 1, 1.5], abs=0.05)


def test_a_missing_edge_is_estimated_unless_the_outcome_comes_first():
    z, a, b, _ = noise(0, rows=20_000)
    table = pd.DataFrame({"z": z, "x": z + a, "y": 0.1 * (z + a) + z + b})
    found = effect(table, TRIANGLE[:2], "x", "y")
    assert found.estimate == pytest.approx(0.1, abs=0.02) and "not a zero effect" in str(found)
    tiers = Knowledge(tiers=[["z"], ["x"], ["y"]])
    assert effect(table, Graph("xyz"), "x", "y", knowledge=tiers).estimate == pytest.approx(0.1, abs=0.02)
    assert effect(table, Graph("xyz"), "y", "x", knowledge=tiers).interval == (0, 0)
    assert effect(table, TRIANGLE, "y", "x").estimate == 0


def test_a_possible_hidden_cause_leaves_the_effect_unbounded():
    table = cnb.datasets.simulate(["ax", "bx", "xy"]).sample(2000)
    pag = Graph(marked=[("a", "o->", "x"), ("b", "o->", "x"), ("x", "->", "y")])
    assert effect(table, pag, "x", "y").estimate == pytest.approx(np.polyfit(table.x, table.y, 1)[0], abs=0.08)
    for graph, cause, outcome, known in (
        (pag, "a", "x", 1),
        (Graph(directed=["xy", "ux", "uy"], hidden="u"), "x", "y", 0),
    ):
        found = effect(table, graph, cause, outcome)
        assert (found.estimate, found.interval, len(found.possible)) == (None, (-np.inf, np.inf), known)
        assert "hid" in str(found).splitlines()[0] and found.plot().caption


def test_rows_without_a_counterpart_are_named_and_not_extrapolated_to():
    z, a, b, _ = noise(0, rows=4000)
    table = pd.DataFrame({"z": z, "x": (z > 0.5) & (a > 0), "y": b})
    table["y"] += table.x * np.maximum(z, 0.5) + z
    found = effect(table, TRIANGLE, "x", "y")
    assert "overlap poorly" in str(found) and found.estimate == pytest.approx(z[z > 0.5].mean(), abs=0.2)
    assert not effect(pd.DataFrame(uneven(0)[0]), TRIANGLE, "x", "y").notes
    table["x"] = z > 0
    assert effect(table, TRIANGLE, "x", "y").estimate is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": (0, 99)}, "within the range"),
        ({"levels": "ab"}, "two different values"),
        ({"chance_of": "yes"}, "holds numbers"),
        ({"alpha": 2}, "between 0 and 1"),
        ({"graph": [*TRIANGLE, ("w", "x")]}, "no column named 'w'"),
        ({"graph": [*TRIANGLE[:1], ("x", "y"), ("y", "z")]}, "cycle"),
        ({"y": "x"}, "two different"),
    ],
)
def test_a_bad_question_is_refused(options, message):
    with pytest.raises(cnb.DataError, match=message):
        effect(pd.DataFrame(curved(0)[0]), **{"graph": TRIANGLE, "x": "x", "y": "y"} | options)


@pytest.mark.filterwarnings("error")
def test_a_cause_with_one_common_value_has_no_curve_to_judge():
    x = np.array([1] * 20 + [2, 2, 3, 3, 4, 4])
    found = effect({"x": x, "y": x + np.random.default_rng(0).normal(size=len(x))}, [("x", "y")], "x", "y")
    assert len(found.curve) == 1 and found.notes == []


@pytest.mark.parametrize(("unit", "origin"), [(1e-40, 0), (1e40, 0), (1e15, 1.7e18)])
def test_the_unit_and_the_origin_of_a_cause_only_rescale_its_effect(unit, origin):
    z, own, noise = np.random.default_rng(0).normal(size=(3, 500))
    table = pd.DataFrame({"z": z, "x": z + own, "y": 3 * z + 2 * own + noise})
    plain, moved = (effect(each, TRIANGLE, "x", "y") for each in (table, table.assign(x=table["x"] * unit + origin)))
    assert np.multiply([moved.estimate, *moved.interval], unit) == pytest.approx([plain.estimate, *plain.interval])


def test_the_true_effect_is_among_the_possible_ones_in_any_graph_that_fits_the_truth():
    open_questions = 0
    for seed in range(40):
        dag, rng = cnb.datasets.random_dag(7, 2.6, seed), np.random.default_rng(seed)
        network = cnb.datasets.simulate(dag, seed=seed)
        table, leaning = network.sample(2000), dag.copy()
        for arrow in sorted(dag.directed):
            if rng.random() < 0.5:
                leaning.orient(*arrow[:: rng.choice([1, -1])])
                leaning.lean(*(arrow if leaning.has_arrow(*arrow) else arrow[::-1]), "tail")
        x, y = rng.choice(dag.nodes, 2, replace=False).tolist()
        truth = (network.sample(1, do={x: 1}) - network.sample(1, do={x: 0}))[y][0]
        for graph in dag, cnb.equivalence_class(dag), leaning:
            found = effect(table, graph, x, y, alpha=1e-4)
            assert ((found.cases.low <= truth) & (truth <= found.cases.high)).any()
            open_questions += found.estimate is None
    assert 15 < open_questions < 60
