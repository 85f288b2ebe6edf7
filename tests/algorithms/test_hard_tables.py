"""Tables that are easy to read but hard on an algorithm."""

import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from awkward import EDGES, base, every_method, thirds

import causal_nb as cnb


def one_hidden_cause():
    rng = np.random.default_rng(0)
    return rng.normal(size=(5000, 1)) + rng.normal(size=(5000, 40))


@every_method
def test_more_columns_than_rows(learn):
    result = learn(np.random.default_rng(0).normal(size=(40, 200)))
    assert len(result.graph.nodes) == 200
    assert result.trace.tests.given.map(len).max() <= 36
    if learn is cnb.discover:
        assert len(result.graph.edges) < 40


@every_method
@pytest.mark.parametrize("table", [base(), thirds()], ids=["continuous", "categorical"])
def test_missing_cells_in_every_column_of_a_wide_table(learn, table):
    rng = np.random.default_rng(0)
    noise = {f"n{place}": rng.permutation(table.a) for place in range(90)}
    wide = pd.DataFrame(dict(table) | noise)
    wide = wide.mask(rng.random(wide.shape) < 0.05)
    result = learn(wide)
    assert set(EDGES) <= set(result.graph.edges)
    assert result.columns.levels.map(len).max() <= 3
    for test in result.trace.tests.tail(20).itertuples():
        assert test.rows == len(wide[[test.x, test.y, *test.given]].dropna())


@every_method
def test_a_link_to_the_middle_one_of_three_groups(learn):
    groups = thirds().a
    table = pd.DataFrame({"group": groups.map(["p", "q", "r"].__getitem__), "y": (groups == 1) + base().b})
    assert learn(table).graph.edges == [("group", "y")]


@every_method
def test_scale_and_offset_change_nothing(learn):
    table = base()
    assert learn(table.assign(a=table.a * 1e9, c=table.c * 1e-9, d=table.d + 1e6)).graph == learn(table).graph


@every_method
@pytest.mark.parametrize("table", [base(), cnb.datasets.network("child").sample(1000)], ids=["base", "child"])
def test_the_order_of_rows_and_columns_changes_nothing(learn, table):
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    assert learn(shuffled).graph == learn(table).graph


def test_the_hash_seed_changes_nothing():
    script = (
        "import causal_nb as cnb; table = cnb.datasets.network('insurance').sample(500)\n"
        "for learn in cnb.discover, cnb.pc, cnb.cln_mb: print(learn(table))"
    )
    printed = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(printed) == 1


@every_method
def test_awkward_names(learn):
    names = ["3", "x<y & z", "$a_b^$ {x}", "=1+1"]
    result = learn(base().set_axis(names, axis=1))
    assert result.graph.neighbours(names[2]) == ["3", "=1+1", "x<y & z"]
    assert names[2] in str(result.why(3, names[2]))


@every_method
def test_a_hidden_cause_makes_no_cycle(learn):
    a, d, hidden, noise_b, noise_c = np.random.default_rng(0).random((5, 2000))
    result = learn({"a": a, "b": a + hidden + noise_b, "c": d + hidden + noise_c, "d": d})
    assert {("a", "b"), ("b", "c"), ("c", "d")} <= set(result.graph.edges)
    assert nx.is_directed_acyclic_graph(nx.DiGraph(result.graph.directed))
    if learn not in (cnb.cln_mb, cnb.discover):  # one draws no arrows, and the other's come from one DAG
        assert result.trace.find(cnb.Kind.CONFLICT)


@every_method
def test_forbidding_a_shortcut_invents_no_collider(learn):
    result = learn(base()[["a", "c", "d"]], knowledge=cnb.Knowledge(forbidden=[("a", "d"), ("d", "a")]))
    assert result.graph.edges == [("a", "c"), ("c", "d")]
    assert len(result.graph.parents("c")) < 2


@every_method
def test_a_knowledge_file_holds(learn, tmp_path):
    (tmp_path / "known.txt").write_text("addtemporal\n1 d\n2 c\nforbiddirect\nb c\nc b\nrequiredirect\na b")
    graph = learn(base(), knowledge=tmp_path / "known.txt").graph
    assert {("d", "c"), ("a", "b")} <= graph.directed
    assert not graph.adjacent("b", "c")


@every_method
def test_the_input_is_untouched_and_nothing_is_remembered(learn):
    array = np.asfortranarray(base().to_numpy(copy=True))
    array.flags.writeable = False
    first = learn(array)
    assert np.array_equal(array, base())
    array.flags.writeable = True
    array[:, 3] = np.random.default_rng(5).random(2000)
    assert first.graph.adjacent("x2", "x3")
    assert not learn(array).graph.adjacent("x2", "x3")
    assert np.array_equal(first.table["x3"].values, base().d)


@every_method
def test_a_dense_table_stops_at_the_time_limit_or_an_interrupt(learn):
    def interrupt(event):
        raise KeyboardInterrupt

    for stop in ({"time_limit": 0.001}, {"on_step": interrupt}):
        result = learn(one_hidden_cause(), **stop)
        assert result.partial
        assert "partial" in result.notes[0]


def test_thin_strata_are_undecided():
    table = pd.DataFrame(np.random.default_rng(0).integers(20, size=(2000, 17))).astype("category")
    assert cnb.ci_test(table, 0, 1, given=range(2, 17)).independent is None
