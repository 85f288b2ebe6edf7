"""Setting homework and marking it."""

import json

import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.exercises import Homework


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tables(folder, students=("ada", "bo"), **options):
    Homework.create(f"{folder}.json", students, folder, rows=200, **options)
    return {name: pd.read_csv(f"{folder}/{name}.csv") for name in students}


def test_a_table_depends_on_the_seed_and_the_student_alone(tmp_path):
    first, again = tables("one", seed=5), tables("two", ["cy", "ada"], seed=5)
    assert first["ada"].equals(again["ada"])
    assert not first["ada"].equals(first["bo"])
    assert Homework("one.json").answers["ada"] != Homework("one.json").answers["bo"]
    secret, other = tables("three"), tables("four")
    assert not secret["ada"].equals(other["ada"])
    assert secret["ada"].equals(tables("five", seed=json.loads((tmp_path / "three.json").read_text())["seed"])["ada"])


def test_neither_the_columns_order_nor_their_spread_gives_the_answer_away(tmp_path):
    table = tables("out", seed=1)["ada"]
    assert list(table) == sorted(table)
    assert table.std().tolist() == pytest.approx([1] * 8, abs=1e-3)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["ada.csv", "bo.csv"]


@pytest.mark.parametrize("model", ["linear", "non-gaussian", "additive", "categorical"])
def test_the_key_fits_the_table_and_asks_only_for_what_data_can_show(model):
    homework = Homework.create("key.json", ["ada", "bo"], "out", model=model, seed=0)
    mark = homework.mark("ada", cnb.discover("out/ada.csv"))
    assert mark.score == homework.par["ada"] > 0.6
    assert homework.mark("bo", cnb.discover("out/ada.csv")).score < 0.4
    assert any(key.undirected for key in homework.answers.values()) == (model in ("linear", "categorical"))


def test_a_mark_counts_each_kind_of_mistake(tmp_path):
    answer = [["a", "->", "c"], ["b", "->", "c"], ["c", "->", "d"], ["e", "--", "f"]]
    students = {"ada": {"nodes": list("abcdef"), "answer": answer, "par": 1}}
    (tmp_path / "key.json").write_text(json.dumps({"students": students}))
    homework = Homework("key.json")
    mark = homework.mark("ada", [("a", "c"), ("c", "b"), ("f", "e"), ("a", "d")])
    assert (mark.right, mark.misdirected, mark.missing, mark.extra) == (1, ["b -> c", "e -- f"], ["c -> d"], ["a -> d"])
    assert mark.score == 2 / 5
    assert homework.mark("ada", homework.answers["ada"]).score == 1
    assert homework.mark("ada", []).score == 0


def test_one_bad_submission_does_not_stop_the_marking(tmp_path):
    homework = Homework.create("key.json", ["Ada L.", "bo", "cy", "di"], "out", rows=200, seed=0)
    (handed_in := tmp_path / "in").mkdir()
    homework.answers["Ada L."].write(handed_in / "ada l..dot")
    (handed_in / "bo.txt").write_text("x0 -> x9\n")
    (handed_in / "cy.csv").write_bytes((tmp_path / "out" / "cy.csv").read_bytes())
    marks = homework.mark_all("in")
    assert marks["score"].fillna(-1).tolist() == [1, -1, -1, -1]
    assert "no column named 'x9'" in marks["problem"]["bo"]
    assert marks["problem"]["cy"]
    assert "there are 0" in marks["problem"]["di"]


@pytest.mark.parametrize(
    ("key", "students", "options", "complaint"),
    [
        ("out/key.json", ["ada"], {}, "handed out"),
        ("old.json", ["ada"], {}, "exists"),
        ("nowhere/key.json", ["ada"], {}, "no folder"),
        ("key.json", ["../ada"], {}, "cannot name a file"),
        ("key.json", ["ada", "Ada"], {}, "differs"),
        ("key.json", ["ada"], {"nodes": 1}, "nodes must be"),
        ("key.json", ["ada"], {"model": "lineer"}, "Did you mean 'linear'"),
    ],
)
def test_a_refused_homework_writes_nothing(tmp_path, key, students, options, complaint):
    (tmp_path / "old.json").write_text("[]")
    with pytest.raises(cnb.DataError, match=complaint):
        Homework.create(key, students, "out", rows=200, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.json", "[]")]
    with pytest.raises(cnb.DataError, match="is not a key"):
        Homework("old.json")
