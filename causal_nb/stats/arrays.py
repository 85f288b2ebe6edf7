"""Index arithmetic that the batched kernels share."""

from collections.abc import Iterator
from functools import reduce
from operator import or_

import numpy as np


def spread(lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Lay runs of these lengths end to end. For each place: the run it is in, and how far into that run.

    >>> [part.tolist() for part in spread(np.array([2, 0, 3]))]
    [[0, 0, 2, 2, 2], [0, 1, 0, 1, 2]]
    """
    owner = np.arange(len(lengths)).repeat(lengths)
    return owner, np.arange(len(owner)) - (lengths.cumsum() - lengths).take(owner)


def all_pairs(count: int) -> np.ndarray:
    """A column (x, y) for each x < y below the count."""
    return np.array((np.arange(count)[:, None] < np.arange(count)).nonzero())


def groups(*keys: np.ndarray) -> list[np.ndarray]:
    """The positions of each distinct combination of keys.

    >>> [at.tolist() for at in groups(np.array([7, 5, 7, 7]), np.array([0, 0, 1, 0]))]
    [[1], [0, 3], [2]]
    """
    order = np.lexsort(keys[::-1])
    cuts = _changes(*(key[order] for key in keys))
    return [order[start:end] for start, end in zip([0, *cuts], [*cuts, len(order)]) if end]


def products(rows: np.ndarray) -> np.ndarray:
    """`rows @ rows.T`. For a few long rows, BLAS is several times quicker at taking them two at a time."""
    return np.vecdot(rows[:, None], rows) if len(rows) < 12 else rows @ rows.T


def interactions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row of the first times each row of the second."""
    return (first[:, None] * second).reshape(len(first) * len(second), -1)


def pieces(costs: np.ndarray, budget: float) -> Iterator[slice]:
    """Cut a batch into consecutive pieces that cost about `budget` each."""
    spent = costs.cumsum(dtype=float)
    cuts = _changes(spent // budget) if len(spent) and spent[-1] > budget else []
    return map(slice, [0, *cuts], [*cuts, len(costs)])


def blocks(count: int, size: int = 2048) -> list[slice]:
    """Stretches of rows or questions, short enough for their temporaries to stay in the processor's cache."""
    return [slice(start, start + size) for start in range(0, count, size)]


def _changes(*arrays: np.ndarray) -> list[int]:
    return (reduce(or_, (values[1:] != values[:-1] for values in arrays)).nonzero()[0] + 1).tolist()
