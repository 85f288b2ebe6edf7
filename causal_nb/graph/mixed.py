"""How a graph holds its edges and their marks, and the ways to look at them and to change them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import NoReturn

from causal_nb.errors import DataError, known
from causal_nb.graph.marks import LINK_OF, LINKS, MARKS, Edge, spell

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


class MixedGraph:
    """Lists come in name order, so that no loop over them depends on column order or the hash seed."""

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
        others = {spell(a, self.link(a, b), b) for a, b in self._marks}.union((a, "--", b) for a, b in self.undirected)
        return sorted((a, "->", b) for a, b in self.directed) + sorted(others)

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

    def possible_children(self, node: str) -> set[str]:
        """The neighbours whose edge has no arrowhead at this node."""
        others = self._adjacent[node] - self._parents[node]
        return {other for other in others if self._marks.get((other, node)) != "arrow"} if self._marks else others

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

    def ancestry(self) -> dict[str, set[str]]:
        """The ancestors of every node, found in one pass. Causes come first: by how many they have, then by name.

        >>> list(MixedGraph(directed=[("c", "b"), ("b", "a")]).ancestry())
        ['c', 'b', 'a']
        """
        found: dict[str, set[str]] = {}
        for node in self._above_cycles():
            found[node] = self._parents[node].union(*map(found.__getitem__, self._parents[node]))
        found |= {node: self.ancestors(node) for node in self.nodes if node not in found}
        return {node: found[node] for node in sorted(self.nodes, key=lambda node: len(found[node]))}

    def _above_cycles(self) -> Iterator[str]:
        """The nodes that no cycle leads to, each after its parents."""
        sorter = TopologicalSorter(self._parents)
        with suppress(CycleError):  # the sorter still gives all that it can
            sorter.prepare()
        while ready := sorter.get_ready():
            yield from ready
            sorter.done(*ready)

    def on_cycles(self) -> list[str]:
        """The nodes that are their own ancestors."""
        return [
            node for node in sorted(set(self.nodes).difference(self._above_cycles())) if node in self.ancestors(node)
        ]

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
