"""The player and the explorers in a live JupyterLab."""

import json

import pytest
from driving import expect, open_page

import causal_nb as cnb

SETUP = """import ipywidgets, causal_nb as cnb
quake = cnb.datasets.network("earthquake")
table = quake.sample(5000).rename(columns={"MaryCalls": "$a_b^$ <b>x</b>"})
result = cnb.pc(table)"""
CELLS = {
    "first": "first = result.play()\nfirst",
    "second": "second = result.play()\nsecond",
    "linked": "box = ipywidgets.IntText()\nipywidgets.link((second, 'step'), (box, 'value'))\nbox",
    "plot": "result.plot()",
    "why": "result.why('Alarm', '$a_b^$ <b>x</b>')",
    "neighbourhoods": "cnb.explore.neighbourhoods(quake, 'Burglary')",
    "separation": "cnb.explore.d_separation(quake, 'Burglary', 'Earthquake')",
    "upload": "cnb.explore.upload(table)",
}


@pytest.fixture(scope="module")
def notebook(browser, lab):
    page = open_page(browser)
    lab.run(page, lab.write("player.ipynb", SETUP, *CELLS.values()))
    expect(page.locator(".player")).to_have_count(5)
    yield page
    page.context.close()


@pytest.fixture(scope="module")
def result():
    return cnb.pc(cnb.datasets.network("earthquake").sample(5000).rename(columns={"MaryCalls": "$a_b^$ <b>x</b>"}))


def cell(notebook, name):
    return notebook.locator(".jp-Cell").nth(1 + list(CELLS).index(name))


def test_two_players_step_apart_and_keep_their_keys(notebook, result):
    first, second = (cell(notebook, name).locator(".player") for name in ("first", "second"))
    first.get_by_label("First step").click()
    for key in ["ArrowRight"] * 4 + ["ArrowLeft", "d", "d", "b"]:  # JupyterLab would delete and add cells
        notebook.keyboard.press(key)
    expect(first.locator(".sentence")).to_have_text(str(result.trace[3]))
    expect(first.locator(".counts")).to_be_visible()
    expect(second).not_to_have_attribute("data-step", "3")
    expect(notebook.locator(".jp-Cell")).to_have_count(1 + len(CELLS))


def test_a_player_fills_the_screen_and_comes_back(notebook):
    first = cell(notebook, "first").locator(".player")
    first.get_by_label("Full screen").click()
    expect(first).to_have_css("width", "1280px")
    notebook.keyboard.press("f")
    expect(first).not_to_have_css("width", "1280px")


def test_the_step_links_both_ways(notebook):
    second, box = cell(notebook, "second").locator(".player"), cell(notebook, "linked").locator("input")
    box.fill("7")
    box.press("Enter")
    expect(second).to_have_attribute("data-step", "7")
    second.get_by_label("Step forward").click()
    expect(box).to_have_value("8")


def test_why_comes_from_the_kernel_with_names_as_they_are(notebook, result):
    first, why = cell(notebook, "first"), result.why("Alarm", "$a_b^$ <b>x</b>")
    for name in ("Alarm", "$a_b^$ <b>x</b>"):
        first.locator(f'.canvas [data-name="{name}"]').click()
    expect(first.locator(".why li")).to_contain_text([line.text for line in why.lines])
    expect(cell(notebook, "why").locator(".jp-OutputArea")).to_contain_text(why.headline)
    expect(notebook.locator("mjx-container")).to_have_count(0)


def test_a_still_shows_once_and_hides_behind_a_live_player(notebook):
    expect(cell(notebook, "plot").locator("img")).to_have_count(1)
    expect(cell(notebook, "plot").locator("img")).to_be_visible()
    for name in ("first", "separation"):
        expect(cell(notebook, name).locator("img")).to_have_count(1)
        expect(cell(notebook, name).locator("img")).to_be_hidden()


def test_a_slider_reruns(notebook):
    explorer = cell(notebook, "neighbourhoods")
    expect(explorer.locator(".sentence")).to_contain_text("Within 2 steps of Burglary")
    explorer.locator(".noUi-handle").first.press("ArrowLeft")
    expect(explorer.locator(".sentence")).to_contain_text("Within 1 step")
    expect(explorer.locator(".canvas .far")).to_have_count(0)


def test_a_click_on_a_collider_opens_its_path(notebook):
    explorer = cell(notebook, "separation")
    for verdict in ("dependent", "independent"):
        explorer.locator('.canvas [data-name="Alarm"]').click()
        expect(explorer.locator(".verdict .pill")).to_have_text(verdict)


def test_an_upload_runs_and_the_saved_notebook_keeps_only_stills(notebook, lab, tmp_path):
    table = cnb.datasets.simulate([("dose", "effect")], "non-gaussian").sample(300)
    table.to_csv(tmp_path / "mine.csv", index=False)
    with notebook.expect_file_chooser() as chooser:
        cell(notebook, "upload").get_by_text("Upload a table").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    expect(cell(notebook, "upload").locator(".canvas .node title")).to_have_text(["dose", "effect"])
    expect(cell(notebook, "upload").get_by_text("Upload a table (0)")).to_be_visible()
    lab.command(notebook, "docmanager:save")
    saved = json.loads((lab.folder / "player.ipynb").read_text(encoding="utf-8"))
    assert ["image/png" in output["data"] for output in saved["cells"][1]["outputs"]] == [False, True]
    assert len(json.dumps(saved["cells"][1])) < 40_000
    assert notebook.problems == []
    assert [url for url in notebook.requests if not url.startswith((lab.url, "data:", "blob:"))] == []


def test_a_reloaded_page_plays_on_and_a_restarted_kernel_leaves_the_still(page, lab):
    lab.run(page, lab.write("again.ipynb", SETUP, "result.play(5)"))
    expect(page.locator(".player")).to_have_attribute("data-step", "5")
    lab.command(page, "docmanager:save")
    lab.open(page, "again.ipynb")
    expect(page.locator(".player .counts")).to_be_visible()
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.shutdown() }")
    lab.open(page, "again.ipynb")
    expect(page.locator(".jp-OutputArea img")).to_be_visible()
