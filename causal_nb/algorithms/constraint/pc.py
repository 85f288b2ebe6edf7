"""PC-stable (Spirtes, Glymour and Scheines 2000; Colombo and Maathuis, JMLR 2014)."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.orientation import orient_by_tests
from causal_nb.events import Stage
from causal_nb.run import Around, Run

SKELETON = Stage(
    "skeleton",
    "Skeleton",
    "An edge stays only if no set of other columns explains the dependence between its ends.",
    """start with an edge between every pair  # connect
for order = 0, 1, 2, …, noting each node's neighbours first:  # order
    for each edge X – Y, and each set S of that many neighbours of X or of Y:
        test X against Y given S  # test
        if they are independent, remove X – Y and go to the next edge  # separated""",
)
ORDER = Stage("order", "Sets of size {order}", "Test what is left, given {order} other columns at a time.")


@method(
    "pc",
    returns="equivalence class",
    summary="Starts from the complete graph and removes each edge that some set of neighbours separates.",
    assumes="no hidden common causes; faithfulness",
    source="Spirtes, Glymour and Scheines 2000; Colombo and Maathuis, JMLR 2014",
)
def pc(run: Run, alpha: float = 0.05, max_order: int | None = None) -> None:
    run.alpha = alpha
    skeleton(run, max_order)
    orient_by_tests(run, max_order)


def skeleton(run: Run, max_order: int | None = None) -> None:
    with run.stage(SKELETON):
        run.connect()
        edges = None  # all of them
        for order in range(len(run.names) if max_order is None else max_order + 1):
            adjacent = {node: run.graph.neighbours(node) for node in run.names}
            if edges == [] or max(map(len, adjacent.values())) <= order:
                break
            with run.stage(ORDER, order=order):
                edges = run.separate(Around(adjacent, edges), order)
