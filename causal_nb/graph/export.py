from causal_nb.graph.graph import Graph
from causal_nb.graph.io import FORMATS, on_one_line
from causal_nb.graph.io.text import edge_line

__all__ = ["FORMATS", "edge_line", "on_one_line"]


def edge_lines(graph: Graph) -> list[str]:
    return graph.lines
