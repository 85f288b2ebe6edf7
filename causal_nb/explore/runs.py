"""Explorers of whole runs: CLN-MB's neighbourhoods, two methods side by side, and what a hidden cause does."""

from functools import lru_cache

from causal_nb import api, datasets
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.events import listing
from causal_nb.explore.explorer import PATIENCE, Data, Explorer, menu, score, slider
from causal_nb.metrics import graph_of
from causal_nb.result import Result
from causal_nb.views.player import Player

NOBODY = "(nothing)"
HEART = [("diet", "cholesterol"), ("genes", "cholesterol"), ("genes", "pressure"), ("salt", "pressure")]
HEART += [("pressure", "stroke")]
SHARES, LEVELS = [step / 20 for step in range(1, 20)], (0.001, 0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.2)


def neighbourhoods(
    table: object,
    node: str | None = None,
    *,
    radius: float | None = 2,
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
        return api.cln_mb(data.take(rows), delta_mi, delta_ci, radius=radius or None, progress=False)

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
    first = run(radius or 0, delta_mi, delta_ci, data.rows.value).graph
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


def hidden_cause(graph: object = None, hide: str | None = None, *, rows: int = 2000, seed: int = 0) -> Explorer:
    """Hide one node of a small network, and see the default's graph beside the one that allows for hidden causes.

    `graph` is a network, or a DAG to simulate. At first the node with the most effects is hidden.

    >>> hidden_cause().players[1].result.graph.link("cholesterol", "pressure")
    '<->'
    """
    truth, players = graph_of(HEART if graph is None else graph), [Player("graph"), Player("graph")]

    def rerun(hide: str, rows: int, seed: int) -> str:
        network = graph if isinstance(graph, datasets.Network) else datasets.simulate(truth, seed=seed)
        table = network.sample(rows, seed).drop(columns=hide, errors="ignore")
        for player, hidden in zip(players, (False, True)):
            player.show(api.discover(table, hidden=hidden, progress=False, time_limit=PATIENCE), -1, like=truth)
        sides = "The left graph assumes that no cause is hidden, and the right one allows for that."
        if hide == NOBODY:
            return sides
        causes, effects = listing(truth.parents(hide)), listing(truth.children(hide))
        return f"Neither run sees {hide}, which in truth is caused by {causes} and causes {effects}. {sides}"

    busiest = max(truth.nodes, key=lambda node: len(truth.children(node)))
    controls = {
        "hide": menu("hide", [NOBODY, *truth.nodes], hide or busiest),
        "rows": slider("rows", (200, 500, 1000, 2000, 5000, 20_000), rows),
        "seed": slider("seed", range(10), seed),
    }
    return Explorer("hidden cause", controls, players, rerun)
