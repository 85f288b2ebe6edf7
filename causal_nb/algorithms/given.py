"""Where the methods that only orient begin."""

from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph
from causal_nb.run import Run

GIVEN = Stage(
    "given",
    "The given skeleton",
    "This method orients edges; it takes the skeleton as it is.",
    "copy the edges and arrows that were passed in  # given-edge given-arrow",
)
EDGE = Reason("given-edge", "{a} – {b} is in the skeleton that you gave.")
ARROW = Reason("given-arrow", "{a} → {b} is in the graph that you gave.")


def start_from(run: Run, skeleton: Graph | None) -> None:
    """Copy a partly directed graph into the run or, given none, learn the default method's skeleton."""
    if skeleton is None:
        from causal_nb.algorithms.discover import learn_skeleton

        return learn_skeleton(run)
    with run.stage(GIVEN):
        for a, b in skeleton.edges:
            run.add(a, b, EDGE)
        for cause, effect in sorted(skeleton.directed):
            if run.graph.adjacent(cause, effect):
                run.orient(cause, effect, ARROW)
    return None
