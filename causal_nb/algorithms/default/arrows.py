"""The last step of `discover`: the arrows that independences cannot give, from the shapes of the data."""

from causal_nb.algorithms.constraint.orientation import meek
from causal_nb.algorithms.functional.af import peel
from causal_nb.events import Stage
from causal_nb.run import Run
from causal_nb.run.shapes import ShapeJudge
from causal_nb.stats.scores.continuous import ShapedScore
from causal_nb.stats.scores.local import LocalScore

SHAPES = Stage(
    "shapes",
    "Step 3: arrows from shapes",
    "A curved effect, or noise that is not Gaussian, fits well in one direction only. That can point the edges left.",
    """peel the roots, drawing only the arrows whose likelihood clearly leads  # af
draw the arrows that follow from those  # meek""",
)


def orient_by_shapes(run: Run, score: LocalScore) -> None:
    """AF, without forced choices. Between categories it can tell nothing, so a table of them is left as it is."""
    if run.graph.undirected and isinstance(score, ShapedScore):
        with run.stage(SHAPES):
            run.test, run.alpha = run.test if run.test_choice else score.test, 0.01
            peel(run, ShapeJudge(run, score))
            meek(run)
