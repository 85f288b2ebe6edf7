"""The basis, the Gram engine and the row-level fit, against scipy's splines and plain least squares."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from causal_nb.stats.regression.basis import Basis, place_knots, spline_features
from causal_nb.stats.regression.complete_cases import complete_case_gram
from causal_nb.stats.regression.fit import Variable, fit_pair
from causal_nb.stats.regression.gram import Gram
from causal_nb.table import Column, Table


def least_squares_residual(target, *blocks):
    design = np.vstack([np.ones(target.shape[-1]), *blocks]).T
    return target - (design @ np.linalg.lstsq(design, target.T)[0]).T


@pytest.mark.parametrize(("natural", "ends"), [(True, "natural"), (False, ((1, 3.0), (2, -1.0)))])
def test_the_line_and_the_splines_span_the_cubic_splines(natural, ends):
    rng = np.random.default_rng(0)
    knots = place_knots(rng.exponential(size=200), 6, natural)
    spline, x = CubicSpline(knots, rng.normal(size=len(knots)), bc_type=ends), np.linspace(knots[0], knots[-1], 300)
    features = spline_features(x, knots, natural)
    assert len(features) == 6 and np.abs(least_squares_residual(spline(x), x, features)).max() < 1e-8
    numeric = (spline_features(x + 1e-7, knots, natural) - features) / 1e-7
    assert spline_features(x, knots, natural, derivative=1) == pytest.approx(numeric, abs=1e-4)


@pytest.mark.parametrize("questions", [1, 200])  # few go to LAPACK, and many are factorised side by side
@pytest.mark.parametrize("splines", [0, 3])
def test_every_way_of_asking_the_gram_matrix_equals_least_squares(questions, splines):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 3)) @ rng.normal(size=(3, 300))
    label = Column(np.digitize(a + b + rng.normal(size=300), [-1, 1]), tuple("xyz"))
    table = Table({"a": Column(a), "b": Column(b), "c": Column(c + a**2), "d": label})
    gram, columns = Gram.of(table, splines), list(table.columns.values())
    for cause, effect, held in (0, 2, 1), (3, 2, 0), (0, 3, 1):
        target, inputs = Basis(columns[effect])(), [Basis(columns[at], splines)() for at in (held, cause)]
        lefts = [least_squares_residual(target, *inputs[:count]) for count in (1, 2)]
        before, after = (np.linalg.slogdet(left @ left.T / 300)[1] for left in lefts)
        gains = gram.gains(np.full(questions, cause), np.full(questions, effect), np.full((questions, 1), held))
        assert gains.drop == pytest.approx(before - after, abs=1e-6)
        assert (gains.df == len(target) * len(inputs[1])).all()
        assert gram.log_variance(effect, [held]) == pytest.approx(before, abs=1e-6)
        assert np.subtract(*gram.drops(effect, [held], np.array([cause]))) == pytest.approx(after, abs=1e-6)


@pytest.mark.parametrize("gaps", [0, 20])
def test_a_redundant_column_changes_no_correlation_and_a_determined_one_has_none(gaps):
    rng = np.random.default_rng(0)
    a, b, x, y = rng.normal(size=(4, 4)) @ rng.normal(size=(4, 300))
    x[:gaps] = np.nan
    gram = complete_case_gram(Table(dict(zip("abcxy", map(Column, (a, b, a + b, x, y))))))
    expected = np.corrcoef(least_squares_residual(np.array([x, y])[:, gaps:], a[gaps:], b[gaps:]))[0, 1]
    assert gram.correlations(np.array([3]), np.array([4]), np.array([[0, 1, 2]])) == pytest.approx(expected)
    assert np.isnan(gram.correlations(np.array([2, 3]), np.array([4, 2]), np.array([[0, 1], [0, 1]]))).all()


def test_a_robust_fit_ignores_outliers():
    x, e = np.random.default_rng(0).normal(size=(2, 200))
    y = 2 * x + e / 10 + 100 * (x > 1.5)
    slopes = [Variable(y).fit([Variable(x)], robust=robust).weights[1] * y.std() / x.std() for robust in (False, True)]
    assert slopes[0] > 4 and slopes[1] == pytest.approx(2, abs=0.05)


def test_fit_pair_separates_the_blocking_set_the_curve_and_the_noise():
    z, first, second = np.random.default_rng(0).normal(size=(3, 2000))
    x = z + first
    own, shown, curve, left = fit_pair(x, 3 * np.sin(x) + z**2 + second / 2, [Variable(z)], curved=True)
    assert shown == pytest.approx(curve + left)
    assert all(np.std(gap) < 0.15 for gap in (own - first, curve - 3 * np.sin(x), left - second / 2))
