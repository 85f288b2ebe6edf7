"""True knowledge may turn an edge round, but never costs one."""

from functools import cache
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import causal_nb as cnb
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.datasets import random_dag, simulate

ONLY_ORIENT = {"af", "bf1", "bf2", "bm-hsic", "cgnn"}  # their edges are those of the default method
SEARCHES = {"discover": 8, "ges": 24, "mmhc": 24, "direct-lingam": 24, "cam": 24}  # graphs each, where DAGs are built


def edges(table, method, knowledge=None):
    options = {"steps": 2} if method == "cgnn" else {}
    result = cnb.discover(table, method, knowledge=knowledge, **options)
    assert result.trace.replay() == result.graph and (method == "bm-hsic" or not result.graph.on_cycles())
    return set(result.graph.edges)


def true_knowledge(dag, rng):
    order = sorted(dag.nodes, key=lambda node: len(dag.ancestors(node)))
    tiered = [node for node in order if rng.random() < 0.7]
    yield cnb.Knowledge(tiers=[tiered[:2], tiered[2:4], tiered[4:]])
    yield cnb.Knowledge(
        forbidden=[(b, a) for a, b in permutations(order, 2) if a in dag.ancestors(b) and rng.random() < 0.4]
    )
    yield cnb.Knowledge(exogenous=[node for node in order if not dag.parents(node)])


@cache
def case(seed):
    """A table, and the true edges that are plain in it: no set of columns comes near to separating their ends."""
    dag = random_dag(7, 3, seed)
    table = simulate(dag, ("linear", "non-gaussian")[seed % 2], seed=seed).sample(600)
    return dag, table, set(dag.edges) & set(cnb.discover(table, "sgs", alpha=1e-6).graph.edges)


@pytest.mark.parametrize("method", sorted(catalogue().keys() - ONLY_ORIENT))
def test_no_plain_edge_is_lost(method):
    # On Gaussian noise, which odd seeds lack, RESIT's own test misses plain edges in some orders.
    for seed in (1, 3) if method == "resit" else range(SEARCHES.get(method, 2)):
        dag, table, plain = case(seed)
        found = plain & edges(table, method)
        for knowledge in true_knowledge(dag, np.random.default_rng(seed)):
            assert found <= edges(table, method, knowledge), (seed, knowledge)


@pytest.mark.parametrize("method", catalogue())
@pytest.mark.parametrize(
    "effect", [lambda x, noise: np.maximum(0, np.sin(x / 4)) * noise, lambda x, noise: x * (noise - 0.5)]
)
def test_an_edge_that_fits_better_backwards_is_turned_round(method, effect):
    x, noise = np.random.default_rng(0).uniform(size=(2, 500))
    table = pd.DataFrame({"x": 24 * x, "y": effect(24 * x, noise)})
    found = edges(table, method)
    for known in {"tiers": ["x", "y"]}, {"forbidden": [("y", "x")]}, {"exogenous": ["x"]}:
        assert found <= edges(table, method, cnb.Knowledge(**known)), known


@pytest.mark.parametrize("method", sorted(catalogue().keys() - ONLY_ORIENT))
def test_exogenous_columns_that_are_dependent_bring_no_false_edge(method):
    table = simulate(["ux", "uw", "wy", "yz"], "non-gaussian", hidden="u").sample(1000)
    found = edges(table, method, cnb.Knowledge(exogenous=["x", "w"]))
    assert found >= {("w", "y"), ("y", "z")} and not any("x" in edge for edge in found)


@pytest.mark.parametrize("method", sorted(catalogue()))
def test_knowledge_of_a_column_that_is_set_aside_changes_nothing(method):
    table = simulate([("a", "c"), ("b", "d"), ("c", "e")], "non-gaussian").sample(300)
    plain = cnb.Knowledge(tiers=[["c"], ["d"]], exogenous=["a", "b"])
    more = cnb.Knowledge(forbidden=[("d", "site")], tiers=[["site", "c"], ["d"]], exogenous=["a", "b", "site"])
    assert edges(table.assign(site="north"), method, more) == edges(table, method, plain)
