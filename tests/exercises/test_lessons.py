"""The course as text: its exercises, links and stored outputs. nbval compares those outputs with a fresh run."""

import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest
from lessons_running import EXERCISES, LESSONS, NOTEBOOKS, cells, variables

from causal_nb.exercises import Lesson

each_lesson = pytest.mark.parametrize("number", LESSONS)
FIGURE = r"-?\d+(?:\.\d+)?"


def checking(number, name):
    """The last line of an exercise's cell."""
    (source,) = [cell.source for cell in cells(number, "code") if f'lesson.check("{name}"' in cell.source]
    return ast.unparse(ast.parse(source).body[-1])


@pytest.mark.parametrize(("number", "name"), EXERCISES)
def test_an_exercise_waits_for_an_answer_and_passes_its_solution(number, name):
    known, exercise = dict(variables(number)), Lesson(number).exercises[name]
    waiting = eval(checking(number, name), known)
    assert waiting.right is None
    assert exercise["hint"] not in repr(waiting)
    assert re.fullmatch(r"(?s)<div[^>]*><b>Your turn[^<]*</b>((?!<pre).)*<details.*", waiting._repr_html_())
    exec(exercise["solution"], known)
    solved = eval(checking(number, name), known)
    assert solved.right, solved


@each_lesson
def test_every_question_is_asked_once(number):
    code, lesson = "\n".join(cell.source for cell in cells(number, "code")), Lesson(number)
    assert re.findall(r'lesson\.predict\("(.*?)"', code) == list(lesson.predictions) != []
    assert re.findall(r'lesson\.check\("(.*?)"', code) == list(lesson.exercises) != []
    assert "matplotlib" not in code
    for name in lesson.predictions:
        assert lesson.predict(name)._repr_html_().count("✓") == 1


@each_lesson
def test_a_bold_figure_is_in_the_output_above_it(number):
    shown = []
    for cell in cells(number):
        if cell.cell_type == "code":
            texts = [output.get("text") or output.data.get("text/plain", "") for output in cell.outputs]
            shown.append(re.findall(FIGURE, " ".join(texts)))
        else:
            for figure in re.findall(rf"\*\*({FIGURE})\*\*", cell.source):
                assert any(figure in figures for figures in shown[-2:]), f"{figure} in: {cell.source}"


@pytest.mark.parametrize("number", list(LESSONS)[1:])
def test_a_lesson_has_its_maths_and_its_reading(number):
    prose = "\n".join(cell.source for cell in cells(number, "markdown"))
    assert re.search(r"> \*\*In symbols.*\n>\n> \$\$.+\$\$", prose)
    assert re.search(r"### Read on\n\n- .*\(\d{4}\)", prose)
    assert not re.search(r"h[eo]ld(ing)? (\S+ ){0,4}fixed", prose), "say which is meant: conditioning or intervening"


def test_the_glossary_names_the_lesson_that_explains_each_term():
    glossary = (NOTEBOOKS.parent / "docs" / "glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"^\| \*\*(.+?)\*\*.*\| (\d+) \|$", glossary, re.MULTILINE)
    assert len(entries) == glossary.count("\n| **") > 50
    for term, number in entries:
        assert term.lower() in " ".join(cell.source for cell in cells(int(number), "markdown")).lower(), term


@each_lesson
def test_links_stay_in_the_folder_and_lead_on(number):
    links = re.findall(r"\]\((.*?)\)", "\n".join(cell.source for cell in cells(number, "markdown")))
    names = {path.name for path in NOTEBOOKS.glob("*.ipynb")}
    assert set(links) <= names
    if number:
        assert {LESSONS[near].name for near in (0, number - 1, number + 1) if near in LESSONS} <= set(links)
    else:
        assert set(links) == names - {LESSONS[0].name}


@each_lesson
def test_stored_outputs_are_whole_and_small_and_every_widget_has_a_picture(number):
    notebook, code = nbformat.read(LESSONS[number], 4), cells(number, "code")
    nbformat.validate(notebook)
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert "widgets" not in notebook.metadata
    assert LESSONS[number].stat().st_size < 300_000
    kinds = [" ".join(output.get("data", [output.get("name", "error")])) for cell in code for output in cell.outputs]
    assert not {"error", "stderr"} & set(kinds)
    assert any("image/png" in kind for kind in kinds)
    for cell in code:
        shown = " ".join(kind for output in cell.outputs for kind in output.get("data", []))
        assert "image/png" in shown or "widget" not in shown


def test_nbval_catches_a_wrong_result(tmp_path):
    """The kernel starts with a G² test that is a tenth too sure of itself."""
    (startup := tmp_path / "profile_default" / "startup").mkdir(parents=True)
    (startup / "fault.py").write_text(
        "from causal_nb.stats.independence import g2\nright = g2.chdtrc\ng2.chdtrc = lambda df, g: right(df, 1.1 * g)"
    )
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider", LESSONS[0]]
    ran = subprocess.run(command, env=os.environ | {"IPYTHONDIR": str(tmp_path)}, capture_output=True, encoding="utf-8")
    assert "Cell outputs differ" in ran.stdout
    assert "1 failed, 3 passed" in ran.stdout
