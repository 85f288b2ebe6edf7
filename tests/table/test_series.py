"""Series: steps in time, lags, and finding them with no options."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import causal_nb as cnb
from causal_nb.table import read_table
from causal_nb.table.times import time_steps


def autoregressions(seed, rows=500, columns=8, memory=1.0):
    noise = np.random.default_rng(seed).normal(size=(rows, columns))
    return pd.DataFrame(lfilter([1], [1, -memory], noise, axis=0)).add_prefix("x")


def delayed(seed, rows=600):
    """a → b two steps later, and b → c at once."""
    a, b, c = np.random.default_rng(seed).normal(size=(3, rows))
    a = lfilter([1], [1, -0.7], a)
    b = lfilter([1], [1, -0.5], b + 0.6 * np.r_[0, 0, a[:-2]])
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=rows), "a": a, "b": b, "c": c + 0.7 * b})


DELAYED = {("a[t-1]", "a"), ("b[t-1]", "b"), ("a[t-2]", "b"), ("b", "c")}


def between_columns(result):
    """The linked pairs of different columns, at any lag."""
    pairs = ({result.table.lagged.get(node, (node,))[0] for node in edge} for edge in result.graph.edges)
    return {frozenset(pair) for pair in pairs if len(pair) > 1}


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize("memory", [0.7, 1])
def test_independent_series_get_next_to_no_edges_with_no_options(dated, memory):
    frames = [autoregressions(seed, memory=memory) for seed in range(4)]
    if dated:
        dates = pd.date_range("2001-01-01", periods=500).strftime("%d/%m/%Y")
        frames = [frame.assign(date=dates).sample(frac=1, random_state=0) for frame in frames]
    results = [cnb.discover(frame) for frame in frames]
    assert sum(len(between_columns(result)) for result in results) <= len(frames)
    assert all("read as a series" in " ".join(result.notes) for result in results)
    assert not read_table(frames[0], independent_rows=True).lagged


@pytest.mark.parametrize("method", ["discover", "pc", "ges"])
def test_every_method_finds_a_delayed_effect_and_nothing_causes_the_past(method):
    result = cnb.discover(delayed(0), method, time="day", lags=2)
    assert result.graph.directed >= DELAYED and len(result.graph.edges) <= len(DELAYED) + 1
    assert not any(effect in result.table.lagged for _, effect in result.graph.directed)


def test_the_lags_are_chosen_from_the_data():
    assert set(read_table(delayed(0), time="day").lagged) == {"a[t-1]", "b[t-1]", "c[t-1]", "a[t-2]"}
    assert set(read_table(delayed(0).set_index("day")).lagged) == {"a[t-1]", "b[t-1]", "c[t-1]", "a[t-2]"}


def test_lags_follow_the_time_through_gaps_and_any_order_of_the_rows():
    frame = delayed(1).sample(frac=0.8, random_state=0)
    table, by_day = read_table(frame, time="day", lags=2), frame.set_index("day")["a"]
    expected = pd.concat([by_day.shift(lag, freq="D") for lag in range(3)], axis=1, sort=True).dropna()
    assert np.array_equal(np.transpose([table[node].values for node in ("a", "a[t-1]", "a[t-2]")]), expected)


def test_a_category_that_the_lags_leave_empty_gets_no_edge():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"day": range(60), "a": rng.choice(list("xy"), 60), "b": rng.choice(list("xy"), 60)})
    frame["early"] = pd.Series(list("uvuv"))
    assert cnb.discover(frame, time="day", lags=4).graph.degree("early") == 0


def test_no_lag_reaches_into_another_group():
    frame = pd.concat(
        [delayed(seed, 200).assign(site=f"s{seed}", b=lambda f, k=seed: f.b + 9 * k) for seed in range(4)]
    )
    frame = frame.sample(frac=1, random_state=0)
    for options in {"time": "day", "lags": 2, "groups": "site"}, {}:
        result = cnb.discover(frame, **options)
        assert result.table.rows == 4 * (200 - 2 - 1) + 1 and result.graph.directed == DELAYED


def test_a_shared_trend_is_put_down_to_time():
    frame = autoregressions(0, 300, 4, memory=0) + np.linspace(0, 6, 300)[:, None]
    result = cnb.discover(frame.assign(year=np.arange(1720, 2020)))
    assert set(result.graph.children("year")) == set(frame) and len(between_columns(result)) <= 5


def test_a_clock_gets_no_lags_and_no_causes():
    frame = autoregressions(0, 480, 3, memory=0.8).assign(hour=np.arange(480) % 24)
    frame["x0"] += 3 * np.sin(frame["hour"] / 24 * 2 * np.pi)
    result = cnb.discover(frame)
    assert result.table.clocks == ["hour"] and result.graph.has_arrow("hour", "x0")


def test_an_exogenous_column_still_follows_its_own_past():
    result = cnb.discover(delayed(0), time="day", lags=2, knowledge=cnb.Knowledge(exogenous=["a"]))
    assert result.graph.parents("a") == ["a[t-1]"]


MONTHS = pd.date_range("2019-01-01", periods=30, freq="MS")


@pytest.mark.parametrize(
    "parts",
    [
        [MONTHS],
        [MONTHS.strftime("%d/%m/%Y")],
        [MONTHS.strftime("%m/%d/%Y")],
        [MONTHS.strftime("%b %Y")],
        [MONTHS.strftime("%Y-%m")],
        [MONTHS.strftime("%Y%m%d").astype(int)],
        [MONTHS.year, MONTHS.month],
        [MONTHS.year + (MONTHS.month - 1) / 12],
        [pd.period_range("2001Q3", periods=30, freq="Q")],
        [pd.period_range("2001Q3", periods=30, freq="Q").astype(str)],
        [pd.bdate_range("2024-01-03", periods=30)],
        [pd.date_range("2024-03-30 12:00", periods=30, freq="h", tz="Europe/Paris")],
        [pd.date_range("2024-10-26 12:00", periods=30, freq="h", tz="Europe/Paris")],
        [pd.to_timedelta(np.arange(30), "ms")],
        [np.arange(30) / 10],
    ],
)
def test_each_way_of_writing_the_time_counts_the_same_steps(parts):
    rows = np.random.default_rng(0).permutation(np.delete(np.arange(30), [4, 20, 21]))
    assert time_steps([pd.Series(part[rows]) for part in parts])[0].tolist() == rows.tolist()


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({}, {"time": "dya"}, "no column"),
        ({"day": "soon"}, {"time": "day"}, "cannot serve as the time"),
        ({"day": np.arange(600) // 2}, {"time": "day"}, "50% of the rows repeat"),
        ({}, {"time": "day", "lags": 598}, "Only 2 rows"),
        ({}, {"time": "day", "groups": "day"}, "both time and groups"),
        ({}, {"groups": "a"}, "Hardly any two rows"),
        ({"a[t-1]": np.sin(np.arange(600))}, {"lags": 1}, "already has a column"),
    ],
)
def test_bad_options_are_refused_with_their_cause(change, options, cause):
    with pytest.raises(cnb.DataError, match=cause):
        read_table(delayed(0).assign(**change), **options)


def test_one_repeated_or_missing_date_changes_next_to_nothing():
    frame = delayed(0)
    frame.loc[[100, 300], "day"] = [frame["day"][99], pd.NaT]
    result = cnb.discover(frame)
    assert result.graph.directed == DELAYED and "Left out 2 rows" in " ".join(result.notes)


@pytest.mark.parametrize("kind", ["linear", "additive", "categorical"])
def test_a_table_that_is_sorted_or_stacked_is_no_series(kind):
    rng = np.random.default_rng(5)
    frame = cnb.datasets.simulate(cnb.datasets.random_dag(8, 4, 0), kind).sample(600)
    if kind != "categorical":
        first, second = frame.columns[:2]
        frame = frame.assign(square=frame[first] ** 2 + rng.normal(0, 0.05, 600), rounded=frame[second].round())
        frame = frame.assign(wave=np.sin(3 * frame[first]) + rng.normal(0, 0.1, 600))
    for keys in [*frame, *(list(rng.choice(frame.columns, 2, replace=False)) for _ in range(20))]:
        ordered = frame.sort_values(keys, ascending=bool(rng.integers(2)))
        assert not read_table(ordered).lagged and not read_table(ordered.drop(columns=keys)).lagged


def test_designed_sweeps_and_birthdays_are_no_series():
    rng = np.random.default_rng(0)
    speed, hull = np.tile(np.linspace(0.1, 1, 14), 30), rng.normal(size=30).repeat(14)
    drag, wake = speed**4 * np.exp(hull / 5), speed**2 + hull / 9 + rng.normal(0, 0.002, 420)
    assert not read_table({"speed": speed, "hull": hull, "drag": drag, "wake": wake}).lagged
    days = rng.choice(20_000, 400, replace=False)
    people = pd.DataFrame(days[:, None] / 2000 + rng.normal(size=(400, 3))).add_prefix("x")
    assert not read_table(people.assign(born=pd.to_datetime(days, unit="D"))).lagged


def test_steady_growth_and_a_drift_under_noise_are_series_but_curves_of_a_sorted_column_are_not():
    assert read_table(np.exp(autoregressions(0, 100) / 100 + np.arange(100)[:, None] / 30)).lagged
    assert read_table(autoregressions(0, 2000) + 3 * autoregressions(1, 2000, memory=0)).lagged
    x = np.sort(np.random.default_rng(0).uniform(1, 5, 200))
    assert not read_table({"x": x, "a": np.exp(x), "b": 1 / (1 + x), "c": x**2 + x}, keep_redundant=True).lagged


def test_labels_that_persist_are_a_series_too():
    frame = (autoregressions(0, 1000, 5, memory=0.97) > 0).map({False: "off", True: "on"}.get)
    result = cnb.discover(frame)
    assert result.table.lagged and len(between_columns(result)) <= 1
