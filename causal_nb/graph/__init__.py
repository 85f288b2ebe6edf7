"""A mixed graph with named nodes, and what follows from its structure alone."""

from causal_nb.graph.equivalence import (
    colliders,
    equivalence_class,
    extend_to_dag,
    meek_claims,
    moral_graph,
    unshielded,
)
from causal_nb.graph.graph import ChosenDag, Graph
from causal_nb.graph.marks import MARKS
from causal_nb.graph.mixed import Pair, pair

__all__ = [
    "MARKS",
    "ChosenDag",
    "Graph",
    "Pair",
    "colliders",
    "equivalence_class",
    "extend_to_dag",
    "meek_claims",
    "moral_graph",
    "pair",
    "unshielded",
]
