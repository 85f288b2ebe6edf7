"""Zhang's ten rules (Artificial Intelligence 172, 2008), which take a PAG's colliders to all the marks that follow.

A * stands for any mark. Rules 5 to 7 are for selection bias, and never apply to a graph that has none.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from causal_nb.graph.ancestral import maximal_ancestral_graph
from causal_nb.graph.equivalence import unshielded
from causal_nb.graph.graph import Graph
from causal_nb.graph.mixed import Pair

Path = tuple[str, ...]


class Pag:
    """A PAG under construction, and its two sources: which triples are colliders, and a way to set a mark.

    An end is a pair (a, b), meaning b's end of the edge between a and b.
    """

    def __init__(self, graph: Graph):
        self.graph, self.mark, self.changes = graph, graph.mark, 0

    def is_collider(self, x: str, z: str, y: str) -> bool | None:
        """Whether z is missing from the sets that separate x from y. None if that is not known."""
        raise NotImplementedError

    def draw(self, rule: int, end: Pair, mark: str, nodes: Path, premises: Sequence[Pair]) -> None:
        """Set a mark by a rule, which looked at these nodes and built on the marks at the ends in `premises`."""
        self.graph.set_mark(*end, mark)

    def put(self, rule: int, end: Pair, mark: str, nodes: Path, *premises: Pair) -> None:
        """Only a circle ever changes."""
        if self.mark(*end) == "circle":
            self.draw(rule, end, mark, nodes, premises)
            self.changes += self.mark(*end) != "circle"

    def circles(self) -> Iterator[Pair]:
        return ((a, b) for b in self.graph.nodes for a in self.having("circle", b) if self.mark(a, b) == "circle")

    def having(self, mark: str, node: str) -> list[str]:
        """The neighbours whose edge has this mark at the node."""
        return [other for other in self.graph.neighbours(node) if self.mark(other, node) == mark]

    def passes(self, x: str, z: str, y: str) -> bool:
        """Whether x – z – y is unshielded, and known to be no collider."""
        return x != y and not self.graph.adjacent(x, y) and self.is_collider(x, z, y) is False

    def may_point(self, a: str, b: str) -> bool:
        return self.mark(b, a) != "arrow" and self.mark(a, b) != "tail"

    def is_open(self, a: str, b: str) -> bool:
        return self.mark(a, b) == self.mark(b, a) == "circle"


def apply_rules(pag: Pag, selection_bias: bool = True) -> None:
    before = None
    #: until no mark changes, where * is any mark:
    while before != (before := pag.changes):
        rule_1(pag)
        rule_2(pag)
        rule_3(pag)
        rule_4(pag)
        if pag.changes == before and selection_bias:
            rule_5(pag)
            rules_6_and_7(pag)
        if pag.changes == before:
            rules_8_to_10(pag)


def rule_1(pag: Pag) -> None:
    for c, b in pag.circles():
        for a in pag.having("arrow", b):
            #: R1: if A *→ B o–* C, and A and C are not adjacent, then B → C  # rule-1
            if pag.passes(a, b, c) and pag.may_point(b, c):
                pag.put(1, (b, c), "arrow", (a, b, c), (a, b))
                pag.put(1, (c, b), "tail", (a, b, c), (a, b))


def rule_2(pag: Pag) -> None:
    for a, c in pag.circles():
        for b in pag.having("arrow", c):
            #: R2: if A → B *→ C or A *→ B → C, and A *–o C, then A *→ C  # rule-2
            if pag.mark(a, b) == "arrow" and "tail" in (pag.mark(b, a), pag.mark(c, b)):
                pag.put(2, (a, c), "arrow", (a, b, c), (a, b), (b, c))


def rule_3(pag: Pag) -> None:
    for d, b in pag.circles():
        for a, c in combinations([node for node in pag.having("arrow", b) if pag.mark(node, d) == "circle"], 2):
            #: R3: if A *→ B ←* C, A *–o D o–* C and D *–o B, and A and C are not adjacent, then D *→ B  # rule-3
            if pag.passes(a, d, c):
                pag.put(3, (d, b), "arrow", (a, d, c), (a, b), (c, b))


def rule_4(pag: Pag) -> None:
    for c, b in pag.circles():
        #: R4: if B o–* C, and a path D … A, B, C discriminates B:
        for path in discriminating_paths(pag, b, c):
            #: test whether B is needed to separate D from C, unless that is known  # test
            a, collider = path[-3], pag.is_collider(path[0], b, c)
            #: if it is, then B → C; if it is not, then A ↔ B ↔ C  # rule-4
            if collider is not None:
                marks = (
                    {(b, c): "arrow", (c, b): "arrow", (a, b): "arrow"}
                    if collider
                    else {(b, c): "arrow", (c, b): "tail"}
                )
                for end, mark in marks.items():
                    pag.put(4, end, mark, path, (b, a), (a, c))
                break


def discriminating_paths(pag: Pag, b: str, c: str) -> Iterator[Path]:
    """Shortest first: paths D … b, c with D not adjacent to c, whose nodes between are colliders and c's parents."""
    paths: list[Path] = [(a, b, c) for a in pag.graph.parents(c) if pag.mark(b, a) == "arrow"]
    seen = {node for path in paths for node in path}
    for path in paths:
        for before in pag.having("arrow", path[0]):
            if before != c and not pag.graph.adjacent(before, c):
                yield (before, *path)
            elif before not in seen and pag.graph.has_arrow(before, c) and pag.mark(path[0], before) == "arrow":
                seen.add(before)
                paths.append((before, *path))


