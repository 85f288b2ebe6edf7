"""The explorers, driven through their controls."""

import json
from datetime import UTC, datetime
from itertools import combinations

import ipywidgets
import pytest

import causal_nb as cnb
from causal_nb.explore.independence import paths_between


@pytest.fixture(scope="module")
def quake():
    return cnb.datasets.network("earthquake")


def send(explorer, name, content):
    file = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    explorer.controls["file"].value = (file | {"last_modified": datetime.now(UTC)},)


def test_the_ci_explorer_asks_what_its_controls_say(quake):
    explorer = cnb.explore.ci_test(quake, "Burglary", "Earthquake")
    explorer.controls["given"].value = ("Alarm",)
    wanted = cnb.ci_test(quake.sample(5000), "Burglary", "Earthquake", ["Alarm"])
    assert explorer.result.trace.tests["p_value"].tolist() == [wanted.p_value]
    explorer.controls["rows"].value = 500
    assert explorer.result.trace.tests["rows"].tolist() == [500]
    explorer.controls["test"].value = "fisher-z"
    assert "needs continuous columns" in explorer.status.value


@pytest.mark.parametrize("seed", range(4))
def test_a_path_is_open_exactly_when_the_oracle_says_so(seed):
    dag = cnb.datasets.random_dag(7, 2.5, seed)
    for x, y, *rest in combinations(dag.nodes, 4):
        for given in ([], rest[:1], rest):
            found = any(path["open"] for path in paths_between(dag, x, y, given))
            assert found != cnb.Oracle(dag).separated(x, y, given)


def test_the_neighbourhood_explorer_reruns_cln_mb(alarm, alarm_rows):
    explorer = cnb.explore.neighbourhoods(alarm, "HR")
    explorer.controls["delta_mi"].value, explorer.controls["radius"].value = 0.2, 3
    assert explorer.result.graph == cnb.cln_mb(alarm_rows, 0.2, radius=3).graph
    assert str(explorer.result.trace[explorer.players[0].step]).startswith("Within 3 steps of HR")


def test_the_direction_explorer_admits_what_cannot_be_told():
    explorer = cnb.explore.direction("linear", "uniform", "lingam")
    assert "is right" in explorer.status.value
    explorer.controls["noise"].value = "gaussian"
    assert "cannot tell" in explorer.status.value


def test_the_af_explorer_and_two_methods_side_by_side(quake):
    assert "0 reversed" in cnb.explore.af().status.value
    explorer = cnb.explore.side_by_side(quake)
    explorer.controls["left"].value = "ges"
    assert [player.result.method for player in explorer.players] == ["ges", "discover"]
    assert explorer.still().caption == "ges beside discover"


def test_an_upload_is_run_and_leaves_no_row_in_widget_state():
    explorer, table = cnb.explore.upload(), cnb.datasets.simulate([("a", "b")]).sample(200).round(6)
    send(explorer, "empty.csv", b"")
    assert "empty" in explorer.status.value
    send(explorer, "<mine>.csv", table.to_csv(index=False).encode())
    assert explorer.result.graph.edges == [("a", "b")]
    assert "&lt;mine&gt;.csv" in explorer.status.value
    state = ipywidgets.Widget.get_manager_state(widgets=[explorer, *explorer.players, *explorer.controls.values()])
    assert len(json.dumps(state)) < 10_000
    assert explorer.controls["file"].value == ()
