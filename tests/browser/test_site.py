"""The built website in a browser that can reach nothing else. CAUSAL_NB_SITE names its folder.

The tests of JupyterLite need a site that was built with --pyodide.
"""

import os
import re
from ast import literal_eval
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import nbclient
import nbformat
import pytest
from driving import expect, open_page

import causal_nb as cnb

SITE = Path(os.environ.get("CAUSAL_NB_SITE", "")).resolve()
NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
SLOW = 600_000  # milliseconds
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{NOTEBOOK}?.sessionContext?.session?.kernel"
IN_THE_BROWSER = ("/api/drive", "/api/service-worker-heartbeat")  # JupyterLite's service worker answers these
KEEP_GRAPHS = """
import causal_nb

def keeping(*arguments, launch=causal_nb.api.launch, package=causal_nb, str=str):
    result = launch(*arguments)
    if result.method != "cgnn":  # it trains neural networks, which magnify each machine's own rounding
        package.kept.append((result.summary, str(result.graph), str(result.best_guess)))
    return result

causal_nb.kept, causal_nb.api.launch = [], keeping
"""
RUN_CELLS = f"""async (cells) => {{
  const {{ model }} = {NOTEBOOK};
  model.sharedModel.deleteCellRange(0, model.cells.length);
  model.sharedModel.insertCells(0, cells);
  await jupyterapp.commands.execute("notebook:run-all-cells");
  return model.toJSON().cells;
}}"""

pytestmark = pytest.mark.skipif("CAUSAL_NB_SITE" not in os.environ, reason="CAUSAL_NB_SITE names no built site.")
needs_pyodide = pytest.mark.skipif(not (SITE / "lite/static/pyodide").exists(), reason="The site holds no Pyodide.")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    """Below the server's root, as on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{SITE.name}/"
        server.shutdown()


@contextmanager
def visit(browser, address):
    """A page on the site's front. Afterwards it must have sent nothing, and asked elsewhere only for MathJax."""
    page, requests = open_page(browser), []
    page.context.on("request", lambda request: requests.append((request.method, request.url)))
    page.context.route(re.compile(f"^(?!{re.escape(address)})"), lambda route: route.abort())
    page.goto(address)
    with page.context:
        yield page
    allowed = (address, "blob:", "data:", "https://cdn.jsdelivr.net/npm/mathjax@")
    sent = [(method, url) for method, url in requests if not url.endswith(IN_THE_BROWSER)]
    assert [(method, url) for method, url in sent if method != "GET" or not url.startswith(allowed)] == []


@pytest.fixture
def visitor(browser, address):
    with visit(browser, address) as page:
        yield page


@pytest.fixture(scope="module")
def lite(browser, address):
    """The first lesson, opened by its button. Python is slow to start, so all the lessons take turns in this page."""
    with visit(browser, address) as page:
        page.goto(f"{address}notebooks/{NOTEBOOKS[0].stem}.html")
        page.get_by_role("link", name="Run in your browser").first.click()
        page.wait_for_function(f"{KERNEL}?.status === 'idle'", timeout=SLOW)
        assert evaluate(page, KEEP_GRAPHS, "__import__('sys').platform") == "emscripten"
        yield page


def test_every_page_is_in_the_sidebar_and_every_lesson_can_be_run(visitor, address):
    links = set(visitor.locator(".sidebar-tree a").evaluate_all("links => links.map(link => link.href)"))
    sources = [*NOTEBOOKS, *NOTEBOOKS[0].parents[1].glob("docs/*.md")]
    assert links >= {f"{address}{path.parent.name}/{path.stem}.html" for path in sources}
    for path in NOTEBOOKS:
        assert f'index.html?path={path.name}"' in (SITE / "notebooks" / f"{path.stem}.html").read_text(encoding="utf-8")
        assert (SITE / "lite" / "files" / path.name).read_bytes() == path.read_bytes()


def test_the_reference_has_every_public_name(visitor, address):
    visitor.goto(f"{address}website/reference.html")
    ids = visitor.locator("dt[id]").evaluate_all("terms => terms.map(term => term.id)")
    names = {f"{module.__name__}.{name}" for module in (cnb, cnb.datasets, cnb.explore) for name in module.__all__}
    names |= {"causal_nb.Result.why", "causal_nb.Run.ask"}
    assert names - {*ids} <= {"causal_nb.datasets", "causal_nb.datasets.NETWORKS"}


