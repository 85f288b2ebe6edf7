"""Strengths and signs, the bootstrap, sweeps and checking a graph."""

from collections import Counter

import joblib
import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb

MODEL = cnb.datasets.simulate(cnb.datasets.random_dag(8, 2, seed=2), "categorical", seed=2)


def test_strength_and_sign_are_the_partial_correlation_where_effects_are_linear():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 20_000))
    edges = cnb.pc(pd.DataFrame({"a": a, "b": b, "c": a - 2 * b + noise})).edges
    assert edges.strength.tolist() == pytest.approx([0.5**0.5, 0.8**0.5], abs=0.01)
    assert edges.sign.tolist() == [1, -1]


def test_only_ordered_and_monotone_links_have_a_sign():
    rng = np.random.default_rng(0)
    level, x, noise, more = rng.integers(3, size=3000), *rng.normal(size=(3, 3000))
    table = pd.DataFrame({"dose": level, "peak": (level == 1) + noise / 2, "x": x, "size": abs(x) + more / 3})
    table = table.assign(well=np.where(rng.random(3000) < level / 3, "no", "yes"))
    links = [("dose", "peak"), ("dose", "well"), ("x", "size")]
    edges = cnb.pc(table, knowledge=cnb.Knowledge(links)).edges.set_index(["source", "target"]).loc[links]
    assert edges.sign.fillna(0).tolist() == [0, -1, 0]
    assert (edges.strength > 0.4).all()


@pytest.mark.parametrize("model", ["categorical", "linear"])
def test_absent_edges_get_low_frequencies(model):
    dag = cnb.datasets.random_dag(10, 2, seed=5)
    found = cnb.bootstrap(cnb.datasets.simulate(dag, model, seed=5).sample(2000), runs=20).frequencies
    true = np.array([dag.adjacent(a, b) for a, b in zip(found.a, found.b)])
    assert found.frequency[~true].sum() / (45 - 10) < 0.02
    assert not (found.frequency[~true] > 0.5).any()
    assert found.frequency[true].sum() / 10 > 0.85


def test_frequencies_reach_the_edges_why_and_a_saved_run(tmp_path):
    table = cnb.datasets.simulate([("z", "m"), ("a", "m")]).sample(2000)
    cnb.bootstrap(table, runs=10, method="pc", alpha=0.001).save(tmp_path / "run.cnb")
    result = cnb.load(tmp_path / "run.cnb")
    found = result.edges[["source", "target", "frequency", "arrow_frequency"]]
    assert found.to_numpy().tolist() == [["a", "m", 1, 1], ["z", "m", 1, 1]]
    assert "10 of 10 runs" in str(result.why("m", "z"))


def test_a_panel_is_drawn_by_whole_groups_and_a_series_by_blocks():
    rng, halves = np.random.default_rng(0), []
    levels = rng.normal(size=(80, 3)).repeat(5, axis=0)
    frame = pd.DataFrame(levels + rng.normal(size=(400, 3))).assign(firm=np.arange(400) // 5)
    cnb.bootstrap(frame, 2, method=lambda run: halves.append(run.table), groups="firm")
    whole, *drawn = (Counter(half.groups.tolist()).items() for half in halves)
    assert sorted(size for _, size in whole) == [4] * 79 + [5]
    assert [(len(sizes), sizes <= whole) for sizes in drawn] == [(40, True)] * 2
    cnb.bootstrap(frame.drop(columns="firm"), 1, method=lambda run: halves.append(run.table), lags=1)
    assert 180 < halves[-1].rows < 220 and np.count_nonzero(np.diff(halves[-1].times) > 1) < 10


def test_in_a_pag_an_arrowhead_at_one_end_counts_as_a_direction():
    table = cnb.datasets.simulate([("z", "m"), ("a", "m")]).sample(2000)
    result = cnb.bootstrap(table, runs=5, method="fci", alpha=0.001)
    assert result.edges["arrow_frequency"].tolist() == [1, 1]
    assert "5 times with an arrowhead only at m" in str(result.why("a", "m"))


def test_workers_and_row_order_do_not_change_the_answer():
    table = MODEL.sample(400)
    alone = cnb.bootstrap(table, 6, 1).frequencies
    assert alone.equals(cnb.bootstrap(table[::-1], 6, 2).frequencies)
    assert not alone.equals(cnb.bootstrap(table, 6, 1, seed=1).frequencies)


def test_a_local_dask_cluster_gives_the_same_answer():
    distributed = pytest.importorskip("distributed")
    table = MODEL.sample(400)
    cluster = distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, distributed.Client(cluster), distributed.get_task_stream() as stream, joblib.parallel_config("dask"):
        spread = cnb.bootstrap(table, 6, -1)
    assert stream.data
    assert spread.frequencies.equals(cnb.bootstrap(table, 6).frequencies)


def test_by_default_a_slow_bootstrap_makes_fewer_runs_and_says_so(monkeypatch):
    table = MODEL.sample(200)
    assert cnb.bootstrap(table, method="pc").settings["runs"] == 100
    monkeypatch.setattr("causal_nb.analysis.bootstrap.PATIENCE", 0)
    result = cnb.bootstrap(table, method="pc")
    assert "made 20 runs" in " ".join(result.notes)
    assert result.frequencies.equals(cnb.bootstrap(table, 20, method="pc").frequencies)


def test_a_bootstrap_out_of_time_says_so():
    result = cnb.bootstrap(MODEL.sample(400), 6, time_limit=1e-9)
    assert result.frequencies.empty and "after 0 of its 6 runs" in " ".join(result.notes)


def test_a_sweep_matches_single_runs():
    table = MODEL.sample(400)
    rows = cnb.sweep(table, {"alpha": [0.001, 0.3]}, 2, method="pc", truth=MODEL)
    singles = [cnb.pc(table, alpha).graph for alpha in (0.001, 0.3)]
    assert rows.graph.tolist() == singles and singles[0] != singles[1]
    assert rows.shd.tolist() == [cnb.compare(graph, MODEL).shd for graph in singles]
