"""The explorers, driven through their controls."""

import json
from itertools import pairwise

import ipywidgets
import networkx
import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.graph import pair
from causal_nb.graph.separation import judge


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


def test_every_choice_that_an_explorer_offers_works(quake):
    explorer = cnb.explore.af([("a", "b"), ("b", "c")], rows=50)
    for method in explorer.controls["method"].options:
        explorer.controls["method"].value = method
        assert "edges: 2" in explorer.status.value, method
    assert cnb.explore.neighbourhoods(quake, radius=None).result.settings["radius"] is None


def test_an_explorer_says_that_it_is_working_and_ignores_a_step_of_an_earlier_run(quake):
    explorer, said = cnb.explore.neighbourhoods(quake, "Burglary"), []
    explorer.status.observe(lambda change: said.append(change["new"]), "value")
    explorer.controls["radius"].value = 1
    assert ["Working…" in words for words in said] == [True, False]
    player, step = explorer.players[0], explorer.players[0].step
    for run, wanted in (1, step), (2, 3):
        player._handle_custom_msg({"want": "step", "run": run, "step": 3, "view": "v"}, [])
        assert player.step == wanted


def test_d_separation_lights_every_open_path():
    sachs = cnb.datasets.network("sachs").graph
    scenes = cnb.explore.d_separation(sachs, "Jnk", "P38", "Akt").players[0]._scenes
    paths = networkx.all_simple_paths(networkx.Graph(sachs.edges), "Jnk", "P38")
    wanted = {pair(*ends) for path in paths if judge(sachs, path, ["Akt"]).open for ends in pairwise(path)}
    assert set(scenes.at(scenes.last).edges) == wanted != set()


def test_hiding_a_common_cause_gives_an_edge_that_only_the_pag_reads_rightly():
    explorer = cnb.explore.hidden_cause()
    plain, allowing = (player.result.graph for player in explorer.players)
    assert plain.adjacent("cholesterol", "pressure") and allowing.link("cholesterol", "pressure") == "<->"
    explorer.controls["hide"].value = "(nothing)"
    assert not any(player.result.graph.adjacent("cholesterol", "pressure") for player in explorer.players)


def test_the_workbench_asks_on_screen_what_the_reader_asks(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet, arrow in ("north", "ab"), ("south", "cd"):
            cnb.datasets.simulate([tuple(arrow)]).sample(100).to_excel(book, sheet_name=sheet, index=False)
    explorer, shown = cnb.explore.upload(tmp_path / "book.xlsx"), []
    explorer.controls["file"].send = lambda message, buffers=(): shown.append(message.get("state"))
    act(explorer, "state")
    assert "sheet" in shown[-1]["question"] and "sheet=" not in shown[-1]["question"] + explorer.status.value
    act(explorer, "answer", shown[-1]["answers"][1])
    assert explorer.result.graph.edges == [("c", "d")]
    act(explorer, "tiers", "d", 1)
    act(explorer, "tiers", "c", 2)
    assert explorer.result.graph.directed == {("d", "c")}
    searched = explorer.result
    act(explorer, "effect", "d", "c", True)
    assert explorer.result is searched and shown[-1]["effects"][0][2] == str(searched.effects[0])
    act(explorer, "edge", "c", "d", "required")
    assert "earlier tier" in explorer.status.value and shown[-1]["edges"] and shown[-1]["columns"]
    act(explorer, "edge", "c", "d", "absent")
    assert explorer.result.graph.edges == []


def test_the_workbench_sets_the_lags_and_the_penalty_and_its_script_repeats_them():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).cumsum(axis=0), columns=["a", "b"])
    explorer = cnb.explore.upload(table)
    assert explorer.result.table.lagged
    explorer.controls["rows"].value = "independent"
    assert not explorer.result.table.lagged
    explorer.controls["rows"].value, explorer.controls["edges"].value = "a series, looking back 3 steps", "fewer"
    assert "a[t-3]" in explorer.result.graph.nodes and explorer.result.settings["penalty"] == 2
    script = explorer.controls["file"]._file(explorer.result, "analysis.py").decode()
    assert "lags=3" in script and "penalty=2" in script


def test_an_upload_is_run_and_leaves_no_row_in_widget_state():
    explorer, table = cnb.explore.upload(), cnb.datasets.simulate([("a", "b")]).sample(200).round(6)
    send(explorer, "empty.csv", b"")
    assert "empty" in explorer.status.value
    send(explorer, "<mine>.csv", table.to_csv(index=False).encode())
    assert explorer.result.graph.edges == [("a", "b")]
    state = ipywidgets.Widget.get_manager_state(widgets=[explorer, *explorer.players, *explorer.controls.values()])
    assert "mine" not in json.dumps(state) and str(table["a"][0]) not in json.dumps(state)
