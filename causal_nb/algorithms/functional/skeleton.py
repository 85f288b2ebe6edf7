"""Where the methods that only orient begin."""

from causal_nb.errors import DataError
from causal_nb.events import Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.graph.paths import on_cycles
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge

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
        from causal_nb.algorithms.default.pipeline import learn_skeleton

        return learn_skeleton(run)
    with run.stage(GIVEN):
        for a, b in skeleton.edges:
            run.add(a, b, EDGE)
        for cause, effect in sorted(skeleton.directed):
            if run.graph.adjacent(cause, effect):
                run.orient(cause, effect, ARROW)
    return None


def begin(run: Run, skeleton: Graph | None, learn: bool = True) -> set[Pair]:
    """Load the skeleton (given none, `learn` one or start empty) and the knowledge. Returns the arrows so fixed."""
    if learn or skeleton is not None:
        start_from(run, skeleton)
    apply_knowledge(run)
    if on_cycles(run.graph):
        raise DataError("The arrows that you gave form a cycle. Pass graph.skeleton(), or leave one undirected.")
    return run.graph.directed


def refuse_many_edges(run: Run, most: int, why: str) -> None:
    if (edges := len(run.graph.undirected)) > most:
        raise DataError(f"This method {why}, so it takes at most {most} edges, not {edges}. Use the method 'af'.")
