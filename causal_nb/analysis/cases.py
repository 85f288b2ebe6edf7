"""The ways that a graph's open edges can point, as far as they matter to one effect, and what to adjust for in each.

An edge at the cause is tried both ways only if no single set serves both (Guo and Perković, AISTATS 2021). At worst
every such edge is, and the sets are then the cause's possible parents (IDA; Maathuis, Kalisch and Bühlmann 2009).
"""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from causal_nb.errors import DataError
from causal_nb.graph import Graph, Pair, unshielded
from causal_nb.graph.adjustment import Adjustment, ambiguous_triples, possibly_causal_paths, with_arrows
from causal_nb.graph.ancestral import without_circles
from causal_nb.graph.marks import LINKS
from causal_nb.graph.paths import reachable
from causal_nb.graph.separation import route
from causal_nb.knowledge import Knowledge
from causal_nb.table import Table

MOST_CASES = 2048
OUTSIDE, EARLIER_STEPS = "(causes outside the table)", "(steps before the lags)"


class Case(NamedTuple):
    """One way for the open edges to point. It has columns to adjust for, or it says why the effect is `zero`, or
    what is to `blame` for there being no estimate.
    """

    arrows: tuple[Pair, ...]
    adjustment: Adjustment
    held: tuple[str, ...] = ()  # the parents of the cause, and the optimal set
    needed: tuple[str, ...] = ()  # those of them whose gaps cannot be ignored
    spare: tuple[str, ...] = ()  # known to come before the cause, in case the search missed a weak edge
    zero: str = ""
    blame: str = ""


