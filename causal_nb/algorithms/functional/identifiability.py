"""The warning from a method that forces an arrow onto every edge: which of them the data could not have told."""

from collections.abc import Sequence

from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Pair
from causal_nb.run import Run
from causal_nb.run.equations import Equations

LINEAR_GAUSSIAN = "straight lines with normal noise fit there, and such a model fits equally well both ways round"
STRAIGHT = "straight lines fit there, and this method tells direction only from curves"
CHECK = Stage(
    "guesses",
    "Which arrows are guesses?",
    "The shape of the data tells nothing about direction where effects are straight and noise is normal.",
)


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
