import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.stats.regression.generative import BANDWIDTHS, Discrepancy, Generator

PEERS = json.loads((Path(__file__).parents[2] / "fixtures" / "directions.json").read_text())
DAG = cnb.Graph(directed=[("d", "b"), ("d", "c"), ("b", "c"), ("c", "a")])
METHODS = ["direct-lingam", "resit", "cam", "bf1", "bf2", "bm-hsic", "cgnn"]


def sample(model, dag=DAG, rows=1000, seed=0):
    return cnb.datasets.simulate(dag, model, seed=seed).sample(rows, seed)


def order_of(result):
    return [int(event.a) for event in sorted(result.trace.find("peel"), key=lambda event: event.numbers["place"])]


@pytest.mark.parametrize("table", ["small", "wide"])
def test_direct_lingam_finds_lingams_order(table):
    assert order_of(cnb.discover(pd.DataFrame(PEERS[table]), "direct-lingam")) == PEERS[f"direct-lingam {table}"]


def test_resit_finds_lingams_order():
    assert order_of(cnb.discover(pd.DataFrame(PEERS["small"]), "resit", regression="linear")) == PEERS["resit small"]


@pytest.mark.parametrize(
    ("method", "model"), [("direct-lingam", "non-gaussian"), ("resit", "additive"), ("cam", "additive")]
)
def test_the_dag_is_found_from_the_table_alone_and_from_a_skeleton(method, model):
    table = sample(model)
    result = cnb.discover(table, method)
    assert result.graph == DAG and not result.notes
    assert result.why("a", "d").steps
    wider = cnb.Graph(undirected=[*DAG.edges, ("a", "d")])
    assert cnb.discover(table, method, skeleton=wider).graph.directed == DAG.directed | {("d", "a")}


def test_cam_recovers_a_chain_of_sines_and_squares_in_any_units():
    noise = np.random.default_rng(0).normal(size=(4, 500))
    table = pd.DataFrame({"d": noise[0]})
    table["c"] = 2 * np.sin(2 * table.d) + noise[1] / 2
    table["b"] = table.c**2 + noise[2] / 2
    table["a"] = 2 * np.sin(table.b) + noise[3] / 2
    for units in (1, [1e-6, 1, 1e3, 1e9]):
        assert cnb.discover(table * units, "cam").graph.directed == {("d", "c"), ("c", "b"), ("b", "a")}


def test_cam_screens_a_wide_table():
    dag = cnb.datasets.random_dag(16, 2, seed=0)
    result = cnb.discover(sample("additive", dag), "cam")
    assert len(result.graph.directed ^ dag.directed) <= 2
    assert [len(event.nodes) for event in result.trace.find("neighbourhood")] == [10] * 16


@pytest.mark.parametrize("method", ["bf1", "bf2"])
def test_brute_force_tries_each_acyclic_orientation_once(method):
    result = cnb.discover(sample("non-gaussian"), method, skeleton=DAG.skeleton())
    assert len(result.trace.find(key="orientation")) == 6 * 2
    assert result.graph == DAG and (result.edges.margin > 0).all()


def test_confounding_misleads_bm_hsic_and_not_af():
    wrong = {"bm-hsic": 0, "af": 0}
    for seed in range(60):
        network = cnb.datasets.three_variables(seed)
        for method in wrong:
            result = cnb.discover(
                network.sample(100, seed), method, skeleton=network.graph.skeleton(), regression="linear"
            )
            wrong[method] += len(network.graph.directed - result.graph.directed)
    assert wrong["bm-hsic"] > 2 * wrong["af"]


def test_bm_hsic_reports_its_cycles():
    cycles = 0
    for seed in range(20):
        result = cnb.discover(sample("linear", rows=60, seed=seed), "bm-hsic", skeleton=DAG.skeleton())
        looped = "c" in result.graph.ancestors("c")
        assert looped == any("cycle" in note for note in result.notes)
        cycles += looped
    assert cycles


@pytest.mark.parametrize("method", METHODS)
def test_arrows_on_linear_gaussian_data_are_called_guesses(method):
    result = cnb.discover(sample("linear", [("a", "b")], 300), method, skeleton=[("a", "b")])
    assert any("as guesses" in note for note in result.notes) and "guess" in str(result.why("a", "b"))


@pytest.mark.parametrize("method", METHODS)
def test_missing_cells_are_skipped_and_categories_refused(method):
    table = sample("non-gaussian", [("a", "b")], 200)
    gappy = pd.concat([table, table[:20].assign(a=np.nan)])
    assert len(cnb.discover(gappy, method, skeleton=[("a", "b")]).graph.directed) == 1
    with pytest.raises(cnb.DataError, match="continuous columns"):
        cnb.discover(table.assign(a=table.a > 0), method)


@pytest.mark.parametrize(
    ("method", "columns", "rows"),
    [("bf1", 6, 50), ("bf2", 6, 50), ("cgnn", 10, 50), ("direct-lingam", 30, 40), ("resit", 101, 150)],
)
def test_a_table_too_large_is_refused_with_a_method_that_can(method, columns, rows):
    dag = cnb.datasets.random_dag(columns, min(columns, 9))
    with pytest.raises(cnb.DataError, match="Use .*'(af|pc|cam)'"):
        cnb.discover(sample("linear", dag, rows), method, skeleton=dag.skeleton())


def test_cgnn_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network, measure = (
        Generator({2: [], 0: [2], 1: [0, 2]}, 2, rng, float),
        Discrepancy(rng.normal(size=(3, 50)), 2, 4, rng),
    )
    noise = rng.normal(size=(2, 3, 30))
    gradients = network.backward(measure(network.forward(noise))[1])
    for weights, gradient in zip(network.weights, gradients):
        nudge, losses = 1e-7 * rng.normal(size=weights.shape) * (gradient != 0), []
        for step in (1, -2):
            weights += step * nudge
            losses.append(measure(network.forward(noise))[0].sum())
        weights += nudge
        assert (losses[0] - losses[1]) / 2 == pytest.approx(np.vdot(gradient, nudge), rel=1e-4)


def test_cgnns_loss_approaches_the_exact_discrepancy():
    rng = np.random.default_rng(0)
    data, made = rng.normal(size=(2, 60)), rng.normal(1, 2, size=(2, 40))

    def kernel(first, second):
        return sum(np.exp(-width * ((first[:, :, None] - second[:, None]) ** 2).sum(axis=0)) for width in BANDWIDTHS)

    exact = (
        kernel(made, made)[~np.eye(40, dtype=bool)].mean() - 2 * kernel(made, data).mean() + kernel(data, data).mean()
    )
    assert Discrepancy(data, 1, 5000, rng)(made[None])[0][0] == pytest.approx(exact, rel=0.03)


def test_cgnn_orients_a_parabola():
    found = []
    for seed in range(3):
        x, noise = np.random.default_rng(seed).normal(size=(2, 1000))
        found.append(cnb.discover({"x": x, "w": x**2 + noise / 2}, "cgnn", skeleton=[("x", "w")]).graph.directed)
    assert found == [{("x", "w")}] * 3


@pytest.mark.parametrize("kind", ["peel", "orient"])
def test_direct_lingam_honours_the_time_limit_within_a_stage(kind, monkeypatch):
    seen = []
    monkeypatch.setattr("causal_nb.run.recorder.monotonic", lambda: seen.count(kind))
    table = sample("non-gaussian")
    result = cnb.discover(table, "direct-lingam", time_limit=0.5, on_step=lambda event: seen.append(event.kind))
    assert result.partial and seen.count(kind) == 1
