"""How a score search ends: weigh the best DAG's edges and gaps, and keep only the arrows that its class shares."""

from collections.abc import Mapping

from causal_nb.algorithms.constraint.meek import meek
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair, colliders, pair
from causal_nb.run import Run
from causal_nb.run.background_knowledge import apply_knowledge
from causal_nb.run.gains import Gains

WEIGH = Stage(
    "weigh",
    "Weigh the result",
    "Many graphs score alike. Measure one of the best, then keep only the arrows that they all share.",
)
COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Two parents with no edge between them make a collider, which every graph with the same independences shares.",
)
GAIN = Reason(
    "gain",
    "Knowing {a} helps to predict {b}{given}: without this edge the score would fall by {gain}.",
    role=Role.WEIGHT,
)
COST = Reason(
    "cost",
    "{a} adds too little about {b}{given}: an edge would lower the score by {cost}. "
    "A small effect is not ruled out, up to a strength (partial correlation) of about {bound}.",
    role=Role.WEIGHT,
)
TOO_THIN = Reason("cost", "There are too few rows to weigh {a} as one more parent of {b}{given}.", role=Role.WEIGHT)
NEVER_TOGETHER = Reason("cost", "This pair could not be judged: no row has both {a} and {b}.", role=Role.WEIGHT)
PASSED_OVER = Reason(
    "cost", "{a} → {b} would now raise the score by {cost}, but the search had finished adding edges.", role=Role.WEIGHT
)
CYCLIC = Reason(
    "cyclic", "Your knowledge allows only {a} → {b}, and in the best graph that would close a cycle.", role=Role.WEIGHT
)
RUB_OUT = Reason(
    "rub-out", "The best graph has {a} → {b}, but an arrow stands only if every graph of its class has it."
)
COLLIDER = Reason(
    "collider",
    "Point {a} → {b}: in the best graph found, {a} and {0} are both parents of {b} and have no edge, "
    "so {b} is their common effect.",
)


def conclude(run: Run, gains: Gains, dag: Graph) -> None:
    with run.stage(WEIGH):
        weighed = weigh(run, gains, dag)
        #: rub out the arrows, so that each returns only if it has a reason  # rub-out
        for a, b in sorted(run.graph.directed):
            run.unorient(a, b, RUB_OUT)
    draw_class(run, dag, weighed)


def weigh(run: Run, gains: Gains, dag: Graph, passed_over: Reason = PASSED_OVER) -> dict[Pair, int]:
    """Returns the step at which each pair was weighed. A gap is weighed as an arrow that follows the DAG's order."""
    steps, scores, allows = {}, gains.scores, run.knowledge.allows
    ancestors = dag.ancestry()
    earlier: set[str] = set()
    for child in sorted(dag.nodes, key=lambda node: len(ancestors[node])):
        parents = frozenset(dag.parents(child))
        #: weigh each edge: what the score would lose without it  # gain
        for parent in sorted(parents):
            if (gain := scores(child, parents) - scores(child, rest := parents - {parent})) >= 0:
                numbers = {"gain": gain, "curved": scores.curved(parent, child)}
                step = run.record(Kind.SCORE, GAIN, parent, child, sorted(rest), (), scores.name, **numbers)
                steps[pair(parent, child)] = step
        wanted = earlier
        if run.knowledge:
            allowed = [x for x in dag.nodes if x != child and allows(x, child) and not dag.adjacent(x, child)]
            wanted = {x for x in allowed if x in earlier or not allows(child, x)}
            #: pass over a gap whose only allowed arrow would close a cycle  # cyclic
            for x in sorted(x for x in wanted if child in ancestors[x]):
                run.record(Kind.NOTE, CYCLIC, x, child)
                wanted.remove(x)
        #: weigh each gap: what an edge there would cost  # cost
        gaps = gains.record(child, parents, wanted, (COST, TOO_THIN, passed_over, NEVER_TOGETHER)) if wanted else {}
        steps |= {pair(x, child): gaps[x] for z in dag.children(child) for x in dag.parents(z) if x in gaps}
        earlier.add(child)
    return steps


def draw_class(run: Run, dag: Graph, weighed: Mapping[Pair, int]) -> None:
    """Draw the DAG's colliders on its skeleton, citing the steps that weighed their pairs, then what follows."""
    with run.stage(COLLIDERS):
        #: for each X → Z ← Y in the best graph, with X and Y not adjacent:
        for x, z, y in colliders(dag):
            #: draw both arrows  # collider
            for cause, other in (x, y), (y, x):
                if not run.graph.has_arrow(cause, z):
                    evidence = [weighed[ends] for ends in (pair(cause, z), pair(other, z), (x, y)) if ends in weighed]
                    run.orient(cause, z, COLLIDER, evidence, [other])
    apply_knowledge(run)
    meek(run)
