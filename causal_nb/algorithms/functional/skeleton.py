"""What the functional methods share: the skeleton that they begin with, and the warning about guesses at the end."""

from collections.abc import Sequence

from causal_nb.algorithms.default.search import best_graph
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.equations import Equations

GIVEN = Stage(
    "given", "The given skeleton", "This method orients edges; it takes the skeleton as it is.", role=Role.GIVEN
)
EDGE = Reason("given-edge", "{a} – {b} is in the skeleton that you gave.")
ARROW = Reason("given-arrow", "{a} → {b} is in the graph that you gave.")
LINEAR_GAUSSIAN = "straight lines with normal noise fit there, and such a model fits equally well both ways round"
STRAIGHT = "straight lines fit there, and this method tells direction only from curves"
CHECK = Stage(
    "guesses",
    "Which arrows are guesses?",
    "The shape of the data tells nothing about direction where effects are straight and noise is normal.",
)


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


def mark_guesses(run: Run, equations: Equations, fixed: set[Pair]) -> None:
    why = LINEAR_GAUSSIAN if equations.reads_noise else STRAIGHT
    with run.stage(CHECK):
        plain = {node for node in run.names if equations.gives_no_clue(node, run.graph.parents(node))}
        guesses = [arrow for arrow in sorted(run.graph.directed - fixed) if plain.issuperset(arrow)]
        #: mark each arrow whose two ends give this method no clue  # guess
        for cause, effect in guesses:
            run.record(Kind.NOTE, Reason("guess", f"{{a}} → {{b}} is a guess: {why}."), cause, effect)
        notice_guesses(run, guesses, why)


def notice_guesses(run: Run, arrows: Sequence[Pair], why: str = LINEAR_GAUSSIAN) -> None:
    if arrows:
        notice = Reason("notice", f"Treat {{arrows}} of the arrows, among {{nodes}}, as guesses: {why}.")
        run.record(Kind.NOTE, notice, nodes=sorted({node for arrow in arrows for node in arrow}), arrows=len(arrows))
