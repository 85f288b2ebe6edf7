"""Make a graph agree with the user's knowledge. Every run ends here; an algorithm may also call it sooner."""

from causal_nb.events import Reason, Stage
from causal_nb.graph.paths import directed_path
from causal_nb.run.recorder import FORBIDDEN, Recorder

KNOWLEDGE = Stage("knowledge", "Your knowledge", "What you know comes before what the data suggest.")
REQUIRED = Reason("required", "Your knowledge requires {a} → {b}.")
TIERS = Reason("tiers", "Point {a} → {b}: your knowledge puts {a} in an earlier tier.")
ONE_WAY = Reason("one-way", "Point {a} → {b}: your knowledge rules out the reverse.")
EXOGENOUS = Reason("exogenous", "Point {a} → {b}: by your knowledge, nothing in the table causes {a}.")
GAVE_WAY = Reason("gave-way", "Give up {a} → {b}: with the arrows that your knowledge fixes, it would close a cycle.")


def apply_knowledge(run: Recorder) -> None:
    graph, knowledge = run.graph, run.knowledge
    if not knowledge or graph.allows_hidden_causes:  # a PAG gets the knowledge's marks along with its circles
        return
    banned = [(a, b) for a, b in graph.edges if not knowledge.allows_edge(a, b)]
    one_way = [
        (cause, effect)
        for a, b in graph.edges
        for cause, effect in ((a, b), (b, a))
        if knowledge.allows(cause, effect) and not knowledge.allows(effect, cause)
    ]
    # An arrow that a search drew within the knowledge is drawn again, so that `why` gives the credit where it is due.
    reasons = {arrow: run.trace.event(run.oriented_at[arrow]).form.says for arrow in graph.directed}
    credited = {
        arrow for arrow, says in reasons.items() if says in (REQUIRED.says, TIERS.says, EXOGENOUS.says, ONE_WAY.says)
    }
    fixed = [arrow for arrow in dict.fromkeys(sorted(knowledge.required) + one_way) if arrow not in credited]
    if not banned and not fixed:
        return
    with run.stage(KNOWLEDGE):
        #: remove each edge that is forbidden both ways  # forbidden
        for a, b in banned:
            run.remove(a, b, FORBIDDEN)
        #: for each arrow that is required, or whose edge is allowed only that way:
        for cause, effect in fixed:
            if (cause, effect) in knowledge.required:
                _fix(run, cause, effect, REQUIRED)
            elif cause in knowledge.exogenous:
                _fix(run, cause, effect, EXOGENOUS)
            else:
                _fix(run, cause, effect, TIERS if knowledge.against_tiers(effect, cause) else ONE_WAY)


def _fix(run: Recorder, cause: str, effect: str, reason: Reason) -> None:
    """Draw an arrow, first breaking each cycle that it would close at the arrow that the knowledge cares least for."""
    knowledge = run.knowledge
    #: give up whatever would close a cycle with it  # gave-way
    while path := directed_path(run.graph, effect, cause):
        a, b = min(
            [(cause, effect), *path], key=lambda arc: (arc in knowledge.required, not knowledge.allows(*arc[::-1]))
        )
        if knowledge.allows(b, a):
            run.unorient(a, b, GAVE_WAY)
        else:
            run.remove(a, b, GAVE_WAY)
        if (a, b) == (cause, effect):
            return
    #: draw the arrow  # required tiers exogenous one-way
    run.orient(cause, effect, reason)
