"""A run harms nothing round it: not the user's files, secrets, thread settings, logs or notebook."""

import io
import sys
from pathlib import Path

import numpy as np
import pytest
from awkward import base, noted
from click.testing import CliRunner
from threadpoolctl import threadpool_info, threadpool_limits

import causal_nb as cnb
from causal_nb.cli import main
from causal_nb.views import progress


@pytest.fixture(autouse=True)
def at_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    base(200).to_csv("my data.csv", index=False)
    Path("known.txt").write_text("/knowledge\nrequiredirect\na c\n")
    Path("mine.csv").write_text("cause,effect\na,c\n")
    Path("link.csv").symlink_to("my data.csv")
    Path("twin.csv").hardlink_to("my data.csv")
    Path("folder.csv").mkdir()
    Path("locked.csv").touch(0o444)


def files():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def discover(*arguments):
    return CliRunner().invoke(main, ["discover", "~/my data.csv", *arguments], catch_exceptions=False)


UNFIT = dict.fromkeys(["my data.csv", "~/my data.csv", "folder.csv/../link.csv", "twin.csv", "known.txt"], "an input")
UNFIT |= {"locked.csv": "read-only", "folder.csv": "a folder", "no/g.csv": "no folder", "x" * 300 + ".csv": "Cannot"}


@pytest.mark.parametrize("output", [*UNFIT, "mine.csv"], ids=lambda name: name[-20:])
def test_the_command_refuses_an_unfit_output_before_the_run(output, monkeypatch):
    monkeypatch.delattr(cnb, "discover")
    before = files()
    done = discover("--knowledge", "~/known.txt", "--set", "skeleton=~/mine.csv", "-o", "run.cnb", "-o", output)
    assert done.exit_code == 2 and UNFIT.get(output, "an input") in done.stderr and files() == before


@pytest.mark.parametrize("output", UNFIT, ids=lambda name: name[-20:])
def test_python_refuses_it_too(output):
    result, before = cnb.pc("~/my data.csv", knowledge="known.txt"), files()
    for write in result.save, result.graph.write, result.to_html:
        with pytest.raises(cnb.DataError, match=UNFIT[output]):
            write(output)
    assert files() == before


def test_one_failed_output_does_not_lose_the_others():
    base(200).rename(columns={"a": "graph"}).to_csv("my data.csv", index=False)  # a word that DAGitty reserves
    done = discover("-m", "pc", "-o", "g.dagitty", "-o", "g.csv", "-o", "run.cnb")
    assert done.exit_code == 2 and "DAGitty" in done.stderr and "graph -> c" in done.stdout
    assert cnb.Graph.read("g.csv") == cnb.load("run.cnb").graph and not Path("g.dagitty").exists()


def test_nothing_for_sharing_names_a_rare_label():
    rare = ["Huntington", "Huntington?", "HUNTINGTON", "Flu's", "Flu's"]
    table = base(300).assign(illness=[*rare, *np.resize(["Flu", "Cold", "Flus"], 295)])
    table.index = [f"Ms Huntington {row}" for row in range(300)]
    for options in {}, {"categorical": "illness"}, {"case_sensitive": False}:
        result = cnb.pc(table, **options)
        page = result.to_html("report.html").read_text("utf-8")
        for shown in repr(result), result._repr_html_(), result.columns.to_csv(), page:
            assert not any(label in shown.lower() for label in ("huntington", "flu's", "flu&#x27;s"))
        assert noted(result, "'illness'", "looks like 'Flus'") and "Cold" in result.columns.levels["illness"]


def test_nor_does_a_note_that_the_first_release_saved():
    result = cnb.pc(base(300).assign(illness=["Flu?", *np.resize(["Flu", "Cold"], 299)]), categorical="illness")
    result.table.notes = ["In 'illness', 'Flu' and 'Flu?' are two labels, but one is rare: a slip?"]
    result.save("run.cnb")
    assert noted(cnb.load("run.cnb"), "'Flu' and a rare label are two labels")


def test_calls_use_one_thread_and_put_the_setting_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def method(run):
        cnb.ci_test(base(50), "a", "b", test=lambda *_: seen.append(threads()) or 0.5)
        seen.append(threads())
        raise ZeroDivisionError

    seen = []
    with threadpool_limits(2, "blas"):
        before = threads()
        with pytest.raises(ZeroDivisionError):
            cnb.discover(base(50), method)
        assert seen == [{1} if before else set()] * 2 and threads() == before


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal_and_is_wiped(terminal, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(sys, "stderr", screen)
    cnb.bootstrap(base(200), 2, method="pc")
    shown = screen.getvalue()
    assert ("steps" in shown and "1 of 2 runs" in shown and shown.endswith("  \r")) if terminal else not shown
