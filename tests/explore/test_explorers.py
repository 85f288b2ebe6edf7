"""The explorers, driven through their controls."""

import json

import ipywidgets
import pytest

import causal_nb as cnb


@pytest.fixture(scope="module")
def quake():
    return cnb.datasets.network("earthquake")


def act(explorer, want, *about, buffers=()):
    """What the workbench's form sends from the browser."""
    explorer.controls["file"]._handle_custom_msg({"want": want, "about": list(about)}, list(buffers))


def send(explorer, name, content):
    act(explorer, "piece", name, True, False, buffers=[content[:10]])
    act(explorer, "piece", name, False, True, buffers=[content[10:]])


def test_the_ci_explorer_asks_what_its_controls_say(quake):
    explorer = cnb.explore.ci_test(quake, "Burglary", "Earthquake")
    explorer.controls["given"].value = ("Alarm",)
    wanted = cnb.ci_test(quake.sample(5000), "Burglary", "Earthquake", ["Alarm"])
    assert explorer.result.trace.tests["p_value"].tolist() == [wanted.p_value]
    explorer.controls["rows"].value = 500
    assert explorer.result.trace.tests["rows"].tolist() == [500]
    explorer.controls["test"].value = "fisher-z"
    assert "needs continuous columns" in explorer.status.value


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
    state = ipywidgets.Widget.get_manager_state(widgets=[explorer, *explorer.players, *explorer.controls.values()])
    assert "mine" not in json.dumps(state) and str(table["a"][0]) not in json.dumps(state)
