"""PC-stable (Spirtes, Glymour and Scheines 2000; Colombo and Maathuis, JMLR 2014)."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.colliders import orient_colliders
from causal_nb.algorithms.constraint.meek import meek
from causal_nb.events import Stage
from causal_nb.run import Around, CITests, Run
from causal_nb.run.ci_tests import SEPARATED

SKELETON = Stage(
    "skeleton", "Skeleton", "An edge stays only if no set of other columns explains the dependence between its ends."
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
    tests = run.tests(alpha)
    skeleton(run, tests, max_order)
    orient_colliders(run, tests, max_order)
    meek(run)


def skeleton(run: Run, tests: CITests, max_order: int | None = None) -> None:
    """The neighbours stay fixed for a whole order, so the edges do not affect each other and are tested in batches."""
    with run.stage(SKELETON):
        #: start with an edge between every pair  # connect
        run.connect()
        edges = None  # all of them
        #: for order = 0, 1, 2, …, while some node has more neighbours than that:  # order
        for order in range(len(run.names) if max_order is None else max_order + 1):
            #: note each node's neighbours
            neighbours = {node: run.graph.neighbours(node) for node in run.names if run.graph.degree(node) > order}
            if edges == [] or not neighbours:
                break
            with run.substage(ORDER, order=order):
                #: for each edge X – Y, and each set S of that many neighbours of X or of Y:
                pools, edges = Around(neighbours, edges), []
                #:     test X against Y given S  # test
                for batch in tests.until_independent(pools, size=order):
                    #: if they are independent, remove X – Y and go to the next edge  # separated
                    batch.remove(batch.independent, SEPARATED)
                    edges += batch.pairs(batch.dependent)
