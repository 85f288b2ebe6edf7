"""The blanket methods, against oracles, and what they record against one test at a time."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.algorithms.blankets.search import subsets
from causal_nb.datasets import random_dag, simulate
from causal_nb.stats.independence.g2 import G2, OneAgainstAll
from causal_nb.table import read_table

METHODS = ["iamb", "eamb", "hiton", "dcmb", "eemb"]
EXACT = [("iamb", {}), ("eamb", {}), ("eamb", {"k": 1}), ("hiton", {}), ("eemb", {}), ("dcmb", {"k_and": 1, "k_or": 0})]
DAGS = [random_dag(8, 1.5 + seed % 4 * 0.7, seed) for seed in range(16)]


def asked(result):
    return [(frozenset((x, y)), frozenset(given)) for x, y, given in result.trace.tests.iloc[:, :3].to_numpy()]


@pytest.mark.parametrize(("method", "options"), EXACT)
def test_an_oracle_gives_the_exact_blankets_moral_graph_and_skeleton(method, options):
    for seed, dag in enumerate(DAGS):
        moral = cnb.moral_graph(dag)
        result = cnb.discover(cnb.Oracle(dag), method, rule=("and", "or")[seed % 2], **options)
        assert result.blankets == {node: set(moral.neighbours(node)) for node in dag.nodes}
        assert (result.moral_graph, result.graph) == (moral, dag.skeleton())
        target = dag.nodes[seed % 8]
        alone = cnb.markov_blanket(cnb.Oracle(dag), target, method, **options)
        assert alone.blankets == {target: set(moral.neighbours(target))}
        assert alone.graph.edges == [edge for edge in dag.edges if target in edge]


def test_eemb_is_exact_on_random_graphs():
    for seed in range(60):
        dag = random_dag(5 + seed % 4, 2 + seed % 3, seed)
        moral = cnb.moral_graph(dag)
        for node in dag.nodes:
            assert cnb.markov_blanket(cnb.Oracle(dag), node, "eemb").blanket == set(moral.neighbours(node))


def test_eemb_lets_a_childs_spouses_exceed_the_largest_set():
    spouses = ["s1", "s2", "s3"]
    dag = cnb.Graph(directed=[("t", "c"), ("c", "d"), *((spouse, child) for spouse in spouses for child in "cd")])
    assert cnb.markov_blanket(cnb.Oracle(dag), "t", "eemb", max_order=3).blanket == {"c", *spouses}
    t, *others, e, f = np.random.default_rng(0).normal(size=(6, 5000))
    c = t + sum(others) + e
    table = {"t": t, "c": c, "d": c + sum(others) + f, **dict(zip(spouses, others))}
    assert cnb.markov_blanket(pd.DataFrame(table), "t").blanket == {"c", *spouses}


def test_dcmb_with_no_correction_keeps_a_descendant_that_mmpc_cannot_separate():
    oracle = cnb.Oracle(cnb.Graph(directed=[("t", "a"), ("a", "d"), ("b", "a"), ("b", "d")]))
    assert cnb.markov_blanket(oracle, "t", "dcmb", k_and=0, k_or=0).blanket == {"a", "b", "d"}
    assert cnb.markov_blanket(oracle, "t", "dcmb", k_and=1, k_or=0).blanket == {"a", "b"}


@pytest.mark.parametrize(("method", "option", "key"), [("dcmb", "k_or", "or-rule"), ("eamb", "k", "won-back")])
def test_a_second_hearing_wins_back_members(method, option, key, alarm_rows):
    none, every = (cnb.discover(alarm_rows[:1000], method, **{option: share}) for share in (0, 1))
    assert not none.trace.find(key=key)
    assert any(note.b in every.blankets[note.a] - none.blankets[note.a] for note in every.trace.find(key=key))


@pytest.mark.parametrize("method", METHODS)
def test_one_target_gets_the_blanket_that_it_has_among_all(method, alarm_rows):
    whole = cnb.discover(alarm_rows, method)
    for target in "HR", "VENTLUNG", "INSUFFANESTH":
        assert cnb.markov_blanket(alarm_rows, target, method).blanket == whole.blankets[target]
    assert len(set(asked(whole))) == len(asked(whole))
    for a, b in combinations(whole.graph.nodes, 2):
        assert whole.why(a, b).steps


def test_the_trace_holds_just_what_hiton_pc_consults_one_test_at_a_time():
    table = simulate(random_dag(12, 4, seed=2), seed=2).sample(500)
    result, run, expected = cnb.discover(table, "hiton"), cnb.Run(cnb.discover(table, "pc").table), []
    run.alpha = 0.01

    def ask(target, name, given):
        expected.append((frozenset((target, name)), frozenset(given)))
        return run.ask([(target, name, given)])[0]

    def separated(target, name, members):
        return any(ask(target, name, given).independent for given in subsets(set(members) - {name}, 3))

    for target in run.names:
        tests, members = {name: ask(target, name, ()) for name in run.names if name != target}, []
        for name in sorted(tests, key=lambda name: tests[name].strength, reverse=True):
            if tests[name].dependent and not separated(target, name, members):
                members.append(name)
                for older in members[-2::-1]:
                    if separated(target, older, members):
                        members.remove(older)
    own = result.trace.tests.stage.str.startswith("Neighbours of").sum()
    assert asked(result)[:own] == list(dict.fromkeys(expected))
    assert result.trace.counts["computed"] > result.trace.counts["consulted"]


@pytest.mark.parametrize("method", METHODS)
def test_an_undecided_test_admits_no_one(method):
    result = cnb.discover(simulate(random_dag(4)).sample(50), method, test=lambda x, y, given: None)
    assert not any(result.blankets.values())
    assert "undecided" in str(result.why("x0", "x1"))


@pytest.mark.parametrize("method", METHODS)
def test_required_arrows_put_neighbours_and_spouses_in_a_blanket(method):
    oracle, knowledge = cnb.Oracle(cnb.Graph("abcd")), cnb.Knowledge(required=[("a", "c"), ("b", "c")])
    assert cnb.markov_blanket(oracle, "a", method, knowledge=knowledge).blanket == {"b", "c"}
    result = cnb.discover(oracle, method, knowledge=knowledge)
    assert result.moral_graph.edges == [("a", "b"), ("a", "c"), ("b", "c")]
    assert result.graph == cnb.Graph("abcd", knowledge.required)


@pytest.mark.parametrize("method", METHODS)
def test_with_no_conditioning_a_graph_keeps_every_link_between_blankets(method, alarm_rows):
    result = cnb.discover(alarm_rows.iloc[:, :10], method, max_order=0)
    assert result.graph.edges and not result.trace.tests.stage.str.startswith("Sets of size 1").any()


@pytest.mark.parametrize(("options", "says"), [({"k_and": 2}, "from 0 to 1"), ({"rule": "xor"}, "and, or")])
def test_a_bad_option_is_refused(options, says):
    with pytest.raises(cnb.DataError, match=says):
        cnb.discover(cnb.Oracle(DAGS[0]), "dcmb", **options)


@pytest.mark.parametrize("given", [(3,), (0, 20), (1, 4, 9, 17, 22, 30, 35)])
def test_one_column_against_all_gives_the_answers_of_single_tests(given, alarm_rows):
    test = G2(read_table(alarm_rows))
    others = np.array([at for at in range(37) if at not in (12, *given)])
    x, y, sets = np.minimum(others, 12), np.maximum(others, 12), np.tile(given, (len(others), 1))
    [(fan, (half, df, rows, _))] = OneAgainstAll(test.tally).totals(x, y, sets)
    singly = np.array([test(x[[at]], y[[at]], sets[[at]])[:4] for at in range(len(x))])[:, :, 0]
    assert fan == slice(0, len(others))
    assert np.column_stack([2 * half, df, rows]) == pytest.approx(singly[:, [0, 1, 3]], abs=1e-7)
    assert test(x, y, sets).p_value == pytest.approx(singly[:, 2], nan_ok=True)
