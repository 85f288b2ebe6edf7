import json
from itertools import product
from math import log
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import dirichlet_multinomial, multinomial, norm

import causal_nb as cnb
from causal_nb.run import Run
from causal_nb.run.scores import Scores
from causal_nb.stats.scores import families, logistic
from causal_nb.stats.scores.categorical import LEAN, STRENGTH, BDeu, Dirichlet, DiscreteBic
from causal_nb.stats.scores.filling import Filling
from causal_nb.table import read_table


def labels(**columns):
    return read_table(pd.DataFrame(columns), categorical=list(columns), keep_redundant=True)


@pytest.mark.parametrize("name", ["bic", "bdeu"])
def test_the_textbook_scores_are_bnlearns(name):
    network = cnb.datasets.network("insurance")
    scores = Scores(Run(read_table(network.sample(1000), keep_redundant=True)), name)
    for node, theirs in json.loads(
        Path(__file__).parents[2].joinpath("fixtures", "bnlearn_scores.json").read_text()
    ).items():
        assert scores(node, network.graph.parents(node)) == pytest.approx(theirs[name])


@pytest.mark.parametrize("rows", [200, 40_000])
def test_the_default_score_averages_dirichlet_multinomials(rows):
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=rows)
    y = np.where(rng.random(rows) < 0.6, x, rng.integers(3, size=rows))
    counts, chances = pd.crosstab(x, y).to_numpy(), []
    for strength, lean in zip(STRENGTH, LEAN):
        prior = strength * (1 - lean + lean * 3 * counts.sum(axis=0) / rows)
        orderings = sum(multinomial.logpmf(row, row.sum(), [1 / 3] * 3) + row.sum() * log(3) for row in counts)
        informing = rows * (3 * strength + 1) / (rows / 2 + 3 * strength)
        chance = sum(dirichlet_multinomial.logpmf(row, prior, row.sum()) for row in counts) - orderings
        chances.append(chance - np.log1p(lean * informing / 3))
    assert Dirichlet(labels(x=x, y=y))(1, [(0,)])[0] == pytest.approx(logsumexp(chances) - log(7) - log(2))


@pytest.mark.parametrize("score", [DiscreteBic, BDeu, Dirichlet])
@pytest.mark.parametrize("extras", [[2, 7, 30], list(range(36, 5, -1))])
def test_a_batch_scores_as_one_set_at_a_time_however_it_is_cut_up(score, extras, alarm, monkeypatch):
    monkeypatch.setattr(families, "SHARD_LEVELS", 20)
    monkeypatch.setattr(families, "BLOCK_ROWS", 700)
    monkeypatch.setattr(families, "KEPT_CELLS", (0, 30_000))
    scorer = score(read_table(alarm.sample(2000)))
    for parents in (), (1,), (1, 3, 4, 5):
        expected = scorer(0, [tuple(sorted((*parents, extra))) for extra in extras])
        assert scorer.grown(0, parents, extras) == pytest.approx(expected)


def test_a_parent_gains_nothing_by_hiding_rows():
    rng = np.random.default_rng(0)
    child, other = rng.integers(3, size=(2, 3000))
    empty, with_gaps = DiscreteBic(labels(a=child, b=np.where(rng.random(3000) < 0.5, other, np.nan)))(0, [(), (1,)])
    assert with_gaps < empty


def test_a_sum_has_the_evidence_that_integration_gives():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=400)
    y = (rng.random(400) < 0.3 + 0.4 * x).astype(int)
    tables, grid = Dirichlet(labels(x=x, y=y)), np.linspace(-1.5, 1.5, 301)
    level, effect = np.meshgrid(grid, grid)
    height = norm.logpdf(level) + norm.logpdf(effect)
    for cause, outcome in product((0, 1), (0, 1)):
        odds = logistic.SPREAD * (2 * 2**0.5 * level + (2 * cause - 1) * effect)
        height -= ((x == cause) & (y == outcome)).sum() * np.logaddexp(0, odds * (1 - 2 * outcome))
    found = logistic.evidence_of_sum(tables.tally, 1, (0,))
    assert found == pytest.approx(logsumexp(height) + 2 * log(0.01), abs=0.05)


def test_a_category_with_one_level_left_gets_only_its_required_edge():
    rng = np.random.default_rng(0)
    table = labels(x=rng.integers(2, size=100), y=rng.integers(2, size=100), z=np.arange(100) < 50).take(slice(50))
    assert cnb.discover(table, knowledge=cnb.Knowledge(required=[("x", "z")])).graph.edges == [("x", "z")]


def test_filled_labels_follow_both_a_cause_and_an_effect():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 2000)).astype(float)
    frame = pd.DataFrame({"a": a, "b": b, "c": (a != b) * 1.0}).mask(rng.random((2000, 3)) < 0.05)
    filled = Filling(labels(**frame), seed=0).draw({"a": [], "b": [], "c": ["a", "b"]})
    a, b, c = (filled[name].values for name in "abc")
    assert filled.complete and max(((a ^ b) == c).mean(), ((a ^ b) != c).mean()) > 0.995


def test_independent_columns_of_many_equal_levels_are_linked_no_more_than_by_chance():
    edges, pairs = 0, 0
    for seed, levels in enumerate([10, 30, 50] * 10):
        rng = np.random.default_rng(seed)
        table = {name: rng.integers(count, size=1000) for name, count in zip("abcd", (levels, levels, 3, 2))}
        edges, pairs = edges + len(cnb.discover(table, categorical=list(table)).graph.edges), pairs + 6
    assert edges / pairs < 0.02
