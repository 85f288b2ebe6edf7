from causal_nb.graph.equivalence import cliques, complete

__all__ = ["cliques", "complete"]
