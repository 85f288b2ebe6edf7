"""Greedy equivalence search (Chickering, JMLR 3, 2002)."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heappop, heappush, merge
from math import inf
from typing import NamedTuple

from causal_nb.algorithms.blocked_edges import by_score, find_blocked_edges
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.score.best_dag import conclude
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, colliders, equivalence_class, extend_to_dag
from causal_nb.graph.equivalence import cliques, complete
from causal_nb.graph.paths import semi_directed_path
from causal_nb.knowledge import Knowledge
from causal_nb.run import Run
from causal_nb.run.gains import Gains
from causal_nb.run.recorder import REQUIRED, Because
from causal_nb.run.scores import TIE, Scores

FORWARD = Stage(
    "forward",
    "Forward: insert edges",
    "The graph stands for a whole class of DAGs. Each step adds the edge, to any one of them, that gains most.",
)
BACKWARD = Stage(
    "backward", "Backward: delete edges", "An edge that helped early on may have been made needless by later ones."
)
INSERT = Reason("insert", "Add {a} – {b}: at this point no other edge would raise the score more than its {rise}.")
DELETE = Reason("delete", "Remove {a} – {b}: {b} scores {rise} higher without {a} as a parent{given}.")
COMPELLED = Reason("compelled", "Point {a} → {b}: every DAG in the class now has it this way round.")
REVERSIBLE = Reason("reversible", "{a} – {b} loses its arrow: DAGs with it either way round score the same.")


class Move(NamedTuple):
    """Insert or delete x → y, with y's undirected neighbours in `clique` taken as its parents."""

    loss: float  # minus the gain, so that the best move sorts first
    x: str
    y: str
    clique: tuple[str, ...]


@method(
    "ges",
    returns="equivalence class",
    summary="Adds, then removes, whichever edge raises a score most, moving from class to class.",
    assumes="no hidden common causes; faithfulness; with numbers, linear effects",
    source="Chickering, JMLR 3, 2002",
)
def ges(run: Run, score: str = "bic") -> None:
    """`score` is "bic", "bdeu" or "default", which is the score of the default method."""
    gains, graph = Gains(Scores(run, score)), equivalence_class(Graph(run.names, run.knowledge.required))
    with run.stage(FORWARD):
        #: start with no edges, and add those that your knowledge requires  # required
        for a, b in graph.edges:
            run.add(a, b, REQUIRED)
        #: while some Insert(X, Y, T) raises the score:
        #:     take the best: add X → Y, and make Y's neighbours T its parents  # insert
        #:     redraw the arrows: keep those that every DAG in the new class shares  # compelled reversible
        graph = greedy(run, graph, lambda graph, y: inserts(gains, graph, y))
    if run.knowledge and (dag := allowed_member(graph, run.knowledge)):
        graph = equivalence_class(find_blocked_edges(run, dag, by_score(gains.scores)))
    with run.stage(BACKWARD):
        #: while some Delete(X, Y, H) raises the score:
        #:     take the best: remove X – Y, and make H their common effects  # delete
        #:     redraw the arrows: keep those that every DAG in the new class shares  # compelled reversible
        graph = greedy(run, graph, lambda graph, y: deletes(gains.scores, graph, y))
    if dag := allowed_member(graph, run.knowledge):
        conclude(run, gains, dag)


def inserts(gains: Gains, graph: Graph, y: str) -> Iterator[Move]:
    """Best first. The clique is N ∪ T, where N holds y's undirected neighbours that are adjacent to x."""

    def given(clique: tuple[str, ...]) -> Iterator[Move]:
        ranked = gains(y, frozenset((*graph.parents(y), *clique)))
        return (Move(-gain, x, y, clique) for x, gain in ranked if not graph.adjacent(x, y))

    return merge(*map(given, cliques(graph, graph.undirected_neighbours(y))))


def deletes(scores: Scores, graph: Graph, y: str) -> Iterator[Move]:
    """Best first. The clique is N without H."""
    parents, loose = graph.parents(y), graph.undirected_neighbours(y)
    choices = [(x, clique) for x in parents + loose for clique in cliques(graph, shared(graph, x, y))]
    found = scores.each(y, [each for x, c in choices for each in ({*parents, *c} - {x}, {*parents, *c, x})])
    moves = [Move(round(within - less, 6), x, y, c) for (x, c), less, within in zip(choices, found[::2], found[1::2])]
    return iter(sorted(move for move in moves if -inf < move.loss < -TIE))


