"""From a skeleton to an equivalence class: colliders, then Meek's rules."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Pair, meek_claims, pair, unshielded
from causal_nb.run import Around, Run
from causal_nb.run.background_knowledge import apply_knowledge

COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Where X – Z – Y has no edge X – Y, Z is a common effect if X and Y are separated without it.",
    """for each X – Z – Y with X and Y not adjacent:
    find every subset of X's or Y's neighbours that separates them  # test
    if Z is in under half of those sets, claim X → Z ← Y  # collider
    if in over half, Z is no collider  # non-collider
    otherwise leave the triple open  # ambiguous
draw all the claims together, but none that clash  # conflict""",
)
MEEK = Stage(
    "meek",
    "Meek's rules",
    "Some arrows follow from the others, because the reverse would make a cycle or a collider that was not found.",
    """until nothing changes, turn A – B into A → B when:
    C → A, and C and B are not adjacent  # meek-1
    A → C → B  # meek-2
    A – C → B and A – D → B, and C and D are not adjacent  # meek-3
    A – C → D → B, A and D are adjacent, and C and B are not  # meek-4
but draw no arrows that clash  # conflict
leave the other edges undirected  # undirected""",
)
COLLIDER = Reason(
    "collider",
    "Point {a} → {b}: {b} is in {inside} of the {sets} sets that separate {a} from {0}, so it is their common effect.",
)
CLEAR_COLLIDER = Reason(
    "collider", "Point {a} → {b}: no set that separates {a} from {0} holds {b}, so it is their common effect."
)
NON_COLLIDER = Reason(
    "non-collider",
    "{0} is in {inside} of the {sets} sets that separate {a} from {b}, so it is not their common effect.",
    aside=True,
)
AMBIGUOUS = Reason(
    "ambiguous",
    "{0} is in {inside} of the {sets} sets that separate {a} from {b}: it may or may not be a collider.",
    aside=True,
)
RULES = {
    1: Reason("meek-1", "Point {a} → {b} (Meek's rule 1): the reverse would make a new collider {0} → {a} ← {b}."),
    2: Reason("meek-2", "Point {a} → {b} (Meek's rule 2): with {a} → {0} → {b}, the reverse would close a cycle."),
    3: Reason(
        "meek-3",
        "Point {a} → {b} (Meek's rule 3): with {0} → {b} ← {1}, the reverse would force a cycle or a new collider.",
    ),
    4: Reason(
        "meek-4",
        "Point {a} → {b} (Meek's rule 4): with {0} → {1} → {b}, the reverse would force a cycle or a new collider.",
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
    "No collider or rule gives this edge an arrow: a graph with it either way round implies the same independences.",
)


class Arrow(NamedTuple):
    """The case for one arrow."""

    reason: Reason
    because: tuple[int, ...]
    nodes: tuple[str, ...] = ()
    numbers: Mapping[str, float] = {}


def orient_by_tests(run: Run, max_order: int | None = None) -> None:
    """PC's arrows: the majority rule (Colombo and Maathuis, JMLR 2014), then Meek's rules."""
    graph = run.graph
    apply_knowledge(run)
    with run.stage(COLLIDERS):
        triples, adjacent = unshielded(graph), {node: graph.neighbours(node) for node in graph.nodes}
        searches = Around(adjacent, sorted({(x, y) for x, _, y in triples}))
        claim_colliders(run, triples, run.all_separators(searches, max_order))
    meek(run)


def claim_colliders(
    run: Run, triples: Iterable[tuple[str, str, str]], separators: Mapping[Pair, Mapping[tuple[str, ...], int]]
) -> None:
    """Put each unshielded triple to a vote of the sets that separate its ends, given as {set: step of its test}."""
    claims: dict[Pair, Arrow] = {}
    for x, z, y in triples:
        without = [step for given, step in separators[x, y].items() if z not in given]
        sets = len(separators[x, y])
        vote = {"inside": sets - len(without), "sets": sets}
        if 2 * len(without) > sets:
            reason = COLLIDER if vote["inside"] else CLEAR_COLLIDER
            for end, other in ((x, y), (y, x)):
                claims.setdefault((end, z), Arrow(reason, tuple(without[:3]), (other,), vote))
        elif 2 * len(without) < sets:
            run.record(Kind.NOTE, NON_COLLIDER, x, y, [z], (), "", **vote)
        else:
            run.ambiguous.add((x, z, y))
            run.record(Kind.NOTE, AMBIGUOUS, x, y, [z], (), "", **vote)
    draw_together(run, claims)


def meek(run: Run) -> None:
    """Apply Meek's rules (UAI 1995) in rounds, each on the graph as it stood when the round began."""
    with run.stage(MEEK):
        while claims := list(meek_claims(run.graph, sorted(run.graph.undirected - run.contested), run.ambiguous)):
            arrows = {
                (cause, effect): Arrow(RULES[rule], tuple(run.oriented_at[arrow] for arrow in premises), via)
                for rule, cause, effect, via, premises in claims
            }
            draw_together(run, arrows)
        if run.graph.undirected:
            run.record(Kind.NOTE, EQUIVALENT)


def draw_together(run: Run, claims: Mapping[Pair, Arrow]) -> None:
    """Draw all the claimed arrows but those that clash or lie on a cycle; those edges become contested."""
    graph, trial = run.graph, run.graph.copy()
    for a, b in claims:
        if graph.is_undirected(a, b) and (b, a) not in claims:
            trial.orient(a, b)
    for (a, b), (reason, because, nodes, numbers) in claims.items():
        if graph.has_arrow(a, b) or pair(a, b) in run.contested:
            continue
        if not run.knowledge.allows(a, b):
            run.orient(a, b, reason, because)  # recorded as overruled
        elif (b, a) in claims or graph.has_arrow(b, a):
            against = claims[b, a].because if (b, a) in claims else (run.oriented_at[b, a],)
            run.record(Kind.CONFLICT, BOTH_WAYS, a, b, because=because[:1] + against[:1])
        elif b in trial.ancestors(a):
            run.record(Kind.CONFLICT, CYCLE, a, b, because=because)
        else:
            run.orient(a, b, reason, because, nodes, **numbers)
        if graph.is_undirected(a, b):
            run.contested.add(pair(a, b))
