"""Meek's rules (UAI 1995), and the drawing of arrows whose evidence may clash."""

from collections.abc import Mapping
from typing import NamedTuple

from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Pair, meek_claims, pair
from causal_nb.run import Run

MEEK = Stage(
    "meek",
    "Meek's rules",
    "Some arrows follow from the others, because the reverse would make a cycle or a v-structure that was not found. "
    "The result stands for a whole equivalence class of DAGs (a CPDAG).",
)
RULES = {
    1: Reason("meek-1", "Point {a} → {b} (Meek's rule 1): the reverse would make a new v-structure {0} → {a} ← {b}."),
    2: Reason("meek-2", "Point {a} → {b} (Meek's rule 2): with {a} → {0} → {b}, the reverse would close a cycle."),
    3: Reason(
        "meek-3",
        "Point {a} → {b} (Meek's rule 3): with {0} → {b} ← {1}, the reverse would force a cycle or a new v-structure.",
    ),
    4: Reason(
        "meek-4",
        "Point {a} → {b} (Meek's rule 4): with {0} → {1} → {b}, the reverse would force a cycle or a new v-structure.",
    ),
}
BOTH_WAYS = Reason(
    "both-ways",
    "The evidence points both ways between {a} and {b}, so the edge gets no arrow. "
    "A hidden common cause or a wrong test can do this.",
)
CYCLE = Reason("cycle", "The evidence points to {a} → {b}, but that would close a cycle, so the edge gets no arrow.")
EQUIVALENT = Reason(
    "undirected",
    "No v-structure or rule gives this edge an arrow: a graph with it either way round implies the same independences.",
    role=Role.UNDIRECTED,
)


class Arrow(NamedTuple):
    """The case for one arrow."""

    reason: Reason
    because: tuple[int, ...]
    nodes: tuple[str, ...] = ()
    numbers: Mapping[str, float] = {}


def meek(run: Run) -> None:
    """Apply the rules in rounds, each on the graph as it stood when the round began."""
    with run.stage(MEEK):
        #: until nothing changes:
        while claims := list(meek_claims(run.graph, sorted(run.graph.undirected - run.contested), run.ambiguous)):
            arrows = {
                (cause, effect): Arrow(RULES[rule], tuple(run.oriented_at[arrow] for arrow in premises), via)
                for rule, cause, effect, via, premises in claims
            }
            #: point A → B if C → A – B, and C and B are not adjacent  # meek-1
            #: point A → B if A – B and A → C → B  # meek-2
            #: point A → B if A – B, A – C → B and A – D → B, and C and D are not adjacent  # meek-3
            #: point A → B if A – B, A – C → D → B, A and D are adjacent, and C and B are not  # meek-4
            #: but skip the arrows that clash  # conflict
            draw_together(run, arrows)
        #: leave the other edges undirected  # undirected
        if run.graph.undirected:
            run.record(Kind.NOTE, EQUIVALENT)


def draw_together(run: Run, claims: Mapping[Pair, Arrow]) -> None:
    """Draw all the claimed arrows but those that clash or lie on a cycle; those edges become contested."""
    graph = run.graph
    new = [(a, b) for a, b in claims if graph.is_undirected(a, b) and (b, a) not in claims]
    for a, b in new:  # a trial, which is taken back before anything is recorded
        graph.orient(a, b)
    cyclic = {(a, b) for a, b in claims if b in graph.ancestors(a)}
    for a, b in new:
        graph.add(a, b)
    for (a, b), (reason, because, nodes, numbers) in claims.items():
        if graph.has_arrow(a, b) or pair(a, b) in run.contested:
            continue
        if not run.knowledge.allows(a, b):
            run.orient(a, b, reason, because)  # recorded as overruled
        elif (b, a) in claims or graph.has_arrow(b, a):
            against = claims[b, a].because if (b, a) in claims else (run.oriented_at[b, a],)
            run.record(Kind.CONFLICT, BOTH_WAYS, a, b, because=because[:1] + against[:1])
        elif (a, b) in cyclic:
            run.record(Kind.CONFLICT, CYCLE, a, b, because=because)
        else:
            run.orient(a, b, reason, because, nodes, **numbers)
        if graph.is_undirected(a, b):
            run.contested.add(pair(a, b))
