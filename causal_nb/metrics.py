"""How far a found graph is from the true one."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb, hypot, nan
from typing import Any

from causal_nb.errors import DataError, known
from causal_nb.graph import Graph, Pair, equivalence_class, extend_to_dag
from causal_nb.graph.ancestral import maximal_ancestral_graph
from causal_nb.graph.zhang import partial_ancestral_graph

# (a, b, the mark at b): a tail says that b is an ancestor of a, and an arrow that it is not
Mark = tuple[str, str, str]


@dataclass(frozen=True, repr=False)
class Comparison:
    """The wrong edges by name, and the usual measures. ACC, TPR, FPR, ED, precision and recall ignore arrows.

    Where either graph allows for hidden causes, a true DAG is seen as its MAG, and its equivalence class is its PAG.
    """

    extra: list[Pair]
    missing: list[Pair]
    reversed: list[Pair]  # as found
    unoriented: list[Pair]  # true arrows found with no arrowhead
    shd: int  # the pairs on which the two graphs differ in any way
    shd_class: int  # the same, between their equivalence classes
    acc: float
    tpr: float
    fpr: float
    precision: float
    right_marks: list[Mark]  # a found PAG's claims about ancestry, by whether they hold
    wrong_marks: list[Mark]

    @property
    def skeleton_errors(self) -> int:
        return len(self.extra) + len(self.missing)

    @property
    def recall(self) -> float:
        return self.tpr

    @property
    def ed(self) -> float:
        """The distance from perfect rates: √((1 − TPR)² + FPR²)."""
        return hypot(1 - self.tpr, self.fpr)

    def __repr__(self) -> str:
        rates = {"ACC": self.acc, "TPR": self.tpr, "FPR": self.fpr, "ED": self.ed, "precision": self.precision}
        lines = [
            f"{self.skeleton_errors} skeleton errors; SHD {self.shd}, or {self.shd_class} between equivalence classes",
            ", ".join(f"{name} {value:.3f}" for name, value in rates.items()),
        ]
        for name, mark in (("extra", "--"), ("missing", "--"), ("reversed", "->"), ("unoriented", "--")):
            if edges := getattr(self, name):
                lines.append(f"{name}: " + ", ".join(f"{a} {mark} {b}" for a, b in edges))
        if claims := len(self.right_marks) + len(self.wrong_marks):
            lines.append(f"{len(self.wrong_marks)} of {claims} claims about ancestry are false")
        return "\n".join(lines)


def compare(found: object, truth: object) -> Comparison:
    """Compare two graphs, each given as a result, a network, a graph or (cause, effect) pairs.

    >>> compare([("a", "b"), ("c", "b")], [("a", "b"), ("b", "c")]).reversed
    [('c', 'b')]
    """
    ours, true = graph_of(found), graph_of(truth).copy()
    true.hidden.difference_update(ours.measured)
    if ours.allows_hidden_causes and set(ours.nodes) < set(true.nodes):
        true = true.hide(*set(true.nodes).difference(ours.nodes))  # the columns that its table lacked
    ancestral = any(graph.allows_hidden_causes or graph.hidden for graph in (ours, true))
    ours, true = map(_as_seen, (ours, true)) if ancestral else (ours, true)
    if not set(ours.nodes) <= set(true.nodes):  # either may lack nodes, but both at once means a misspelling
        for node in true.nodes:
            known(node, ours.nodes, "node of the found graph")
    nodes = {*ours.nodes, *true.nodes}
    ours, true = (graph.with_nodes(nodes) for graph in (ours, true))
    our_edges, true_edges = set(ours.edges), set(true.edges)
    extra, missing, right = our_edges - true_edges, true_edges - our_edges, our_edges & true_edges
    pairs, ancestors, right_marks, wrong_marks = comb(len(nodes), 2), true.ancestry(), list[Mark](), list[Mark]()
    for a, b in (arc for ends in ours.edges for arc in (ends, ends[::-1]) if ours.allows_hidden_causes):
        if (mark := str(ours.mark(a, b))) != "circle":
            (right_marks if (mark == "tail") == (b in ancestors[a]) else wrong_marks).append((a, b, mark))
    class_of = _pag_of if ancestral else _class_of
    return Comparison(
        extra=sorted(extra),
        missing=sorted(missing),
        reversed=sorted((a, b) for a, link, b in ours.marked if link in ("->", "o->") and true.has_arrow(b, a)),
        unoriented=sorted(
            arrow for arrow in true.directed if ours.adjacent(*arrow) and ours.link(*arrow) in ("--", "o-o")
        ),
        shd=_differences(ours, true),
        shd_class=_differences(class_of(ours), class_of(true)),
        acc=_share(pairs - len(extra) - len(missing), pairs),
        tpr=_share(len(right), len(true_edges)),
        fpr=len(extra) / max(1, pairs - len(true_edges)),
        precision=_share(len(right), len(our_edges)),
        right_marks=right_marks,
        wrong_marks=wrong_marks,
    )


def graph_of(given: Any) -> Graph:
    """The graph in a result or a network, a networkx graph, or pairs read as (cause, effect)."""
    graph = given.graph if isinstance(getattr(given, "graph", None), Graph) else given
    if isinstance(graph, Graph):
        if all(isinstance(node, str) for node in graph.nodes):
            return graph
        # Columns go by text, even where their labels are numbers.
        marked = [(str(a), link, str(b)) for a, link, b in graph.marked]
        return Graph(map(str, graph.nodes), marked=marked, hidden=map(str, graph.hidden))
    if hasattr(graph, "is_directed"):
        return Graph.from_networkx(graph)
    pairs = list(graph) if isinstance(graph, Iterable) else [graph]
    pairs = [ends.tolist() if hasattr(ends, "tolist") else ends for ends in pairs]  # the rows of an array
    if not all(isinstance(ends, tuple | list) and len(ends) == 2 and ends[0] != ends[1] for ends in pairs):
        raise DataError("Give the graph as a result, a Graph, or a list of pairs of two different names.")
    return Graph(directed=[(str(a), str(b)) for a, b in pairs])


def graph_or_none(given: object) -> Graph | None:
    return None if given is None else graph_of(given)


def _class_of(graph: Graph) -> Graph:
    """The class of the DAGs that a graph stands for. One that stands for none, or has no arrow, is taken as it is."""
    dag = extend_to_dag(graph.best_guess) if graph.best_guess.directed else None
    return graph if dag is None else equivalence_class(dag)


def _as_seen(graph: Graph) -> Graph:
    """The graph on its measured nodes: for a DAG, its MAG."""
    if graph.is_pag or graph.undirected or graph.on_cycles():
        return graph.with_nodes(graph.measured)
    return maximal_ancestral_graph(graph)


def _pag_of(graph: Graph) -> Graph:
    """The PAG of the graphs that this one stands for. A PAG, or one that stands for none, is taken as it is."""
    member = None if graph.is_pag else extend_to_dag(graph.best_guess)
    return graph if member is None else partial_ancestral_graph(member)


def _differences(one: Graph, other: Graph) -> int:
    return len({frozenset((a, b)) for a, _, b in set(one.marked) ^ set(other.marked)})


def _share(part: int, whole: int) -> float:
    return part / whole if whole else nan
