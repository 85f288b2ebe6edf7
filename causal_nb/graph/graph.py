"""The graph that every method builds: its copies, the DAG that stands for it, and its files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from os import PathLike
from typing import TYPE_CHECKING

from causal_nb.errors import DataError, known
from causal_nb.graph import io
from causal_nb.graph.marks import Listing
from causal_nb.graph.mixed import MixedGraph, Triple

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd


class Graph(MixedGraph):
    """Named nodes, with at most one edge between two of them and a mark at each of its ends.

    `hidden` nodes are unmeasured. `exposures` and `outcomes` are the roles that a DAGitty file gives.

    >>> print(Graph(directed=[("rain", "wet")], undirected=[("rain", "cloud")]))
    cloud -- rain
    rain -> wet
    >>> Graph(marked=[("rain", "o->", "wet")]).mark("wet", "rain")
    'circle'
    """

    @property
    def best_guess(self) -> "Graph":
        """The same edges, with the marks that only lean as well."""
        guess = self.copy()
        guess._leans = {}
        for a, b in self._leans:
            if link := self._lean_of(a, b):
                guess.join(a, link, b)
        return guess

    def copy(self) -> "Graph":
        return self.with_nodes(self.nodes)

    def with_nodes(self, nodes: Iterable[str]) -> "Graph":
        """A copy that has exactly these nodes, and every edge and mark between them."""
        kept = set(nodes)
        twin = Graph(kept, hidden=self.hidden & kept, exposures=self.exposures & kept, outcomes=self.outcomes & kept)
        for node in kept.intersection(self.nodes):
            twin._adjacent[node], twin._parents[node] = self._adjacent[node] & kept, self._parents[node] & kept
        twin._marks = {ends: mark for ends, mark in self._marks.items() if kept.issuperset(ends)}
        twin._leans = {ends: links for ends, links in self._leans.items() if kept.issuperset(ends)}
        twin.is_pag = self.is_pag
        return twin

    def hide(self, *nodes: str) -> "Graph":
        """A copy in which these nodes are hidden as well: they still act, but no table has them."""
        twin = self.copy()
        twin.hidden |= {known(node, self.nodes, "node") for node in nodes}
        return twin

    def skeleton(self) -> "Graph":
        return Graph(self.nodes, undirected=self.edges)

    def to_dag(self) -> "ChosenDag":
        """One DAG of the equivalence class, which follows the leans. Its `chosen` lists every arrow that is not firm.

        >>> print(Graph(directed=[("a", "b")], undirected=[("b", "c")]).to_dag())
        a -> b
        b -> c  (chosen, not learnt)
        """
        if self.allows_hidden_causes:
            raise DataError(
                "This graph allows for hidden causes, so no DAG of its nodes stands for it. "
                "Use the graph as it is, or learn one with a method that assumes no hidden cause."
            )
        return ChosenDag(self)

    @property
    def _listing(self) -> Listing:
        return Listing(self.nodes, self.marked, self.hidden, self.exposures, self.outcomes, self.is_pag)

    @staticmethod
    def read(path: str | PathLike[str]) -> "Graph":
        """The reverse of `write`. It also takes the files of other tools, which docs/export.md lists."""
        return Graph(**vars(io.read(path)))

    def write(self, path: str | PathLike[str]) -> None:
        """Write a file in the format that its suffix names: .csv, .txt, .dot, .gv, .gml, .dagitty or .tetrad."""
        io.write(self._listing, path)

    @staticmethod
    def from_networkx(source: "nx.Graph") -> "Graph":
        """The reverse of `to_networkx`. Two opposite arcs, or an undirected graph's edge, are undirected here."""
        return Graph(**vars(io.networkx.from_networkx(source)))

    def to_networkx(self) -> "nx.DiGraph":
        """A DiGraph in which any edge but an arrow is two opposite arcs, each with `directed=False` and its `link`."""
        return io.networkx.to_networkx(self._listing)

    def to_adjacency(self) -> "pd.DataFrame":
        """A 1 where the row causes the column. An undirected edge has a 1 both ways.

        >>> Graph(directed=[("rain", "wet")]).to_adjacency().loc["rain"].to_dict()
        {'rain': 0, 'wet': 1}
        """
        return io.tables.adjacency(self._listing)

    def to_csv(self) -> str:
        """CSV text with the columns from, to and kind, such as directed, undirected or unconnected."""
        return io.tables.write(self._listing)

    def to_dot(self) -> str:
        """Graphviz text, with `dir=none` on an undirected edge."""
        return io.dot.write(self._listing)

    def to_gml(self) -> str:
        """GML text of `to_networkx()`."""
        return io.networkx.write_gml(self._listing)

    def to_dagitty(self) -> str:
        """DAGitty's model code: a `dag`, a `pdag` if an edge is undirected, or a `pag`."""
        return io.dagitty.write(self._listing)

    def to_tetrad(self) -> str:
        """Tetrad's graph text, which causal-learn reads too."""
        return io.text.write_tetrad(self._listing)

    @property
    def lines(self) -> list[str]:
        """The graph as it is printed: an edge a line, then the hidden nodes."""
        return io.text.lines(self._listing)

    def __eq__(self, other: object) -> bool:
        parts = ("_adjacent", "_parents", "_marks", "hidden")
        return isinstance(other, Graph) and all(getattr(self, part) == getattr(other, part) for part in parts)

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def __repr__(self) -> str:
        nodes = f"{len(self.nodes)} nodes" + f" ({len(self.hidden)} hidden)" * bool(self.hidden)
        others = f", {len(self._marks) // 2} with a circle or two arrowheads" * bool(self._marks)
        return f"Graph({nodes}, {len(self.directed)} arrows, {len(self.undirected)} undirected edges{others})"


