"""The graph that every method builds."""

from collections import deque
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from causal_nb.errors import DataError, known
from causal_nb.graph.marks import LINK_OF, LINKS, MARKS, Edge, spell

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from causal_nb.graph.dag import ChosenDag

Pair = tuple[str, str]


def pair(a: str, b: str) -> Pair:
    """The one spelling of an unordered pair: name order."""
    return (a, b) if a < b else (b, a)


class Graph:
    """Named nodes, with at most one edge between two of them and a mark at each of its ends.

    Lists come in name order, so that no loop over them depends on column order or the hash seed.

    >>> print(Graph(directed=[("rain", "wet")], undirected=[("rain", "cloud")]))
    cloud -- rain
    rain -> wet
    >>> Graph(marked=[("rain", "o->", "wet")]).mark("wet", "rain")
    'circle'
    """

    def __init__(
        self,
        nodes: Iterable[str] = (),
        directed: Iterable[Pair] = (),
        undirected: Iterable[Pair] = (),
        marked: Iterable[Edge] = (),
        hidden: Iterable[str] = (),
        exposures: Iterable[str] = (),
        outcomes: Iterable[str] = (),
    ):
        arrows, links, others = list(directed), list(undirected), list(marked)
        self.hidden, self.exposures, self.outcomes = set(hidden), set(exposures), set(outcomes)
        ends = (node for edge in (*arrows, *links, *others) for node in (edge[0], edge[-1]))
        self.nodes = sorted({*nodes, *ends, *self.hidden, *self.exposures, *self.outcomes})
        self.is_pag = False  # True from its first circle on: its arrows then speak of ancestors, not of direct causes
        self._adjacent: dict[str, set[str]] = {node: set() for node in self.nodes}
        self._parents: dict[str, set[str]] = {node: set() for node in self.nodes}
        self._marks: dict[Pair, str] = {}  # both ends of each edge that is neither – nor →, so most graphs pay nothing
        for a, b in links:
            self.add(a, b)
        for cause, effect in arrows:
            self.orient(cause, effect)
        for a, link, b in others:
            self._join(a, *LINKS[known(link, LINKS, "kind of edge")], b)

    @property
    def measured(self) -> list[str]:
        """The nodes that are not hidden."""
        return [node for node in self.nodes if node not in self.hidden]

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
        """The edges with a tail at both ends, each once."""
        parents = self._parents
        found = {(a, b) for a, up in parents.items() for b in self._adjacent[a] - up if a < b and a not in parents[b]}
        return found.difference(self._marks)

    @property
    def marked(self) -> list[Edge]:
        """Every edge with its marks, as (a, link, b). A link is ->, --, <->, o->, o-o or o--."""
        return sorted(spell(a, self._end(b, a), self._end(a, b), b) for a, b in self.edges)

    @property
    def allows_hidden_causes(self) -> bool:
        """Whether this is a PAG, or has a ↔."""
        return self.is_pag or bool(self._marks)

    def mark(self, a: str, b: str) -> str | None:
        """The mark at b's end of the edge between a and b: "tail", "arrow" or "circle". None if there is no edge."""
        return self._end(a, b) if b in self._adjacent[a] else None

    def link(self, a: str, b: str) -> str:
        """The edge between two adjacent nodes as it reads from a to b, such as "<-" or "o->"."""
        return LINK_OF[self._end(b, a), self._end(a, b)]

    def _end(self, a: str, b: str) -> str:
        return "arrow" if a in self._parents[b] else self._marks.get((a, b), "tail")

    def adjacent(self, a: str, b: str) -> bool:
        return b in self._adjacent[a]

    def has_arrow(self, cause: str, effect: str) -> bool:
        return cause in self._parents[effect]

    def is_undirected(self, a: str, b: str) -> bool:
        parents = self._parents
        return b in self._adjacent[a] and a not in parents[b] and b not in parents[a] and (a, b) not in self._marks

    def neighbours(self, node: str) -> list[str]:
        return sorted(self._adjacent[node])

    def degree(self, node: str) -> int:
        return len(self._adjacent[node])

    def parents(self, node: str) -> list[str]:
        return sorted(self._parents[node])

    def children(self, node: str) -> list[str]:
        return sorted(other for other in self._adjacent[node] if node in self._parents[other])

    def undirected_neighbours(self, node: str) -> list[str]:
        others = (other for other in self._adjacent[node] - self._parents[node] if node not in self._parents[other])
        return sorted(other for other in others if (node, other) not in self._marks) if self._marks else sorted(others)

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

    def refuse_cycles(self) -> None:
        if looped := ", ".join(repr(node) for node in self.nodes if node in self.ancestors(node)):
            raise DataError(f"The arrows form a cycle through {looped}, so no DAG has them all. Remove one.")

    def add(self, a: str, b: str) -> None:
        """Make a – b an undirected edge, whatever it was."""
        self._adjacent[a].add(b)
        self._adjacent[b].add(a)
        self._parents[a].discard(b)
        self._parents[b].discard(a)
        if self._marks:
            self._forget_marks(a, b)

    def orient(self, cause: str, effect: str) -> None:
        """Make cause → effect an arrow, whatever it was."""
        self.add(cause, effect)
        self._parents[effect].add(cause)

    def set_mark(self, a: str, b: str, mark: str) -> None:
        """Put this mark at b's end of the edge between a and b, and leave a's end as it is."""
        if not self.adjacent(a, b):
            raise DataError(f"There is no edge between {a!r} and {b!r} to mark. Add it first.")
        self._join(a, self._end(b, a), known(mark, MARKS, "mark"), b)

    def _join(self, a: str, at_a: str, at_b: str, b: str) -> None:
        a, link, b = spell(a, at_a, at_b, b)
        (self.orient if link == "->" else self.add)(a, b)
        if link not in ("->", "--"):
            self._marks[b, a], self._marks[a, b] = LINKS[link]
            self.is_pag |= link != "<->"

    def _forget_marks(self, a: str, b: str) -> None:
        self._marks.pop((a, b), None)
        self._marks.pop((b, a), None)

    def remove(self, a: str, b: str) -> None:
        for node, other in ((a, b), (b, a)):
            self._adjacent[node].discard(other)
            self._parents[node].discard(other)
        if self._marks:
            self._forget_marks(a, b)

    def adjacent_each(self, firsts: list[str], seconds: list[str]) -> Iterable[bool]:
        """`adjacent` for many pairs, with the loop left to C."""
        return map(set.__contains__, map(self._adjacent.__getitem__, firsts), seconds)

    def remove_each(self, firsts: list[str], seconds: list[str]) -> None:
        """`remove` for many pairs, likewise."""
        for sets in (self._adjacent, self._parents) if any(self._parents.values()) else (self._adjacent,):
            deque(map(set.discard, map(sets.__getitem__, firsts + seconds), seconds + firsts), maxlen=0)
        if self._marks:
            deque(map(self._forget_marks, firsts, seconds), maxlen=0)

    def connect(self, nodes: Iterable[str]) -> None:
        """Link every pair of `nodes` that is not yet adjacent."""
        members = set(nodes)
        for node in members:
            self._adjacent[node] |= members
            self._adjacent[node].remove(node)

    def copy(self) -> "Graph":
        return self.with_nodes(self.nodes)

    def with_nodes(self, nodes: Iterable[str]) -> "Graph":
        """A copy that has exactly these nodes, and every edge and mark between them."""
        kept = set(nodes)
        twin = Graph(kept, hidden=self.hidden & kept, exposures=self.exposures & kept, outcomes=self.outcomes & kept)
        for node in kept.intersection(self.nodes):
            twin._adjacent[node], twin._parents[node] = self._adjacent[node] & kept, self._parents[node] & kept
        twin._marks = {ends: mark for ends, mark in self._marks.items() if kept.issuperset(ends)}
        twin.is_pag = self.is_pag
        return twin

    def hide(self, *nodes: str) -> "Graph":
        """A copy in which these nodes are hidden as well: they still act, but no table has them."""
        twin = self.copy()
        twin.hidden |= {known(node, self.nodes, "node") for node in nodes}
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
        parts = ("_adjacent", "_parents", "_marks", "hidden")
        return isinstance(other, Graph) and all(getattr(self, part) == getattr(other, part) for part in parts)

    def __str__(self) -> str:
        from causal_nb.graph.export import edge_lines

        return "\n".join(edge_lines(self))

    def __repr__(self) -> str:
        return f"Graph({len(self.nodes)} nodes, {len(self.directed)} arrows, {len(self.undirected)} undirected edges)"
