"""Tetrad knowledge files."""

import json

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb import DataError, Knowledge

FILE = "/knowledge\naddtemporal\n\n2  c d\n1* a\tb\n3\n\n// a comment\nforbiddirect\na d\n\nrequiredirect\nc d"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "known.txt").write_bytes(text.encode(encoding))
        return Knowledge.read(tmp_path / "known.txt")

    return read


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_tiers_stars_and_arrows(read, newline, encoding):
    expected = Knowledge([("c", "d")], [("a", "b"), ("b", "a"), ("a", "d")], [["a", "b"], ["c", "d"]])
    assert read(FILE.replace("\n", newline), encoding) == expected


def test_a_dash_lets_a_tier_cause_only_the_next(read):
    assert read("addtemporal\n1- a\n2 b\n3 c d").forbidden == {("a", "c"), ("a", "d")}


def test_a_required_arrow_is_an_exception_to_a_star(read):
    assert read("addtemporal\n1* a b\nrequiredirect\na b").allows("a", "b")


def test_groups(read):
    knowledge = read("forbiddengroup\na b\nb c\nrequiredgroup\nd\ne f")
    assert knowledge.forbidden == {("a", "b"), ("a", "c"), ("b", "c")}
    assert knowledge.required == {("d", "e"), ("d", "f")}


def test_names_with_spaces(read):
    assert read('addtemporal\n1 "body mass" größe').tiers == [["body mass", "größe"]]
    assert read('/knowledge comma\naddtemporal\n1 body mass, "a, b"').tiers == [["body mass", "a, b"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n1,2", "Line 1 .* Start a section"),
        ("addtemporal\nfirst a b", "Line 2 .* its number"),
        ("addtemporal\n1 a\nforbidirect\na b", "Line 3 .*'forbidirect'"),
        ("addtemporal\n1 a\ntierstructure x\n1 b", "Line 3"),
        ("forbiddirect\na b c", "Line 2 .* one cause"),
        ("requiredgroup\na b", "line of effects"),
        ("addtemporal\n1 a\n2 a", "two tiers"),
        ("forbiddirect\na b\nrequiredirect\na b", "both requires and forbids"),
    ],
)
def test_a_bad_file_is_refused(read, text, message):
    with pytest.raises(DataError, match=message):
        read(text)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(DataError, match=r"absent\.txt"):
        Knowledge.read(tmp_path / "absent.txt")


def test_knowledge_survives_json(read):
    knowledge = read(FILE)
    assert Knowledge(**json.loads(json.dumps(knowledge.to_dict()))) == knowledge != Knowledge()


def test_every_unknown_name_is_listed_with_its_likely_meaning():
    table = pd.DataFrame(np.random.default_rng(0).random((50, 4)), columns=["Length", "Shucked", "Shell", "Rings"])
    knowledge = Knowledge(forbidden=[("Len", "Rings")], tiers=[["Sex"], ["ShkW", "ShlW"]])
    with pytest.raises(DataError) as refusal:
        cnb.pc(table, knowledge=knowledge)
    assert "'Len' (perhaps 'Length'), 'Sex', 'ShkW' (perhaps 'Shucked'), 'ShlW' (perhaps 'Shell')" in str(refusal.value)


def test_a_column_set_aside_may_be_in_a_tier_but_not_in_a_required_arrow():
    table = pd.DataFrame(np.random.default_rng(0).random((50, 2)), columns=["a", "b"]).assign(lab=1)
    assert cnb.pc(table, knowledge=Knowledge(tiers=[["lab"], ["a"]])).graph.nodes == ["a", "b"]
    with pytest.raises(DataError, match="'lab', which was set aside"):
        cnb.pc(table, knowledge=Knowledge(required=[("lab", "a")]))
