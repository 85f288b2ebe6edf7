import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.stats.directions import DIRECTIONS

PEERS = json.loads((Path(__file__).parents[2] / "fixtures" / "directions.json").read_text())
each_method = pytest.mark.parametrize("method", DIRECTIONS)
MECHANISMS = {  # what each method is made for, from a normal x, a normal e and two uniform draws
    "anm-hsic": lambda x, e, u, v: (x, x**3 + x + 2 * u - 1),
    "likelihood": lambda x, e, u, v: (x, np.sin(2 * x) + e / 2),
    "lingam": lambda x, e, u, v: (u, u + v),
    "kcdc": lambda x, e, u, v: (x, x**3 + x + e),
    "igci": lambda x, e, u, v: (u, u**3),
    "pnl": lambda x, e, u, v: (x, np.exp((x + np.sin(2 * x) + e / 2) / 1.5)),
    "cure": lambda x, e, u, v: (u, u**3 + 0.01 * e),
    "grci": lambda x, e, u, v: (x, x + (0.2 + x**2) * e),
}


def draw(method, seed=0, rows=300):
    rng = np.random.default_rng(seed)
    return MECHANISMS[method](*rng.normal(size=(2, rows)), *rng.random((2, rows)))


@each_method
def test_each_method_orients_the_pairs_it_is_made_for(method):
    assert sum(cnb.direction(*draw(method, seed), method).forward is True for seed in range(10)) >= 9


@pytest.mark.parametrize(
    ("curve", "noise", "distort"),
    [
        (lambda x: x + x**3 / 3, "normal", lambda v: np.tanh(v / 3)),
        (lambda x: x + x**3 / 3, "laplace", lambda v: v**3),
        (lambda x: 2 * np.tanh(2 * x), "exponential", np.exp),
        (lambda x: 3 * x**2, "gumbel", np.arctan),
        (lambda x: x / 3, "uniform", lambda v: 1 / (1 + np.exp(-4 * v))),
    ],
)
def test_pnl_orients_post_nonlinear_pairs_however_strong_the_distortion(curve, noise, distort):
    def answer(rng):
        x = rng.normal(size=400)
        return cnb.direction(x, distort(curve(x) + getattr(rng, noise)(size=400)), "pnl").forward

    answers = [answer(np.random.default_rng(seed)) for seed in range(10)]
    assert False not in answers and answers.count(True) > answers.count(None)


@each_method
def test_the_score_changes_sign_with_the_inputs_and_ignores_row_order(method):
    x, y = draw(method, rows=700)
    score = cnb.direction(x, y, method).score
    assert score > 0 and cnb.direction(y, x, method).score == pytest.approx(-score)
    assert cnb.direction(x[::-1], y[::-1], method).score == score


@each_method
def test_no_arrow_where_nothing_can_be_told(method):
    x, e = np.random.default_rng(1).normal(size=(2, 400))
    hopeless = {
        "does not vary": (x, np.ones(400)),
        "categorical": (np.where(x > 0, "high", "low"), x + e),
        "independent": (x**3, e),
        "normal noise": (x, x + e),
        "exact": (x, 1.8 * x + 32),
        "too few rows": (x[:8], x[:8] ** 3),
    }
    for why, pair in hopeless.items():
        found = cnb.direction(*pair, method)
        assert found.forward is None and why in repr(found)


@each_method
def test_ties_outliers_gaps_and_huge_units_give_a_finite_score(method):
    x, y = draw("anm-hsic")
    for pair in [(np.sign(x) / 2, y), (x.round(1), y.round()), (x, np.r_[1e9, y[1:]]), (np.maximum(x, 0), y)]:
        assert np.isfinite(cnb.direction(*pair, method, continuous=True).trace[0].numbers["score"])
    gappy = cnb.direction(np.r_[x, np.nan] * 1e150, np.r_[y, 1], method)
    assert gappy.score == pytest.approx(cnb.direction(x, y, method).score, rel=0.01)


@pytest.mark.parametrize(("method", "key"), [("lingam", "pairwise"), ("igci", "igci")])
def test_scores_equal_the_peers(method, key):
    scores = [cnb.direction(x, y, method).score for x, y in combinations(np.array(PEERS["small"]).T, 2)]
    assert scores == pytest.approx(PEERS[key], abs=1e-7)


def test_anm_decides_as_causal_learn_does():
    assert cnb.direction(*np.array(PEERS["cubic"]).T).forward is PEERS["anm forward"] is True


def test_splines_are_used_only_where_the_data_curve():
    for method, curved in (("lingam", 0), ("likelihood", 1)):
        assert cnb.direction(*draw(method, rows=1000)).trace[0].numbers["curved"] == curved


@pytest.mark.parametrize(
    ("answer", "forward"), [(2.5, True), (-1, False), (True, True), (False, False), (None, None), (0, None)]
)
def test_a_users_function_has_the_last_word(answer, forward):
    x, y = draw("lingam")
    assert cnb.direction(x, y, lambda x, y: answer).forward is forward
    assert cnb.direction(x, y, lambda x, y, given: answer).forward is forward


def test_a_forgotten_return_is_pointed_out():
    assert "`return score`" in repr(cnb.direction(*draw("lingam"), lambda x, y: None))


def test_a_users_function_sees_the_columns_as_they_were_passed():
    x, y = draw("lingam")
    first, second = pd.Series(x, name="zinc"), pd.Series(y, name="acid")
    found = cnb.direction(first, second, lambda a, b: 1 if (a == x).all() and (b == y).all() else None)
    assert found.forward is True and "zinc → acid" in repr(found)


def test_bad_input_is_refused_with_its_cause():
    x, y = draw("lingam")
    for arguments, cause in [
        ((x, y[1:]), "299"),
        ((np.c_[x, y], y), "one column"),
        ((x, y, "hsic"), "no direction method"),
        ((x, y, lambda x: 1), "must take"),
        ((x, y, lambda x, y: "yes"), "returned 'yes'"),
    ]:
        with pytest.raises(cnb.DataError, match=cause):
            cnb.direction(*arguments)
