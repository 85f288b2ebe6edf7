"""The conditioning sets of many pairs, numbered so that any stretch of them can be made at once."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from math import comb
from typing import NamedTuple

import numpy as np

from causal_nb.graph import Pair

ENDLESS = 1 << 40  # more sets than any search will try; counts of sets always have 64 bits


class Around(NamedTuple):
    """Pairs whose sets come from the pool of one end, then of the other. By default, each node with its pool."""

    pools: Mapping[str, Sequence[str]]
    pairs: Sequence[Pair] | None = None


Pools = Around | Mapping[Pair, Sequence[Sequence[str]]]  # the second: each pair's own pools, in turn


@cache
def binomials(size: int, longest: int) -> np.ndarray:
    return np.array([min(comb(length, size), ENDLESS) for length in range(longest + 1)], np.int64)


class Subsets:
    """The subsets of each pair's pools, without the pair itself.

    A pool's subsets come in colexicographic order: all those of its first k members before any with the next.
    """

    pool_bounds: np.ndarray | slice  # each pair's first pool, and then the end

    def __init__(self, choice: Pools, index_of: Mapping[str, int]):
        self.index_of = index_of
        # A pair's pools are consecutive runs of `members`. Each may skip one place, where the pair's other end is.
        if isinstance(choice, Around):
            self._read_around(choice)
        else:
            self._read_listed(choice)

    def _numbered(self, groups: Iterable[Iterable[str]]) -> np.ndarray:
        return np.fromiter(map(self.index_of.__getitem__, chain.from_iterable(groups)), np.intp)

    def _read_around(self, choice: Around) -> None:
        pools = [choice.pools.get(name, ()) for name in self.index_of]
        self.members, lengths, count = self._numbered(pools), _lengths(pools), len(pools)
        owner, first = np.arange(count).repeat(lengths), lengths.cumsum() - lengths
        if choice.pairs is None:
            self.ends = np.array([owner, self.members]).compress(owner < self.members, axis=1)
        else:
            self.ends = self._numbered(choice.pairs).reshape(-1, 2).T.copy()
        place, own = np.full(count * count, count, np.int16), self.ends.T.ravel()
        place[owner * count + self.members] = np.arange(len(owner)) - first.take(owner)
        self.start, self.skip = first.take(own), place.take(own * count + self.ends[::-1].T.ravel())
        self.length, self.pool_bounds = lengths.take(own) - (self.skip < count), slice(None, None, 2)

    def _read_listed(self, choice: Mapping[Pair, Sequence[Sequence[str]]]) -> None:
        self.ends, pools = self._numbered(choice).reshape(-1, 2).T.copy(), list(chain.from_iterable(choice.values()))
        pools_each, pool_of = _lengths(choice.values()), np.arange(len(pools)).repeat(_lengths(pools))
        members = self._numbered(pools)
        keep = (members != self.ends.repeat(pools_each, axis=1)[:, pool_of]).all(axis=0)
        self.members, self.length = members[keep], np.bincount(pool_of[keep], minlength=len(pools))
        self.start, self.skip = self.length.cumsum() - self.length, self.length
        self.pool_bounds = np.append(0, pools_each.cumsum())

    def count(self, size: int) -> np.ndarray:
        """Number the sets of this size, for `make`, and return how many each pair has."""
        self.size = size
        if size == 0:
            return np.ones(self.ends.shape[1], np.int64)
        self.first_of_pool = np.zeros(len(self.length) + 1, np.int64)
        binomials(size, len(self.index_of)).take(self.length).cumsum(out=self.first_of_pool[1:])
        self.first_of_pair = self.first_of_pool[self.pool_bounds]
        return self.first_of_pair[1:] - self.first_of_pair[:-1]

    def make(self, pairs: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        """Column i has the ends of pair number pairs[i], and then its set number ranks[i], in order."""
        if self.size == 0:
            return self.ends.take(pairs, axis=1)
        rank, places = self.first_of_pair[pairs] + ranks, np.empty((self.size, len(pairs)), np.intp)
        pool = self.first_of_pool.searchsorted(rank, side="right") - 1
        rank -= self.first_of_pool[pool]
        for column in range(self.size - 1, 0, -1):  # the combinatorial number system
            below = binomials(column + 1, len(self.index_of))
            places[column] = below.searchsorted(rank, side="right") - 1
            rank -= below[places[column]]
        places[0] = rank
        given = self.members.take(places + (places >= self.skip.take(pool)) + self.start.take(pool))
        if self.size > 1 and np.count_nonzero(given[1:] < given[:-1]):
            given.sort(axis=0)
        return np.concatenate([self.ends.take(pairs, axis=1), given])


def _lengths(groups: Collection[Collection]) -> np.ndarray:
    return np.fromiter(map(len, groups), np.intp, len(groups))
