"""What to adjust for, so that the association of x and y is the effect of x on y.

This is the generalised adjustment criterion (Perković, Textor, Kalisch and Maathuis, JMLR 2018). A set is valid when

1. every possibly causal path from x to y starts with a visible arrow out of x,
2. the set holds no possible descendant of the nodes on those paths, and
3. the set blocks every other path between x and y.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from causal_nb.errors import DataError, known
from causal_nb.graph.ancestral import member_of_pag, visible
from causal_nb.graph.equivalence import extend_to_dag, meek_claims, unshielded
from causal_nb.graph.graph import Graph
from causal_nb.graph.mixed import Pair, Triple, pair
from causal_nb.graph.paths import reachable
from causal_nb.graph.separation import open_paths, route, simple_paths

MOST_SETS = 1000


def possibly_causal_paths(graph: Graph, *start: str) -> dict[str, list[str]]:
    """For each node that may descend from the last of `start`, a shortest path to it that begins with `start`."""
    behind = graph.ancestors(*start).union(start)
    unwalked = cache(lambda node: graph.possible_children(node) - behind)
    found, paths = {start[-1]: list(start)}, [list(start)]
    for path in paths:
        if steps := unwalked(path[-1]):
            # A causal path can always be cut short along its chords. One with a chord may run against it.
            for onward in sorted(steps - graph._adjacent[path[-2]] - {path[-2]} if len(path) > len(start) else steps):
                steps.remove(onward)
                paths.append([*path, onward])
                found.setdefault(onward, paths[-1])
    return found


def possible_ancestors(graph: Graph, *nodes: str) -> dict[str, set[str]]:
    """These nodes and all that may cause them, each with its possible parents."""
    waiting, causes = list(set(nodes)), {}
    for node in waiting:
        causes[node] = {other for other in graph.neighbours(node) if graph.mark(node, other) != "arrow"}
        waiting += causes[node].difference(waiting)
    return causes


def ambiguous_triples(graph: Graph) -> set[Triple]:
    """The unshielded triples that may be colliders, though they are not drawn so.

    An equivalence class has none. An edge that only leans may point either way, and so may every undirected edge of
    a graph that is no class.
    """
    guess = graph.best_guess
    doubted = {ends for ends in graph.edges if graph.link(*ends) != guess.link(*ends)}
    if guess.undirected and not guess.is_pag:
        is_class = extend_to_dag(guess) and not any(meek_claims(guess, sorted(guess.undirected)))
        doubted = doubted if is_class and not guess.allows_hidden_causes else doubted | guess.undirected
    return {(x, z, y) for x, z, y in unshielded(graph) if {pair(x, z), pair(z, y)} & doubted} if doubted else set()


def with_arrows(graph: Graph, arrows: Iterable[Pair], ambiguous: Collection[Triple]) -> Graph | None:
    """The graph with these edges oriented, and all that follows from them; None if that makes a cycle."""
    graph, waiting = graph.copy(), list(arrows)
    while True:
        for cause, effect in waiting:
            if graph.is_undirected(cause, effect):
                graph.orient(cause, effect)
        ancestors = graph.ancestry()
        edges = sorted((a, b) for a, b in graph.undirected if ancestors[a] or ancestors[b])  # no rule fits the others
        waiting = [(a, b) for ends in edges for a, b in (ends, ends[::-1]) if a in ancestors[b]]
        if not (waiting := waiting or [claim[1:3] for claim in meek_claims(graph, edges, ambiguous)]):
            return None if any(node in above for node, above in ancestors.items()) else graph


class Adjustment:
    """The criterion for one cause and one outcome, in a DAG, an equivalence class or a PAG."""

    def __init__(self, graph: Graph, x: str, y: str, ambiguous: Collection[Triple] = ()):
        self.graph, self.x, self.y, self.ambiguous = graph, x, y, ambiguous
        above = graph.ancestors(x)
        firsts = [node for node in graph.neighbours(x) if graph.mark(node, x) != "arrow" and node not in above]
        self._below = below = {node: possibly_causal_paths(self._leaving_by(node), x, node) for node in firsts}
        self.descendants = set[str]().union(*below.values())  # the possible ones
        self.causal = {node: paths[y] for node, paths in below.items() if y in paths}  # a path for each first step
        # Where any triple may be a collider, only a set with no effect of x in it is sure to open no path.
        self.forbidden = self.descendants if ambiguous else set[str]().union(*map(below.__getitem__, self.causal))

    def _leaving_by(self, node: str) -> Graph:
        if self.graph.is_pag or not self.graph.is_undirected(self.x, node):
            return self.graph
        return with_arrows(self.graph, [(self.x, node)], self.ambiguous) or self.graph

    @cached_property
    def unsettled(self) -> list[str]:
        """The neighbours of x by whose edge the first condition fails."""
        return [node for node in self.causal if not visible(self.graph, self.x, node)]

    @cached_property
    def _backdoor(self) -> Graph:
        """The graph without the first arrows of the causal paths. Equivalent graphs separate alike, so one serves."""
        graph = self.graph
        if not self.ambiguous:
            graph = member_of_pag(graph) if graph.is_pag else extend_to_dag(graph) or graph
        graph = graph.copy()
        for node in self.causal:
            graph.remove(self.x, node)
        for node in self.graph.children(self.x) if self.ambiguous and not graph.is_pag else ():
            graph.remove(self.x, node)
        return graph

    @cached_property
    def _ancestral(self) -> Graph:
        return self._moral(())

    def _moral(self, given: Iterable[str]) -> Graph:
        """The moral graph of the possible ancestors of x, y and `given`. A set that cuts x from y here is blocking."""
        graph = self._backdoor
        causes = possible_ancestors(graph, self.x, self.y, *given)
        confounded = [(a, b) for a, b in graph._marks if "tail" not in (graph.mark(a, b), graph.mark(b, a))]
        districts = Graph(graph.nodes, undirected=confounded).with_nodes(causes)
        moral = Graph(causes)
        for node in causes:
            district = reachable(districts, node, ())
            moral.connect(district.union(*map(causes.__getitem__, district)))
        return moral

    def blocks(self, given: Collection[str]) -> bool:
        """Whether a set with no forbidden node meets the third condition."""
        moral = self._ancestral if set(given).issubset(self._ancestral.nodes) else self._moral(given)
        return self.y not in reachable(moral, self.x, given)

    @cached_property
    def allowed(self) -> set[str]:
        """The measured ancestors that are not forbidden. If any set is valid, this one is."""
        return set(self._ancestral.nodes) - self.graph.hidden - self.forbidden - {self.x, self.y}

    @cached_property
    def mediators(self) -> set[str]:
        """The nodes that may lie on a causal path, between its ends."""
        found, above = set(), possible_ancestors(self.graph, self.y)
        for path in (path for first in self.causal for path in self._below[first].values() if self.y not in path):
            if path[-1] in above and path[-1] not in found and self.y in possibly_causal_paths(self.graph, *path):
                found.add(path[-1])
        return found

    def minimal_sets(self) -> Iterator[set[str]]:
        """Each valid set that has no node to spare: the minimal separators of x and y (Kloks and Kratsch 1998)."""
        if self.unsettled or not self.blocks(self.allowed):
            return
        moral = self._ancestral.copy()

        def border(start: str, blocked: Collection[str]) -> frozenset[str]:
            side = reachable(moral, start, blocked)
            return frozenset(other for node in side for other in moral.neighbours(node)).difference(side)

        for node in sorted(set(moral.nodes) - self.allowed - {self.x, self.y}):  # it cannot cut, so paths skip it
            moral.connect(neighbours := moral.neighbours(node))
            moral.remove_each([node] * len(neighbours), neighbours)
        found = [border(self.y, moral.neighbours(self.x))]
        for separator in found:
            yield set(separator)
            for node in sorted(separator.difference(moral.neighbours(self.y))):
                if (further := border(self.y, separator.union(moral.neighbours(node)))) not in found:
                    found.append(further)

    def backdoor_paths(self, given: Collection[str] = ()) -> Iterator[list[str]]:
        """The shortest paths that carry an association but no effect, and that `given` leaves open."""
        return open_paths(self._backdoor, self.x, self.y, given)

    def causal_paths(self, earlier: Collection[str]) -> Iterator[list[str]]:
        """The shortest paths that may carry the effect. None passes a node that is known to come before x."""
        behind = self.graph.ancestors(self.x).union(earlier)

        def runs_forward(path: list[str]) -> bool:
            return path[1] in self.causal and path[-1] not in behind and self.graph.mark(path[-1], path[-2]) != "arrow"

        return simple_paths(self.graph, self.x, self.y, runs_forward)

    def blame(self) -> str:
        """Why no set is valid: the edge that is open, or the path that cannot be blocked."""
        graph, x, y = self.graph, self.x, self.y
        for node in self.unsettled:
            doubt = "may point either way" if graph.is_undirected(x, node) else "may hide a common cause"
            start = f", and it starts the possibly causal path {route(graph, self.causal[node])}" * (node != y)
            return f"The edge {route(graph, [x, node])} {doubt}{start}."
        for path in self.backdoor_paths(self.allowed):
            hidden = [node for node in path if node in graph.hidden]
            effects = [node for node in path[1:-1] if node in self.forbidden and not hidden]
            reasons = [f" {node} is hidden." for node in hidden] + [f" {node} may follow from {x}." for node in effects]
            unless = " without opening another" * bool(self.allowed.intersection(path))
            return f"The path {route(graph, path)} cannot be blocked{unless}.{''.join(reasons)}"
        return f"No set blocks the backdoor paths from {x} to {y} for every way that the open edges may point."


class AdjustmentSets(list[set[str]]):
    """The minimal valid sets, the smallest first. `why` says what is to blame where there is none."""

    def __init__(self, sets: Iterable[set[str]], why: str = ""):
        super().__init__(sorted(sets, key=lambda members: (len(members), sorted(members))))
        self.why = why

    def __repr__(self) -> str:
        sets = [f"{{{', '.join(sorted(members))}}}" if members else "{}  (no adjustment is needed)" for members in self]
        return "\n".join([*(sets or ["No adjustment set exists."]), *filter(None, [self.why])])


def question(graph: Graph, x: object, y: object) -> Pair:
    """Check the cause and the outcome. Where one is not named, it is the node that has that role in the graph."""
    graph.refuse_cycles()
    names = []
    for name, marked, role in (x, graph.exposures, "cause"), (y, graph.outcomes, "outcome"):
        if name is None and len(marked) != 1:
            raise DataError(f"Name the {role}: the graph does not mark exactly one.")
        names.append(known(min(marked) if name is None else name, graph.nodes, "node"))
        if names[-1] in graph.hidden:
            raise DataError(f"The {role} {names[-1]!r} is hidden. Name a measured node.")
    if names[0] == names[1]:
        raise DataError(f"Name two different nodes, not {names[0]!r} twice.")
    return names[0], names[1]


def minimal_adjustment_sets(graph: Graph, x: str, y: str) -> AdjustmentSets:
    adjustment = Adjustment(graph, x, y, ambiguous_triples(graph))
    sets = list(islice(adjustment.minimal_sets(), MOST_SETS + 1))
    if len(sets) > MOST_SETS:
        return AdjustmentSets(sets[:MOST_SETS], f"These are only {MOST_SETS} of the sets.")
    return AdjustmentSets(sets, "" if sets else adjustment.blame())
