"""All that a person waits for besides the search: each feature, as a function, as a command and in the browser.

python tests/benchmarks/interfaces.py [functions] [commands] [reports] [notebook] [SEED]

It needs psutil and Chromium. Times are processor seconds, summed over the browser, the server and the kernel.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import sync_playwright

import causal_nb as cnb
from causal_nb.graph.io import FORMATS
from causal_nb.views import layout

sys.path.insert(0, str(Path(__file__).parents[1] / "browser"))
from driving import PLAYER, Lab, expect, find_chromium, node, open_page

SEED = int(next(filter(str.isdigit, sys.argv), 0))
CASES = {  # columns, rows, and the options of `discover`
    "small": (10, 500, {}),
    "medium": (40, 10_000, {}),
    "wide": (200, 2000, {}),
    "tall": (10, 300_000, {}),
    "dense": (16, 3000, {}),
    "hidden": (40, 2000, {"hidden": True}),
    "series": (12, 3000, {"time": "day", "lags": 2}),
}
FUNCTIONS = {
    "print": lambda result, x, y: repr(result),
    "why": lambda result, x, y: repr(result.why(x, y)),
    "edges": lambda result, x, y: result.edges,
    "check": lambda result, x, y: result.check(),
    "adjustment_sets": lambda result, x, y: cnb.adjustment_sets(result, x, y),
    "effect, printed": lambda result, x, y: str(result.effect(x, y)),
    "effect, drawn": lambda result, x, y: result.effect(x, y).plot().png(),
    "every graph file": lambda result, x, y: [export(result.graph, f"graph{ending}") for ending in FORMATS],
    "save, load": lambda result, x, y: (result.save("again.cnb"), cnb.load("again.cnb")),
    "plot": lambda result, x, y: result.plot().png(),
    "play": lambda result, x, y: result.play().packed(),
    "to_html": lambda result, x, y: result.to_html("report.html"),
}
COMMANDS = {
    "why": ["why", "run.cnb", "{x}", "{y}"],
    "show --edges": ["show", "run.cnb", "--edges"],
    "check": ["check", "run.cnb"],
    "effect": ["effect", "run.cnb", "{x}", "{y}"],
    "show -o graph.png": ["show", "run.cnb", "-o", "graph.png"],
    "show -o report.html": ["show", "run.cnb", "-o", "report.html"],
}
EXPLORERS = [
    "ci_test(alarm, 'HR', 'BP', ['CO'])",
    "neighbourhoods(alarm)",
    "side_by_side(alarm)",
    "direction()",
    "af()",
]
DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
STEPS = f"async (first) => {{ for (let at = 0; at < 50; at++) {{ {PLAYER}.go(first + at); await {DRAWN} }} }}"
SHOWN = "[...document.querySelectorAll('.cnb-live > div')].map((holder) => holder.causalNb.player.trace.run).join()"


def table_of(case, missing=0.0):
    """A random model, in which a third of the columns are cut into three labels. A dense one has hidden factors."""
    (columns, rows, options), rng = CASES[case], np.random.default_rng(SEED)
    table = cnb.datasets.simulate(cnb.datasets.random_dag(columns, 3, SEED), "additive", seed=SEED).sample(rows, SEED)
    if case == "dense":
        table += rng.normal(size=(rows, 3)) @ rng.normal(size=(3, columns))
    table = table.ewm(alpha=0.4).mean() if "time" in options else table
    table = table.assign(**{name: pd.qcut(table[name], 3, ["a", "b", "c"]) for name in table.columns[::3]})
    table = table.mask(rng.random(table.shape) < missing)
    return table.assign(day=range(rows)) if "time" in options else table


@cache
def saved(case, missing=0.0):
    """The path of a saved run, and the ends of its longest causal path."""
    result, path = cnb.discover(table_of(case, missing), progress=False, **CASES[case][2]), f"{case}-{missing}.cnb"
    result.save(path)
    if missing:
        return path, *saved(case)[1:]
    ancestry = result.best_guess.ancestry()
    last = list(ancestry)[-1]
    return path, next(name for name in ancestry if name in ancestry[last]), last


def export(graph, path):
    graph.write(path)
    return cnb.Graph.read(path)


def seconds(function, *arguments):
    """Of this process, and of all that it has started."""

    def used():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return time.process_time() + sum(sum(each.cpu_times()[2 * (at == 0) : 4]) for at, each in enumerate(processes))

    start = used()
    function(*arguments)
    return used() - start


def row(name, cells):
    print(
        f"| {name} |", " | ".join(cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells), "|", flush=True
    )


def functions():
    """Each on a run that has just been loaded. The second figure is with 20% of the cells missing."""

    def afresh(function, path, x, y):
        layout._lay_out.cache_clear()
        return seconds(function, cnb.load(path), x, y)

    row("", CASES)
    for name, function in FUNCTIONS.items():
        afresh(function, *saved("small"))  # for its imports
        row(name, [" / ".join(f"{afresh(function, *saved(case, gaps)):.2f}" for gaps in (0.0, 0.2)) for case in CASES])


def commands():
    def run(*arguments):
        return min(seconds(subprocess.check_output, [sys.executable, *arguments]) for _ in range(2))

    for code in "import numpy, pandas, scipy.special, scipy.linalg", "import causal_nb":
        row(code, [run("-c", code)])
    row("", cases := ["small", "medium", "wide"])
    for name, words in COMMANDS.items():
        filled = [[path if w == "run.cnb" else w.format(x=x, y=y) for w in words] for path, x, y in map(saved, cases)]
        row(name, [run("-m", "causal_nb", *arguments) for arguments in filled])


def reports(page):
    def opened(path):
        page.goto(path.resolve().as_uri())
        page.locator(".player").wait_for()
        page.evaluate(DRAWN)

    row("", ["MB", "open", "pick a column", "50 steps"])
    for case in CASES:
        path = (result := cnb.load(saved(case)[0])).to_html(f"{case}.html")
        opening = seconds(opened, path)
        pick = seconds(lambda: (node(page, saved(case)[2]).dispatch_event("click"), page.evaluate(DRAWN)))
        row(case, [path.stat().st_size / 1e6, opening, pick, seconds(page.evaluate, STEPS, len(result.trace) // 2)])


def notebook(page):
    """In JupyterLab, from an action to the frame that shows the new run. These times include the search."""

    def answer(action, *arguments):
        before = page.evaluate(SHOWN)
        action(*arguments)
        page.wait_for_function(f"(before) => {SHOWN} !== before", arg=before, polling=50)
        page.evaluate(DRAWN)

    with Lab(Path.cwd()) as lab:
        setup = "import causal_nb as cnb; alarm = cnb.datasets.network('alarm')"
        lab.run(page, lab.write("timing.ipynb", setup, *(f"cnb.explore.{call}" for call in ["upload()", *EXPLORERS])))
        expect(page.locator(".player")).to_have_count(len(EXPLORERS) + 2)
        bench, *explorers = page.locator(".jp-Cell").all()[1 : 2 + len(EXPLORERS)]
        for call, cell in zip(EXPLORERS, explorers):
            key, slider = "ArrowLeft" if "alarm" in call else "ArrowRight", cell.locator(".noUi-handle").last
            row(call, [np.median([seconds(answer, slider.press, key) for _ in range(4)])])
        row("workbench", ["MB", "read and search alone", "upload", "a time order", "an effect"])
        large = pd.concat([table_of("tall")] * 5).sample(frac=1, random_state=SEED)
        for case, table in ("small", table_of("small")), ("medium", table_of("medium")), ("1.5 million rows", large):
            table.to_csv(path := Path(f"{case}.csv"), index=False)
            cause, estimate = table.columns[1], bench.get_by_text("Estimate", exact=True)
            actions = [
                (bench.locator("input[type=file]").set_input_files, path),
                (bench.get_by_label(f"Time of {cause}", exact=True).select_option, "nothing here causes it"),
                (lambda: (bench.get_by_label("Cause", exact=True).select_option(cause), estimate.click()),),
            ]
            alone = seconds(cnb.discover, path)
            row(case, [path.stat().st_size / 1e6, alone, *(seconds(answer, *action) for action in actions)])


if __name__ == "__main__":
    wanted = [part for part in (functions, commands, reports, notebook) if part.__name__ in sys.argv]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in wanted or (functions, commands, reports, notebook):
            if part in (functions, commands):
                part()
                continue
            with sync_playwright() as playwright:
                part(open_page(playwright.chromium.launch(executable_path=find_chromium(playwright))))
