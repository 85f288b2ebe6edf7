"""What the methods that force an arrow onto every edge share: their start, and a warning about guesses."""

from collections.abc import Sequence

from causal_nb.algorithms.given import start_from
from causal_nb.errors import DataError
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.equations import Equations
from causal_nb.run.known import apply_knowledge

LINEAR_GAUSSIAN = "straight lines with normal noise fit there, and such a model fits equally well both ways round"
STRAIGHT = "straight lines fit there, and this method tells direction only from curves"
CHECK = Stage(
    "guesses",
    "Which arrows are guesses?",
    "The shape of the data tells nothing about direction where effects are straight and noise is normal.",
    "mark each arrow whose two ends give this method no clue  # guess notice",
)


def begin(run: Run, skeleton: Graph | None, learn: bool = True) -> set[Pair]:
    """Load the skeleton (given none, `learn` one or start empty) and the knowledge. Returns the arrows so fixed."""
    if learn or skeleton is not None:
        start_from(run, skeleton)
    apply_knowledge(run)
    if (arrows := run.graph.directed) and any(effect in run.graph.ancestors(cause) for cause, effect in arrows):
        raise DataError("The arrows that you gave form a cycle. Pass graph.skeleton(), or leave one undirected.")
    return arrows


def refuse_many_edges(run: Run, most: int, why: str) -> None:
    if (edges := len(run.graph.undirected)) > most:
        raise DataError(f"This method {why}, so it takes at most {most} edges, not {edges}. Use the method 'af'.")


def families(graph: Graph) -> dict[str, list[str]]:
    """The parents of each node that has an edge, causes before their effects."""
    linked = [node for node in graph.nodes if graph.neighbours(node)]
    return {node: graph.parents(node) for node in sorted(linked, key=lambda node: len(graph.ancestors(node)))}


def mark_guesses(run: Run, equations: Equations, fixed: set[Pair]) -> None:
    why = LINEAR_GAUSSIAN if equations.reads_noise else STRAIGHT
    with run.stage(CHECK):
        plain = {node for node in run.names if equations.gives_no_clue(node, run.graph.parents(node))}
        guesses = [arrow for arrow in sorted(run.graph.directed - fixed) if plain.issuperset(arrow)]
        for cause, effect in guesses:
            run.record(Kind.NOTE, Reason("guess", f"{{a}} → {{b}} is a guess: {why}."), cause, effect)
        notice_guesses(run, guesses, why)


def notice_guesses(run: Run, arrows: Sequence[Pair], why: str = LINEAR_GAUSSIAN) -> None:
    if arrows:
        notice = Reason("notice", f"Treat {{arrows}} of the arrows, among {{nodes}}, as guesses: {why}.")
        run.record(Kind.NOTE, notice, nodes=sorted({node for arrow in arrows for node in arrow}), arrows=len(arrows))
