"""The arithmetic of DirectLiNGAM: finding the next root."""

import numpy as np

from causal_nb.clock import ticking
from causal_nb.stats.arrays import blocks

ALL_AT_ONCE = 8  # with this few columns left, every cost is worked out in full
BATCH = 1 << 15  # values that stay in the processor's cache


class RootSearch:
    """Standardised columns, one a row, from which roots are taken out in turn."""

    def __init__(self, columns: np.ndarray):
        self.columns = columns
        self.leads = np.zeros((len(columns),) * 2)  # of i → j over j → i, as last worked out

    def costs(self, eligible: np.ndarray) -> np.ndarray:
        """Each eligible column's sum of squared losses to the others; infinite where it is surely not the least.

        A partial sum only grows, so most columns are ruled out by the few pairs that they lost worst a round ago.
        """
        size, rows = self.columns.shape
        self._single = self.columns.astype(np.float32)
        parts = ticking(blocks(size, max(1, 8 * BATCH // rows)))
        self._entropies = np.concatenate([approximate_entropy(self._single[part]) for part in parts])
        self._correlation = self.columns @ self.columns.T / rows
        known, width, best = np.eye(size, dtype=bool), size if size <= ALL_AT_ONCE else 1, np.inf
        while True:
            losses = np.minimum(self.leads, 0) ** 2
            sums, finished = (losses * known).sum(axis=1), known.all(axis=1) & eligible
            best = sums[finished].min(initial=best)
            if not len(running := np.flatnonzero(eligible & ~finished & (sums <= best))):
                return np.where(finished, sums, np.inf)
            wanted = np.zeros_like(known)
            worst = np.where(known[running], np.inf, self.leads[running]).argsort(axis=1)[:, :width]
            wanted[running[:, None], worst] = wanted[running[losses[running].sum(axis=1).argmin()]] = True
            self._compare(*np.nonzero(np.triu((wanted | wanted.T) & ~known)))
            known |= wanted | wanted.T
            width *= 2

    def _compare(self, first: np.ndarray, second: np.ndarray) -> None:
        for block in ticking(blocks(len(first), max(1, BATCH // self.columns.shape[1]))):
            i, j = first[block], second[block]
            x, y, r = self._single[i], self._single[j], self._correlation[i, j, None]
            scale = (1 / np.sqrt(np.maximum(1 - r**2, 1e-12))).astype(np.float32)
            r = r.astype(np.float32)
            x_left, y_left = approximate_entropy((x - r * y) * scale), approximate_entropy((y - r * x) * scale)
            lead = self._entropies[j] + x_left - self._entropies[i] - y_left
            self.leads[i, j], self.leads[j, i] = lead, -lead

    def take_out(self, root: int) -> None:
        """Drop the root, and replace each other column by its residual on it."""
        values, rest = self.columns[root], np.delete(self.columns, root, axis=0)
        rest -= np.outer(rest @ values / len(values), values)
        rest /= np.sqrt(np.einsum("ij,ij->i", rest, rest) / len(values) + 1e-300)[:, None]
        self.columns, self.leads = rest, np.delete(np.delete(self.leads, root, axis=0), root, axis=1)


def approximate_entropy(standardised: np.ndarray) -> np.ndarray:
    """Hyvärinen's maximum-entropy approximation (NIPS 1997), which defines the method, along the last axis."""
    sizes, mean = np.abs(standardised), np.full(standardised.shape[-1], 1 / standardised.shape[-1], standardised.dtype)
    near = np.minimum(sizes, 10)  # the exponentials are nothing beyond this, and slow where they underflow
    log_cosh = (sizes + np.log(1 + np.exp(-2 * near))) @ mean
    skew = (standardised * np.exp(-0.5 * near * near)) @ mean
    excess, skew = np.asarray(log_cosh, float) - np.log(2) - 0.37457, np.asarray(skew, float)
    return (1 + np.log(2 * np.pi)) / 2 - 79.047 * excess**2 - 7.4129 * skew**2
