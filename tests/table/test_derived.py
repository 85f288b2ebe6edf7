"""Columns that were worked out from others, and tables that sum up others."""

import numpy as np
import pandas as pd
import pytest
from awkward import base, noted, thirds

import causal_nb as cnb
from causal_nb import DataError
from causal_nb.table import read_table

seeds = pytest.mark.parametrize("seed", range(3))
FORMULAS = {
    "price * units": "'price' × 'units'",
    "weight / height**2": "'weight' / 'height'^2",
    "1e4 * weight / (100 * height)**2": "'weight' / 'height'^2",
    "price * units * weight": "'price' × 'units' × 'weight'",
    "100 * units / weight": "'units' / 'weight'",
    "weight**2": "'weight'^2",
    "10 * log(price) / 10": "logarithm of 'price'",
    "price + weight": "of 'price', 'weight'",
}


def measured(seed, rows=1000):
    rng = np.random.default_rng(seed)
    height = rng.normal(1.7, 0.1, rows)
    table = {"height": height, "weight": 75 + 70 * (height - 1.7) + rng.normal(0, 11, rows)}
    table |= {"price": rng.lognormal(2, 0.5, rows), "units": rng.integers(0, 10 + 30 * seed, rows)}
    return pd.DataFrame(table | {"other": rng.normal(size=rows)})


@seeds
@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(("before", "after"), [(20, 20), (20, 1), (2, 20), (2, 1)])
def test_a_formula_is_named_and_set_aside(seed, formula, before, after):
    table = measured(seed).round(before)
    found = read_table(table.assign(made=table.eval(formula).round(after))).set_aside
    assert list(found) == ["made"] and FORMULAS[formula] in found["made"]


@seeds
def test_formulas_outlive_gaps_and_slips(seed):
    table = measured(seed).eval("bmi = weight / height**2").eval("revenue = price * units").round({"bmi": 1})
    table.loc[0, "bmi"] *= 10
    table = table.mask(np.random.default_rng(seed).random(table.shape) < 0.05)
    assert sorted(read_table(table).set_aside) == ["bmi", "revenue"]


@seeds
def test_a_close_effect_is_no_formula(seed):
    table, noise = measured(seed), np.random.default_rng(9).normal(size=(3, 1000))
    table["near"] = table.price * table.weight * (1 + 0.01 * noise[0])
    table["total"] = table.units + table.weight.round() + np.rint(0.5 * noise[1])
    assert not read_table(table.round(2)).set_aside


def test_a_formula_stays_if_it_is_asked_for():
    table = measured(0).eval("bmi = weight / height**2")
    assert noted(cnb.pc(table, continuous="bmi"), "Kept 'bmi'")
    assert {"weight", "height"} <= cnb.markov_blanket(table, "bmi").blanket


def test_a_total_of_ratings_is_set_aside():
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 8, (500, 4))).add_prefix("q")
    assert list(read_table(ratings.assign(total=ratings.sum(axis=1))).set_aside) == ["total"]


def regions(seed, count=4, **how):
    rng = np.random.default_rng(seed)
    region = rng.integers(count, size=1000)
    table = pd.DataFrame({"region": [f"r{at}x" for at in region], "coin": rng.integers(2, size=1000)})
    return pd.get_dummies(table.assign(y=region % 2 + rng.normal(size=1000)), **how), region


@seeds
@pytest.mark.parametrize("count", [3, 4, 30])
@pytest.mark.parametrize("how", [{}, {"drop_first": True, "dtype": int}])
def test_indicators_are_the_one_column_that_they_spell(seed, count, how):
    table, region = regions(seed, count, **how)
    read = read_table(table)
    assert read.names == ["coin", "region", "y"]
    assert len(set(zip(read["region"].values, region))) == len(read["region"].levels) == count


def test_indicators_need_no_name_in_common_and_may_have_gaps():
    table = regions(0, drop_first=True, dtype=float)[0].set_axis(["coin", "y", "east", "north", "west"], axis=1)
    table.loc[0, "east"] = np.nan
    assert read_table(table).names == ["coin", "east/north/west", "y"]


def test_knowledge_and_why_follow_indicators_into_their_column():
    table = regions(0)[0]
    members = list(table.filter(like="region"))
    result = cnb.pc(table, knowledge=cnb.Knowledge(exogenous=members))
    assert result.graph.has_arrow("region", "y") and str(result.why(members[0], "y")) == str(result.why("region", "y"))
    assert "one column" in str(result.why(*members[:2]))
    assert not cnb.pc(table, knowledge=cnb.Knowledge(tiers=[members[:2], members[2:]])).table.merged


@seeds
def test_columns_that_merely_never_meet_stay_apart(seed):
    rng = np.random.default_rng(seed)
    for share in 0.02, 0.08:
        assert not read_table((rng.random((500, 60)) < share).astype(int)).merged
    male = rng.random(1000) < 0.5
    assert not read_table({"male": male, "pregnant": ~male & (rng.random(1000) < 0.2)}).merged


def test_counts_give_the_graph_of_the_whole_table():
    whole = thirds()[["a", "b", "c"]]
    counted, expected = whole.value_counts(), cnb.pc(whole)
    for table in counted, counted.reset_index():
        result = cnb.pc(table, counts="count")
        assert result.graph == expected.graph and result.table.rows == 2000
        assert np.allclose(result.trace.tests.statistic, expected.trace.tests.statistic)
        with pytest.raises(DataError, match="counts='count'"):
            cnb.pc(table)
    assert noted(cnb.pc(counted.reset_index(name="harvest")), "counts='harvest'")
    with pytest.raises(DataError, match="not a whole number"):
        cnb.pc(whole.value_counts(normalize=True), counts="proportion")
    two_by_two = (whole[["a", "c"]] > 0).value_counts()
    assert cnb.pc(two_by_two, counts="count").graph.edges == [("a", "c")]
    with pytest.raises(DataError, match="4 rows.* counts='count'"):
        cnb.pc(two_by_two)


def test_a_matrix_is_recognised(tmp_path):
    table = base().eval("e = d ** 2").eval("f = a - b ** 2")
    lower = np.tri(6, dtype=bool)
    table.corr().round(2).to_csv(tmp_path / "r.csv")
    rows = ["\t".join(map(str, row[: at + 1])) for at, row in enumerate(table.cov().to_numpy())]
    (tmp_path / "tetrad.txt").write_text("\n".join(["2000", "\t".join(table), *rows]))
    for matrix in table.corr(), base().corr().to_numpy(), table.corr().where(lower), tmp_path / "r.csv":
        with pytest.raises(DataError, match="is a correlation matrix"):
            cnb.discover(matrix)
    for matrix in table.cov(), tmp_path / "tetrad.txt":
        with pytest.raises(DataError, match="covariance matrix"):
            cnb.discover(matrix)
    assert read_table(np.random.default_rng(0).random((9, 9))).rows == 9
