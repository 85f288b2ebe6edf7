"""Explorers of direction: one pair, and AF on a whole graph. Both simulate their data, so the truth is known."""

import numpy as np
import pandas as pd

from causal_nb import api, questions
from causal_nb.datasets import simulate
from causal_nb.datasets.simulators import NOISES
from causal_nb.explore.explorer import Explorer, menu, score, slider
from causal_nb.graph import Graph
from causal_nb.metrics import graph_of
from causal_nb.result import Result
from causal_nb.stats.directions import DIRECTIONS
from causal_nb.views.player import Player

MECHANISMS = {
    "linear": lambda x, noise: x + noise,
    "cubic": lambda x, noise: (x + x**3) / 3 + noise,
    "sine": lambda x, noise: 1.5 * np.sin(2 * x) + noise,
    "saturating": lambda x, noise: 1.5 * np.tanh(2 * x) + noise,
    "post-nonlinear": lambda x, noise: np.tanh((x + x**3) / 6 + noise / 2),
    "multiplicative": lambda x, noise: x + (0.3 + np.abs(x)) * noise,
}
MODELS = ("non-gaussian", "additive", "linear")
ROWS, SEEDS = (50, 100, 200, 500, 1000, 2000), range(10)
DIAMOND = [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d"), ("d", "e"), ("f", "c")]


def direction(
    mechanism: str = "cubic", noise: str = "uniform", method: str = "anm-hsic", *, rows: int = 500, seed: int = 0
) -> Explorer:
    """Make y from x by a mechanism and a noise, and see whether a method can tell that x is the cause.

    x has the same kind of distribution as the noise, so "linear" with "gaussian" is the case that no method can tell.

    >>> str(direction("cubic", "uniform").result.trace[0].a)
    'x'
    """
    player = Player("chart", include_rows=True)

    def rerun(mechanism: str, noise: str, method: str, level: float, rows: int, seed: int) -> str:
        rng = np.random.default_rng(seed)
        x = NOISES[noise](rng, rows)
        y = MECHANISMS[mechanism](x, level * NOISES[noise](rng, rows))
        found = questions.direction(pd.Series(x, name="x"), pd.Series(y, name="y"), method)
        player.show(Result(method, Graph(found.table.names), found.trace, found.table), found.step)
        verdict = {True: "is right", False: "is wrong", None: "cannot tell"}[found.forward]
        return f"The truth is x → y. Here {method} {verdict}."

    controls = {
        "mechanism": menu("mechanism", MECHANISMS, mechanism),
        "noise": menu("noise", NOISES, noise),
        "method": menu("method", DIRECTIONS, method),
        "level": slider("noise level", (0.05, 0.1, 0.25, 1, 2), 0.5),
        "rows": slider("rows", ROWS, rows),
        "seed": slider("seed", SEEDS, seed),
    }
    return Explorer("direction", controls, [player], rerun)


def af(
    graph: object = None, model: str = "non-gaussian", method: str = "likelihood", *, rows: int = 500, seed: int = 0
) -> Explorer:
    """Simulate data on a DAG (by default one of six nodes), give AF its skeleton, and watch it peel the roots.

    >>> print(af([("a", "b"), ("b", "c")]).result.graph)
    a -> b
    b -> c
    """
    truth, player = graph_of(DIAMOND if graph is None else graph), Player(include_rows=True)

    def rerun(model: str, method: str, rows: int, seed: int) -> str:
        table = simulate(truth, model, seed=seed).sample(rows, seed)
        result = api.af(table, truth.skeleton(), method, progress=False, keep_redundant=True)
        player.show(result, view="peeling", truth=truth)
        return " ".join([f"{score(result, truth)}.", *result.notes])

    controls = {
        "model": menu("model", MODELS, model),
        "method": menu("method", [name for name, judge in DIRECTIONS.items() if judge.conditional], method),
        "rows": slider("rows", ROWS, rows),
        "seed": slider("seed", SEEDS, seed),
    }
    return Explorer("AF", controls, [player], rerun)
