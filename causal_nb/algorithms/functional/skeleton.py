"""Where the methods that only orient begin."""

from causal_nb.algorithms.default.search import best_graph
from causal_nb.errors import DataError
from causal_nb.events import Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge

GIVEN = Stage(
    "given", "The given skeleton", "This method orients edges; it takes the skeleton as it is.", role=Role.GIVEN
)
EDGE = Reason("given-edge", "{a} – {b} is in the skeleton that you gave.")
ARROW = Reason("given-arrow", "{a} → {b} is in the graph that you gave.")


def start_from(run: Run, skeleton: Graph | None) -> None:
    """Copy a partly directed graph into the run or, given none, learn the default method's skeleton."""
    if skeleton is None:
        best_graph(run)
        return
    if skeleton.allows_hidden_causes:
        raise DataError("This method assumes no hidden causes, and your graph allows for them. Pass graph.skeleton().")
    with run.stage(GIVEN):
        #: add the edges that were passed in  # given-edge
        for a, b in skeleton.edges:
            run.add(a, b, EDGE)
        #: draw their arrows  # given-arrow
        for cause, effect in sorted(skeleton.directed):
            if run.graph.adjacent(cause, effect):
                run.orient(cause, effect, ARROW)


def begin(run: Run, skeleton: Graph | None, learn: bool = True) -> set[Pair]:
    """Load the skeleton (given none, `learn` one or start empty) and the knowledge. Returns the arrows so fixed."""
    if learn or skeleton is not None:
        start_from(run, skeleton)
    apply_knowledge(run)
    if run.graph.on_cycles():
        raise DataError("The arrows that you gave form a cycle. Pass graph.skeleton(), or leave one undirected.")
    return run.graph.directed


def refuse_many_edges(run: Run, most: int, why: str) -> None:
    if (edges := len(run.graph.undirected)) > most:
        raise DataError(f"This method {why}, so it takes at most {most} edges, not {edges}. Use the method 'af'.")
