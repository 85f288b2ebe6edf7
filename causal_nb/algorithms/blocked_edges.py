"""Knowledge may turn an edge round, but must never cost one.

A search that builds a DAG can put an effect before its cause. The knowledge then forbids one arrow, and the other
would close a cycle. These steps keep such an edge, and turn as few other arrows as that needs.
"""

from collections.abc import Callable, Mapping

from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import reachable
from causal_nb.run import Run
from causal_nb.run.gains import Gains
from causal_nb.run.scores import Scores

BestParent = Callable[[str, list[str], list[str]], str | None]  # (child, its parents, a pool) → one that pays, if any

BLOCKED = Stage(
    "blocked",
    "Edges that the knowledge blocked",
    "Your knowledge settles which way an edge points. Whether it is there at all is for the data to say.",
)
PAYS = Reason("pays", "With your knowledge set aside, {a} would earn a place as a parent of {b}{given}.")
KEPT = Reason("blocked", "Add {a} – {b}: the data call for this edge, whichever way your knowledge lets it point.")
TURNED = Reason("turned", "Point {a} → {b}: that fits your knowledge and the other arrows, and closes no cycle.")


def by_score(scores: Scores, candidates: dict[str, list[str]] | None = None) -> BestParent:
    gains = Gains(Scores(scores.run.without_knowledge(), scores.score), candidates)
    return lambda child, parents, pool: next((x for x, _ in gains(child, frozenset(parents)) if x in pool), None)


def find_blocked_edges(run: Run, dag: Graph, best_parent: BestParent) -> Graph:
    """The DAG, with the edges that the method would go on to add if it knew no directions."""
    if not run.knowledge:
        return dag
    free, found = dag.copy(), {}
    past = {*run.table.lagged, *run.table.clocks}  # fitted to the present, it would give spurious regressions
    with run.stage(BLOCKED):
        #: for each node, while a column that is not its descendant would pay as one more parent:
        for child in sorted(set(run.names) - past):
            barred = {child, *free.neighbours(child), *reachable(free, child, (), against_arrows=False)}
            pool = [other for other in run.names if other not in barred and run.knowledge.allows_edge(other, child)]
            # Exogenous columns have no edges among them, but may be dependent, so each is weighed beside the others.
            beside = run.knowledge.exogenous - {child} if child in run.knowledge.exogenous else set()
            while pool and (parent := best_parent(child, given := sorted({*free.parents(child), *beside}), pool)):
                #: note it, whatever your knowledge says of that direction  # pays
                found[parent, child] = run.record(Kind.NOTE, PAYS, parent, child, given)
                free.orient(parent, child)
                pool.remove(parent)
        return keep_edges(run, dag, found)


def keep_edges(run: Run, dag: Graph, found: Mapping[Pair, int]) -> Graph:
    """Draw the DAG with these edges too, each given with the step that called for it. Returns what was drawn."""
    if not found:
        return dag
    allows, new = run.knowledge.allows, Graph(dag.nodes)
    arrows = [(a, b) if allows(a, b) else (b, a) for a, b in (*sorted(dag.directed), *found)]
    for a, b in sorted(arrows, key=lambda arrow: allows(*arrow[::-1])):  # first those that cannot be turned
        if b not in new.ancestors(a):
            new.orient(a, b)
        elif allows(b, a):
            new.orient(b, a)
    #: add an edge for each of those  # blocked
    for (a, b), step in found.items():
        if new.adjacent(a, b):
            run.add(a, b, KEPT, step)
    #: point them as your knowledge allows, and reverse the arrows that would then close a cycle  # turned
    for a, b in sorted(new.directed - dag.directed):
        run.orient(a, b, TURNED)
    return new
