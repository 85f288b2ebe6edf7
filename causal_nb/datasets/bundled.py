"""The data that ship with the package."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from causal_nb.datasets.bif import read_bif
from causal_nb.datasets.networks import Equation, Network
from causal_nb.errors import known
from causal_nb.graph import Graph

FOLDER = Path(__file__).parent / "data"
NETWORKS = ("alarm", "asia", "cancer", "child", "earthquake", "ecoli70", "insurance", "sachs", "survey")
OBSERVATIONAL_ROWS = 853


def network(name: str) -> Network:
    """A published network: ecoli70 is linear Gaussian, and the others are categorical.

    >>> network("alarm")
    Network('alarm': 37 nodes, 46 arrows)
    """
    name = known(str(name).lower(), NETWORKS, "network")
    if name != "ecoli70":
        return read_bif(FOLDER / f"{name}.bif.gz")
    nodes = json.loads((FOLDER / "ecoli70.json").read_text(encoding="utf-8"))["cpds"]
    return Network(name, {node: _linear(**facts) for node, facts in nodes.items()})


def _linear(parents: list[str], coefficients: dict[str, list[float]], variance: list[float]) -> Equation:
    effects = tuple(partial(np.multiply, coefficients[parent][0]) for parent in parents)
    mean, spread = coefficients["(Intercept)"][0], variance[0] ** 0.5
    return Equation(tuple(parents), effects, lambda rng, rows: rng.normal(mean, spread, rows))


def penguins() -> pd.DataFrame:
    """344 penguins of the Palmer Archipelago: text and numbers, some cells missing, and no known true graph."""
    return pd.read_csv(FOLDER / "penguins.csv")


def sachs(observational: bool = True) -> pd.DataFrame:
    """11 signalling molecules in single cells (Sachs et al. 2005): the 853 observational rows, or all nine
    experimental conditions stacked. The values are raw and strongly skewed.
    """
    return pd.read_csv(FOLDER / "sachs.csv", nrows=OBSERVATIONAL_ROWS if observational else None)


def sachs_graph() -> Graph:
    """The 18 accepted arrows between those molecules, which form a DAG."""
    return Graph.read(FOLDER / "sachs_graph.csv")


def light_tunnel() -> pd.DataFrame:
    """10,000 readings of a real device (Gamella, Peters and Bühlmann 2025): a light, two polarisers and six sensors.

    The colours, the polarisers' settings and the small lamps `l_11` to `l_32` were set at random.
    """
    return pd.read_csv(FOLDER / "light_tunnel.csv.gz")


def light_tunnel_graph() -> Graph:
    """The 39 arrows that the device was built to have. The 12 from the small lamps are too weak to see in the rows."""
    return Graph.read(FOLDER / "light_tunnel_graph.csv")


def credits() -> str:
    """Who made each bundled file, and its licence."""
    return (FOLDER / "CREDITS.md").read_text(encoding="utf-8")
