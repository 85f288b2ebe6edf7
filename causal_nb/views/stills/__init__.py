"""matplotlib pictures of a graph, of any step and of each view. Importing this package loads matplotlib."""

from causal_nb.views.stills.paper import Still
from causal_nb.views.stills.plots import plot_any, plot_beside, plot_result
from causal_nb.views.stills.step import plot_evidence, plot_step

__all__ = ["Still", "plot_any", "plot_beside", "plot_evidence", "plot_result", "plot_step"]
