"""The numbering of conditioning sets, and the two ways to ask through it."""

from itertools import combinations
from math import comb

import numpy as np

import causal_nb as cnb
from causal_nb.graph import unshielded
from causal_nb.run.subsets import Around, Subsets


def test_sets_are_numbered_beyond_32_bits():
    names = [f"x{place:03}" for place in range(202)]
    subsets = Subsets({(names[-2], names[-1]): [names]}, {name: place for place, name in enumerate(names)})
    assert subsets.count(6).tolist() == [comb(200, 6)] and comb(200, 6) > 1 << 32
    ranks = np.array([0, comb(199, 6), comb(200, 6) - 1], np.int64)
    expected = [[0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 199], [194, 195, 196, 197, 198, 199]]
    assert subsets.make(np.zeros(3, np.intp), ranks)[2:].T.tolist() == expected


def test_a_vote_counts_each_separating_set_once():
    dag = cnb.datasets.random_dag(9, 3, seed=4)
    oracle, pools, triples = cnb.Oracle(dag), {node: dag.neighbours(node) for node in dag.nodes}, unshielded(dag)
    run = cnb.Run(oracle.table(), oracle)
    for (x, z, y), vote in zip(triples, run.tests(0.05).votes(triples, pools, None), strict=True):
        sets = {given for end in (x, y) for size in range(9) for given in combinations(pools[end], size)}
        inside = [z in given for given in sets if oracle.separated(x, y, given)]
        assert (vote.without, vote.within) == (inside.count(False), inside.count(True))
        assert (z in run.trace[vote.first_within if vote.within else vote.first_without].nodes) == bool(vote.within)


def test_a_users_algorithm_sets_alpha_and_separates():
    def first_order(run, alpha=0.05):
        run.alpha = alpha
        run.connect()
        run.separate(Around(dict.fromkeys(run.names, run.names), run.graph.edges), 1)

    table = cnb.datasets.simulate(["ab", "bc"]).sample(1000)
    result = cnb.discover(table, first_order, alpha=0.001)
    assert result.graph.edges == [("a", "b"), ("b", "c")]
    assert {event.numbers["alpha"] for event in result.trace.find("test")} == {0.001}
