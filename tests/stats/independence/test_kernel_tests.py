import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.stats.kernels import Kernel, dhsic, hsic, hsic_test

PEERS = json.loads((Path(__file__).parents[2] / "fixtures" / "directions.json").read_text())
each_test = pytest.mark.parametrize("test", ["hsic", "rcot"])


def fork(seed, rows=1000):
    z, first, second = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"x": np.sin(z) + first / 2, "y": z**2 + second / 2, "z": z})


@pytest.mark.parametrize("peer", ["lingam hsic", "causal-learn hsic"])
def test_hsic_equals_the_peers(peer):
    table = pd.DataFrame(PEERS["small"])
    found = [cnb.ci_test(table, x, y, test="hsic") for x, y in combinations(table, 2)]
    assert np.array([(test.statistic, test.p_value) for test in found]) == pytest.approx(np.array(PEERS[peer]))


@pytest.mark.parametrize(("power", "tolerance"), [(1, 0.02), (3, 0.1)])
def test_the_factored_form_is_close_to_the_exact_one(power, tolerance):
    x, y = np.random.default_rng(0).normal(size=(2, 1000)) ** power
    factored, exact = (hsic_test(Kernel(x, exact), Kernel(y, exact)) for exact in (False, True))
    assert factored[0] == pytest.approx(exact[0], rel=tolerance)
    assert factored[2] == pytest.approx(exact[2], abs=tolerance)


@each_test
def test_a_curved_fork_is_dependent_until_its_root_is_given(test):
    p_values = [[cnb.ci_test(fork(seed), "x", "y", z, test).p_value for z in ([], ["z"])] for seed in range(80)]
    alone, given = np.array(p_values).T
    assert (alone < 0.05).all()
    assert (given < 0.05).mean() <= 0.12 and 0.35 < given.mean() < 0.65


@each_test
def test_the_order_of_rows_and_of_the_two_ends_changes_nothing(test):
    table = fork(0).round(1)
    p_value = cnb.ci_test(table, "x", "y", "z", test).p_value
    assert cnb.ci_test(table.sample(frac=1, random_state=0), "y", "x", "z", test).p_value == pytest.approx(
        p_value, abs=1e-4
    )


@each_test
def test_categories_gaps_and_determined_columns(test):
    table = fork(0).assign(band=lambda t: pd.cut(t.z, [-9, -1, 1, 9]).astype(str), twice=lambda t: 2 * t.z)
    table.loc[:99, "y"] = np.nan
    found = cnb.ci_test(table, "band", "y", test=test)
    assert found.rows == 900 and found.independent is False
    assert cnb.ci_test(table, "x", "z", "band", test).independent is False
    assert cnb.ci_test(table, "x", "twice", "z", test).independent is True
    assert cnb.ci_test(table[:5], "x", "z", test=test).independent is None


@each_test
def test_pc_finds_a_link_that_correlation_misses(test):
    assert cnb.pc(fork(1), alpha=0.01, test=test).graph.edges == [("x", "z"), ("y", "z")]


def test_rcot_follows_the_seed():
    first, again, other = (cnb.pc(fork(0), test="rcot", seed=seed).trace.tests.statistic.iloc[0] for seed in (0, 0, 1))
    assert first == again != other


def test_dhsic_is_hsic_for_two_and_sees_what_pairs_cannot():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 150))
    kernels = [Kernel(bits) for bits in (a, b, a ^ b)]
    assert dhsic(kernels[:2]) == pytest.approx(hsic(*kernels[:2]))
    assert all(hsic_test(*ends)[2] > 0.05 for ends in combinations(kernels, 2))
    assert dhsic(kernels) > max(dhsic([*kernels[:2], Kernel(rng.permutation(a ^ b))]) for _ in range(100))


@pytest.mark.parametrize("tails", [3, 100])
def test_pivots_from_a_sample_of_a_long_table_give_the_same_hsic(monkeypatch, tails):
    x, noise = np.random.default_rng(0).standard_t(tails, (2, 30_000))
    table = {"x": x, "y": np.abs(x) / 30 + noise}
    sampled = cnb.ci_test(table, "x", "y", test="hsic")
    monkeypatch.setattr("causal_nb.stats.kernels.PIVOT_ROWS", 10**6)
    whole = cnb.ci_test(table, "x", "y", test="hsic")
    assert (sampled.statistic, sampled.df) == pytest.approx((whole.statistic, whole.df), rel=1e-3)
