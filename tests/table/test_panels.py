"""Panels: what is constant within a group is no evidence."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import causal_nb as cnb
from causal_nb.table import read_table


def panel(seed, firms=200, years=5, columns=6):
    """Independent columns, each with a level of its own for each firm."""
    rng, firm = np.random.default_rng(seed), np.arange(firms).repeat(years)
    values = 2 * rng.normal(size=(firms, columns))[firm] + rng.normal(size=(len(firm), columns))
    return pd.DataFrame(values).add_prefix("x").assign(firm_id=1000 + 7 * firm)


@pytest.mark.parametrize(
    "dress",
    [
        lambda frame: frame,
        lambda frame: frame.rename(columns={"firm_id": "k"}),
        lambda frame: frame.assign(firm_id=frame["firm_id"].map("F{}".format)).rename(columns={"firm_id": "who"}),
        lambda frame: (
            frame.assign(year=2000 + frame.index % 5).rename(columns={"firm_id": "k"}).sample(frac=0.7, random_state=0)
        ),
        lambda frame: frame.assign(year=2000 + frame.index % 5).set_index(["firm_id", "year"]),
        lambda frame: frame.mask(np.random.default_rng(0).random(frame.shape) < 0.03),
    ],
)
def test_a_panel_is_found_with_no_options_and_gets_next_to_no_edges(dress):
    results = [cnb.discover(dress(panel(seed))) for seed in range(3)]
    assert sum(len(result.graph.edges) for result in results) <= 2
    assert all("groups by" in " ".join(result.notes) for result in results)
    assert all(set(result.graph.nodes) - {"year"} == {f"x{at}" for at in range(6)} for result in results)


def test_a_test_within_groups_is_the_fixed_effects_regression():
    frame = panel(0, 30).sample(frac=0.6, random_state=0)
    design = np.column_stack([frame["x2"], pd.get_dummies(frame["firm_id"])]).astype(float)
    left = [frame[name] - design @ np.linalg.lstsq(design, frame[name])[0] for name in ("x0", "x1")]
    df = len(frame) - frame["firm_id"].nunique() - 3
    table = read_table(frame, groups="firm_id")
    found = cnb.Run(table).ask([("x0", "x1", ["x2"])])[0]
    assert found.df == df
    assert found.statistic == pytest.approx(abs(np.arctanh(stats.pearsonr(*left).statistic)) * df**0.5)


@pytest.mark.parametrize("years", [2, 5])
@pytest.mark.parametrize("cuts", [None, [0], [-1, 0.5, 2]])
def test_false_alarms_come_at_the_stated_rate_for_numbers_and_labels(years, cuts):
    frame = panel(0, 1000 // years, years, 60)
    if cuts:
        frame = frame.assign(
            **{name: np.array(list("dbca"))[np.digitize(frame[name], cuts)] for name in frame.columns[:-1]}
        )
    run = cnb.Run(read_table(frame, groups="firm_id"))
    answers = run.ask((x, y, []) for x in run.names for y in run.names if x < y)
    assert 0.03 < np.mean([answer.p_value < 0.05 for answer in answers]) < 0.075


def test_effects_within_groups_are_kept_and_constant_columns_are_set_aside():
    frame = panel(1)
    frame["job"] = np.array(list("abcd"))[np.digitize(frame.pop("x2"), [-1, 0, 1])]
    frame["x1"] += frame["x0"]
    frame["x3"] += 1.5 * (frame["job"] == "b")
    frame["region"] = frame["firm_id"] % 3
    result = cnb.discover(frame, groups="firm_id")
    assert result.graph.edges == [("job", "x3"), ("x0", "x1")]
    assert result.table.set_aside["region"] == "it is constant within each 'firm_id'"


def test_nothing_causes_the_year_of_a_short_panel():
    frame = panel(0).assign(year=lambda frame: 2000 + frame.index % 5, x0=lambda frame: frame.x0 + frame.year / 2)
    result = cnb.discover(frame)
    assert not result.table.lagged and result.graph.directed == {("year", "x0")}


def test_the_order_of_the_rows_plays_no_part():
    first, second = (read_table(panel(0).sample(frac=1, random_state=seed)) for seed in range(2))
    assert np.array_equal(first["x0"].values, second["x0"].values)


def test_where_nothing_varies_within_groups_one_row_stands_for_each():
    assert read_table(panel(0).groupby("firm_id").transform("first").assign(firm_id=panel(0)["firm_id"])).rows == 200


def test_an_age_a_dose_or_a_named_site_is_not_taken_for_an_id():
    rng, dose = np.random.default_rng(0), np.arange(40).repeat(10)
    smooth = pd.DataFrame(np.sin(dose / 6)[:, None] * 3 + rng.normal(size=(400, 3))).add_prefix("x").assign(dose=dose)
    assert read_table(smooth).groups is None
    sites = panel(0, 30, 20).rename(columns={"firm_id": "site"}).astype({"site": str}).add_prefix("s")
    sites["ssite"] = "s" + sites["ssite"]
    assert read_table(sites).groups is not None
    assert cnb.discover(sites, knowledge=cnb.Knowledge(exogenous=["ssite"])).graph.children("ssite")
    assert read_table(panel(0), independent_rows=True).groups is None
