"""Graphs that allow for hidden causes, and the ways between them.

A DAG with hidden nodes shows its measured nodes as a maximal ancestral graph (MAG), in which a → b says that a is an
ancestor of b, and a ↔ b that neither is. A partial ancestral graph (PAG) has a circle where equivalent MAGs differ.
"""

from itertools import combinations

from causal_nb.errors import DataError
from causal_nb.graph.graph import Graph
from causal_nb.graph.marks import hidden_cause
from causal_nb.graph.separation import separated


def causal_dag(graph: Graph, purpose: str) -> Graph:
    """The graph as a DAG, with a hidden common cause in place of each ↔. Any other graph is refused."""
    if graph.is_pag:
        raise DataError(f"{purpose} needs a DAG, and this graph is a PAG. Give a DAG, and name its hidden nodes.")
    if graph.undirected:
        raise DataError(f"{purpose} needs a DAG, so every edge needs an arrow. Call to_dag() on the graph first.")
    graph.refuse_cycles()
    causes = {hidden_cause(a, b, graph.nodes): (a, b) for a, link, b in graph.marked if link == "<->"}
    dag = graph.with_nodes([*graph.nodes, *causes]).hide(*causes)
    for cause, (a, b) in causes.items():
        dag.remove(a, b)
        dag.orient(cause, a)
        dag.orient(cause, b)
    return dag


def maximal_ancestral_graph(dag: Graph) -> Graph:
    """The MAG over the measured nodes. Two are adjacent unless their measured ancestors separate them.

    >>> print(maximal_ancestral_graph(Graph(directed=["ab", "ub", "uc", "dc"], hidden="u")))
    a -> b
    b <-> c
    d -> c
    """
    above = {node: dag.ancestors(node) - dag.hidden for node in dag.measured}
    return Graph(
        above,
        marked=[
            (a, "->" if a in above[b] else "<-" if b in above[a] else "<->", b)
            for a, b in combinations(above, 2)
            if dag.adjacent(a, b) or not separated(dag, a, b, (above[a] | above[b]) - {a, b})
        ],
    )
