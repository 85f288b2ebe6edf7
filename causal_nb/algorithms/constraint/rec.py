"""Structure learning by recursive decomposition (Xie and Geng, JMLR 9, 2008)."""

from itertools import combinations, product

from causal_nb.algorithms.blankets.iamb import grow_and_shrink
from causal_nb.algorithms.blankets.search import Search
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.meek import Arrow, draw_together, meek
from causal_nb.algorithms.constraint.sgs import remove_separated
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair, pair, unshielded
from causal_nb.graph.paths import split
from causal_nb.run import Answer, CITests, Run
from causal_nb.run.background_knowledge import apply_knowledge

Sepsets = dict[Pair, tuple[list[str], int]]  # the set that parted a pair, and the step that says so

DIVIDE = Stage("divide", "Divide", "Cut the columns into small overlapping groups that can be solved one at a time.")
ROUND = Stage("round", "Cut, round {round}", "Groups still to cut: {groups}.")
CONQUER = Stage("conquer", "Solve the groups", "Within a small group it is cheap to try every set.")
COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Where X – Z – Y has no edge X – Y, Z is a common effect (a v-structure) if X and Y were parted without it.",
)
CUT = Reason("cut", "A group of {size} columns falls into two sides that are independent{given}.")
ACROSS = Reason("across", "Remove {a} – {b}: their blankets put them on two sides that are independent{given}.")
COLLIDER = Reason("collider", "Point {a} → {b}: {a} and {0} were parted without {b}, so it is their common effect.")
UNKNOWN = Reason(
    "ambiguous",
    "No set is known to separate {a} from {b}, so {0} may or may not be a collider.",
    aside=True,
    role=Role.AMBIGUOUS,
)


@method(
    "rec",
    returns="equivalence class",
    summary="Cuts the columns into small overlapping groups, solves each, and joins the answers.",
    assumes="no hidden common causes; faithfulness",
    source="Xie and Geng, JMLR 9, 2008",
    caveat="A reconstruction. Each group's independence graph comes from IAMB blankets.",
)
def rec(run: Run, alpha: float = 0.01, max_order: int | None = None) -> None:
    """A reconstruction. `alpha` is that of the blanket methods; `max_order` bounds the sets within a final group."""
    tests = run.tests(alpha)
    sepsets: Sepsets = {}
    groups = divide(run, tests, sepsets)
    with run.stage(CONQUER):
        #: the pools of an edge are the groups that hold both its ends
        pools = {edge: [group for group in groups if {*edge} <= {*group}] for edge in run.graph.edges}
        remove_separated(run, tests, pools, tests.largest_set(max_order))
    sepsets |= {edge: (list(test.nodes), test.step) for edge in pools if (test := tests.sepset(*edge))}
    apply_knowledge(run)
    colliders(run, sepsets)
    meek(run)


def divide(run: Run, tests: CITests, sepsets: Sepsets) -> list[list[str]]:
    """The groups that cannot be cut further."""
    groups, whole, depth = [run.names], [], 0
    with run.stage(DIVIDE):
        #: start with an edge between every pair, and one group of all the columns  # connect
        run.connect()
        #: for each group that has an edge, until none can be cut:  # round
        while groups:
            with run.substage(ROUND, round=(depth := depth + 1), groups=len(groups)):
                #: find each column's blanket within the group  # iamb
                searches = [{node: grow_and_shrink(run, tests, node, group) for node in group} for group in groups]
                parts = [cut(run, some, sepsets) for some in searches]
            whole += [group for group, smaller in zip(groups, parts) if not smaller]
            groups = [group for smaller in parts for group in smaller if has_edge(run.graph, group)]
    return whole


def has_edge(graph: Graph, group: list[str]) -> bool:
    return any(graph.adjacent(x, y) for x, y in combinations(group, 2))


def cut(run: Run, searches: dict[str, Search], sepsets: Sepsets) -> list[list[str]]:
    """Split one group along its independence graph. Returns the smaller groups, if there are any."""

    def apart(x: str, y: str) -> Answer | None:
        if y in searches[x].members or x in searches[y].members:
            return None
        return searches[x].sepsets.get(y) or searches[y].sepsets.get(x)

    #: two columns are tied if either's blanket holds the other, or no test separated them
    tests = {ends: apart(*ends) for ends in combinations(searches, 2)}
    if not (found := split(Graph(searches, undirected=[ends for ends, test in tests.items() if not test]))):
        return []
    separator, *sides = found
    #: find a set C that cuts every tie between two sides  # cut
    run.record(Kind.NOTE, CUT, nodes=separator, size=len(searches))
    #: remove each edge from one side to the other  # across
    for x, y in sorted(pair(*ends) for ends in product(*sides)):
        if run.graph.adjacent(x, y) and (test := tests[x, y]):
            sepsets[x, y] = separator, run.remove(x, y, ACROSS, test.step, separator)
    #: each side, together with C, is a new group
    return [sorted(side + separator) for side in sides]


def colliders(run: Run, sepsets: Sepsets) -> None:
    claims: dict[Pair, Arrow] = {}
    with run.stage(COLLIDERS):
        #: for each X – Z – Y with X and Y not adjacent:
        for x, z, y in unshielded(run.graph):
            #: if only your knowledge parted X and Y, leave the triple open  # ambiguous
            if (x, y) not in sepsets:
                run.ambiguous.add((x, z, y))
                run.record(Kind.NOTE, UNKNOWN, x, y, [z])
            #: if the set that parted them lacks Z, claim X → Z ← Y
            elif z not in sepsets[x, y][0]:
                for end, other in ((x, y), (y, x)):
                    claims.setdefault((end, z), Arrow(COLLIDER, (sepsets[x, y][1],), (other,)))
        #: draw all the claims together  # collider
        #: but skip those that clash  # conflict
        draw_together(run, claims)
