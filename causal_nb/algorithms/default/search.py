"""The default method's search: neighbourhoods from CLN-MB, and the best order of the nodes within them."""

from typing import NamedTuple

from causal_nb.algorithms.blocked_edges import by_score, find_blocked_edges
from causal_nb.algorithms.constraint import cln_mb
from causal_nb.algorithms.default.crowding import Crowding
from causal_nb.algorithms.score.best_dag import RUB_OUT, weigh
from causal_nb.algorithms.score.boss import restart, search
from causal_nb.algorithms.score.order import Candidates, Order
from causal_nb.events import Kind, Reason, Role, Stage
from causal_nb.graph import Graph, Pair
from causal_nb.run import Run
from causal_nb.run.gains import Gains
from causal_nb.run.information import Information
from causal_nb.run.models import Model
from causal_nb.thresholds import ALPHA, DENSE, NEAREST, PARTNERS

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
REDRAWN = Reason("redrawn", "Draw each missing label again, from its chances under this graph and the rest of its row.")
UNNEEDED = Reason(
    "unneeded",
    "Remove {a} – {b}: {a} seemed to help only while {b} was fitted by least squares. "
    "By its real likelihood, the score{given} is {cost} higher without the edge.",
)
NEAR_MISS = Reason(
    "cost",
    "A near miss: {a} would add {cost} to the fit of {b}{given}, but the best order left it out.",
    role=Role.WEIGHT,
)
HIDDEN_FACTORS = (
    "A few hidden factors behind many columns can be the cause, and most edges are then not direct effects."
)
IS_DENSE = Reason("notice", f"This graph is dense, with {{degree}} edges at each column on average. {HIDDEN_FACTORS}")
TOO_DENSE = Reason("notice", f"This graph is so dense that the search did not try every move. {HIDDEN_FACTORS}")


class Found(NamedTuple):
    dag: Graph
    order: Order  # from which the DAG came
    model: Model
    weighed: dict[Pair, int]  # the step at which each edge, and each gap in a collider, was weighed
    crowding: Crowding


def best_graph(run: Run, penalty: float = 1.0) -> Found:
    """The best DAG that the search finds. The run's graph is left as its skeleton."""
    with run.stage(NEIGHBOURHOODS):
        #: replace numbers by their ranks, and treat odd cells as missing
        model = Model.by_rank(run, penalty)
        if run.test_choice is not None:
            run.record(Kind.NOTE, OWN_TEST)
        tests = run.tests(ALPHA, model.score.test)
        information = Information(tests, NEAREST)
        #: learn a first skeleton by CLN-MB, with sets of one column at most
        cln_mb.skeleton(run, tests, information, max_order=1, radius=2)
        near = {node: candidates(run, information, node) for node in run.names}
        #: a node's candidates are the nearest within two steps, and those that tell most about it  # candidates
        for node in run.names:
            run.record(Kind.NEIGHBOURHOOD, CANDIDATES, node, nodes=near[node])
    with run.stage(REFINE):
        #: search the orders for a first graph on ranks  # search
        order, crowding = first_search(run, model, near)
        #: see whether it is crowded with pairs that are neither a strong edge nor a clear gap  # crowded
        crowding.record(run)
        model = model.chosen(order.parent_sets)
        #: choose each column's model in the light of that graph  # model
        model.describe()
        #: search again with those models; if it was crowded, prefer arrows into closely tied columns
        if crowding.crowded:
            model.prefer_ties()
        # In a crowded table, what a turn gains is misfit unless the models can be true.
        turning = model.can_be_true or not crowding.crowded
        order = search_again(run, order, model, turning)
        #: if labels are missing from tables of counts, draw them again and search once more  # redrawn
        if redrawn := model.redrawn(order.parent_sets):
            run.record(Kind.NOTE, REDRAWN)
            order, model = search_again(run, order, redrawn, turning), redrawn
        #: unless it is still so crowded that many graphs nearly tie:
        if polish := not (crowding.crowded and (crowding := Crowding.of(order)).crowded):
            #: restart where it is tangled  # restarts
            restart(run, order, turning)
        order.tidy()
        crowding = Crowding.of(order) if polish else crowding
        dag = Graph(run.names, order.arrows)
        checked = [node for node in run.names if polish or not run.table[node].categorical]
        dag = with_blocked_edges(run, model, without_unneeded(run, model, dag, checked))
        if (degree := 2 * len(dag.edges) / len(run.names)) > DENSE or order.exhausted:
            run.record(Kind.NOTE, TOO_DENSE if order.exhausted else IS_DENSE, degree=round(degree))
        return Found(dag, order, model, weigh(run, Gains(model), dag, NEAR_MISS), crowding)


def candidates(run: Run, information: Information, node: str) -> list[str]:
    distance = run.graph.distances(node, 2)
    near = sorted(distance, key=lambda other: (distance[other], -information.between(node, other)))
    required = sorted(cause for cause, effect in run.knowledge.required if effect == node)
    return list(dict.fromkeys(near[:NEAREST] + information.partners(node, PARTNERS) + required))


def first_search(run: Run, model: Model, candidates: Candidates) -> tuple[Order, Crowding]:
    """Turns are dear, so this search makes them only where they matter to what follows."""
    order = Order(model, model.first_order())
    search(run, order, candidates, turning=False)
    crowding = Crowding.of(order)
    # A poor order can look crowded. And a turn costs less now than it will with tables of counts.
    if model.can_be_true if crowding.crowded else run.table.kind != "continuous":
        search(run, order, {}, turning=True)
        crowding = Crowding.of(order)
    return order, crowding


def search_again(run: Run, order: Order, model: Model, turning: bool) -> Order:
    """Among the same candidates."""
    if turning:  # the parents that sums found may be too many for a table
        new = Order(model, order.nodes, None if model.counts and not order.model.counts else order.parent_sets)
    else:  # slides alone stay near where they start
        new = Order(model, sorted(order.nodes, key=model.ties.__getitem__))
    search(run, new, order.candidates, turning)
    return new


def without_unneeded(run: Run, model: Model, dag: Graph, nodes: list[str]) -> Graph:
    #: remove each parent that does not pay its cost by the real likelihood  # unneeded
    for node in nodes:
        while parents := dag.parents(node):
            margins = model.margins(node, frozenset(parents))
            losing = [(margin, x) for x, margin in margins.items() if margin < 0 and x not in model.required[node]]
            if not losing:
                break
            margin, parent = min(losing)
            dag.remove(parent, node)
            run.remove(parent, node, UNNEEDED, (), dag.parents(node), cost=-margin)
    return dag


def with_blocked_edges(run: Run, model: Model, dag: Graph) -> Graph:
    """The order keeps to the tiers, so knowledge can block only a forbidden arrow, or a curve that fits one way."""
    if not run.knowledge:
        return dag
    suspects = {node: model.curves_of(node) for node in run.names}
    for cause, effect in sorted(run.knowledge.forbidden):
        if cause not in suspects[effect]:
            suspects[effect].append(cause)
    #: look for edges that your knowledge blocked  # blocked
    dag = find_blocked_edges(run, dag, by_score(model, suspects))
    #: rub out the arrows which that drew  # rub-out
    for a, b in sorted(run.graph.directed):
        run.unorient(a, b, RUB_OUT)
    return dag