class Cases:
    """One question's graph, with the knowledge drawn in, and the columns known to be `earlier` or `later` than x."""

    def __init__(self, graph: Graph, x: str, y: str, table: Table, knowledge: Knowledge):
        self.x, self.y, self.table = x, y, table
        graph = in_full(graph, x, y, table, knowledge)
        lag = {node: table.lagged.get(node, (node, 0))[1] for node in graph.nodes}
        exogenous = knowledge.exogenous.difference(table.lagged)

        def before(a: str, b: str) -> bool:
            return knowledge.against_tiers(b, a) or a in exogenous or (lag[a] > lag[b] and b not in exogenous)

        self.earlier = {node for node in graph.measured if before(node, x)} - {x}
        self.later = {node for node in graph.measured if before(x, node)} - self.earlier
        self.ambiguous = ambiguous_triples(graph)
        arcs = (arc for ends in sorted(graph.undirected) for arc in (ends, ends[::-1]))
        known = [(a, b) for a, b in arcs if knowledge.allows(a, b) and not knowledge.allows(b, a)]
        oriented = with_arrows(graph, known, self.ambiguous) if graph.undirected else graph
        if oriented is None:  # its arrows imply a cycle, so they cannot be trusted to imply anything
            self.ambiguous = set(unshielded(graph))
            oriented = with_arrows(graph, known, self.ambiguous)
        if oriented is None:
            raise DataError("The graph's arrows and the knowledge form a cycle. Learn the graph with that knowledge.")
        self.graph = oriented

    def all(self) -> list[Case]:
        found = list(islice(self._split(self.graph, ()), MOST_CASES + 1))
        if len(found) > MOST_CASES:
            raise DataError(
                f"So many edges at {self.x!r} are open that it has over {MOST_CASES} possible effects. "
                "Say which columns come before it, with Knowledge(tiers=…)."
            )
        if self.graph.is_pag and found[0].blame:  # beside the unknown effect, those that there are with no hidden cause
            plain = without_circles(self.graph)
            self.ambiguous = set(unshielded(plain))
            found += [case for case in islice(self._split(plain, ()), MOST_CASES) if not case.blame]
        return found

    def adjustment(self, graph: Graph) -> Adjustment:
        return Adjustment(graph, self.x, self.y, self.ambiguous)

    def _split(self, graph: Graph, arrows: tuple[Pair, ...]) -> Iterator[Case]:
        x, y = self.x, self.y
        case = Case(arrows, adjustment := self.adjustment(graph))
        if y in self.earlier:
            yield case._replace(zero=f"{y} is known to come first")
        elif y in graph.ancestors(x):
            yield case._replace(zero=f"the graph has {y} as a cause of {x}")
        elif graph.mark(y, x) == "arrow" and not adjustment.causal:
            yield case._replace(zero=f"the graph has {route(graph, [x, y])}, and no causal path")
        elif not adjustment.unsettled and (chosen := self._choose(case)):
            yield chosen
        elif undirected := set(graph.undirected_neighbours(x)) & reachable(graph, y, [x]):
            node = min(undirected, key=lambda node: (node != y, len(adjustment.causal.get(node, graph.nodes)), node))
            for arrow in (x, node), (node, x):
                if oriented := with_arrows(graph, [arrow], self.ambiguous):
                    yield from self._split(oriented, (*arrows, arrow))
        elif adjustment.causal:
            yield case._replace(blame=adjustment.blame())
        else:
            yield case._replace(zero="the graph has no causal path, and no adjustment can put that to the test")

    def _choose(self, case: Case) -> Case | None:
        """The optimal set (Henckel, Perković and Maathuis 2022) with the cause's parents or, failing that, all their
        measured ancestors. Never a possible effect of the cause, nor of the outcome, to which an edge may be missing.
        """
        adjustment, graph, x, y = case.adjustment, case.adjustment.graph, self.x, self.y
        effects = adjustment.descendants.union(possibly_causal_paths(graph, y)) - self.earlier - graph.ancestors(x)
        usable = set(graph.measured) - effects - {x, y}
        best, spare = set(), self.earlier & usable
        for node in usable - self.later:  # the mediators are slow to find, and a dense graph seldom needs them
            into = {other for other in graph.neighbours(node) if graph.mark(node, other) == "arrow"}
            if into and (into & {x, y} or into & adjustment.mediators):
                best.add(node)
        if sum(max(len(self.table[name].levels) - 1, 1) for name in spare - best) > self.table.rows / 10:
            spare = set()  # they would cost more precision than they are worth
        for held, extra in (best, spare - best), (best, set()), (adjustment.allowed & usable, set()):
            if adjustment.blocks(held | extra):
                needed = self._needed(adjustment, held, extra)
                return case._replace(held=tuple(sorted(held)), needed=tuple(sorted(needed)), spare=tuple(sorted(extra)))
        return None

    def _needed(self, adjustment: Adjustment, held: set[str], spare: set[str]) -> set[str]:
        """What is left of `held` once the columns with gaps that the others can stand in for are dropped."""
        needed, whole = set(held), {name for name in held | spare if self.table[name].complete}
        for name in sorted(held - whole, key=lambda name: (self.table[name].present.sum(), name)):
            if adjustment.blocks(needed - {name} | whole):
                needed.remove(name)
        return needed


def in_full(graph: Graph, x: str, y: str, table: Table, knowledge: Knowledge) -> Graph:
    """The graph with what a search leaves out of it: whatever ties the exogenous columns together, and the past.

    A series' graph has edges only into the present. Where the question is about the past, they are drawn there too.
    """
    when = {node: table.lagged.get(node, (node, 0)) for node in {*graph.nodes, *table.lagged}}
    node_at = {moment: node for node, moment in when.items()}
    full, tied = graph.with_nodes([*when, *table.clocks]), set(knowledge.exogenous)
    if x in table.lagged or y in table.lagged:
        tied, guess = tied.difference(table.lagged), graph.best_guess
        for (a, link, b), shift in product(graph.marked, {lag for _, lag in table.lagged.values()}):
            first, second = (node_at.get((when[node][0], when[node][1] + shift)) for node in (a, b))
            if first and second:
                full.join(first, guess.link(a, b), second)
                full.lean(first, second, LINKS[link][1])
                full.lean(second, first, LINKS[link][0])
            elif second:
                tied.add(second)
    if len(tied := tied.intersection(full.nodes)) < 2:
        return full
    unseen = EARLIER_STEPS if table.lagged else OUTSIDE
    full = full.with_nodes([*full.nodes, unseen]).hide(unseen)
    for node in tied:
        full.orient(unseen, node)
    return full
