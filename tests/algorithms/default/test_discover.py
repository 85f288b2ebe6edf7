import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb import Kind, datasets
from causal_nb.algorithms.default.search import best_graph
from causal_nb.algorithms.score import order as orders
from causal_nb.algorithms.score.order import Order
from causal_nb.algorithms.score.order_moves import improve, slides
from causal_nb.graph import equivalence_class
from causal_nb.run import Run
from causal_nb.run.models import Model
from causal_nb.table import read_table


@pytest.fixture(scope="module")
def found(alarm_rows):
    return cnb.discover(alarm_rows)


def with_gaps(frame):
    return frame.mask(np.random.default_rng(0).random(frame.shape) < 0.05)


def test_alarm_is_nearly_right_in_a_few_thousand_steps(found, alarm):
    assert cnb.compare(found, alarm).skeleton_errors <= 8
    assert len(found.trace) < 5000
    assert "37 as categories" in found.notes[0]


@pytest.mark.parametrize("model", ["categorical", "linear"])
def test_plenty_of_rows_give_the_exact_class(model):
    for seed in range(5):
        network = datasets.simulate(datasets.random_dag(10, 2, seed), model, seed=seed)
        assert cnb.discover(network.sample(20_000)).best_guess == equivalence_class(network.graph)


@pytest.mark.parametrize("seed", range(10))
def test_the_running_total_of_a_search_is_its_graphs_score(seed):
    network = datasets.simulate(datasets.random_dag(9, 4, seed), "categorical", seed=seed)
    model = Model.by_rank(Run(read_table(network.sample(500))), penalty=1)
    order = Order(model, nodes := model.run.names)
    empty = sum(family.worth for family in order.families.values())
    order.offer({nodes[0]: nodes[1:]})
    start = order.total
    rises = [move.rise for move in improve(order, nodes)]
    assert min(rises) >= -1e-6 and start + sum(rises) == pytest.approx(order.total)
    assert order.total == pytest.approx(sum(family.worth for family in order.families.values()) - empty)
    assert all(order.nodes.index(parent) < order.nodes.index(child) for parent, child in order.arrows)


def test_the_search_reaches_the_truths_score_on_dense_graphs():
    reached = 0
    for seed in range(5):
        network = datasets.simulate(datasets.random_dag(12, 5, seed), seed=seed)
        dag, _, model, *_ = best_graph(Run(read_table(network.sample(2000))))
        lead = sum(model(node, dag.parents(node)) - model(node, network.graph.parents(node)) for node in dag.nodes)
        reached += lead > -0.01
    assert reached >= 4


def test_every_pair_is_weighed_and_every_collider_cites_its_edges(found):
    assert (found.edges["gain"] > 0).all()
    weighed = {frozenset((event.a, event.b)) for key in ("gain", "cost") for event in found.trace.find(key=key)}
    assert len(weighed) == 37 * 36 // 2
    for arrow in found.trace.find(Kind.ORIENT, key="collider"):
        assert [found.trace[step].key for step in arrow.because] == ["gain", "gain", "cost"]
    assert "would lower the score" in str(found.why("CVP", "PAP"))


def test_one_missing_label_costs_no_second_search(found, alarm_rows):
    result = cnb.discover(alarm_rows.assign(HR=alarm_rows["HR"].mask(alarm_rows.index == 0)))
    assert not result.trace.find(key="redrawn") and result.graph.edges == found.graph.edges


def test_a_stop_in_the_search_leaves_a_skeleton_and_no_guessed_arrow(alarm, alarm_rows):
    def stop(event):
        if event.key == "turn":
            raise cnb.Stop

    partial = cnb.discover(alarm_rows, on_step=stop)
    assert partial.partial and not partial.graph.directed
    assert cnb.compare(partial, alarm).recall > 0.8


def test_missing_labels_cost_few_edges(found, alarm, alarm_rows):
    result = cnb.discover(with_gaps(alarm_rows))
    assert cnb.compare(result, alarm).skeleton_errors <= cnb.compare(found, alarm).skeleton_errors + 3
    assert result.trace.find(key="redrawn")


def test_labels_and_the_order_of_rows_change_nothing_even_with_gaps():
    frame = with_gaps(datasets.network("child").sample(700))
    renamed = frame.apply(lambda column: column.cat.rename_categories(lambda label: f"{label[::-1]}_").astype(object))
    one, other = cnb.discover(frame), cnb.discover(renamed.iloc[::-1, ::-1])
    assert one.graph == other.graph
    assert one.edges["gain"].tolist() == pytest.approx(other.edges["gain"].tolist())


