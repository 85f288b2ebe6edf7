"""The default method: neighbourhoods from CLN-MB, a search over orders within them, and then the arrows."""

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint.meek import meek
from causal_nb.algorithms.default.firmness import grade_arrows
from causal_nb.algorithms.default.hidden_causes import allow_hidden_causes
from causal_nb.algorithms.default.search import best_graph
from causal_nb.algorithms.functional.af import peel
from causal_nb.algorithms.score.best_dag import draw_class
from causal_nb.events import Stage
from causal_nb.run import Run
from causal_nb.run.shapes import ShapeJudge
from causal_nb.thresholds import ALPHA

SHAPES = Stage(
    "shapes",
    "Step 3: arrows from shapes",
    "A curved effect, or noise that is not Gaussian, fits well in one direction only. That can point the edges left.",
)


@method(
    "discover",
    returns="equivalence class",
    summary="Neighbourhoods from CLN-MB, a search over orders within them, root peeling, and a grade for each arrow.",
    assumes="no hidden common causes; faithfulness; no cycles; independent rows",
    source="ours, from CLN-MB, BOSS and AF",
)
def discover(run: Run, penalty: float = 1.0, hidden: bool = False) -> None:
    """`penalty` multiplies the price of an edge: above 1 the graph is sparser, and below 1 denser.

    With `hidden`, columns may share causes that are not in the table, and the graph is a PAG.
    """
    found = best_graph(run, penalty)
    if hidden:
        return allow_hidden_causes(run, found.dag, run.tests(ALPHA, found.model.score.test))
    draw_class(run, found.dag, found.weighed)
    judge = ShapeJudge(found.model)
    if any(not run.table[end].categorical for edge in run.graph.undirected for end in edge):
        with run.stage(SHAPES):
            #: peel the roots, with an arrow only where the likelihood leads  # af
            peel(run, run.tests(ALPHA, found.model.score.test), judge)
            #: find the arrows that follow from those  # meek
            meek(run)
    return grade_arrows(run, found, judge)
