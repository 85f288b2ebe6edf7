from causal_nb.graph.graph import ChosenDag

__all__ = ["ChosenDag"]
