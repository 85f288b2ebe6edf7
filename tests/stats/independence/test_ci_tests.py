import json
from itertools import combinations, permutations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causal_nb as cnb
from causal_nb.stats import counting
from causal_nb.table import Column, Table, read_table

FIXTURES = Path(__file__).parents[2] / "fixtures"
RECORDED = json.loads((FIXTURES / "causal_learn_tests.json").read_text())


@pytest.mark.parametrize("test", ["g2", "fisher-z"])
def test_p_values_agree_with_causal_learn(test):
    questions = RECORDED[test]["p_values"]
    answers = cnb.Run(read_table(FIXTURES / f"{test}_table.csv"), test).ask(row[:3] for row in questions)
    assert [answer.p_value for answer in answers] == pytest.approx([row[3] for row in questions], abs=1e-9)


@pytest.mark.parametrize("test", ["g2", "fisher-z"])
def test_pc_skeleton_agrees_with_causal_learn(test):
    assert cnb.pc(FIXTURES / f"{test}_table.csv").graph.edges == list(map(tuple, RECORDED[test]["skeleton"]))


def with_gaps(table, share=0.1):
    return table.mask(np.random.default_rng(0).random(table.shape) < share)


@pytest.mark.parametrize("masked_cells", [0, 10**6], ids=["by rows", "by masks"])
@pytest.mark.parametrize("share", [0, 0.1])
def test_g2_is_scipys_summed_over_the_complete_strata(monkeypatch, masked_cells, share):
    monkeypatch.setattr(counting, "MASKED_CELLS", masked_cells)
    table = with_gaps(cnb.datasets.network("child").sample(700), share)
    x, y, given = "Disease", "XrayReport", ["ChestXray", "Age", "CO2", "Sick"]
    rows, statistic, df = table.dropna(subset=[x, y, *given]).astype(str), 0, 0
    for _, stratum in rows.groupby(given):
        found = stats.chi2_contingency(pd.crosstab(stratum[x], stratum[y]), False, "log-likelihood")
        statistic, df = statistic + found.statistic, df + found.dof
    ours = cnb.ci_test(table, x, y, given)
    assert (ours.statistic, ours.df, ours.rows) == pytest.approx((statistic, df, len(rows)))


@pytest.mark.parametrize("share", [0, 0.1])
def test_mixed_ratio_is_that_of_two_regressions(share):
    table = with_gaps(cnb.datasets.penguins(), share)
    rows = table.dropna(subset=["species", "body_mass_g", "sex", "bill_depth_mm"])

    def squares(*regressors):
        design = pd.get_dummies(rows[list(regressors)]).assign(one=1).to_numpy(float)
        return ((rows["body_mass_g"] - design @ np.linalg.lstsq(design, rows["body_mass_g"])[0]) ** 2).sum()

    expected = len(rows) * np.log(squares("sex", "bill_depth_mm") / squares("sex", "bill_depth_mm", "species"))
    ours = cnb.ci_test(table, "species", "body_mass_g", ["sex", "bill_depth_mm"])
    assert (ours.test, ours.df, ours.rows) == ("mixed", 2, len(rows))
    assert ours.statistic == pytest.approx(expected)


def test_fisher_z_uses_its_own_complete_rows():
    table = with_gaps(pd.read_csv(FIXTURES / "fisher-z_table.csv"))
    gappy, full = (cnb.ci_test(t, "x0", "x1", ["x2"]) for t in (table, table[["x0", "x1", "x2"]].dropna()))
    assert (gappy.p_value, gappy.rows) == pytest.approx((full.p_value, full.rows))


@pytest.mark.parametrize("test", ["g2", "fisher-z", "mixed"])
def test_false_alarms_come_at_the_stated_rate(test):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 60))).add_prefix("v")
    labelled = {"g2": noise.columns, "mixed": noise.columns[::2], "fisher-z": []}[test]
    table = noise.assign(**{name: np.digitize(noise[name], [-0.5, 0.5]) for name in labelled})
    answers = cnb.Run(read_table(table), test).ask((x, y, ["v0"]) for x, y in combinations(table.columns[1:], 2))
    assert 0.035 < np.mean([answer.dependent for answer in answers]) < 0.07


