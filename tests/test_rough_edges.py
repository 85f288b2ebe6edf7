"""What an analyst meets on the way from a raw file to a report."""

from pathlib import Path

import numpy as np
import pytest
from awkward import EDGES, base, every_method, noted
from click.testing import CliRunner

import causal_nb as cnb
from causal_nb.cli import main

# The two exceptions come from inside our oldest ipywidgets and matplotlib.
pytestmark = pytest.mark.filterwarnings("error", "default:Deprecated in traitlets", "default:'.*' deprecated - use")

BREAKING = ["two\nlines", "a -> b", "", " padded ", '"quoted"', "x--y", "para\u2029graph", "=1+1", "back\\slash"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.fixture(scope="module")
def penguins():
    return cnb.bootstrap(cnb.datasets.penguins(), runs=3)


@pytest.mark.parametrize("path", ["g.txt", "g.csv"])
def test_names_that_could_break_a_line_survive(path):
    for graph in cnb.Graph(BREAKING), cnb.Graph(directed=zip(BREAKING, BREAKING[1:])):
        graph.write(path)
        assert cnb.Graph.read(path) == graph


def test_the_command_prints_an_edge_a_line_and_reads_it_back():
    base(300).rename(columns={"a": "two\nlines"}).to_csv("t.csv", index=False)
    assert command("discover t.csv").stdout.splitlines() == ['"two\\nlines" -> c', "b -> c", "c -> d"]
    Path("g.txt").write_text(command("discover t.csv -m cln-mb --ignore b --dag").stdout)
    assert cnb.Graph.read("g.txt").nodes == ["c", "d", "two\nlines"]


@every_method
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_vast_and_tiny_units(learn, scale):
    result = learn(base(500) * scale)
    assert result.graph.edges == EDGES and noted(result, "'a' in units of 1e")
    assert np.allclose(result.edges["strength"], learn(base(500)).edges["strength"])


def test_a_direction_is_drawn_in_vast_units():
    table = base(300)
    assert cnb.direction(table["c"] * 1e200, table["d"]).plot().png().startswith(b"\x89PNG")


def test_one_integer_or_none_may_stand_for_a_list_of_names():
    table = base(300).set_axis([10, 2, 3, 4], axis=1)
    assert cnb.ci_test(table, 10, 4, 3).given == ("3",) and cnb.ci_test(table, 10, 4, None).given == ()
    assert cnb.pc(table, ignore=10, categorical=None).graph.nodes == ["2", "3", "4"]
    assert cnb.Knowledge(None, None, [10, [2]]) == cnb.Knowledge(tiers=[["10"], ["2"]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cnb.discover(base(), alpha=0.01), "These have it: .*pc"),
        (lambda: cnb.cln_mb(base(), connected="no"), "True or False"),
        (lambda: cnb.bootstrap(base(), runs=None), "runs must be"),
        (lambda: cnb.ci_test(base(), "a", "b", alpha=None), "alpha must be"),
        (lambda: cnb.direction([[1, 2], [3], 4, 5, 6], range(5)), "holds lists"),
        (lambda: cnb.Knowledge(EDGES, exogenous="c"), "'c' is exogenous"),
        (lambda: cnb.pc(base(), knowledge=cnb.Knowledge(exogenous="aa")), "perhaps 'a'"),
        (lambda: cnb.discover(base(), lambda run: run.graph.add("a", "b")), "changed run.graph directly"),
        (lambda: cnb.plot_graph([]), "no nodes"),
        (lambda: cnb.datasets.network("asia").sample(5, seed=-1), "seed must be"),
        (lambda: cnb.pc(cnb.Oracle(cnb.Graph(directed=EDGES))).check(), "no rows"),
        (lambda: cnb.markov_blanket(base(), "a", time_limit=1e-9).blanket, "stopped early"),
        (lambda: cnb.pc(base().to_numpy(), knowledge=cnb.Knowledge(EDGES)), "add a header row"),
        (lambda: cnb.pc(base().add_prefix("my "), knowledge=cnb.Knowledge([("my_a", "my_c")])), "double quotes"),
        (lambda: cnb.bootstrap(base(30), 2, method="direct-lingam"), "every half was refused"),
    ],
)
def test_a_refusal_says_what_to_change(call, message):
    with pytest.raises(cnb.DataError, match=message):
        call()


