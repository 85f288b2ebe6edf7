"""How far a found graph is from the true one."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb, hypot, nan
from typing import Any

from causal_nb.errors import DataError, known
from causal_nb.graph import Graph, Pair, equivalence_class, extend_to_dag


@dataclass(frozen=True, repr=False)
class Comparison:
    """The wrong edges by name, and the usual measures. ACC, TPR, FPR, ED, precision and recall ignore arrows."""

    extra: list[Pair]
    missing: list[Pair]
    reversed: list[Pair]  # as found
    unoriented: list[Pair]  # true arrows found as undirected edges
    shd: int  # the pairs on which the two graphs differ in any way
    shd_class: int  # the same, between their equivalence classes
    acc: float
    tpr: float
    fpr: float
    precision: float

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
        return "\n".join(lines)


def compare(found: object, truth: object) -> Comparison:
    """Compare two graphs, each given as a result, a network, a graph or (cause, effect) pairs.

    >>> compare([("a", "b"), ("c", "b")], [("a", "b"), ("b", "c")]).reversed
    [('c', 'b')]
    """
    ours, true = graph_of(found), graph_of(truth)
    if not set(ours.nodes) <= set(true.nodes):  # either may lack nodes, but both at once means a misspelling
        for node in true.nodes:
            known(node, ours.nodes, "node of the found graph")
    nodes = {*ours.nodes, *true.nodes}
    ours, true = (graph.with_nodes(nodes) for graph in (ours, true))
    our_edges, true_edges = set(ours.edges), set(true.edges)
    extra, missing, right = our_edges - true_edges, true_edges - our_edges, our_edges & true_edges
    pairs = comb(len(nodes), 2)
    return Comparison(
        extra=sorted(extra),
        missing=sorted(missing),
        reversed=sorted((a, b) for a, b in ours.directed if true.has_arrow(b, a)),
        unoriented=sorted(arrow for arrow in true.directed if ours.is_undirected(*arrow)),
        shd=_differences(ours, true),
        shd_class=_differences(_class_of(ours), _class_of(true)),
        acc=_share(pairs - len(extra) - len(missing), pairs),
        tpr=_share(len(right), len(true_edges)),
        fpr=len(extra) / max(1, pairs - len(true_edges)),
        precision=_share(len(right), len(our_edges)),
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


def _class_of(graph: Graph) -> Graph:
    """The class of the DAGs that a graph stands for. One that stands for none, or has no arrow, is taken as it is."""
    dag = extend_to_dag(graph) if graph.directed else None
    return graph if dag is None else equivalence_class(dag)


def _differences(one: Graph, other: Graph) -> int:
    return len({frozenset(edge) for edge in (one.directed ^ other.directed) | (one.undirected ^ other.undirected)})


def _share(part: int, whole: int) -> float:
    return part / whole if whole else nan
