"""matplotlib pictures of a graph, of any step and of each view. Importing this package loads matplotlib."""

from causal_nb.views.stills.graph import plot_beside, plot_graph
from causal_nb.views.stills.paper import Still
from causal_nb.views.stills.step import plot_evidence, plot_step

__all__ = ["Still", "plot_beside", "plot_evidence", "plot_graph", "plot_step"]
