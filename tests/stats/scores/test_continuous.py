"""The scores for numbers, against least squares and against entropies known in closed form."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from causal_nb.stats.entropy import negentropy
from causal_nb.stats.regression.basis import Basis, gram_matrix
from causal_nb.stats.regression.covariance import covariances
from causal_nb.stats.regression.fit import Fit
from causal_nb.stats.regression.noise import Noise, discriminant, refined
from causal_nb.stats.scores.default import DefaultScore, Models, Tables
from causal_nb.stats.scores.features import Features
from causal_nb.stats.scores.gaussian import GaussianBic
from causal_nb.stats.scores.pairs import Pairs
from causal_nb.stats.scores.shapes import Shapes
from causal_nb.table import Column, Table, read_table


def default_score(table):
    return DefaultScore(Pairs(Features(table)))


def flexible_score(table, tabled=False):
    """Every number on its own scale and as a curve."""
    pairs = Pairs(features := Features(table))
    smooth, tables = features.smooth, Tables(pairs, seed=0) if tabled else None
    if tables:
        tables.draw(dict.fromkeys(table.names, ()))
    return DefaultScore(
        pairs, Models(smooth, smooth, smooth, features.labelled & tabled, np.outer(smooth, smooth)), tables
    )


def mixed_frame(rows=400, gaps=0.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 4)) @ rng.normal(size=(4, 4)), columns=list("abcd"))
    frame["e"] = frame["a"].abs() + rng.normal(size=rows)
    for name, levels in ("f", "xy"), ("g", "xyz"), ("h", "wxyz"):
        frame[name] = pd.qcut(frame["b"] + 2 * rng.normal(size=rows), len(levels), labels=list(levels))
    return frame.mask(rng.random(frame.shape) < gaps)


@pytest.mark.parametrize("penalty", [0, 1, 4])
def test_gaussian_bic_is_the_textbook_formula(penalty):
    frame = mixed_frame()[list("abcd")] * [1, 1e3, 1e-3, 5] + 7
    score, sets, rows = GaussianBic(read_table(frame), penalty), [(), (0,), (2, 3), (0, 2, 3)], len(frame)
    for parents, found in zip(sets, score(1, sets)):
        design = np.column_stack([np.ones(rows), frame.iloc[:, list(parents)]])
        variance = np.var(frame["b"] - design @ np.linalg.lstsq(design, frame["b"])[0])
        expected = -rows / 2 * (1 + np.log(variance)) - penalty / 2 * (len(parents) + 1) * np.log(rows)
        assert found == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("make", [GaussianBic, default_score, flexible_score])
def test_growing_a_set_gives_the_score_of_the_grown_set(make, gaps):
    score = make(read_table(mixed_frame(gaps=gaps)))
    for child, parents in (4, ()), (4, (0, 6)), (1, (2,)), (6, ()), (6, (1,)), (5, (0, 1)):
        extras = np.setdiff1d(range(8), [child, *parents])
        whole = score(child, [tuple(sorted((*parents, extra))) for extra in extras])
        assert score.grown(child, parents, extras) == pytest.approx(whole, abs=1e-5)


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("tabled", [False, True])
def test_toggles_are_exact_for_one_coefficient_and_point_to_each_clear_gain(tabled, gaps):
    score = flexible_score(read_table(mixed_frame(gaps=gaps)), tabled)
    for child, parents in (4, ()), (4, (0, 6)), (1, (2, 5)), (6, ()), (6, (5, 7)), (5, (0, 1)):
        own, gains = score.toggles(child, parents, score.countable(child, np.arange(8)))
        assert own == pytest.approx(score(child, [parents])[0])
        for other in set(range(8)) - {child}:
            exact = score(child, [tuple(sorted({*parents} ^ {other}))])[0] - own
            assert gains[other] > 0 or exact < 5
            if score.widths[child, other] * score.gram.linear[child] == 1 and not score.models.tabled[child]:
                assert gains[other] == pytest.approx(exact, abs=0.5)


def test_collinear_columns_add_nothing_and_never_raise():
    x, y, noise = np.random.default_rng(0).normal(size=(3, 300))
    table = Table({"a": Column(x), "b": Column(y), "c": Column(x + y), "d": Column(x), "e": Column(x - y + noise)})
    for score in GaussianBic(table), flexible_score(table):
        assert (score.grown(4, (0, 1), np.array([2, 3])) < score(4, [(0, 1)])).all()
        assert np.isfinite(score(2, [(0, 1), (0, 1, 3)])).all()
    assert np.isfinite(score.test(np.array([0]), np.array([4]), np.array([[1, 2, 3]])).statistic).all()


def test_more_coefficients_than_half_the_rows_score_minus_infinity():
    score = default_score(read_table(np.random.default_rng(0).normal(size=(10, 8))))
    assert np.isfinite(score(0, [(1, 2, 3, 4), (1, 2, 3, 4, 5)])).tolist() == [True, False]


def test_em_recovers_a_covariance_that_complete_rows_get_wrong():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    y = 0.8 * x + 0.6 * rng.normal(size=len(x))
    y[x > 0.5] = np.nan
    gram = gram_matrix([Basis(Column(x)), Basis(Column(y))])
    assert np.corrcoef(x[x <= 0.5], y[x <= 0.5])[0, 1] < 0.7
    assert gram[0, 1] / np.sqrt(gram[0, 0] * gram[1, 1]) == pytest.approx(0.8, abs=0.015)


def test_em_with_one_pattern_of_gaps_equals_the_closed_form():
    """Anderson (JASA 1957): the regression on the complete rows, applied to all. A far row makes plain EM crawl."""
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    x[0], y = 200, 2 * x + noise / 10
    y[:100] = np.nan
    slope, _ = np.polyfit(x[100:], y[100:], 1)
    gram = covariances([np.array([x, y])])
    assert gram[0, 1] / gram[0, 0] == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("missing", [0.05, 0.2, 0.5])
def test_em_ends_where_the_textbooks_rounds_do(missing):
    rng, rows = np.random.default_rng(0), 300
    values = rng.normal(size=(rows, 5)).cumsum(axis=1) / np.sqrt(np.arange(1, 6))
    values[rng.random(values.shape) < missing] = np.nan
    mean, covariance = np.zeros(5), np.eye(5)
    for _ in range(40):
        filled, unseen = values.copy(), np.zeros((5, 5))
        for row, gap in zip(filled, np.isnan(values)):
            slopes = covariance[gap][:, ~gap] @ np.linalg.inv(covariance[~gap][:, ~gap])
            row[gap] = mean[gap] + slopes @ (row - mean)[~gap]
            unseen[np.ix_(gap, gap)] += covariance[gap][:, gap] - slopes @ covariance[~gap][:, gap]
        mean, covariance = filled.mean(axis=0), np.cov(filled.T, bias=True) + unseen / rows
    standard_error = (rows * (1 - missing) ** 2) ** -0.5
    assert covariances([values.T]) == pytest.approx(covariance, abs=standard_error / 2)


@pytest.mark.parametrize("shape", [(60, 20), (30, 40), (8, 2000)])
def test_em_stays_positive_definite_on_nearly_equal_columns(shape):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(shape) < 0.4, np.nan, rng.normal(size=shape[1]) + 1e-3 * rng.normal(size=shape))
    spreads = np.linalg.eigvalsh(covariances([values]))
    assert spreads[0] > 0 and spreads.sum() < 3 * shape[0]


def test_em_needs_no_complete_row():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6, 6)) @ rng.normal(size=(6, 6000)) / 2
    gappy = np.where(np.arange(6)[:, None] == np.arange(6000) % 6, np.nan, values)
    assert covariances([gappy[:, :2000], gappy[:, 2000:]]) == pytest.approx(np.cov(values), abs=0.06)


def test_the_screen_sees_an_effect_with_no_correlation():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 1000))
    test = default_score(read_table(pd.DataFrame({"x": x, "y": (y := np.abs(x) + 0.3 * noise), "z": z}))).test
    scores = stats.norm.ppf((stats.rankdata(y) - 0.5) / len(y))
    left = scores - np.polyval(np.polyfit(np.abs(x), scores, 2), np.abs(x))
    assert test.information()[0, 1] == pytest.approx(np.log(scores.var() / left.var()) / 2, abs=0.05)
    assert test.information()[0, 2] < 0.005
    assert (test(np.array([0, 0]), np.array([1, 2]), np.empty((2, 0), int)).p_value < 0.01).tolist() == [True, False]


def test_the_test_holds_its_level_and_counts_complete_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 30))).rename(columns="x{:02}".format)
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    x, y = np.triu_indices(29, 1)
    answers = flexible_score(read_table(frame)).test(x, y, np.full((len(x), 1), 29))
    assert 0.01 < (answers.p_value < 0.05).mean() < 0.08
    assert answers.rows[0] == len(frame.iloc[:, [0, 1, 29]].dropna())


@pytest.mark.parametrize("noise", [stats.norm(), stats.uniform(), stats.laplace(), stats.expon(), stats.gumbel_r()])
def test_negentropy_matches_the_closed_form(noise):
    expected = stats.norm(scale=noise.std()).entropy() - noise.entropy()
    assert negentropy(noise.rvs(50_000, random_state=0)) / 50_000 == pytest.approx(expected, abs=0.012)


def test_refining_beats_least_squares_on_skewed_noise():
    rng, errors = np.random.default_rng(0), []
    for _ in range(30):
        x = rng.normal(size=500)
        fit = Fit(y := x + rng.lognormal(size=500), [x[None]])
        least = Noise.of(fit.residual)
        errors.append([np.polyfit(x, y - noise.values, 1)[0] - 1 for noise in (least, refined(fit, least))])
    plain, likeliest = np.square(errors).mean(axis=0)
    assert likeliest < plain / 4


def test_the_discriminant_matches_bayes_rule():
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=20_000).astype(np.intp)
    chance = np.where(label, 0.8, 0.3)
    child = (rng.random(len(label)) < chance).astype(int)
    x = 1.5 * child - label + rng.normal(size=len(label))
    own, prior = stats.norm.pdf(x + label - 1.5 * child), stats.norm.pdf(x + label) * (1 - chance)
    expected = np.log(own / (prior + stats.norm.pdf(x + label - 1.5) * chance)).sum()
    before, after = (Fit(child * 1.0, inputs).residual.var() for inputs in ([label[None]], [label[None], x[None]]))
    members, shares = np.array([1.0 - child, child]), np.array([1 - chance, chance])
    found = discriminant(members, shares, label[None], x[None], child[None])
    assert found == pytest.approx(expected - len(x) / 2 * np.log(before / after), abs=10)


def test_a_weak_parent_of_a_category_is_weighed_by_the_logistic_likelihood():
    rng = np.random.default_rng(0)
    strong, weak = rng.normal(size=(2, 2000))
    child = (np.outer(strong, [0, 1, -1]) + np.outer(weak, [0, 0.1, 0]) + rng.gumbel(size=(2000, 3))).argmax(axis=1)

    def likelihood(*parents):
        design = np.column_stack([np.ones(2000), *parents])

        def loss(weights):
            return -special.log_softmax(design @ weights.reshape(-1, 3), axis=1)[np.arange(2000), child].sum()

        return -optimize.minimize(loss, np.zeros(3 * design.shape[1])).fun

    features = Features(read_table({"child": np.array(list("abc"))[child], "strong": strong, "weak": weak}))
    found = Shapes(features, features.smooth).logistic_margins(0, {1: False, 2: False}, {1: 8, 2: 8})
    assert found == {2: pytest.approx(likelihood(strong, weak) - likelihood(strong) - 8, abs=0.1)}


@pytest.mark.parametrize("levels", [2, 25])
def test_labels_alone_give_a_category_the_shares_of_their_rows(levels):
    frame = pd.DataFrame(np.random.default_rng(0).integers([2, levels, levels], size=(500, 3)), columns=list("abc"))
    features = Features(read_table(frame, categorical=list(frame)))
    counts = frame.groupby(["b", "c"])["a"].transform
    expected = (counts("sum") + frame["a"].mean()) / (counts("size") + 1)
    assert Shapes(features, features.smooth)._shares(0, (1, 2))[1] == pytest.approx(
        expected.to_numpy()[features.sample]
    )


def test_the_bound_on_an_undetected_effect_is_fishers_upper_limit():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 3)), columns=list("abc"))
    r = abs(frame.corr().loc["a", ["b", "c"]].to_numpy())
    score, extras = GaussianBic(read_table(frame)), np.array([1, 2])
    found = score.undetected(0, (), extras, score.grown(0, (), extras) - score(0, [()]))
    assert found == pytest.approx(np.tanh(np.arctanh(r) + 1.96 / 797**0.5), abs=0.002)
