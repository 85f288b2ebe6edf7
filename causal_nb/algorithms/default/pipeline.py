"""The default method: neighbourhoods from CLN-MB, a search over orders within them, and then the arrows."""

from collections.abc import Mapping

from causal_nb.algorithms.catalogue import method
from causal_nb.algorithms.constraint import cln_mb
from causal_nb.algorithms.default.arrows import orient_by_shapes
from causal_nb.algorithms.default.hidden import doubt, signs_of_hidden_causes
from causal_nb.algorithms.default.label_models import search_with_gaps, try_sums
from causal_nb.algorithms.default.model_selection import check_model
from causal_nb.algorithms.score.best_dag import draw_class, weigh
from causal_nb.algorithms.score.boss import search
from causal_nb.algorithms.score.order import Order
from causal_nb.events import Kind, Reason, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.information import Information
from causal_nb.run.scores import Scores

NEAREST, PARTNERS = 16, 8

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
    """search the orders of the nodes for the best graph  # search gaps
check the model against that graph, and search again if another fits better  # model
weigh each edge: what the score would lose without it  # gain
weigh each gap: what an edge there would cost  # cost""",
)
CANDIDATES = Reason("candidates", "The candidate parents of {a}: {nodes}.")
OWN_TEST = Reason("notice", "Your test chose the candidates for each column's parents. A score decided the edges.")
NEAR_MISS = Reason(
    "cost", "A near miss: {a} would add {cost} to the fit of {b}{given}, but the best order left it out."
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
    draw_class(run, Graph(run.names, order.arrows), weighed)
    signs = signs_of_hidden_causes(run, weighed)
    orient_by_shapes(run, order.scores.score)
    doubt(run, signs)


def learn_skeleton(run: Run) -> None:
    """The first two steps, for the methods that only orient: leaves undirected edges."""
    best_graph(run)


def best_graph(run: Run) -> tuple[Order, dict[Pair, int]]:
    """The best order found, and the steps at which its edges and gaps were weighed."""
    labels = run.table.kind == "categorical"
    with run.stage(NEIGHBOURHOODS):
        scores, alpha = Scores(run), run.alpha
        run.record(Kind.NOTE, Reason("notice" if labels else "first-model", scores.says), source=scores.name)
        if run.test_choice is not None:
            run.record(Kind.NOTE, OWN_TEST)
        elif scores.score.test:
            run.test = scores.score.test
        information = Information(run)
        cln_mb.skeleton(run, information, delta_ci=0.01, max_order=1, radius=2)
        run.alpha = alpha
        near = {node: candidates(run, information, node) for node in run.names}
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, CANDIDATES, node, nodes=near[node])
    with run.stage(REFINE):
        order = Order(scores, first_order(run, information, near))
        if labels and not run.table.complete:
            order = search_with_gaps(run, order, information, near)
        else:
            order.offer(near)
            search(run, order)
        order = try_sums(run, order) if labels else check_model(run, order)
        return order, weigh(run, order.gains, Graph(run.names, order.arrows), NEAR_MISS)


def candidates(run: Run, information: Information, node: str) -> list[str]:
    distance = run.graph.distances(node, 2)
    near = sorted(distance, key=lambda other: (distance[other], -information.between(node, other)))
    required = sorted(cause for cause, effect in run.knowledge.required if effect == node)
    return list(dict.fromkeys(near[:NEAREST] + information.partners(node, PARTNERS) + required))


def first_order(run: Run, information: Information, near: Mapping[str, list[str]]) -> list[str]:
    """The nodes that tell most about their candidates come first, as far as the knowledge lets them."""
    required, tier_of = Graph(run.names, run.knowledge.required), run.knowledge.tier_of

    def rank(node: str) -> tuple[int, int, float]:
        earlier = required.ancestors(node)
        told = sum(information.between(node, other) for other in near[node])
        return max(tier_of.get(each, 0) for each in (node, *earlier)), len(earlier), -told

    return sorted(run.names, key=rank)
