"""The graph that every method builds."""

from collections import deque
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from causal_nb.graph.dag import ChosenDag

Pair = tuple[str, str]


def pair(a: str, b: str) -> Pair:
    """The one spelling of an unordered pair: name order."""
    return (a, b) if a < b else (b, a)


class Graph:
    """Named nodes, with at most one edge, directed or undirected, between two of them.

    Lists come in name order, so that no loop over them depends on column order or the hash seed.

    >>> print(Graph(directed=[("rain", "wet")], undirected=[("rain", "cloud")]))
    cloud -- rain
    rain -> wet
    """

    def __init__(self, nodes: Iterable[str] = (), directed: Iterable[Pair] = (), undirected: Iterable[Pair] = ()):
        arrows, links = list(directed), list(undirected)
        self.nodes = sorted({*nodes, *(node for edge in arrows + links for node in edge)})
        self._adjacent: dict[str, set[str]] = {node: set() for node in self.nodes}
        self._parents: dict[str, set[str]] = {node: set() for node in self.nodes}
        for a, b in links:
            self.add(a, b)
        for cause, effect in arrows:
            self.orient(cause, effect)

    @property
    def edges(self) -> list[Pair]:
        """Every adjacent pair, whatever its direction."""
        return [(a, b) for a in self.nodes for b in self.neighbours(a) if a < b]

    @property
    def directed(self) -> set[Pair]:
        """The arrows, as (cause, effect)."""
        return {(cause, effect) for effect, causes in self._parents.items() for cause in causes}

    @property
    def undirected(self) -> set[Pair]:
        """The edges without an arrow, each once."""
        parents = self._parents
        return {(a, b) for a, up in parents.items() for b in self._adjacent[a] - up if a < b and a not in parents[b]}

    def adjacent(self, a: str, b: str) -> bool:
        return b in self._adjacent[a]

    def has_arrow(self, cause: str, effect: str) -> bool:
        return cause in self._parents[effect]

    def is_undirected(self, a: str, b: str) -> bool:
        return b in self._adjacent[a] and a not in self._parents[b] and b not in self._parents[a]

    def neighbours(self, node: str) -> list[str]:
        return sorted(self._adjacent[node])

    def degree(self, node: str) -> int:
        return len(self._adjacent[node])

    def parents(self, node: str) -> list[str]:
        return sorted(self._parents[node])

    def children(self, node: str) -> list[str]:
        return sorted(other for other in self._adjacent[node] if node in self._parents[other])

    def undirected_neighbours(self, node: str) -> list[str]:
        return sorted(other for other in self._adjacent[node] - self._parents[node] if node not in self._parents[other])

    def distances(self, node: str, radius: float = float("inf")) -> dict[str, int]:
        """The other nodes within `radius` edges, ignoring arrows, nearest first."""
        found, ring, distance = {node: 0}, [node], 1
        while ring and distance <= radius:
            ring = sorted(set().union(*map(self._adjacent.__getitem__, ring)).difference(found))
            found |= dict.fromkeys(ring, distance)
            distance += 1
        del found[node]
        return found

    def ancestors(self, *nodes: str) -> set[str]:
        """The nodes with a directed path into any of `nodes`."""
        found: set[str] = set()
        waiting = list(nodes)
        while waiting:
            new = self._parents[waiting.pop()] - found
            found |= new
            waiting += new
        return found

    def add(self, a: str, b: str) -> None:
        """Make a – b an undirected edge, whatever it was."""
        self._adjacent[a].add(b)
        self._adjacent[b].add(a)
        self._parents[a].discard(b)
        self._parents[b].discard(a)

    def orient(self, cause: str, effect: str) -> None:
        """Make cause → effect an arrow, whatever it was."""
        self.add(cause, effect)
        self._parents[effect].add(cause)

    def remove(self, a: str, b: str) -> None:
        for node, other in ((a, b), (b, a)):
            self._adjacent[node].discard(other)
            self._parents[node].discard(other)

    def adjacent_each(self, firsts: list[str], seconds: list[str]) -> Iterable[bool]:
        """`adjacent` for many pairs, with the loop left to C."""
        return map(set.__contains__, map(self._adjacent.__getitem__, firsts), seconds)

    def remove_each(self, firsts: list[str], seconds: list[str]) -> None:
        """`remove` for many pairs, likewise."""
        for sets in (self._adjacent, self._parents) if any(self._parents.values()) else (self._adjacent,):
            deque(map(set.discard, map(sets.__getitem__, firsts + seconds), seconds + firsts), maxlen=0)

    def connect(self, nodes: Iterable[str]) -> None:
        """Link every pair of `nodes` that is not yet adjacent."""
        members = set(nodes)
        for node in members:
            self._adjacent[node] |= members
            self._adjacent[node].remove(node)

    def copy(self) -> "Graph":
        twin = Graph()
        twin.nodes = list(self.nodes)
        twin._adjacent = {node: set(others) for node, others in self._adjacent.items()}
        twin._parents = {node: set(others) for node, others in self._parents.items()}
        return twin

    def skeleton(self) -> "Graph":
        return Graph(self.nodes, undirected=self.edges)

    def to_networkx(self) -> "nx.DiGraph":
        """A DiGraph in which an undirected edge is two opposite arcs, each with `directed=False`."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from(sorted(self.directed), directed=True)
        graph.add_edges_from([arc for a, b in sorted(self.undirected) for arc in ((a, b), (b, a))], directed=False)
        return graph

    @staticmethod
    def from_networkx(source: "nx.Graph") -> "Graph":
        """The reverse of `to_networkx`. Two opposite arcs, or an undirected graph's edge, are undirected here."""
        from causal_nb.graph import importing

        return importing.from_networkx(source)

    @staticmethod
    def read(path: str | PathLike[str]) -> "Graph":
        """The reverse of `write`. A CSV may also be a plain list of arrows under the header cause,effect."""
        from causal_nb.graph import importing

        return importing.read(path)

    def to_adjacency(self) -> "pd.DataFrame":
        """A 1 where the row causes the column. An undirected edge has a 1 both ways.

        >>> Graph(directed=[("rain", "wet")]).to_adjacency().loc["rain"].to_dict()
        {'rain': 0, 'wet': 1}
        """
        from causal_nb.graph import export

        return export.adjacency(self)

    def to_dag(self) -> "ChosenDag":
        """One DAG of the equivalence class (Dor and Tarsi 1992). Its `chosen` lists the arrows that were picked.

        >>> print(Graph(directed=[("a", "b")], undirected=[("b", "c")]).to_dag())
        a -> b
        b -> c  (chosen, not learnt)
        """
        from causal_nb.graph.dag import ChosenDag

        return ChosenDag(self)

    def to_csv(self) -> str:
        """CSV text with the columns from, to and kind: directed, undirected or unconnected."""
        return self._text(".csv")

    def to_dot(self) -> str:
        """Graphviz text, with `dir=none` on an undirected edge."""
        return self._text(".dot")

    def to_gml(self) -> str:
        """GML text of `to_networkx()`."""
        return self._text(".gml")

    def to_dagitty(self) -> str:
        """DAGitty's model code: a `dag`, or a `pdag` if an edge is undirected."""
        return self._text(".dagitty")

    def _text(self, suffix: str) -> str:
        from causal_nb.graph import export

        return export.FORMATS[suffix](self)

    def write(self, path: str | PathLike[str]) -> None:
        """Write a file in the format that its suffix names: .csv, .txt, .dot, .gv, .gml or .dagitty."""
        from causal_nb.graph import export

        export.write(self, path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and (self._adjacent, self._parents) == (other._adjacent, other._parents)

    def __str__(self) -> str:
        from causal_nb.graph.export import edge_lines

        return "\n".join(edge_lines(self))

    def __repr__(self) -> str:
        return f"Graph({len(self.nodes)} nodes, {len(self.directed)} arrows, {len(self.undirected)} undirected edges)"
