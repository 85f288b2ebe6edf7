"""The progress line in a live JupyterLab."""

from driving import expect

SLOW = """import os, time, causal_nb as cnb
cnb.views.progress.PATIENCE = cnb.views.progress.REFRESH = 0

def held(run):
    with run.stage(cnb.Stage("held", "Held", "Waits for the test.")):
        while not os.path.exists("go"):
            run.tick()
            time.sleep(0.05)

result = cnb.discover(cnb.datasets.penguins(), held)"""


def test_progress_shows_and_then_leaves_no_band(page, lab):
    lab.open(page, lab.write("progress.ipynb", SLOW, "'finished'"))
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    first, second = (page.locator(".jp-OutputArea").nth(at) for at in range(2))
    expect(first).to_contain_text("Held: 1 steps")
    (lab.folder / "go").touch()
    expect(second).to_contain_text("finished")
    expect(first).to_be_hidden()
    expect(first.locator("[data-mime-type$=stderr]")).to_have_count(0)
