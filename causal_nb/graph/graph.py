"""The graph that every method builds."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations
from os import PathLike
from typing import TYPE_CHECKING, NoReturn

from causal_nb.errors import DataError, known
from causal_nb.graph import io
from causal_nb.graph.marks import LINK_OF, LINKS, MARKS, Edge, Listing, spell

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Pair = tuple[str, str]
Triple = tuple[str, str, str]  # (x, middle, y), with x before y by name


def pair(a: str, b: str) -> Pair:
    """The one spelling of an unordered pair: name order."""
    return (a, b) if a < b else (b, a)


class _ByNode(dict[str, set[str]]):
    """A set for each node. A misspelt name gets a message, at no cost to the right ones."""

    def __missing__(self, name: str) -> NoReturn:
        known(name, self, "node")
        raise DataError(f"Nodes are named by text. Write {str(name)!r}.")


class Graph:
    """Named nodes, with at most one edge between two of them and a mark at each of its ends.

    Lists come in name order, so that no loop over them depends on column order or the hash seed.
    `hidden` nodes are unmeasured. `exposures` and `outcomes` are the roles that a DAGitty file gives.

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
        is_pag: bool = False,
    ):
        arrows, links, others = list(directed), list(undirected), list(marked)
        self.hidden, self.exposures, self.outcomes = set(hidden), set(exposures), set(outcomes)
        ends = (node for edge in (*arrows, *links, *others) for node in (edge[0], edge[-1]))
        self.nodes = sorted({*nodes, *ends, *self.hidden, *self.exposures, *self.outcomes})
        self.is_pag = is_pag  # True from its first circle on: its arrows then speak of ancestors, not of direct causes
        self._adjacent = _ByNode({node: set() for node in self.nodes})
        self._parents = _ByNode({node: set() for node in self.nodes})
        self._marks: dict[Pair, str] = {}  # both ends of each edge that is neither – nor →, so most graphs pay nothing
        self._leans: dict[Pair, tuple[str, str]] = {}  # a pair's firm link, and the link that it leans to
        for a, b in links:
            self.add(a, b)
        for cause, effect in arrows:
            self.orient(cause, effect)
        for a, link, b in others:
            self.join(a, known(link, LINKS, "kind of edge"), b)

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
        """Every edge with its marks, as (a, link, b), the arrows first. A link is ->, --, <->, o->, o-o or o--."""
        spelt = (spell(a, self.link(a, b), b) for a, b in self.edges)
        return sorted(spelt, key=lambda edge: (edge[1] != "->", edge))

    @property
    def best_guess(self) -> "Graph":
        """The same edges, with the marks that only lean as well."""
        guess = self.copy()
        guess._leans = {}
        for a, b in self._leans:
            if link := self._lean_of(a, b):
                guess.join(a, link, b)
        return guess

    def _lean_of(self, a: str, b: str) -> str:
        firm, guess = self._leans.get((a, b), ("", ""))
        return guess if self.adjacent(a, b) and self.link(a, b) == firm else ""  # a later change ends a lean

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
        near = self._adjacent[node]  # where most nodes are in it, picking them out in order is quicker than sorting
        return sorted(near) if 4 * len(near) < len(self.nodes) else list(filter(near.__contains__, self.nodes))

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

    def on_cycles(self) -> list[str]:
        """The nodes that are their own ancestors."""
        return [node for node in self.nodes if node in self.ancestors(node)]

    def refuse_cycles(self) -> None:
        if looped := ", ".join(map(repr, self.on_cycles())):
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
        self.join(a, LINK_OF[self._end(b, a), known(mark, MARKS, "mark")], b)

    def lean(self, a: str, b: str, mark: str) -> None:
        """`set_mark`, because the mark that was there is not firm. `best_guess` remembers it."""
        ends = pair(a, b)
        guess = self._lean_of(*ends) or self.link(*ends)
        self.set_mark(a, b, mark)
        self._leans[ends] = self.link(*ends), guess

    def join(self, a: str, link: str, b: str) -> None:
        """Give a and b an edge of this kind, such as "o->", whatever they had."""
        a, link, b = spell(a, link, b)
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

    def new_colliders(z: str) -> list[Triple]:
        apart = (ends for ends in combinations(rest.neighbours(z), 2) if not rest.adjacent(*ends))
        return [(x, z, y) for x, y in apart if rest.is_undirected(x, z) or rest.is_undirected(y, z)]

    def childless() -> Iterator[str]:
        return (node for node in waiting if not rest.children(node))

    while next(childless(), None) is not None:
        sink = next((node for node in childless() if not new_colliders(node)), None)
        sink = min(childless(), key=lambda node: len(new_colliders(node))) if sink is None else sink
        added += new_colliders(sink)
        for other in rest.neighbours(sink):
            if rest.is_undirected(other, sink):
                dag.orient(other, sink)
            rest.remove(other, sink)
        waiting.remove(sink)
    return dag, sorted(added)