def test_the_hash_seed_changes_nothing():
    code = "import causal_nb as c; print(*c.discover(c.datasets.network('insurance').sample(400)).trace)"
    runs = [subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"]
    assert runs[0] == runs[1]


def test_effects_that_add_up_are_found_where_a_table_would_be_too_thin():
    rng = np.random.default_rng(0)
    causes = dict(zip("abcde", rng.integers(3, size=(5, 1500))))
    odds = {effect: sum(rng.normal(size=(3, 3))[cause] for cause in causes.values()) for effect in "xyz"}
    columns = causes | {effect: (odds[effect] + rng.gumbel(size=(1500, 3))).argmax(axis=1) for effect in odds}
    truth = {(cause, effect) for cause in causes for effect in odds}
    result = cnb.discover(pd.DataFrame(columns), categorical=list(columns))
    assert cnb.compare(result.best_guess, truth).shd <= 1
    assert any("effects that add up" in note for note in result.notes)


@pytest.mark.parametrize("levels", [2, 5])
def test_pure_noise_gives_few_edges(levels):
    frame = pd.DataFrame(np.random.default_rng(0).integers(levels, size=(40, 200))).map("abcde".__getitem__)
    assert len(cnb.discover(frame).graph.edges) < 200 / 5


def test_a_search_that_runs_out_of_work_says_so(alarm_rows, monkeypatch):
    monkeypatch.setattr(orders, "WORK", 0)
    monkeypatch.setattr(orders, "WORK_PER_COLUMN", 1)
    result = cnb.discover(alarm_rows)
    assert any("did not try every move" in note for note in result.notes) and not result.trace.find(key="turn")


@pytest.mark.parametrize("seed", range(10))
def test_the_search_itself_keeps_to_the_knowledge(seed):
    network = datasets.simulate(datasets.random_dag(8, 4, seed), "categorical", seed=seed)
    arrows = sorted(network.graph.directed)
    knowledge = cnb.Knowledge(required=[arrow[::-1] for arrow in arrows[:3]], forbidden=arrows[3:6])
    order = best_graph(Run(read_table(network.sample(1000)), knowledge=knowledge)).order
    assert knowledge.required <= set(order.arrows) and all(knowledge.allows(*arrow) for arrow in order.arrows)
    assert all(order.place[parent] < order.place[child] for parent, child in order.arrows)


def test_an_oracle_is_refused_and_a_users_test_only_picks_candidates():
    network = datasets.network("earthquake")
    with pytest.raises(cnb.DataError, match="oracle"):
        cnb.discover(cnb.Oracle(network.graph))
    result = cnb.discover(network.sample(5000), test=lambda x, y, given: 0.5)
    assert result.graph == network.graph and any("Your test" in note for note in result.notes)


def test_a_wide_table_of_hidden_factors_is_finished_with_no_firm_arrow():
    rng = np.random.default_rng(0)
    result = cnb.discover(rng.normal(size=(600, 3)) @ rng.normal(size=(3, 120)) + rng.normal(size=(600, 120)))
    assert not result.partial and not result.graph.directed and result.best_guess.directed
    assert any("hidden factors" in note for note in result.notes)
    assert not any("any shape" in note for note in result.notes)  # chance does not add up among many neighbours
    assert len(result.trace.find(Kind.TEST)) < 120 * 16 * 16


def test_a_dense_graph_with_no_hidden_factor_is_still_solved():
    network = datasets.simulate(datasets.random_dag(20, 8, 0), seed=0)
    result = cnb.discover(network.sample(5000))
    assert cnb.compare(result, network).skeleton_errors <= 2
    assert len(result.graph.directed & network.graph.directed) > 50


@pytest.mark.parametrize("seed", range(5))
def test_no_edge_that_would_gain_and_close_no_cycle_is_left_out(seed):
    order = best_graph(Run(read_table(datasets.network("insurance").sample(1000, seed)))).order
    dag = cnb.Graph(order.nodes, order.arrows)
    for node, family in order.families.items() if not order.model.by_ties else ():
        for other in order.candidates[node] - family.parents:
            assert node in dag.ancestors(other) or family.toggled(other).score < family.score + 1e-4


def test_an_even_spread_is_not_fitted_as_a_varying_one():
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(-1, 1, size=(2, 2000))
    for spread, varies in (1, False), (1.2 + x, True):
        model = best_graph(Run(read_table(pd.DataFrame({"x": x, "y": x + spread * noise})))).model
        assert model.score.models.spread.tolist() == [varies] * 2


def test_a_column_with_many_parents_slides_back_across_a_dip():
    table = datasets.simulate(datasets.random_dag(14, 8, 0), seed=0).sample(2000)
    order = Order(model := Model.by_rank(Run(read_table(table)), penalty=1), names := model.run.names)
    order.offer({node: names[:place] for place, node in enumerate(names)})

    def rise(node, far):
        move = next(slides(order, [node], far), None)
        order.undo()
        return move.rise if move else 0

    leads = {node: rise(node, True) - rise(node, False) for node in names}
    assert max(leads.values()) > 1
    assert all(lead == 0 or (lead > 0 and len(order.parents(node)) >= 7) for node, lead in leads.items())
