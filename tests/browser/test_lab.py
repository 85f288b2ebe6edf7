"""The player and the explorers in a live JupyterLab."""

import json
import runpy

import pytest
from driving import expect, inside, open_page

import causal_nb as cnb

SETUP = """import ipywidgets, causal_nb as cnb
quake = cnb.datasets.network("earthquake")
table = quake.sample(5000).rename(columns={"MaryCalls": "$a_b^$ <b>x</b>"})
result = cnb.pc(table)"""
# The bytes that a button offers to save. Playwright sees no download in Firefox, so they are read from the link.
DOWNLOAD = """(button) => new Promise((done) => {
  HTMLAnchorElement.prototype.click = async function () { done([...(await (await fetch(this.href)).bytes())]) };
  button.click() })"""
CELLS = {
    "first": "first = result.play()\nfirst",
    "second": "second = result.play()\nsecond",
    "linked": "box = ipywidgets.IntText()\nipywidgets.link((second, 'step'), (box, 'value'))\nbox",
    "plot": "result.plot()",
    "why": "result.why('Alarm', '$a_b^$ <b>x</b>')",
    "neighbourhoods": "cnb.explore.neighbourhoods(quake, 'Burglary')",
    "separation": "cnb.explore.d_separation(quake, 'Burglary', 'Earthquake')",
    "test": "cnb.explore.ci_test(cnb.datasets.penguins(), 'bill_length_mm', 'bill_depth_mm', ['species'])",
    "upload": "bench = cnb.explore.upload(table)\nbench",
    "refusal": "cnb.discover(table, 'no such method')",
}


@pytest.fixture(scope="module")
def notebook(browser, lab):
    page = open_page(browser)
    lab.run(page, lab.write("player.ipynb", SETUP, *CELLS.values()))
    expect(page.locator(".player")).to_have_count(6)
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
    notebook.wait_for_function("document.fullscreenElement?.clientWidth >= 1280")
    notebook.keyboard.press("f")
    notebook.wait_for_function("!document.fullscreenElement")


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
    expect(first.locator(".why > ul li")).to_contain_text([line.text for line in why.lines])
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


def test_quick_changes_leave_an_explorer_on_its_own_step(notebook):
    explorer = cell(notebook, "neighbourhoods")
    for key in ["ArrowRight", "ArrowRight", "ArrowLeft", "ArrowRight", "ArrowRight"]:
        explorer.locator(".noUi-handle").first.press(key, delay=40)
    expect(explorer.get_by_role("status")).not_to_have_text("Working…")
    radius = explorer.locator(".widget-readout").first.inner_text()
    expect(explorer.locator(".sentence")).to_contain_text(f"Within {radius} steps of Burglary")


def test_the_test_explorer_shows_its_whole_axis_and_a_refusal_has_no_traceback(notebook):
    explorer = cell(notebook, "test")
    for part in explorer.locator(".cloud, .null").all():
        assert inside(part, explorer.locator(".player"))
    assert explorer.locator(".evidence .scroll").evaluate("part => part.scrollHeight <= part.clientHeight + 1")
    refusal = cell(notebook, "refusal").locator(".jp-OutputArea").inner_text()
    assert refusal.startswith("DataError: There is no method") and refusal.count("\n") < 3


def upload(notebook, path):
    """Playwright cannot see Firefox's file dialog, so the click that would open it is caught instead."""
    chooser = cell(notebook, "upload").locator("input[type=file]")
    chooser.evaluate("input => { input.title = ''; input.onclick = () => ((input.title = 'opened'), false) }")
    cell(notebook, "upload").get_by_text("Upload a table").click()
    expect(chooser).to_have_attribute("title", "opened")
    chooser.set_input_files(path)


def test_the_workbench_takes_a_large_file_and_refuses_a_damaged_one(notebook, tmp_path):
    bench = cell(notebook, "upload")
    table = cnb.datasets.simulate([("dose", "effect")]).sample(3000).assign(remark="x" * 4000)
    table.to_csv(tmp_path / "large.csv", index=False)
    assert (tmp_path / "large.csv").stat().st_size > 11e6
    upload(notebook, tmp_path / "large.csv")
    expect(bench.locator(".canvas .node title")).to_have_text(["dose", "effect"])
    (tmp_path / "damaged.xlsx").write_bytes(b"PK\x03\x04 and no more")
    upload(notebook, tmp_path / "damaged.xlsx")
    expect(bench.get_by_role("status")).to_contain_text("damaged.xlsx")
    expect(bench.locator(".player")).to_be_hidden()
    expect(bench.get_by_text("Download")).to_be_hidden()


