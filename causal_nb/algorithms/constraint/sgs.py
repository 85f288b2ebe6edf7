"""SGS, the exhaustive forerunner of PC (Spirtes, Glymour and Scheines 2000)."""

from collections.abc import Mapping, Sequence

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.colliders import orient_colliders
from causal_nb.algorithms.constraint.meek import meek
from causal_nb.algorithms.constraint.pc import ORDER
from causal_nb.errors import DataError
from causal_nb.events import Stage
from causal_nb.graph import Pair
from causal_nb.run import CITests, Run

MOST_COLUMNS = 12

SKELETON = Stage(
    "skeleton",
    "Skeleton",
    "An edge stays only if no set of other columns, near or far, explains the dependence between its ends.",
)


@method(
    "sgs",
    returns="equivalence class",
    summary="Tries every set of other columns on every pair: the plainest method, and the slowest.",
    assumes="no hidden common causes; faithfulness",
    source="Spirtes, Glymour and Scheines 2000",
    caveat=f"Reconstructed from its definition; oriented as PC is. Past {MOST_COLUMNS} columns, set max_order.",
)
def sgs(run: Run, alpha: float = 0.05, max_order: int | None = None) -> None:
    """A reconstruction from the textbook definition."""
    if max_order is None and len(run.names) > MOST_COLUMNS:
        raise DataError(
            f"The method 'sgs' tries every set of other columns, which is too many past {MOST_COLUMNS} columns, "
            f"and this table has {len(run.names)}. Use 'pc', or set max_order."
        )
    tests = run.tests(alpha)
    with run.stage(SKELETON):
        #: start with an edge between every pair  # connect
        run.connect()
        #: the pool of each edge is all the other columns
        pools = dict.fromkeys(run.graph.edges, [run.names])
        remove_separated(run, tests, pools, max_order)
    orient_colliders(run, tests, max_order)
    meek(run)


def remove_separated(
    run: Run, tests: CITests, pools: Mapping[Pair, Sequence[Sequence[str]]], max_order: int | None
) -> None:
    """Remove each of these edges that a subset of one of its pools separates. REC and the blanket methods share it."""
    edges = list(pools)
    #: for each edge X – Y, and each subset S of its pool, smallest first:  # order
    for order in range(len(run.names) if max_order is None else max_order + 1):
        edges = [(x, y) for x, y in edges if any(len({*pool} - {x, y}) >= order for pool in pools[x, y])]
        if not edges:
            break
        with run.substage(ORDER, order=order):
            #: test X against Y given S  # test
            #: if they are independent, remove X – Y and go to the next edge  # separated
            edges = tests.separate({edge: pools[edge] for edge in edges}, order)