def test_thin_strata_are_undecided():
    table = pd.DataFrame(np.random.default_rng(0).integers(20, size=(2000, 17))).add_prefix("v").map("level {}".format)
    assert cnb.ci_test(table, "v0", "v1", table.columns[2:]).independent is None


def test_a_table_of_over_four_billion_cells_is_not_counted_even_with_32_bit_integers():
    codes = np.random.default_rng(0).permuted(np.tile(np.arange(1024, dtype=np.int16), (4, 40)), axis=1)
    levels = tuple(map(str, range(1024)))
    table = Table(
        {"a": Column(codes[0], levels), "b": Column(codes[1] % 4, levels[:4])}
        | dict.fromkeys("xy", Column(codes[2], levels))
    )
    assert np.isnan(cnb.Run(table, "g2").ask([("x", "y", ["a", "b"])])[0].p_value)


def test_a_batch_of_mixed_shapes_gets_the_answers_that_each_question_gets_alone():
    table = read_table(cnb.datasets.penguins().dropna())
    questions = [(x, y, [z]) for x, y, z in permutations(table.names, 3) if x < y]
    alone = [cnb.Run(table).ask([question])[0].statistic for question in questions]
    assert [answer.statistic for answer in cnb.Run(table).ask(questions)] == pytest.approx(alone)


def test_a_determined_column_is_independent_and_says_why():
    found = cnb.ci_test(cnb.datasets.network("asia").sample(5000), "either", "xray", ["lung", "tub"])
    assert (found.independent, found.p_value, found.df) == (True, 1, 0)
    assert "never varies" in repr(found)


@pytest.mark.parametrize("test", ["fisher-z", "mixed"])
def test_a_singular_question_is_undecided(test):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), columns=list("abd"))
    assert cnb.ci_test(table.assign(c=table.a + table.b), "c", "d", ["a", "b"], test).independent is None


def test_the_oracle_agrees_with_networkx():
    for seed in range(100):
        dag, rng = cnb.datasets.random_dag(9, 3, seed), np.random.default_rng(seed)
        for size in list(range(5)) * 3:
            x, y, *given = rng.choice(dag.nodes, size + 2, replace=False).tolist()
            assert cnb.Oracle(dag).separated(x, y, given) == nx.is_d_separator(dag.to_networkx(), x, y, set(given))


def test_a_users_own_function_serves_as_the_test():
    def residual_correlation(x, y, given):
        design = np.column_stack([np.ones(len(x)), given])
        return stats.pearsonr(*(v - design @ np.linalg.lstsq(design, v)[0] for v in (x, y))).pvalue

    model = cnb.datasets.simulate([("a", "c"), ("b", "c"), ("c", "d")])
    result = cnb.pc(model.sample(1000), test=residual_correlation)
    assert (result.graph, result.settings["test"]) == (model.graph, "residual_correlation")


@pytest.mark.parametrize("answer", [True, 7.0, "small"])
def test_a_function_that_returns_no_p_value_is_refused(answer):
    with pytest.raises(cnb.DataError, match="Return a p-value"):
        cnb.pc(cnb.datasets.sachs(), test=lambda x, y, given: answer)


def test_a_function_with_the_wrong_arguments_is_refused():
    with pytest.raises(cnb.DataError, match=r"must take \(x, y, given\)"):
        cnb.pc(cnb.datasets.sachs(), test=lambda x, y: 0.5)


def test_a_test_refuses_the_wrong_kind_of_column():
    with pytest.raises(cnb.DataError, match="'g2' needs categorical columns, but 'body_mass_g'"):
        cnb.ci_test(cnb.datasets.penguins(), "sex", "body_mass_g", test="g2")
