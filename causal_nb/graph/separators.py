from causal_nb.graph.paths import split

__all__ = ["split"]
