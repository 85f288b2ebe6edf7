"""One DAG for tools that need one, which remembers the arrows that the data did not give."""

from itertools import combinations

from causal_nb.errors import DataError
from causal_nb.graph.equivalence import colliders, extend_to_dag
from causal_nb.graph.export import edge_line
from causal_nb.graph.graph import Graph

CHOSEN = "  (chosen, not learnt)"


class ChosenDag(Graph):
    """A DAG with all of a graph's arrows, and a direction picked for each undirected edge.

    `chosen` lists the picked arrows. `new_colliders` is empty, unless every way to pick them makes a collider that
    the graph does not have: then this DAG is not in the graph's equivalence class.
    """

    def __init__(self, graph: Graph):
        dag = extend_to_dag(graph) or _nearest_dag(graph)
        super().__init__(dag.nodes, dag.directed)
        self.chosen = sorted(dag.directed - graph.directed)
        self.new_colliders = sorted(set(colliders(dag)) - set(colliders(graph)))

    @property
    def lines(self) -> list[str]:
        chosen = set(self.chosen)
        return [edge_line(a, "->", b) + CHOSEN * ((a, b) in chosen) for a, b in sorted(self.directed)]

    @property
    def notes(self) -> list[str]:
        added = ", ".join(f"{x} -> {z} <- {y}" for x, z, y in self.new_colliders)
        return [f"No DAG has exactly the graph's colliders. This one adds {added}."] if added else []

    def __str__(self) -> str:
        return "\n".join(self.lines + self.notes)

    def __repr__(self) -> str:
        outside = f", {len(self.new_colliders)} new colliders" if self.new_colliders else ""
        return f"ChosenDag({len(self.nodes)} nodes, {len(self.directed)} arrows, {len(self.chosen)} chosen{outside})"


def _nearest_dag(graph: Graph) -> Graph:
    """Put last, again and again, the childless node at which that makes the fewest new colliders."""
    dag, rest, waiting = graph.copy(), graph.copy(), graph.nodes[::-1]

    def new_colliders(node: str) -> int:
        apart = (ends for ends in combinations(rest.neighbours(node), 2) if not rest.adjacent(*ends))
        return sum(rest.is_undirected(a, node) or rest.is_undirected(b, node) for a, b in apart)

    while waiting:
        sink = min((node for node in waiting if not rest.children(node)), key=new_colliders, default=None)
        if sink is None:
            looped = ", ".join(repr(node) for node in graph.nodes if node in graph.ancestors(node))
            raise DataError(f"The arrows form a cycle through {looped}, so no DAG has them all. Remove one.")
        for other in rest.neighbours(sink):
            dag.orient(other, sink)
            rest.remove(other, sink)
        waiting.remove(sink)
    return dag