def test_the_workbench_asks_what_a_file_leaves_open(notebook, tmp_path):
    (tmp_path / "commas.csv").write_text(
        "x\ty\n" + "".join(f"{n * 5 % 11 + 1},234\t{n * n % 7 + 1},567\n" for n in range(1, 40))
    )
    upload(notebook, tmp_path / "commas.csv")
    cell(notebook, "upload").get_by_text("The decimal mark is a comma").click()
    expect(cell(notebook, "upload").locator(".canvas .node title")).to_have_text(["x", "y"])


def test_the_workbench_finishes_an_analysis_with_no_code(notebook, tmp_path, monkeypatch):
    bench, table = cell(notebook, "upload"), cnb.datasets.simulate([("a", "b"), ("b", "c"), ("c", "d")]).sample(500)
    table.assign(e=table["d"][::-1].to_numpy()).to_csv(tmp_path / "chain.csv", index=False)
    upload(notebook, tmp_path / "chain.csv")
    bench.get_by_label("Kind of e", exact=True).select_option(label="leave it out")
    expect(bench.locator(".canvas .node title")).to_have_text(list("abcd"))
    bench.get_by_label("Time of a", exact=True).select_option(label="nothing here causes it")
    expect(bench.locator('[data-edge="a → b"]')).to_have_count(1)
    for name in "cd":
        bench.locator(f'.canvas [data-name="{name}"]').click()
    bench.locator(".say").get_by_text("c → d").click()
    expect(bench.locator(".why")).to_contain_text("order of time c is the cause")
    bench.get_by_label("Outcome").select_option("b")
    bench.get_by_text("Estimate", exact=True).click()
    expect(bench.locator(".cnb-form summary").last).to_contain_text("b")
    for words, name in [("Report", "page.html"), ("Saved run", "run.cnb"), ("Python", "analysis.py")]:
        (tmp_path / name).write_bytes(bytes(bench.get_by_role("button", name=words, exact=True).evaluate(DOWNLOAD)))
    monkeypatch.chdir(tmp_path)
    saved, again = cnb.load("run.cnb"), runpy.run_path("analysis.py")["result"]
    assert (saved.graph, saved.knowledge) == (again.graph, again.knowledge)
    assert again.knowledge == cnb.Knowledge(required=[("c", "d")], exogenous=["a"])
    assert str(again.effects[0]).splitlines()[0] in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_saved_notebook_keeps_only_stills_of_the_latest_state(notebook, lab):
    expect(cell(notebook, "upload").get_by_role("status")).not_to_have_text("Working…")
    shown = cell(notebook, "upload").locator(".where").inner_text()
    outputs = "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap((cell) => cell.outputs)"
    notebook.wait_for_function(f"(words) => JSON.stringify({outputs}).includes(`Picture: ${{words}}`)", arg=shown)
    lab.command(notebook, "docmanager:save")
    saved = json.loads((lab.folder / "player.ipynb").read_text(encoding="utf-8"))["cells"]
    assert ["image/png" in output["data"] for output in saved[1]["outputs"]] == [False, False, True]
    assert len(json.dumps(saved[1])) < 40_000
    assert shown in "".join(saved[1 + list(CELLS).index("upload")]["outputs"][-1]["data"]["text/plain"])
    assert notebook.problems == []
    assert [url for url in notebook.requests if not url.startswith((lab.url, "data:", "blob:"))] == []


def test_a_reloaded_page_plays_on_and_a_restarted_kernel_leaves_the_still(page, lab):
    def only_the_still():
        expect(page.locator(".jp-OutputArea img")).to_be_visible()
        expect(page.get_by_text("Run the cell")).to_be_visible()
        expect(page.locator(".player")).to_be_hidden()
        expect(page.get_by_text("Error displaying widget")).to_be_hidden()

    lab.run(page, lab.write("again.ipynb", SETUP, "result.play(5)"))
    expect(page.locator(".player")).to_have_attribute("data-step", "5")
    lab.command(page, "docmanager:save")
    lab.open(page, "again.ipynb")
    expect(page.locator(".player .counts")).to_be_visible()
    page.evaluate("async () => { await jupyterapp.shell.currentWidget.sessionContext.restartKernel() }")
    only_the_still()
    lab.open(page, "again.ipynb")
    expect(page.get_by_text("Error displaying widget")).to_have_count(1)
    only_the_still()
