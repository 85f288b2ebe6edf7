"""SGS, the exhaustive forerunner of PC (Spirtes, Glymour and Scheines 2000)."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.orientation import orient_by_tests
from causal_nb.algorithms.constraint.separating import remove_separated
from causal_nb.errors import DataError
from causal_nb.events import Stage
from causal_nb.run import Run

MOST_COLUMNS = 12

SKELETON = Stage(
    "skeleton",
    "Skeleton",
    "An edge stays only if no set of other columns, near or far, explains the dependence between its ends.",
    """start with an edge between every pair  # connect
for each edge X – Y, and each set S of other columns, smallest first:  # order
    test X against Y given S  # test
    if they are independent, remove X – Y and go to the next edge  # separated""",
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
    run.alpha = alpha
    with run.stage(SKELETON):
        run.connect()
        remove_separated(run, dict.fromkeys(run.graph.edges, [run.names]), max_order)
    orient_by_tests(run, max_order)
