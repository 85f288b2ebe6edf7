import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.events import Reason, Role
from causal_nb.storage import TABLE_FACTS

WHY = Reason("test", "For the test.")
VERSION_1 = Path(__file__).parent / "fixtures" / "version_1.cnb"


@pytest.fixture
def saved(tmp_path):
    cnb.pc(cnb.datasets.penguins()).save(tmp_path / "run.cnb")
    return tmp_path / "run.cnb"


def rewritten(path, **changes):
    with ZipFile(path) as old, ZipFile(path.with_name("changed.cnb"), "w") as new:
        for name in old.namelist():
            new.writestr(name, json.dumps(json.loads(old.read(name)) | changes) if "json" in name else old.read(name))
    return path.with_name("changed.cnb")


def test_a_version_1_file_opens_whole():
    """Never write this fixture again: it stands for the files that users have."""
    result = cnb.load(VERSION_1)
    assert (result.method, result.settings["runs"], result.table.rows) == ("pc", 5, 344)
    assert result.knowledge.required == {("species", "island")}
    assert result.graph.has_arrow("species", "island") and result.graph == result.trace.replay()
    assert "Your knowledge requires species → island." in str(result.why("island", "species"))
    assert result.table["body_mass_g"].values[0] == 3750 and result.table["sex"].levels == ("female", "male")
    assert result.edges.frequency.max() == 1 and list(result.table.set_aside) == ["site"]
    assert len(result.trace.tests) == result.trace.counts["consulted"] > 100
    assert result.table["year"].ordered and not result.table["sex"].ordered
    assert {event.form.role for event in result.trace.find(key="frequency")} == {Role.FREQUENCY}


def test_a_version_2_file_opens_whole():
    """Never write this fixture again either."""
    result = cnb.load(VERSION_1.with_name("version_2.cnb"))
    assert (result.method, result.table.rows, result.knowledge.exogenous) == ("discover", 344, {"sex"})
    assert result.graph.is_pag and len(result.graph.edges) == len(result.edges) == 12
    ends = "flipper_length_mm", "bill_length_mm"
    assert (result.graph.link(*ends), result.best_guess.link(*ends)) == ("o-o", "->")
    assert str(result.why("sex", "body_mass_g")).startswith("sex o→ body_mass_g") and result.table["year"].ordered


def test_marks_leans_and_the_facts_of_a_table_are_saved(tmp_path):
    def algorithm(run):
        run.add("x", "y", WHY)
        run.mark("x", "y", "arrow", WHY)
        run.lean("y", "x", WHY, mark="circle")

    x, y = np.random.default_rng(0).normal(size=(2, 200))
    table = pd.DataFrame({"t": np.arange(200) % 20, "firm": np.arange(200) // 20, "x": x, "y": y})
    result = cnb.discover(table, algorithm, time="t", groups="firm", lags=1)
    result.save(tmp_path / "run.cnb")
    loaded = cnb.load(tmp_path / "run.cnb")
    assert loaded.graph == result.graph and loaded.knowledge == result.knowledge
    assert (loaded.graph.lines, loaded.best_guess.lines, loaded.graph.is_pag) == (["x o-> y"], ["x -> y"], True)
    assert result.table.lagged and result.table.groups is not None
    np.testing.assert_equal(*({fact: getattr(each.table, fact) for fact in TABLE_FACTS} for each in (loaded, result)))


def test_blanket_and_oracle_runs_open(tmp_path):
    cnb.markov_blanket(cnb.Oracle(cnb.datasets.network("cancer")), "Smoker").save(tmp_path / "run.cnb")
    assert cnb.load(tmp_path / "run.cnb").blanket == {"Cancer", "Pollution"}


def test_a_newer_file_asks_for_an_upgrade(saved):
    with pytest.raises(cnb.DataError, match="newer causal-nb.*Upgrade"):
        cnb.load(rewritten(saved, version=3))


def test_damage_is_reported_or_harmless(saved):
    whole, expected, rng = saved.read_bytes(), cnb.load(saved), np.random.default_rng(0)
    flipped = [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in rng.integers(len(whole), size=150)]
    for content in [b"", b"a,b\n1,2\n", whole[: len(whole) // 2], *flipped]:
        saved.write_bytes(content)
        try:
            loaded = cnb.load(saved)
        except cnb.DataError as error:
            assert "damaged" in str(error)
        else:
            assert loaded.trace.tests.equals(expected.trace.tests) and loaded.edges.equals(expected.edges)


def test_a_graph_that_its_trace_does_not_give_is_damage(saved):
    with pytest.raises(cnb.DataError, match="damaged"):
        cnb.load(rewritten(saved, graph={"nodes": ["sex"]}))


def test_a_failed_save_leaves_the_old_file_and_no_litter(saved, monkeypatch):
    before, result = saved.read_bytes(), cnb.load(saved)

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "save", full_disk)
    with pytest.raises(cnb.DataError, match="No space left"):
        result.save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]
