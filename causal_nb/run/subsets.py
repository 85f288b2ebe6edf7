"""The conditioning sets of many pairs, numbered so that any stretch of them can be made at once."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain
from math import comb

import numpy as np

from causal_nb.graph import Pair

Searches = Mapping[Pair, Sequence[Sequence[str]]]  # a pair → the pools that its sets are drawn from, in turn
ENDLESS = 1 << 40  # more sets than any search will try


@cache
def binomials(size: int, longest: int) -> np.ndarray:
    return np.array([min(comb(length, size), ENDLESS) for length in range(longest + 1)])


class Subsets:
    """The subsets of one size of each pair's pools, without the pair itself.

    A pool's subsets come in colexicographic order: all those of its first k members before any with the next.
    """

    def __init__(self, searches: Searches, size: int, index_of: Mapping[str, int]):
        def numbered(groups: Sequence[Sequence[str]] | Searches) -> np.ndarray:
            return np.fromiter(map(index_of.__getitem__, chain.from_iterable(groups)), np.intp)

        self.size, self.longest = size, len(index_of)
        self.ends = numbered(searches).reshape(-1, 2)
        if size == 0:
            self.counts = np.ones(len(searches), int)
            return
        pools = list(chain.from_iterable(searches.values()))
        pools_each = np.fromiter(map(len, searches.values()), np.intp, len(searches))
        pool_of = np.arange(len(pools)).repeat(np.fromiter(map(len, pools), np.intp, len(pools)))
        members, pair_of = numbered(pools), np.arange(len(searches)).repeat(pools_each)[pool_of]
        keep = (members != self.ends[:, 0][pair_of]) & (members != self.ends[:, 1][pair_of])
        self.members, lengths = members[keep], np.bincount(pool_of[keep], minlength=len(pools))
        self.first_member = lengths.cumsum() - lengths
        self.first_of_pool = np.concatenate([[0], binomials(size, self.longest)[lengths].cumsum()])
        last_pool = pools_each.cumsum()
        self.first_of_pair = self.first_of_pool[last_pool - pools_each]
        self.counts = self.first_of_pool[last_pool] - self.first_of_pair

    def make(self, pairs: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """Row i is set number ranks[i] of pair number pairs[i]."""
        sets = np.empty((len(pairs), self.size), np.intp)
        if self.size:
            place = self.first_of_pair[pairs] + ranks
            pool = self.first_of_pool.searchsorted(place, side="right") - 1
            rank, start = place - self.first_of_pool[pool], self.first_member[pool]
            for column in range(self.size - 1, 0, -1):  # the combinatorial number system
                below = binomials(column + 1, self.longest)
                member = below.searchsorted(rank, side="right") - 1
                sets[:, column], rank = self.members[start + member], rank - below[member]
            sets[:, 0] = self.members[start + rank]
        return sets
