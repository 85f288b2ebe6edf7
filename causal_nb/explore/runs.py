"""Explorers of whole runs: CLN-MB's neighbourhoods, two methods side by side, and a file of your own."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets

from causal_nb import api, datasets
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.explore.explorer import Data, Explorer, menu, score, slider
from causal_nb.result import Result
from causal_nb.table import read_table
from causal_nb.views.player import Player

PATIENCE = 60  # seconds, after which a rerun shows what it has
SHARES, LEVELS = [step / 20 for step in range(1, 20)], (0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.2)


def neighbourhoods(
    table: object,
    node: str | None = None,
    *,
    radius: float = 2,
    delta_mi: float = 0.35,
    delta_ci: float = 0.075,
    view: str = "neighbourhood",
    rows: int | None = None,
    truth: object = None,
) -> Explorer:
    """Rerun CLN-MB as its radius, thresholds and rows change, and see one node's neighbourhood, blanket or screen.

    >>> sorted(neighbourhoods(datasets.network("earthquake"), "Burglary").result.blankets["Burglary"])
    ['Alarm', 'Earthquake']
    """
    data, player = Data(table, truth, rows), Player()

    @lru_cache(maxsize=2)
    def run(radius: float, delta_mi: float, delta_ci: float, rows: int) -> Result:
        return api.cln_mb(data.take(rows), delta_mi, delta_ci, radius=radius, progress=False)

    def rerun(node: str, view: str, radius: float, delta_mi: float, delta_ci: float, rows: int) -> str:
        result = run(radius, delta_mi, delta_ci, rows)
        player.show(result, view=view, about=None if view == "screen" else node, truth=data.truth, like=like)
        return score(result, data.truth)

    controls = {
        "radius": slider("radius r", (1, 2, 3, 4), radius),
        "delta_mi": slider("δMI", SHARES, delta_mi),
        "delta_ci": slider("δCI", LEVELS, delta_ci),
        "rows": data.rows,
    }
    first = run(radius, delta_mi, delta_ci, data.rows.value).graph
    like, busiest = data.truth or first, max(first.nodes, key=lambda node: len(first.neighbours(node)))
    views = menu("show", ["neighbourhood", "blanket", "screen"], view)
    return Explorer(
        "neighbourhoods",
        {"node": menu("node", first.nodes, node or busiest), "view": views} | controls,
        [player],
        rerun,
    )


def side_by_side(
    table: object, left: str = "pc", right: str = "discover", *, rows: int | None = None, truth: object = None
) -> Explorer:
    """Two methods on one table, on one layout.

    >>> [player.result.method for player in side_by_side(datasets.network("cancer"), "pc", "cln-mb").players]
    ['pc', 'cln-mb']
    """
    data, players = Data(table, truth, rows), [Player("graph"), Player("graph")]
    able = [name for name, method in catalogue().items() if data.table.kind in method.tables]

    @lru_cache(maxsize=4)
    def run(method: str, rows: int) -> Result:
        return api.discover(data.take(rows), method, progress=False, time_limit=PATIENCE)

    def rerun(left: str, right: str, rows: int) -> str:
        results = [run(left, rows), run(right, rows)]
        for player, result in zip(players, results):
            player.show(result, -1, truth=data.truth, like=like)
        differ = len(set(results[0].graph.edges) ^ set(results[1].graph.edges))
        lines = [f"{result.method}: {score(result, data.truth)}." for result in results]
        return "\n".join([*lines, f"Edges that only one of them has: {differ}."])

    controls = {"left": menu("left", able, left), "right": menu("right", able, right), "rows": data.rows}
    like = data.truth or run(right, data.rows.value).graph
    return Explorer("side by side", controls, players, rerun)


def upload(table: object = None, method: str = "discover") -> Explorer:
    """A button that takes a CSV or Excel file and runs a method on it. Until then it shows `table`, or the penguins.

    The file goes to the kernel, and is kept neither on disk nor in the notebook. `.result` is the latest run.

    >>> upload().result.table.rows
    344
    """
    player, chooser = Player(), widgets.FileUpload(description="Upload a table", layout={"width": "auto"})
    current = {"The example": read_table(datasets.penguins() if table is None else table)}

    def rerun(file: tuple, method: str) -> str:
        if file:
            with TemporaryDirectory() as folder:
                path = Path(folder, Path(file[0]["name"]).name)
                path.write_bytes(file[0]["content"])
                chooser.value = ()  # or the file would be saved with the notebook's widgets
                read = read_table(path)
            current.clear()
            current[file[0]["name"]] = read
        ((name, read),) = current.items()
        result = api.discover(read, method, progress=False, time_limit=PATIENCE)
        player.show(result, -1)
        return "\n".join([f"{name}: {result.summary}.", *result.notes])

    return Explorer("upload", {"file": chooser, "method": menu("method", catalogue(), method)}, [player], rerun)