def rule_5(pag: Pag) -> None:
    for a, b in pag.circles():
        for c in pag.having("circle", a) if pag.is_open(a, b) else ():
            paths = uncovered_paths(pag, a, c, pag.is_open) if pag.is_open(a, c) and pag.passes(b, a, c) else ()
            #: R5: if A o–o B closes a cycle of o–o edges with no short cut, every end on it is a tail  # rule-5
            if path := next((path for path in paths if path[-1] == b and pag.passes(path[-2], b, a)), None):
                for x, y in pairwise((*path, a)):
                    pag.put(5, (x, y), "tail", path)
                    pag.put(5, (y, x), "tail", path)


def rules_6_and_7(pag: Pag) -> None:
    for c, b in pag.circles():
        for a in pag.graph.neighbours(b):
            #: R6: if A – B o–* C, then B –* C  # rule-6
            if pag.graph.is_undirected(a, b):
                pag.put(6, (c, b), "tail", (a, b, c), (a, b))
            #: R7: if A –o B o–* C, and A and C are not adjacent, then B –* C  # rule-7
            elif pag.mark(b, a) == "tail" and pag.mark(a, b) == "circle" and pag.passes(a, b, c):
                pag.put(7, (c, b), "tail", (a, b, c), (b, a))


def rules_8_to_10(pag: Pag) -> None:
    for c, a in pag.circles():
        if pag.mark(a, c) != "arrow":
            continue
        for b in pag.graph.parents(c):
            #: R8: if A o→ C, and A → B → C or A –o B → C, then A → C  # rule-8
            if pag.mark(b, a) == "tail" and pag.mark(a, b) != "tail":
                pag.put(8, (c, a), "tail", (a, b, c), (b, a), (c, b))
        firsts = [b for b in pag.graph.neighbours(a) if b != c and pag.may_point(a, b)]
        paths = [path for b in firsts for path in uncovered_paths(pag, a, b, pag.may_point)]
        for path in paths:
            #: R9: if A o→ C, and an uncovered path A, B … C may be directed, B not adjacent to C, then A → C  # rule-9
            if path[-1] == c and pag.passes(path[1], a, c):
                pag.put(9, (c, a), "tail", path, (a, c))
        for one, other in combinations([path for path in paths if pag.graph.has_arrow(path[-1], c)], 2):
            #: R10: the same, if two such paths with non-adjacent first steps reach two parents of C  # rule-10
            if one[-1] != other[-1] and pag.passes(one[1], a, other[1]):
                pag.put(10, (c, a), "tail", (*one[::-1], *other[1:]), (c, one[-1]), (c, other[-1]))


def uncovered_paths(pag: Pag, start: str, second: str, may_follow: Callable[[str, str], bool]) -> Iterator[Path]:
    """Shortest first, and one for each last edge: the paths from this first edge that pass only unshielded triples."""
    paths: list[Path] = [(start, second)]
    seen = set[Pair]()
    for path in paths:
        yield path
        *_, before, last = path
        for node in pag.graph.neighbours(last):
            if (
                (last, node) not in seen
                and node not in path
                and may_follow(last, node)
                and pag.passes(before, last, node)
            ):
                seen.add((last, node))
                paths.append((*path, node))


def partial_ancestral_graph(dag: Graph) -> Graph:
    """The PAG over a DAG's measured nodes: the marks that all MAGs with the same independences share.

    >>> print(partial_ancestral_graph(Graph(directed=["ac", "bc", "cd"])))
    a o-> c
    b o-> c
    c -> d
    """
    pag = _PagOfMag(maximal_ancestral_graph(dag))
    for x, z, y in unshielded(pag.graph):
        if pag.is_collider(x, z, y):
            pag.graph.set_mark(x, z, "arrow")
            pag.graph.set_mark(y, z, "arrow")
    apply_rules(pag, selection_bias=False)
    return pag.graph


class _PagOfMag(Pag):
    def __init__(self, mag: Graph):
        super().__init__(Graph(mag.nodes, marked=[(a, "o-o", b) for a, b in mag.edges]))
        self.mag = mag

    def is_collider(self, x: str, z: str, y: str) -> bool:
        return z not in self.mag.ancestors(x, y)