def shared(graph: Graph, x: str, y: str) -> list[str]:
    return [node for node in graph.undirected_neighbours(y) if graph.adjacent(node, x)]


def greedy(run: Run, graph: Graph, moves_into: Callable[[Graph, str], Iterator[Move]]) -> Graph:
    """Make the best valid move until none gains."""
    agenda = Agenda()
    redraw(run, graph, graph.nodes, ())
    agenda.renew({y: moves_into(graph, y) for y in graph.nodes})
    for move in agenda:
        _, x, y, clique = move
        inserting, given = not graph.adjacent(x, y), sorted({*graph.parents(y), *move.clique} - {x})
        if inserting and not set(shared(graph, x, y)) <= set(clique):
            continue
        if inserting and (path := semi_directed_path(graph, y, x, clique)):
            agenda.postpone(move, until_changed=path)
            continue
        after = graph.copy() if run.knowledge else graph
        changed = apply(after, move)
        if run.knowledge and not allowed_member(after, run.knowledge):
            agenda.postpone(move, until_changed=changed)
            continue
        graph, change, reason = (after, run.add, INSERT) if inserting else (after, run.remove, DELETE)
        redraw(run, graph, changed, change(x, y, reason, (), given, rise=-move.loss))
        agenda.renew({node: moves_into(graph, node) for node in sorted(changed)})
    return graph


def apply(graph: Graph, move: Move) -> set[str]:
    """Carry out a move and complete the class. Returns the nodes whose own moves it may have altered."""
    _, x, y, clique = move
    near = shared(graph, x, y)
    if graph.adjacent(x, y):
        graph.remove(x, y)
        arrows = [(end, h) for h in near if h not in clique for end in (x, y) if graph.is_undirected(end, h)]
    else:
        arrows = [(x, y), *((t, y) for t in clique if t not in near)]
    for arrow in arrows:
        graph.orient(*arrow)
    return complete(graph, [x, y, *clique, *(node for node in graph.neighbours(y) if graph.adjacent(node, x))])


def allowed_member(graph: Graph, knowledge: Knowledge) -> Graph | None:
    """A DAG of this class that agrees with the knowledge, if there is one."""
    known = graph.copy()
    for a, b in graph.undirected:
        for cause, effect in (a, b), (b, a):
            if not knowledge.allows(effect, cause):
                known.orient(cause, effect)
    arrows = known.directed
    agrees = knowledge.required <= arrows and all(knowledge.allows(*arrow) for arrow in arrows)
    return extend_to_dag(known) if agrees and colliders(known) == colliders(graph) else None


def redraw(run: Run, graph: Graph, nodes: Iterable[str], because: Because) -> None:
    """Bring the arrows that the run shows at these nodes in line with the class."""
    for a, b in sorted({(node, other) for node in nodes for other in run.graph.neighbours(node)}):
        if graph.has_arrow(a, b) and not run.graph.has_arrow(a, b):
            run.orient(a, b, COMPELLED, because)
        elif graph.is_undirected(a, b) and run.graph.has_arrow(a, b):
            run.unorient(a, b, REVERSIBLE, because)


class Agenda:
    """The moves that gain, best first. Each node offers its own in that order, and only its next is held here."""

    def __init__(self) -> None:
        self.heap: list[tuple[Move, int, bool]] = []  # a move, the edition of its list, and whether it is new
        self.offers: dict[str, Iterator[Move]] = {}
        self.edition: Counter[str] = Counter()
        self.postponed: dict[str, list[tuple[Move, int]]] = defaultdict(list)
        self.waiting: set[tuple[Move, int]] = set()

    def renew(self, offers: Mapping[str, Iterator[Move]]) -> None:
        """Withdraw what these nodes offered before, and bring back the moves that waited for them to change."""
        self.offers |= offers
        for node in offers:
            self.edition[node] += 1
            self._take_next(node)
            for entry in self.waiting.intersection(self.postponed.pop(node, ())):
                self.waiting.remove(entry)
                heappush(self.heap, (*entry, False))

    def postpone(self, move: Move, until_changed: Iterable[str]) -> None:
        self.waiting.add(entry := (move, self.edition[move.y]))
        for node in until_changed:
            self.postponed[node].append(entry)

    def _take_next(self, node: str) -> None:
        if move := next(self.offers[node], None):
            heappush(self.heap, (move, self.edition[node], True))

    def __iter__(self) -> Iterator[Move]:
        while self.heap:
            move, edition, new = heappop(self.heap)
            if edition == self.edition[move.y]:
                if new:
                    self._take_next(move.y)
                yield move
