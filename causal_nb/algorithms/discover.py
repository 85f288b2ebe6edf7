"""The default method: neighbourhoods from CLN-MB, a search over orders within them, and then the arrows."""

from causal_nb.algorithms import cln_mb
from causal_nb.algorithms.arrows import orient_by_shapes
from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.model_check import check_model
from causal_nb.algorithms.order_search import arrows, search
from causal_nb.algorithms.orders import Order
from causal_nb.algorithms.orientation import meek
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair, colliders, pair
from causal_nb.run import Run
from causal_nb.run.information import Information
from causal_nb.run.known import apply_knowledge
from causal_nb.run.scoring import Scores

PARTNERS = 8
NEAREST = 16

NEIGHBOURHOODS = Stage(
    "neighbourhoods",
    "Step 1: neighbourhoods",
    "A quick first skeleton shows which columns are near each other, so that the search need not try every pair.",
    """choose a score that suits the columns  # notice first-model
learn a first skeleton by CLN-MB
a node's candidates: those within two steps, and those that tell most about it  # candidates""",
)
REFINE = Stage(
    "refine",
    "Step 2: refine",
    "Look for the graph with the best score: one that fits the data well with few edges.",
    """search the orders of the nodes for the best graph  # search
for numbers, check that straight lines fit, or search again  # model
weigh each edge: what the score would lose without it  # gain
weigh each gap between candidates: what an edge there would cost  # cost""",
)
COLLIDERS = Stage(
    "colliders",
    "Colliders",
    "Two parents with no edge between them make a collider, which every graph with the same independences shares.",
    """for each X → Z ← Y in the best graph, with X and Y not adjacent:
    draw both arrows  # collider""",
)
CANDIDATES = Reason(
    "candidates",
    "The candidate parents of {a}: {nodes}.",
    outside="{b} was not near {a} in the first skeleton, and adding it to the parents of {a} would not raise the score.",
)
GAIN = Reason("gain", "Knowing {a} helps to predict {b}{given}: without this edge the score would fall by {gain}.")
COST = Reason("cost", "{a} adds too little about {b}{given}: an edge would lower the score by {cost}.")
TOO_THIN = Reason("cost", "There are too few rows to weigh {a} as one more parent of {b}{given}.")
COLLIDER = Reason(
    "collider",
    "Point {a} → {b}: in the best graph found, {a} and {0} are both parents of {b} and have no edge, "
    "so {b} is their common effect.",
)


@method(
    "discover",
    returns="equivalence class",
    summary="Neighbourhoods from CLN-MB, a search over node orders within them, then arrows by root peeling.",
    assumes="no hidden common causes; no cycles; independent rows",
    source="ours, from CLN-MB, BOSS and AF",
)
def discover(run: Run) -> None:
    order, weighed = best_graph(run)
    with run.stage(COLLIDERS):
        for x, z, y in colliders(Graph(run.names, arrows(order))):
            for cause, other in (x, y), (y, x):
                if not run.graph.has_arrow(cause, z):
                    evidence = [weighed[ends] for ends in (pair(cause, z), pair(other, z), (x, y)) if ends in weighed]
                    run.orient(cause, z, COLLIDER, evidence, [other])
    apply_knowledge(run)
    meek(run)
    orient_by_shapes(run, order.scores.score)


def learn_skeleton(run: Run) -> None:
    """The first two steps, for the methods that only orient: leaves undirected edges."""
    best_graph(run)


def best_graph(run: Run) -> tuple[Order, dict[Pair, int]]:
    """The best order found, and the step at which each pair of candidates was weighed."""
    with run.stage(NEIGHBOURHOODS):
        scores, alpha = Scores(run), run.alpha
        final = run.table.kind == "categorical"  # with numbers, `check_model` has the last word
        run.record(Kind.NOTE, Reason("notice" if final else "first-model", scores.says), source=scores.name)
        if scores.score.test and run.test_choice is None:
            run.test = scores.score.test
        information = Information(run)
        cln_mb.skeleton(run, information, delta_ci=0.01, max_order=1, radius=2)
        run.alpha = alpha
        order = Order(scores, first_order(run))
        order.offer({node: candidates(run, information, node) + sorted(scores.required[node]) for node in run.names})
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, CANDIDATES, node, nodes=order.search[node].candidates)
    with run.stage(REFINE):
        search(run, order)
        order = check_model(run, order)
        return order, weigh(run, order)


def candidates(run: Run, information: Information, node: str) -> list[str]:
    distance = run.graph.distances(node, 2)
    near = sorted(distance, key=lambda other: (distance[other], -information.between(node, other)))
    return near[:NEAREST] + information.partners(node, PARTNERS)


def first_order(run: Run) -> list[str]:
    """Outwards from the best-linked node of each piece of the skeleton, as far as the knowledge lets it."""
    outwards: dict[str, None] = {}
    for node in sorted(run.names, key=lambda node: -len(run.graph.neighbours(node))):
        if node not in outwards:
            outwards |= dict.fromkeys([node, *run.graph.distances(node)])
    required, tier_of = Graph(run.names, run.knowledge.required), run.knowledge.tier_of

    def rank(node: str) -> tuple[int, int]:
        earlier = required.ancestors(node)
        return max(tier_of.get(each, 0) for each in (node, *earlier)), len(earlier)

    return sorted(outwards, key=rank)


def weigh(run: Run, order: Order) -> dict[Pair, int]:
    steps, scores = {}, order.scores
    for child in run.names:
        parents, search = order.parents[child], order.search[child]
        score = scores(child, parents)
        for other, grown in zip(search.candidates, search.grown(parents)):
            if other in parents:
                reason, numbers = GAIN, {"gain": score - scores(child, parents - {other})}
            elif other in order.before[child] and run.knowledge.allows(other, child) and grown <= score:
                reason, numbers = (COST, {"cost": score - grown}) if grown > -float("inf") else (TOO_THIN, {})
            else:
                continue
            given = sorted(parents - {other})
            steps[pair(other, child)] = run.record(Kind.SCORE, reason, other, child, given, (), scores.name, **numbers)
    return steps
