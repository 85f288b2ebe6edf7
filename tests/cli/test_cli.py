import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import causal_nb as cnb
from causal_nb.cli import main
from causal_nb.cli.options import names


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cnb.datasets.simulate([("a", "c"), ("b", "c"), ("c", "d")]).sample(500).to_csv("t.csv", index=False)
    return lambda line: CliRunner().invoke(main, line.split(), catch_exceptions=False)


def test_discover_prints_only_the_sorted_edges_on_standard_output(command):
    done = subprocess.run([sys.executable, "-m", "causal_nb", "discover", "t.csv"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "a -> c\nb -> c\nc -> d\n")
    assert "500 rows" in done.stderr


def test_a_run_is_saved_explained_shown_and_checked(command):
    command("discover t.csv -m pc --set max-order=1 --bootstrap 3 -o run.cnb")
    assert cnb.load("run.cnb").settings["max_order"] == 1
    assert "Meek's rule 1" in command("why run.cnb c d").stdout
    assert "arrow_frequency" in (edges := command("show run.cnb --edges").stdout) and '"' not in edges
    assert "contradict 0 of the 3" in command("check run.cnb").stdout
    command("show run.cnb -o r.html -o g.csv -o g.dot -o g.gml -o g.dagitty -o g.png")
    assert cnb.Graph.read("g.gml") == cnb.Graph.read("g.csv") == cnb.load("run.cnb").graph
    assert Path("g.png").read_bytes().startswith(b"\x89PNG") and "<script" in Path("r.html").read_text("utf-8")


def test_knowledge_skeletons_and_own_graphs_come_from_files(command):
    Path("k.txt").write_text("/knowledge\naddtemporal\n\nforbiddirect\n\nrequiredirect\na d\n")
    Path("g.txt").write_text("a -> c\nc -> b\nc -> d\n")
    assert "a -> d" in command("discover t.csv --knowledge k.txt").stdout
    assert command("discover t.csv -m af --skeleton g.txt").stdout == Path("g.txt").read_text()
    assert "a and b given c" in command("check t.csv g.txt").stdout


def test_tiers_and_exogenous_columns_join_a_knowledge_file(command):
    Path("k.txt").write_text("/knowledge\nrequiredirect\na d\n")
    command('discover t.csv -m pc --tiers a,"b"<d<c --exogenous a,b --knowledge k.txt -o run.cnb')
    run = cnb.load("run.cnb")
    assert run.knowledge == cnb.Knowledge([("a", "d")], tiers=[["a", "b"], ["d"], ["c"]], exogenous=["a", "b"])
    assert run.graph.has_arrow("d", "c")
    assert names('x, "a, b" ,"c<d"') == ["x", "a, b", "c<d"]


def test_an_effect_comes_from_a_table_a_run_or_a_graph(command):
    Path("g.txt").write_text("a -> c\nb -> c\nc -> d\n")
    command("discover t.csv --tiers a,b<c<d -o run.cnb")
    expected = f"{cnb.load('run.cnb').effect('c', 'd', levels=(0, 2))}\n"
    for source in "t.csv --tiers a,b<c<d", "run.cnb -o e.png", "t.csv --graph g.txt --tiers a,b<c<d":
        assert command(f"effect {source} c d --levels 0 2").stdout == expected
    assert Path("e.png").read_bytes().startswith(b"\x89PNG")


def test_leans_are_counted_and_shown_as_less_than_arrows(command):
    def leaning(run):
        run.orient("a", "c", cnb.Reason("drawn", "Drawn."))
        run.orient("c", "d", cnb.Reason("drawn", "Drawn."))
        run.lean("c", "d", cnb.Reason("unsure", "Unsure."))

    result = cnb.discover("t.csv", leaning)
    assert "c -- d  (leans towards d)" in repr(result) and result.to_dag().chosen == [("c", "d")]
    result.save("run.cnb")
    firm, guessed = command("show run.cnb"), command("show run.cnb --best-guess -o g.txt")
    assert firm.stdout == "a -> c\nc -- d\n" and "1 only leans" in firm.stderr and "time order" in firm.stderr
    assert guessed.stdout == "a -> c\nc -> d\n" and "only lean: c -> d" in guessed.stderr
    assert cnb.Graph.read("g.txt") == result.best_guess


def test_dag_says_which_arrows_it_chose(command):
    done = command("discover t.csv --ignore a --ignore b --dag")
    assert done.stdout == "c -> d  (chosen, not learnt)\n"


def test_sweep_sample_and_methods(command):
    assert len(command("sweep t.csv -m pc --vary alpha=0.01,0.05 --vary max_order=0,1").stdout.splitlines()) == 5
    assert len(command("sample asia --rows 7").stdout.splitlines()) == 8
    assert len(command("methods").stdout.splitlines()) == len(cnb.methods())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("discover missing.csv", "missing.csv"),
        ("discover t.csv -m nothing", "no method named"),
        ("discover t.csv -o t.csv", "is an input"),
        ("discover t.csv -o out.xyz", "End its name"),
        ("discover t.csv -o nowhere/r.html", "no folder"),
        ("discover t.csv -o g.csv -o ./g.csv", "are one file"),
        ("why t.csv a b", "not a saved run"),
    ],
)
def test_bad_input_is_one_message_and_status_2(command, line, cause):
    before, done = Path("t.csv").read_bytes(), command(line)
    assert (done.exit_code, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr and Path("t.csv").read_bytes() == before


def test_a_name_cannot_drive_the_terminal(command):
    Path("t.csv").write_text("a,b,c,\x1b[2Jd\n" + Path("t.csv").read_text().split("\n", 1)[1])
    assert "c -> \\x1b[2Jd" in command("discover t.csv -m pc").stdout


def test_lab_copies_the_lessons_but_never_over_a_changed_one(command):
    command("lab --copy-only")
    start = Path("causal-nb-lessons/00-start-here.ipynb")
    assert start.exists()
    start.write_text("my work")
    assert start.name in command("lab --copy-only").stderr and start.read_text() == "my work"


def test_the_start_script_finds_the_same_lessons_from_any_folder(command):
    script = Path(__file__).resolve().parents[2] / "start.py"
    with_defaults = runpy.run_path(str(script))["with_defaults"]
    home = str(script.with_name("causal-nb-lessons"))
    assert with_defaults(["--no-browser"]) == ["lab", "--folder", home, "--no-browser"]
    assert with_defaults(["--help"]) == ["--help"] and with_defaults(["methods"]) == ["methods"]
    command("lab --copy-only")
    assert with_defaults([]) == ["lab"]
