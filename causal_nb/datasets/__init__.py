"""Example networks and tables, and simulators whose true graph is known. `credits()` says whose data they are."""

from causal_nb.datasets.bif import read_bif
from causal_nb.datasets.bundled import (
    NETWORKS,
    credits,
    light_tunnel,
    light_tunnel_graph,
    network,
    penguins,
    sachs,
    sachs_graph,
)
from causal_nb.datasets.networks import Network
from causal_nb.datasets.simulators import random_dag, simulate, three_variables
from causal_nb.datasets.tiled import read_tiled, tile

__all__ = [
    "NETWORKS",
    "Network",
    "credits",
    "light_tunnel",
    "light_tunnel_graph",
    "network",
    "penguins",
    "random_dag",
    "read_bif",
    "read_tiled",
    "sachs",
    "sachs_graph",
    "simulate",
    "three_variables",
    "tile",
]
