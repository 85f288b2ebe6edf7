"""Graphs that allow for hidden causes, and the ways between them.

A DAG with hidden nodes shows its measured nodes as a maximal ancestral graph (MAG), in which a → b says that a is an
ancestor of b, and a ↔ b that neither is. A partial ancestral graph (PAG) has a circle where equivalent MAGs differ.
"""

from itertools import combinations

from causal_nb.errors import DataError
from causal_nb.graph.graph import Graph, orient_by_sinks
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
    """The MAG of a graph of → and ↔. Two measured nodes are adjacent unless their measured ancestors separate them.

    >>> print(maximal_ancestral_graph(Graph(directed=["ab", "ub", "uc", "dc"], hidden="u")))
    a -> b
    b <-> c
    d -> c
    """
    above = {node: found - dag.hidden for node, found in dag.ancestry().items() if node not in dag.hidden}
    return Graph(
        above,
        marked=[
            (a, "->" if a in above[b] else "<-" if b in above[a] else "<->", b)
            for a, b in combinations(above, 2)
            if dag.adjacent(a, b) or not separated(dag, a, b, (above[a] | above[b]) - {a, b})
        ],
    )


def without_circles(pag: Graph) -> Graph:
    """The PAG with no more hidden causes than it must have: a o→ b becomes a → b, and a o–o b undirected."""
    links = {"o->": "->", "o-o": "--", "o--": "<-"}
    return Graph(pag.nodes, marked=[(a, links.get(link, link), b) for a, link, b in pag.marked], hidden=pag.hidden)


def member_of_pag(pag: Graph) -> Graph:
    """One MAG that the PAG stands for (Zhang 2008, theorem 2)."""
    return orient_by_sinks(without_circles(pag))[0]


def visible(graph: Graph, a: str, b: str) -> bool:
    """Whether a → b is sure to hide no common cause of a and b (Zhang, JMLR 2008). Outside a PAG, any arrow is.

    It is when some node that is not adjacent to b points into a, directly or through colliders that are b's parents.
    """
    if not graph.has_arrow(a, b) or not graph.is_pag:
        return graph.has_arrow(a, b)
    colliders = [a]
    for node in colliders:
        for other in graph.neighbours(node):
            if graph.mark(other, node) == "arrow" and other not in (b, *colliders, *graph.hidden):
                if not graph.adjacent(other, b):
                    return True
                if graph.link(other, node) == "<->" and graph.has_arrow(other, b):
                    colliders.append(other)
    return False
