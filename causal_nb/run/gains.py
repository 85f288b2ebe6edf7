"""What one more parent would add to a node's score, for all other columns at once."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from causal_nb.events import Kind, Reason
from causal_nb.run.scores import TIE, Parents, Scores


class Gains:
    """Each (child, parents) is scored once, against all the columns or only against the child's `candidates`."""

    def __init__(self, scores: Scores, candidates: dict[str, list[str]] | None = None):
        self.scores, self.run, self.candidates = scores, scores.run, candidates
        self._gains, self._ranked = cache(self._compute), cache(self._rank)
        self._names, self._index_of = np.array(self.run.names, object), scores.index_of

    def _compute(self, child: str, parents: Parents) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of the other columns, and what each would add."""
        pool = np.full(len(self._names), self.candidates is None)
        if self.candidates:
            pool.put(self.scores.numbered(self.candidates[child]), True)
        pool.put(self.scores.numbered([child, *parents]), False)
        others, score = pool.nonzero()[0], self.scores(child, parents)
        if score == -np.inf or not len(others):
            return others[:0], np.empty(0)
        grown = self.scores.grown(child, parents, others, above=score if self.candidates is None else -np.inf)
        return others, (grown - score).round(6)

    def __call__(self, child: str, parents: Parents, above: float = TIE) -> list[tuple[str, float]]:
        """The columns that would add more than `above`, with what each adds, best first."""
        return self._ranked(child, parents, above)

    def _rank(self, child: str, parents: Parents, above: float) -> list[tuple[str, float]]:
        others, gains = self._gains(child, parents)
        best = (-gains).argsort(kind="stable")[: np.count_nonzero(gains > above)]
        return list(zip(self._names[others[best]].tolist(), gains[best].tolist()))

    def record(self, child: str, parents: Parents, wanted: set[str], reasons: Sequence[Reason]) -> dict[str, int]:
        """Record what each wanted column would cost as one more parent, and return the steps.

        The four reasons are for one that costs, one that cannot be scored, one that would gain, and one that is
        never filled in the same row. `bound` is the largest strength of effect that the rows leave room for.
        """
        (others, gains), trace = self._gains(child, parents), self.run.trace
        chosen = np.fromiter(map(wanted.__contains__, self._names[others].tolist()), bool, len(others))
        others, gains, at, given = others[chosen], gains[chosen], self._index_of[child], self.scores.numbered(parents)
        numbers, ends = np.empty((3, len(others))), np.array([others, np.full(len(others), at)]).T
        numbers[0], numbers[1] = np.abs(gains), self.scores.score.undetected(at, given, others, gains)
        numbers[2], unknown = self.scores.score.curved(at, others), ~np.isfinite(numbers[:2])
        numbers[:2][unknown] = 0
        forms = [self.run.form(Kind.SCORE, reason, self.scores.name, "cost", "bound", "curved") for reason in reasons]
        form_ids = np.array(forms).take(np.where(unknown[1], 3, unknown[0] + 2 * (gains > TIE)))
        first, nodes = len(trace), np.full((len(others), len(given)), given, np.int32)
        self.run.record_rows(trace.prepare(form_ids, ends, nodes, ends[:, :0], numbers.T))
        return dict(zip(self._names[others].tolist(), range(first, len(trace))))
