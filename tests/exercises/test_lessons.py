"""The course as text: its exercises, links and stored outputs. nbval compares those outputs with a fresh run."""

import ast
import os
import re
import subprocess
import sys

import nbformat
import pytest
from lessons_running import LESSONS, NOTEBOOKS, cells, variables

import causal_nb as cnb
from causal_nb.exercises import Lesson

each_lesson = pytest.mark.parametrize("number", LESSONS)
EXERCISES = [(number, name) for number in LESSONS for name in Lesson(number).exercises]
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


@pytest.mark.parametrize(("number", "name"), EXERCISES)
def test_a_wrong_answer_fails_with_its_own_explanation(number, name):
    lesson = Lesson(number)
    right = lesson.exercises[name].get("answer")
    for wrong in lesson.exercises[name].get("wrong", []):
        if "is" in wrong:
            answer = wrong["is"]
        else:
            answer = [*right, wrong["has"]] if "has" in wrong else [each for each in right if each != wrong["lacks"]]
        feedback = lesson.check(name, answer)
        assert (feedback.right, feedback.says) == (False, wrong["says"])
    for junk in (None, -77, "<b>", ["<b>"], [("x", "y")], float("nan"), {}, len, cnb.datasets.penguins()):
        feedback = lesson.check(name, junk)
        assert feedback.right is False
        assert "<b>" not in feedback._repr_html_().split("</b>", 1)[1]


def stops_at_once(event):
    raise cnb.Stop


@pytest.mark.parametrize(
    ("number", "name", "answer", "complaint"),
    [
        (11, "order", cnb.Knowledge(), "still allows tar → age"),
        (11, "order", cnb.Knowledge(tiers=[["age", "smoking"], ["tar", "cough"]]), "still allows smoking → age"),
        (11, "order", cnb.Knowledge(required=[("age", "smoking"), ("smoking", "tar"), ("tar", "cough")]), "requires"),
        (12, "spread", lambda x, y, given: 0.0, "20 of 20 independent pairs"),
        (12, "spread", lambda x, y, given: 1.0, "only 0 of 20"),
        (12, "spread", lambda x, y, given: 1 / 0, "division by zero"),
        (12, "units", lambda x, y: y.var() - x.var(), "did not say x → y"),
        (12, "units", lambda x, y: 1, "same answer"),
        (12, "stop", lambda event: None, "nothing raised"),
        (12, "stop", stops_at_once, "after 0 removals"),
        (12, "divorce", lambda run: run.connect(), "kept Burglary – Earthquake"),
        (12, "divorce", lambda run: None, "lost the true edge"),
    ],
)
def test_a_judge_says_what_is_wrong(number, name, answer, complaint):
    feedback = Lesson(number).check(name, answer)
    assert feedback.right is False
    assert complaint in feedback.says


def test_an_answer_of_the_wrong_shape_is_told_the_right_one():
    assert "a list of arrows" in Lesson(8).check("danger", ("s", "t")).says
    assert "one number" in Lesson(8).check("rounds", "4").says
    assert "sucA should not be there, and 3 still to find" in Lesson(5).check("find", ["TPR", "sucA"]).says
    assert Lesson(1).check("pills", " b").right


def test_a_teacher_can_bring_questions(tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        '[exercise.sum]\nanswer = 4\notherwise = "Count."\nhint = "2 + 2"\nsolution = "answer = 4"\nwhy = "It is."'
    )
    assert repr(Lesson(path).check("sum", 5)) == "✗ Not yet. 5 is too high. Count."
    with pytest.raises(cnb.DataError, match="Did you mean 'sum'"):
        Lesson(path).check("summ", 4)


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
            texts = [output.get("text") or output.data["text/plain"] for output in cell.outputs]
            shown.append(re.findall(FIGURE, " ".join(texts)))
        else:
            for figure in re.findall(rf"\*\*({FIGURE})\*\*", cell.source):
                assert any(figure in figures for figures in shown[-2:]), f"{figure} in: {cell.source}"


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
    assert all("image/png" in kinds[at + 1] for at, kind in enumerate(kinds) if "widget" in kind)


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
