"""The lessons as a student meets them: in the copied folder in JupyterLab, and exported with no kernel."""

from pathlib import Path

import pytest
from driving import expect
from nbconvert import HTMLExporter

from causal_nb.cli.lessons import copy_lessons

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb"))


def test_a_student_plays_predicts_answers_and_moves_on(lab, page):
    copy_lessons(lab.folder)
    lab.run(page, LESSONS[0].name)
    player = page.locator(".jp-Cell").first.locator(".player")
    player.get_by_text("Replay the search").click()
    player.get_by_label("First step").click()
    player.get_by_label("Step forward").click()
    expect(player.locator(".sentence")).to_contain_text("Start with an edge between every pair")

    reply = page.get_by_text("No arrow leads from John to Mary.")
    expect(reply).to_be_hidden()
    page.locator("summary", has_text="Yes: their calls go together.").click()
    expect(reply).to_be_visible()

    exercise = page.locator(".jp-CodeCell").last
    for answer, feedback in ("20", "You counted each pair twice"), ("10", "Right."):
        expect(exercise.get_by_text("answer = 5 * 4 / 2")).to_be_hidden()
        exercise.locator(".cm-content").fill(f'lesson.check("pairs", {answer})')
        lab.command(page, "notebook:run-cell")
        expect(exercise.locator(".jp-OutputArea")).to_contain_text(feedback)
    exercise.locator("summary").click()
    expect(exercise.get_by_text("answer = 5 * 4 / 2")).to_be_visible()

    page.get_by_role("link", name="2. Chains, forks and colliders").click()
    expect(page.get_by_role("heading", name="The fork: a common cause")).to_be_visible()


@pytest.mark.parametrize("lesson", [LESSONS[2], LESSONS[8]], ids=lambda path: path.stem)
def test_an_exported_lesson_shows_its_pictures_and_hides_its_solutions(lesson, page):
    page.route("**/*", lambda route: route.abort())  # the exported page would fetch MathJax
    page.set_content(HTMLExporter().from_filename(str(lesson))[0])
    pictures = page.locator(".jp-OutputArea img").all()
    assert len(pictures) == lesson.read_text(encoding="utf-8").count('"image/png": "') > 0
    assert all(picture.is_visible() and picture.evaluate("image => image.naturalWidth") for picture in pictures)
    assert [solution.is_visible() for solution in page.locator("details pre").all()] == [False] * 3