class ChosenDag(Graph):
    """A DAG with all of a graph's arrows, and a direction picked for each undirected edge.

    `chosen` lists the picked arrows. `new_colliders` is empty, unless every way to pick them makes a collider that
    the best guess does not have: then this DAG is not in its equivalence class.
    """

    def __init__(self, graph: Graph):
        dag, self.new_colliders = orient_by_sinks(graph.best_guess)
        dag.refuse_cycles()
        super().__init__(**vars(dag._listing))
        self.chosen = sorted(dag.directed - graph.directed)

    def to_networkx(self) -> "nx.DiGraph":
        """A DiGraph in which each picked arc has `chosen=True`."""
        graph = super().to_networkx()
        graph.add_edges_from(self.chosen, chosen=True)
        return graph

    @property
    def lines(self) -> list[str]:
        chosen = {io.text.edge_line(a, "->", b) for a, b in self.chosen}
        return [line + io.text.CHOSEN * (line in chosen) for line in super().lines]

    @property
    def notes(self) -> list[str]:
        added = ", ".join(f"{x} -> {z} <- {y}" for x, z, y in self.new_colliders)
        return [f"No DAG has exactly the graph's colliders. This one adds {added}."] if added else []

    def __str__(self) -> str:
        return "\n".join(self.lines + self.notes)

    def __repr__(self) -> str:
        outside = f", {len(self.new_colliders)} new colliders" if self.new_colliders else ""
        return f"ChosenDag({len(self.nodes)} nodes, {len(self.directed)} arrows, {len(self.chosen)} chosen{outside})"


def orient_by_sinks(graph: Graph) -> tuple[Graph, list[Triple]]:
    """Put last, again and again, a childless node at which that adds no collider (Dor and Tarsi 1992), or else the
    one at which it adds fewest. Returns the graph so oriented, and the colliders added. A cycle is left as it is.
    """
    dag, rest, waiting, added = graph.copy(), graph.copy(), graph.nodes[::-1], []
    children = Counter(cause for cause, _ in graph.directed)

    def new_colliders(z: str) -> list[Triple]:
        apart = (ends for ends in combinations(rest.neighbours(z), 2) if not rest.adjacent(*ends))
        return [(x, z, y) for x, y in apart if rest.is_undirected(x, z) or rest.is_undirected(y, z)]

    def childless() -> Iterator[str]:
        return (node for node in waiting if not children[node])

    while next(childless(), None) is not None:
        sink = next((node for node in childless() if not new_colliders(node)), None)
        sink = min(childless(), key=lambda node: len(new_colliders(node))) if sink is None else sink
        added += new_colliders(sink)
        children.subtract(rest.parents(sink))
        for other in rest.neighbours(sink):
            if rest.is_undirected(other, sink):
                dag.orient(other, sink)
            rest.remove(other, sink)
        waiting.remove(sink)
    return dag, sorted(added)
