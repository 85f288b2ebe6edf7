"""The default method: neighbourhoods from CLN-MB, a search over orders within them, and then the arrows."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.meek import meek
from causal_nb.algorithms.default.hidden import doubt, signs_of_hidden_causes
from causal_nb.algorithms.default.search import ALPHA, best_graph
from causal_nb.algorithms.functional.af import peel
from causal_nb.algorithms.score.best_dag import draw_class
from causal_nb.events import Stage
from causal_nb.graph import Graph
from causal_nb.run import Run
from causal_nb.run.models import ShapedScore
from causal_nb.run.scores import LocalScore
from causal_nb.run.shapes import ShapeJudge

SHAPES = Stage(
    "shapes",
    "Step 3: arrows from shapes",
    "A curved effect, or noise that is not Gaussian, fits well in one direction only. That can point the edges left.",
)


@method(
    "discover",
    returns="equivalence class",
    summary="Neighbourhoods from CLN-MB, a search over node orders within them, then arrows by root peeling.",
    assumes="no hidden common causes; no cycles; independent rows",
    source="ours, from CLN-MB, BOSS and AF",
)
def discover(run: Run) -> None:
    order, weighed, tests = best_graph(run)
    draw_class(run, Graph(run.names, order.arrows), weighed)
    signs = signs_of_hidden_causes(run, tests, weighed)
    orient_by_shapes(run, order.scores.score)
    doubt(run, signs)


def orient_by_shapes(run: Run, score: LocalScore) -> None:
    """AF, without forced choices. Between categories it can tell nothing, so a table of them is left as it is."""
    if run.graph.undirected and isinstance(score, ShapedScore):
        with run.stage(SHAPES):
            #: peel the roots, with an arrow only where the likelihood clearly leads  # af
            peel(run, run.tests(ALPHA, score.test), ShapeJudge(run, score))
            #: find the arrows that follow from those  # meek
            meek(run)
