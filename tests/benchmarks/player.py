"""How fast the pictures, the player, the report and the explorers are.

python tests/benchmarks/player.py [python] [browser] [explorers]
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import causal_nb as cnb
from causal_nb.views.layout import lay_out

sys.path.insert(0, str(Path(__file__).parents[1] / "browser"))
from driving import Lab, expect, find_chromium, open_page

OPENED = "() => document.getElementById('player').causalNb?.player && performance.now()"
STEP = """async (steps) => {
  const player = document.getElementById("player").causalNb.player, times = [];
  for (const step of steps) {
    const start = performance.now();
    player.go(step);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    times.push(performance.now() - start);
  }
  return times;
}"""
ANSWER = """async ([cell, key]) => {
  const holder = cell.querySelector(".cnb-live > div").causalNb, before = holder.player, start = performance.now();
  [...cell.querySelectorAll(".noUi-handle")].at(-1).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (holder.player === before) await new Promise((done) => setTimeout(done, 10));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
EXPLORERS = [
    "ci_test(alarm, 'HR', 'BP', ['CO'])",
    "neighbourhoods(alarm)",
    "side_by_side(alarm, 'pc', 'cln-mb')",
    "side_by_side(alarm)",
    "direction()",
    "af()",
]


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def simulated(nodes):
    return cnb.datasets.simulate(cnb.datasets.random_dag(nodes, 2.5)).sample(1000)


def python(folder):
    """CPU seconds, with the libraries already imported. The layout is made once, and the rest share it."""
    cnb.pc(simulated(4)).play().still().png()
    print("| nodes | events | layout | plot | play | to_html | still | report |")
    tables = [cnb.datasets.network(name).sample(5000) for name in ("earthquake", "alarm")]
    for table in [*tables, simulated(200), simulated(1000)]:
        result, path = cnb.cln_mb(table, delta_ci=0.01, progress=False), folder / "report.html"
        calls = [lambda r: lay_out(r.graph), lambda r: r.plot().png(), lambda r: r.play().packed()]
        times = [seconds(call, result) for call in calls] + [seconds(result.to_html, path)]
        sizes = [f"{size / 1000:,.0f} kB" for size in (len(result.plot().png()), path.stat().st_size)]
        print(
            "|",
            " | ".join([str(table.shape[1]), f"{len(result.trace):,}", *(f"{t:.2f} s" for t in times), *sizes]),
            "|",
        )
    rng = np.random.default_rng(0)
    dense = cnb.pc(
        rng.normal(size=(500, 300)) + rng.normal(size=(500, 3)) @ rng.normal(size=(3, 300)), max_tests=60_000
    )
    times = [seconds(lay_out, dense.graph), seconds(lambda: dense.play().packed()), seconds(dense.to_html, path)]
    print(f"A stopped run with {len(dense.graph.edges):,} edges: layout, play and to_html take {np.round(times, 1)} s")
    for method in ("discover", "pc"):
        result = cnb.discover(tables[1], method)
        sizes = [result.to_html(folder / "report.html", rows).stat().st_size / 1e6 for rows in (False, True)]
        print(f"ALARM, 5000 rows, {method}: report {sizes[0]:.2f} MB, or {sizes[1]:.2f} MB with its rows")


def cpu():
    """Milliseconds of CPU used so far by the browser, the server and the kernel together."""
    return 1000 * sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def report(name, times, start):
    """Wall time suffers from whatever else the machine is doing. CPU time, summed over processes, does not."""
    used = (cpu() - start) / len(times)
    print(f"{name}: median {median(times):.0f} ms, slowest tenth {np.quantile(times, 0.9):.0f} ms, CPU {used:.0f} ms")


def browser(folder, page):
    """Offline, until the frame is drawn."""
    result = cnb.pc(simulated(200), 0.07, max_order=2, progress=False)
    address, opening = result.to_html(folder / "report.html").as_uri(), []
    page.goto(address)
    start = cpu()
    for _ in range(5):
        page.reload()
        opening.append(page.wait_for_function(OPENED).json_value())
    report(f"opening {len(result.trace):,} events", opening, start)
    firsts = np.linspace(1, len(result.trace) - 30, 10).astype(int).tolist()
    for name, way in (("forward", 1), ("back", -1)):
        start = cpu()
        times = page.evaluate(STEP, [step for first in firsts for step in range(first, first + 20)][::way])
        report(f"a step {name} at 200 nodes", times, start)


def explorers(folder, page):
    """In JupyterLab, from a key on an explorer's last slider to the frame that shows the new run."""
    with Lab(folder) as lab:
        setup = "import causal_nb as cnb; alarm = cnb.datasets.network('alarm')"
        lab.run(page, lab.write("timing.ipynb", setup, *(f"cnb.explore.{call}" for call in EXPLORERS)))
        expect(page.locator(".player")).to_have_count(len(EXPLORERS) + sum("side" in call for call in EXPLORERS))
        for place, call in enumerate(EXPLORERS, 1):
            cell = page.locator(".jp-Cell").nth(place)
            cell.scroll_into_view_if_needed()
            # Down the rows and back, further than any explorer remembers; or on through the seeds.
            keys = ["ArrowLeft"] * 4 + ["ArrowRight"] * 4 if "alarm" in call else ["ArrowRight"] * 8
            element, start = cell.element_handle(), cpu()
            report(call, [page.evaluate(ANSWER, [element, key]) for key in keys], start)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["python", "browser", "explorers"]
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        if "python" in parts:
            python(Path(name))
        page = open_page(playwright.chromium.launch(executable_path=find_chromium(playwright)))
        for part in (browser, explorers):
            if part.__name__ in parts:
                part(Path(name), page)
