"""Structure learning by recursive decomposition (Xie and Geng, JMLR 9, 2008)."""

from itertools import combinations, product

from causal_nb.algorithms.blankets.iamb import IAMB, grow_and_shrink
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.orientation import Arrow, draw_together, meek
from causal_nb.algorithms.constraint.separating import largest_set, remove_separated
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair, pair, unshielded
from causal_nb.graph.separators import split
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.findings import Finding
from causal_nb.run.lockstep import Search, together

Separators = dict[Pair, tuple[list[str], int]]  # the set that parted a pair, and the step that says so

DIVIDE = Stage(
    "divide",
    "Divide",
    "Cut the columns into small overlapping groups that can be solved one at a time.",
    """start with an edge between every pair, and one group of all the columns  # connect
for each group, until none can be cut:  # round
    find each column's blanket within the group  # iamb
    link two columns if either's blanket holds the other, or no test separated them
    find a set C that cuts this graph into two sides  # cut
    remove each edge from one side to the other  # across required
    each side, together with C, is a new group if it has an edge left""",
)
ROUND = Stage("round", "Cut, round {round}", "Groups still to cut: {groups}.")
CONQUER = Stage(
    "conquer",
    "Solve the groups",
    "Within a small group it is cheap to try every set.",
    """for each edge X – Y, and each subset S of a group that holds both:  # order
    test X against Y given S  # test
    if they are independent, remove X – Y  # separated""",
)
COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Where X – Z – Y has no edge X – Y, Z is a common effect if X and Y were parted without it.",
    """for each X – Z – Y with X and Y not adjacent:
    if the set that parted X and Y lacks Z, claim X → Z ← Y  # collider
    if only your knowledge parted them, leave the triple open  # ambiguous
draw all the claims together, but none that clash  # conflict""",
)
CUT = Reason("cut", "A group of {size} columns falls into two sides that are independent{given}.")
ACROSS = Reason("across", "Remove {a} – {b}: their blankets put them on two sides that are independent{given}.")
COLLIDER = Reason("collider", "Point {a} → {b}: {a} and {0} were parted without {b}, so it is their common effect.")
UNKNOWN = Reason(
    "ambiguous", "No set is known to separate {a} from {b}, so {0} may or may not be a collider.", aside=True
)


@method(
    "rec",
    returns="equivalence class",
    summary="Cuts the columns into small overlapping groups, solves each, and joins the answers.",
    assumes="no hidden common causes; faithfulness",
    source="Xie and Geng, JMLR 9, 2008",
    caveat="Reconstructed without the paper's text. Each group's independence graph comes from IAMB blankets.",
)
def rec(run: Run, alpha: float = 0.01, max_order: int | None = None) -> None:
    """A reconstruction. `alpha` is that of the blanket methods; `max_order` bounds the sets within a final group."""
    run.alpha = alpha
    separators: Separators = {}
    groups = divide(run, separators)
    with run.stage(CONQUER):
        pools = {edge: [group for group in groups if {*edge} <= {*group}] for edge in run.graph.edges}
        remove_separated(run, pools, largest_set(run, max_order))
    separators |= {edge: (list(test.nodes), test.step) for edge in pools if (test := run.separator(*edge))}
    apply_knowledge(run)
    colliders(run, separators)
    meek(run)


def divide(run: Run, separators: Separators) -> list[list[str]]:
    """The groups that cannot be cut further. All the groups of one depth are searched side by side."""
    groups, whole, depth = [run.names], [], 0
    with run.stage(DIVIDE):
        run.connect()
        while groups:
            with run.stage(ROUND, round=(depth := depth + 1), groups=len(groups)):
                searches = [{node: Search(node, group) for node in group} for group in groups]
                together(run, IAMB, [search for some in searches for search in some.values()], grow_and_shrink)
                parts = [cut(run, some, separators) for some in searches]
            whole += [group for group, smaller in zip(groups, parts) if not smaller]
            groups = [group for smaller in parts for group in smaller if has_edge(run.graph, group)]
    return whole


def has_edge(graph: Graph, group: list[str]) -> bool:
    return any(graph.adjacent(x, y) for x, y in combinations(group, 2))


def cut(run: Run, searches: dict[str, Search], separators: Separators) -> list[list[str]]:
    """Split one group along its independence graph. Returns the smaller groups, if there are any."""

    def apart(x: str, y: str) -> Finding | None:
        if y in searches[x].members or x in searches[y].members:
            return None
        return searches[x].separator(y) or searches[y].separator(x)

    tests = {ends: apart(*ends) for ends in combinations(searches, 2)}
    if not (found := split(Graph(searches, undirected=[ends for ends, test in tests.items() if not test]))):
        return []
    separator, *sides = found
    run.record(Kind.NOTE, CUT, nodes=separator, size=len(searches))
    for x, y in sorted(pair(*ends) for ends in product(*sides)):
        if run.graph.adjacent(x, y) and (test := tests[x, y]):
            separators[x, y] = separator, run.remove(x, y, ACROSS, test.step, separator)
    return [sorted(side + separator) for side in sides]


def colliders(run: Run, separators: Separators) -> None:
    claims: dict[Pair, Arrow] = {}
    with run.stage(COLLIDERS):
        for x, z, y in unshielded(run.graph):
            if (x, y) not in separators:
                run.ambiguous.add((x, z, y))
                run.record(Kind.NOTE, UNKNOWN, x, y, [z])
            elif z not in separators[x, y][0]:
                for end, other in ((x, y), (y, x)):
                    claims.setdefault((end, z), Arrow(COLLIDER, (separators[x, y][1],), (other,)))
        draw_together(run, claims)