def test_a_lesson_plays_with_no_python(visitor, address):
    visitor.goto(f"{address}notebooks/{NOTEBOOKS[0].stem}.html")
    player = visitor.locator(".player").first
    player.get_by_text("Replay the search").click()
    player.get_by_label("First step").click()
    player.get_by_label("Step forward").click()
    expect(player).to_have_attribute("data-step", "1")
    for name in "Burglary", "Earthquake":
        player.locator(f'.canvas [data-name="{name}"]').click()
    expect(player.locator(".why")).to_contain_text("No edge between Burglary and Earthquake")
    visitor.evaluate("document.body.dataset.theme = 'dark'")
    expect(visitor.locator(".standalone-player").first).to_have_attribute("data-theme", "dark")


def evaluate(page, code, expression):
    """Run code in the page's kernel, outside the notebook, and give the value of an expression."""
    request = {"code": f"{code}\nprint(repr({expression}))", "store_history": False}
    return literal_eval(
        page.evaluate(
            f"""async (request) => {{
              let text = "";
              const future = {KERNEL}.requestExecute(request);
              future.onIOPub = ({{ content }}) => (text += content.text ?? content.evalue ?? "");
              await future.done;
              return text;
            }}""",
            request,
        )
    )


def native_graphs(path, folder):
    notebook = nbformat.read(path, 4)
    first, last = map(nbformat.v4.new_code_cell, (KEEP_GRAPHS, "print(causal_nb.kept)"))
    notebook.cells = [first, *notebook.cells, last]
    cells = nbclient.execute(notebook, cwd=folder).cells
    return literal_eval("".join(output.text for output in cells[-1].outputs))


@needs_pyodide
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_lesson_runs_to_its_end_with_the_native_graphs(path, lite, tmp_path):
    assert evaluate(lite, "%reset -f\nimport causal_nb\ncausal_nb.kept.clear()", "causal_nb.kept") == []
    sources = [{"cell_type": cell.cell_type, "source": cell.source} for cell in nbformat.read(path, 4).cells]
    cells = [cell for cell in lite.evaluate(RUN_CELLS, sources) if cell["cell_type"] == "code"]
    outputs = [output for cell in cells for output in cell["outputs"]]
    assert [output for output in outputs if "evalue" in output or "Warning" in str(output.get("text"))] == []
    assert all(cell["execution_count"] for cell in cells if cell["source"])
    if any("application/vnd.jupyter.widget-view+json" in output.get("data", ()) for output in outputs):
        expect(lite.locator(".player").first).to_be_attached()
    assert evaluate(lite, "import causal_nb", "causal_nb.kept") == native_graphs(path, tmp_path)


@needs_pyodide
def test_a_panel_has_the_native_effect(lite):
    code = """
import causal_nb as cnb
table = cnb.datasets.simulate([("x", "y")]).sample(1200).assign(firm=[row // 30 for row in range(1200)])
table["x"] += table["firm"] % 7
effect = cnb.discover(table, groups="firm", knowledge=cnb.Knowledge(required=[("x", "y")])).effect("x", "y")
"""
    exec(code, native := {})
    assert evaluate(lite, code, "[*map(float, effect.interval)]") == pytest.approx(native["effect"].interval)


@needs_pyodide
def test_a_student_who_comes_back_finds_their_work(lite):
    lite.evaluate(RUN_CELLS, [{"cell_type": "code", "source": "my_answer = 42"}])
    lite.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
    again = lite.context.new_page()
    again.goto(lite.url)
    expect(again.locator(".jp-Cell").first).to_contain_text("my_answer = 42")
    again.close()


@needs_pyodide
@pytest.mark.parametrize("name", ["mine.csv", "mine.xlsx"])
def test_the_workbench_learns_the_native_graph_of_an_upload(name, visitor, tmp_path):
    table = cnb.datasets.simulate([("a", "c"), ("b", "c"), ("c", "d"), ("d", "é")], "non-gaussian").sample(2000)
    table["b"] = table["b"].gt(0).map({True: "yes", False: "no"})
    (table.to_csv if name.endswith("csv") else table.to_excel)(tmp_path / name, index=False)
    visitor.get_by_role("link", name="Analyse your own table").first.click()
    visitor.locator(".player").wait_for(timeout=SLOW)
    visitor.locator(".cnb-form input[type=file]").set_input_files(tmp_path / name)
    expect(visitor.locator(".canvas .node title")).to_have_text(list(table))
    with visitor.expect_download() as download:
        visitor.get_by_role("button", name="Saved run", exact=True).click()
    download.value.save_as(tmp_path / "run.cnb")
    theirs, ours = cnb.load(tmp_path / "run.cnb"), cnb.discover(tmp_path / name)
    assert len(ours.graph.edges) >= 4
    assert (theirs.graph, theirs.best_guess) == (ours.graph, ours.best_guess)