def test_a_knowledge_file_is_not_taken_for_a_table():
    Path("k.txt").write_text("/knowledge\naddtemporal\n1 a b\n2 c\n")
    assert "--knowledge" in command("discover k.txt").stderr


@pytest.mark.parametrize(
    ("top", "doubted"), [("Survey, first wave\n", True), ("Survey,2024\n\n", True), ("height,weight\n", False)]
)
def test_a_title_that_passes_for_two_names_is_noted(top, doubted):
    Path("t.csv").write_text(top + base(50)[["c", "d"]].to_csv(header=False, index=False, lineterminator="\n"))
    result = cnb.pc("t.csv")
    assert result.table.rows == 50 and noted(result, "line 1", "title") == doubted


def test_a_bootstrap_outlives_halves_in_which_a_column_is_constant():
    result = cnb.bootstrap(base(200).assign(z=[1.5] + [0.0] * 199), runs=8, method="direct-lingam", continuous="z")
    assert 0 < result.settings["runs"] < 8 and noted(result, f"refused {8 - result.settings['runs']} halves")


def test_an_interrupted_bootstrap_keeps_its_runs_and_says_so():
    calls = iter(range(3))

    def method(run):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    result = cnb.bootstrap(base(100), runs=5, method=method)
    assert result.interrupted and not result.partial and noted(result, "after 2 of its 5")


def test_an_interrupt_before_any_result_has_status_130(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(cnb, "discover", interrupted)
    assert command("discover t.csv").exit_code == 130


def test_why_answers_its_headline_first_and_counts_resamples_last(penguins):
    lines = [line.text for line in penguins.why("island", "species").lines]
    assert "cannot tell" in lines[0] and "the score would fall" in lines[1] and "of 3 runs" in lines[-1]
    assert not any("screen" in line or "direction method" in line for line in lines)


def test_a_shortened_chain_leaves_evidence_under_its_own_claim():
    result = cnb.pc(cnb.Oracle(cnb.Graph(directed=[("x", "a"), ("y", "a"), *zip("abcdefghi", "bcdefghij")])))
    lines = result.why("i", "j").lines
    (gap,) = (at for at, line in enumerate(lines) if "more steps" in line.text)
    assert lines[gap + 2].step in result.trace.event(lines[gap + 1].step).because


def test_a_skeleton_may_have_integer_nodes_or_be_an_array():
    table = base(300).set_axis([10, 2, 3, 4], axis=1)
    for skeleton in cnb.Graph(undirected=[(10, 3)]), np.array([[3, 10]]):
        assert cnb.af(table, skeleton).graph.edges == [("10", "3")]
    assert cnb.explore.ci_test(table, 10, 4, 3).controls["given"].value == ("3",)


def test_a_code_for_missing_is_noted():
    table = base(200)
    assert noted(cnb.pc(table.assign(a=table["a"].where(table.index > 9, -999))), "'a'", "-999", "missing")
    assert not cnb.pc(table.assign(a=(table["a"] * 1100).clip(upper=999))).notes


def test_copied_rows_are_noted_but_chance_repeats_are_not():
    table = np.random.default_rng(0).normal(size=(200, 5))
    assert noted(cnb.pc(np.vstack([table, table[:20]])), "20 rows repeat")
    assert not cnb.pc(table.round(1)).notes and not cnb.pc(table.round()).notes


def test_a_result_does_not_claim_to_assume_what_it_allowed_for():
    table = base(300).assign(firm=np.arange(300) // 5)
    assert "hidden" not in cnb.discover(table, hidden=True).assumes
    panel, series = (cnb.discover(table, **rows).assumes for rows in ({"groups": "firm"}, {"lags": 1}))
    assert "independent groups" in panel and "lags" in series and "independent rows" not in panel + series
