"""The default method's search: neighbourhoods from CLN-MB, and the best order of the nodes within them."""

from collections.abc import Mapping

from causal_nb.algorithms.constraint import cln_mb
from causal_nb.algorithms.default.label_models import search_with_gaps, try_sums
from causal_nb.algorithms.default.model_selection import check_model
from causal_nb.algorithms.score.best_dag import weigh
from causal_nb.algorithms.score.boss import search
from causal_nb.algorithms.score.order import Order
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import CITests, Run
from causal_nb.run.information import Information
from causal_nb.run.scores import Scores

ALPHA = 0.01
NEAREST, PARTNERS = 16, 8

NEIGHBOURHOODS = Stage(
    "neighbourhoods",
    "Step 1: neighbourhoods",
    "A quick first skeleton shows which columns are near each other, so that the search need not try every pair.",
    role=Role.DRAFT,
)
REFINE = Stage(
    "refine", "Step 2: refine", "Look for the graph with the best score: one that fits the data well with few edges."
)
CANDIDATES = Reason("candidates", "The candidate parents of {a}: {nodes}.")
OWN_TEST = Reason("notice", "Your test chose the candidates for each column's parents. A score decided the edges.")
NEAR_MISS = Reason(
    "cost",
    "A near miss: {a} would add {cost} to the fit of {b}{given}, but the best order left it out.",
    role=Role.WEIGHT,
)


def best_graph(run: Run) -> tuple[Order, dict[Pair, int], CITests]:
    """The best order found, the steps at which its edges and gaps were weighed, and the first skeleton's tests."""
    labels = run.table.kind == "categorical"
    with run.stage(NEIGHBOURHOODS):
        scores = Scores(run)
        #: choose a score that suits the columns  # first-model
        run.record(Kind.NOTE, Reason("notice" if labels else "first-model", scores.says), source=scores.name)
        if run.test_choice is not None:
            run.record(Kind.NOTE, OWN_TEST)
        tests = run.tests(ALPHA, scores.score.test)
        information = Information(tests)
        #: learn a first skeleton by CLN-MB, with sets of one column at most
        cln_mb.skeleton(run, tests, information, max_order=1, radius=2)
        near = {node: candidates(run, information, node) for node in run.names}
        #: a node's candidates are the nearest within two steps, and those that tell most about it  # candidates
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, CANDIDATES, node, nodes=near[node])
    with run.stage(REFINE):
        #: put first the nodes that tell most about their candidates
        order = Order(scores, first_order(run, information, near))
        #: if labels are missing, search the orders while filling them in  # gaps
        if labels and not run.table.complete:
            order = search_with_gaps(run, order, information, near)
        #: otherwise just search the orders for the best graph  # search
        else:
            order.offer(near)
            search(run, order)
        #: check the model against that graph, and search again if another fits better  # model
        order = try_sums(run, order) if labels else check_model(run, order)
        return order, weigh(run, order.gains, Graph(run.names, order.arrows), NEAR_MISS), tests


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
