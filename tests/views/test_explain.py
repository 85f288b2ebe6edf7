"""What `why` and `edges` say of each kind of edge."""

from itertools import combinations

import pytest

import causal_nb as cnb
from causal_nb.events import Kind, Reason, Role, Stage

TABLE = cnb.datasets.simulate([("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]).sample(200)


def graded(run):
    with run.stage(Stage("draft", "Draft", role=Role.DRAFT)):
        run.record(Kind.NEIGHBOURHOOD, Reason("near", "Near {a}.", "{b} was far from {a}."), "a")
    run.add("d", "e")
    for cause, effect in "ab", "cb", "dc":
        run.orient(cause, effect, "The search points {a} → {b}.")
    run.record(Kind.NOTE, Reason("firm", "{a} → {b} leads by {margin}.", role=Role.FIRM), "c", "b", margin=9)
    run.lean("d", "c", "{a} → {b} leads by only {margin}.", margin=1)
    run.add("b", "e")
    run.record(Kind.SCORE, Reason("gain", "The edge gains much.", role=Role.WEIGHT), "b", "e")
    run.remove("b", "e", "A test parts them after all.")
    for cost in 5, 7:
        run.record(Kind.SCORE, Reason("cost", "An edge would cost {cost}.", role=Role.WEIGHT), "a", "e", cost=cost)


@pytest.fixture(scope="module")
def result():
    return cnb.discover(TABLE, graded, knowledge=cnb.Knowledge(exogenous=["a"]))


def test_edges_grade_each_arrow_and_a_lean_runs_from_its_likelier_cause(result):
    assert result.edges[["source", "target", "directed", "arrow"]].to_numpy().tolist() == [
        ["a", "b", True, "known"],
        ["c", "b", True, "firm"],
        ["d", "c", False, "leans"],
        ["d", "e", False, "none"],
    ]
    assert result.edges["margin"].tolist()[1:3] == [9, 1]


@pytest.mark.parametrize(
    ("pair", "headline", "meaning", "first"),
    [
        ("bc", "c → b", "firm", "c → b leads by 9."),
        ("cd", "d – c: an edge that only leans to d → c.", "too little to rely on", "d → c leads by only 1."),
        ("be", "No edge between b and e.", "No direct link", "A test parts them after all."),
        ("ae", "No edge between a and e.", "too weakly to show", "An edge would cost 7."),
    ],
)
def test_why_leads_with_the_grade_or_the_latest_score(result, pair, headline, meaning, first):
    why = result.why(*pair)
    assert (why.headline, why.lines[0].text) == (headline, first) and meaning in why.meaning


def test_the_search_is_folded_and_a_draft_is_not_quoted(result):
    assert [line.text for line in result.why("b", "c").history] == ["The search points c → b."]
    assert "<details>" in result.why("b", "c")._repr_html_()
    assert "far from" not in str(result.why("a", "d"))


def test_each_kind_of_edge_in_a_pag_is_put_in_plain_words():
    dag = cnb.Graph(directed=["ab", "ub", "uc", "dc", "ce", "df"], hidden="u")
    found = cnb.discover(cnb.Oracle(dag), "fci")
    assert found.edges[["source", "link", "target", "arrow"]].to_numpy().tolist() == [
        ["a", "o->", "b", "firm"],
        ["b", "<->", "c", "firm"],
        ["c", "->", "e", "firm"],
        ["d", "o->", "c", "firm"],
        ["d", "o-o", "f", "none"],
    ]
    assert found.why("b", "a").meaning.startswith("a causes b, or something hidden causes both")
    assert found.why("b", "c").meaning.startswith("Something hidden causes both")
    assert {found.trace[line.step].b for line in found.why("b", "c").lines if line.step and not line.depth} >= {*"bc"}
    assert "or b causes a" not in found.why("c", "e").meaning and "or f causes d" in found.why("d", "f").meaning


def test_no_explanation_contradicts_its_own_headline(alarm_rows):
    result = cnb.cln_mb(alarm_rows)
    for a, b in combinations(result.graph.nodes, 2):
        said = " ".join(line.text for line in result.why(a, b).lines)
        if result.graph.adjacent(a, b):
            assert "under the screen's cut" not in said and "too far" not in said and "Remove" not in said
        else:
            assert "There is an edge" not in said and ("separated them" not in said or "may have been missed" in said)
