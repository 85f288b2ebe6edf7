"""The last step of `discover`: arrows that the shape of the data decides."""

from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import Run
from causal_nb.stats.local_score import LocalScore

SHAPES = Stage("shapes", "Arrows from shapes", "", "leave an edge between categories alone  # categories")
CATEGORIES = Reason("categories", "{a} and {b} are categories: a table of counts fits equally well either way round.")


def orient_by_shapes(run: Run, score: LocalScore) -> None:
    with run.stage(SHAPES):
        for a, b in sorted(run.graph.undirected):
            if run.table[a].categorical and run.table[b].categorical:
                run.record(Kind.NOTE, CATEGORIES, a, b)
