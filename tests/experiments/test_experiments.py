"""Tiled networks, the reader of the published samples, and the runners of the two papers' experiments."""

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.datasets import network, read_tiled, tile
from causal_nb.experiments import af, cln_mb


def test_each_tile_keeps_the_original_distribution_and_depends_on_an_earlier_one():
    child = network("child")
    tiled = tile(child, 3, seed=1)
    rows, original = tiled.sample(40_000), child.sample(40_000, seed=5)
    for node in child.graph.nodes:
        shares = (column.value_counts(normalize=True, sort=False) for column in (rows[f"{node}_3"], original[node]))
        assert next(shares).tolist() == pytest.approx(next(shares).tolist(), abs=0.015)
    links = [(a, b) for a, b in tiled.graph.directed if a[-1] != b[-1]]
    assert len(links) == 2 and all(cnb.ci_test(rows, a, b).p_value < 1e-6 for a, b in links)
    assert len(tiled.graph.distances("Disease_1")) == 59


@pytest.mark.parametrize(("name", "copies", "says"), [("ecoli70", 2, "categorical"), ("asia", 0, "1 or more")])
def test_tiling_refuses(name, copies, says):
    with pytest.raises(cnb.DataError, match=says):
        tile(network(name), copies)


@pytest.fixture
def folder(tmp_path):
    codes = network("cancer").sample(300).apply(lambda column: column.cat.codes)
    arrows = network("cancer").graph.to_adjacency().loc[codes.columns, codes.columns]
    np.savetxt(tmp_path / "Cancer1_graph.txt.gz", arrows, "%d")
    np.savetxt(tmp_path / "Cancer1_s300_v1.txt", codes, "%d", "  ")
    np.savetxt(tmp_path / "Cancer1_100.txt.gz", codes[:100], "%d")
    np.savetxt(tmp_path / "Cancer1_50.txt", codes.iloc[:50, :4], "%d")
    (tmp_path / "Cancer1_10.txt").write_text("a b\n1 2\n")
    return tmp_path


def test_published_samples_are_read_under_either_name_with_rows_as_causes(folder):
    cancer = network("cancer")
    table, truth = read_tiled(folder, "Cancer1", 300)
    renamed = dict(zip(cancer.sample(1), table))
    assert truth.directed == {(renamed[a], renamed[b]) for a, b in cancer.graph.directed}
    assert table.shape == (300, 5) and (table.dtypes == "category").all()
    assert len(read_tiled(str(folder), "Cancer1", 100)[0]) == 100
    assert list(cln_mb.samples([("CANCER", 300)], folder)) == ["CANCER-300"]


@pytest.mark.parametrize(
    ("rows", "replicate", "says"), [(100, 2, "no Cancer1_s100_v2"), (50, 1, "4 columns"), (10, 1, "whole numbers")]
)
def test_a_missing_or_misshapen_sample_is_refused(folder, rows, replicate, says):
    with pytest.raises(cnb.DataError, match=says):
        read_tiled(folder, "Cancer1", rows, replicate)


def test_every_method_is_scored_against_the_same_truths():
    cases = cln_mb.samples([("EARTHQUAKE", 20_000)])
    compared = cln_mb.comparison(cases)
    assert len(compared) == 10 and (compared.errors == 0).all()
    tests = cnb.pc(cases["EARTHQUAKE-20000"].table).trace.tests
    assert cln_mb.by_method(compared, "SNCC")["pc"].item() == len(tests)
    assert cln_mb.by_method(compared, "SCO")["pc"].item() == tests.given.map(len).sum()


def test_claims_are_judged_from_the_figures():
    grid = pd.DataFrame(
        [(mi, ci) for mi in cln_mb.DELTA_MI for ci in cln_mb.DELTA_CI], columns=["delta_mi", "delta_ci"]
    )
    grid = grid.assign(ACC=-grid.delta_mi - grid.delta_ci, ED=grid.delta_mi, TPR=-grid.delta_mi, FPR=grid.delta_mi)
    compared = pd.DataFrame(
        {"method": ["cln-mb", "eemb"], **dict.fromkeys(["errors", "SNCC", "conditional", "SCO"], [1, 2])}
    )

    def with_a_mirror(figures, measures):
        mirror = figures.assign(truth="skeleton", **{measure: -figures[measure] for measure in measures})
        return pd.concat([figures.assign(truth="moral graph"), mirror]).assign(sample="one")

    found = cln_mb.claims(with_a_mirror(grid, grid.columns[2:]), with_a_mirror(compared, compared.columns[1:]))
    assert set(found["moral graph"]) == {"1 of 1"}
    assert found.index[found["skeleton"] != "0 of 1"].tolist() == ["δCI moves ED less than δMI does"]


def test_the_steep_models_stay_finite_with_at_most_three_neighbours():
    for seed in range(30):
        model = af.steep_network(10, seed)
        assert max(len(model.graph.neighbours(node)) for node in model.graph.nodes) <= 3
        assert np.isfinite(model.sample(100, seed).to_numpy()).all()


def test_af_beats_its_own_method_used_edge_by_edge():
    ours = af.table_1(runs=60)["ours"]
    assert ours["AF-HSIC"] < ours["BM-HSIC"] / 2
