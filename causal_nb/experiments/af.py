"""The experiments of the AF paper (Chen and Kaptein, arXiv:2305.16904), each beside the figures that it prints."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd

from causal_nb import datasets
from causal_nb.api import discover
from causal_nb.datasets.networks import Equation, Network
from causal_nb.datasets.simulators import NOISES
from causal_nb.graph import Graph, equivalence_class
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import Comparison, compare

# A method's name here, and the paper's mean SHD and its standard deviation over 100 runs.
TABLE_1 = {
    "AF-HSIC": ("af", 0.08, 0.27),
    "BF1": ("bf1", 0.32, 0.63),
    "BF2": ("bf2", 0.08, 0.31),
    "RESIT": ("resit", 0.15, 0.36),
    "BM-HSIC": ("bm-hsic", 0.31, 0.46),
}
TABLE_2 = {"AF-HSIC": 2, "GES": 12.1, "CAM": 8.5, "CGNN": 4.3}
CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda x: x**3 + x,
    lambda x: np.log(x + 10) + x**6,
    lambda x: np.sin(10 * x) + np.exp(3 * x),
)
MOST_NEIGHBOURS = 3
ROWS = 100


def table_1(runs: int = 100) -> pd.DataFrame:
    """Mean SHD on random linear triangles with heavy-tailed noise: 100 rows, the true skeleton, straight-line fits.

    >>> table_1(runs=2).columns.tolist()
    ['paper', 'paper SE', 'ours', 'ours SE']
    """
    found = []
    for seed in range(runs):
        network = datasets.three_variables(seed)
        table, options = network.sample(ROWS, seed + 10**6), {"skeleton": network.graph.edges, "regression": "linear"}
        found.append(
            {name: _errors(table, network.graph, method, **options).shd for name, (method, *_) in TABLE_1.items()}
        )
    shd = pd.DataFrame(found)
    paper = pd.DataFrame([(mean, spread / 10) for _, mean, spread in TABLE_1.values()], TABLE_1, ["paper", "paper SE"])
    return paper.assign(**{"ours": shd.mean(), "ours SE": shd.sem()})


def table_2(logs: bool = False, halves: int = 0, methods: Iterable[str] = TABLE_2) -> pd.DataFrame:
    """SHD on the 853 observational rows of Sachs et al., given the skeleton of the 18 accepted arrows.

    GES cannot be made to keep an edge, so it is only barred from the other pairs. The standard error is the spread
    of the SHD over this many random `halves` of the rows.

    >>> table_2(methods=["GES"])["paper"].tolist()
    [12.1]
    """
    truth, table = datasets.sachs_graph(), datasets.sachs()
    table = np.log(table) if logs else table
    apart = Knowledge(forbidden=[ends for ends in permutations(truth.nodes, 2) if not truth.adjacent(*ends)])
    settings: dict[str, dict[str, Any]] = {
        "AF-HSIC": {"method": "af", "skeleton": truth.edges, "regression": "spline"},
        "GES": {"method": "ges", "knowledge": apart},
        "CAM": {"method": "cam", "skeleton": truth.edges},
        "CGNN": {"method": "cgnn", "skeleton": truth.edges},
    }
    tables, found = [table, *(table.sample(frac=0.5, random_state=seed) for seed in range(halves))], {}
    for name in methods:
        whole, *parts = (_errors(rows, truth, **settings[name]) for rows in tables)
        spread = {"ours SE": pd.Series([part.shd for part in parts]).std()} if halves > 1 else {}
        kinds = {kind: len(getattr(whole, kind)) for kind in ("reversed", "unoriented", "missing")}
        found[name] = {"paper": TABLE_2[name], "ours": whole.shd, **spread, **kinds}
    return pd.DataFrame.from_dict(found, orient="index")


def appendix_c(dags: int = 100, sizes: Iterable[int] = (5, 10), directions: Iterable[str] = ("kcdc",)) -> pd.DataFrame:
    """AF from the true equivalence class of random nonlinear models, on 100 rows. The paper reports no error at all.

    "Edges right" is the share of the class's undirected edges that get their true arrow, and "DAGs right" the share
    of the graphs with no wrong arrow. A class with nothing left to orient counts as a DAG that is right.

    >>> appendix_c(dags=2, sizes=[5]).index.tolist()
    [(5, 'kcdc')]
    """
    found = {}
    for size in sizes:
        networks = [steep_network(size, seed) for seed in range(dags)]
        tables = [network.sample(ROWS, seed + 10**6) for seed, network in enumerate(networks)]
        classes = [equivalence_class(network.graph) for network in networks]
        asked = pd.Series([len(graph.undirected) for graph in classes])
        for direction in directions:
            wrong = pd.Series(
                _errors(table, network.graph, "af", skeleton=graph, direction=direction).shd
                for table, network, graph in zip(tables, networks, classes)
            )
            share = wrong.sum() / asked.sum()
            found[size, direction] = {
                "edges right": 1 - share,
                "edges SE": (wrong - share * asked).sem() / asked.mean(),  # the edges of one DAG are not independent
                "DAGs right": (wrong == 0).mean(),
                "DAGs SE": (wrong == 0).sem(),
            }
    return pd.DataFrame(found).T.rename_axis(["nodes", "direction"])


def steep_network(nodes: int, seed: int = 0) -> Network:
    """Appendix C's model, in which no node has more than three neighbours.

    Two things are ours. The paper gives no density, so each pair with room gets an edge half the time. And each
    parent is standardised before its curve, since the values otherwise overflow within a few generations.

    >>> steep_network(5).sample(100).shape
    (100, 5)
    """
    rng = np.random.default_rng(seed)
    graph = Graph(order := [f"x{place}" for place in rng.permutation(nodes)])
    for cause, effect in rng.permutation(list(combinations(order, 2))).tolist():
        if rng.random() < 0.5 and max(len(graph.neighbours(end)) for end in (cause, effect)) < MOST_NEIGHBOURS:
            graph.orient(cause, effect)

    def equation(parents: list[str]) -> Equation:
        effects = tuple(partial(_of_standardised, CURVES[rng.integers(len(CURVES))]) for _ in parents)
        return Equation(tuple(parents), effects, NOISES["gaussian"])

    return Network("steep curves", {node: equation(graph.parents(node)) for node in graph.nodes})


def _of_standardised(curve: Callable[[np.ndarray], np.ndarray], values: np.ndarray) -> np.ndarray:
    return curve((values - values.mean()) / values.std())


def _errors(table: pd.DataFrame, truth: Graph, method: str, **options: Any) -> Comparison:
    return compare(discover(table, method, progress=False, keep_redundant=True, **options), truth)
