"""A hash table for whole arrays of keys at once."""

import numpy as np


class Numbering:
    """Gives each distinct key the next free number. Keys are random 64-bit words, so their low bits are the hash.

    >>> numbering = Numbering()
    >>> numbering(np.array([70, 50, 70]))[0].tolist(), numbering(np.array([90, 70]))[0].tolist()
    ([1, 0, 1], [2, 1])
    """

    def __init__(self) -> None:
        self.count = 0
        self._keys, self._numbers = np.zeros(0, np.int64), np.zeros(0, np.int32)

    def __call__(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each key's number, and a position of each key that is new, in the order of their numbers."""
        if 3 * (self.count + len(keys)) > len(self._keys):
            self._grow(max(8 * (self.count + len(keys)), 1 << 13))
        places = self._places(keys)
        fresh = (self._numbers[places] < 0).nonzero()[0]
        self._numbers[places[fresh]] = fresh  # of equal keys, one wins
        new = fresh[self._numbers[places[fresh]] == fresh]
        self._numbers[places[new]] = np.arange(self.count, self.count + len(new))
        self.count += len(new)
        return self._numbers[places].astype(np.intp), new

    def _places(self, keys: np.ndarray) -> np.ndarray:
        """Where each key is kept: at its hash, or the next place that was free."""
        last = len(self._keys) - 1
        places = trying = keys & last
        waiting = np.arange(len(keys))
        while len(waiting):
            held = self._keys[trying]
            self._keys[trying] = np.where(held == 0, keys, held)
            failed = (self._keys[trying] != keys).nonzero()[0]
            waiting, keys, trying = waiting[failed], keys[failed], (trying[failed] + 1) & last
            places[waiting] = trying
        return places

    def _grow(self, wanted: int) -> None:
        used = self._keys.nonzero()[0]
        keys, numbers, size = self._keys[used], self._numbers[used], 1 << (wanted.bit_length() - 1)
        self._keys, self._numbers = np.zeros(size, np.int64), np.full(size, -1, np.int32)
        self._numbers[self._places(keys)] = numbers
