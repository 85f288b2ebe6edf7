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

    def _compute(self, child: str, parents: Parents) -> tuple[np.ndarray, np.ndarray]:
        pool = self.run.names if self.candidates is None else self.candidates[child]
        others, score = [x for x in pool if x != child and x not in parents], self.scores(child, parents)
        if score == -np.inf:
            return np.array([], object), np.array([])
        grown = self.scores.grown(child, parents, others, above=score if self.candidates is None else -np.inf)
        return np.array(others, object), (np.array(grown) - score).round(6)

    def __call__(self, child: str, parents: Parents, above: float = TIE) -> list[tuple[str, float]]:
        """The columns that would add more than `above`, with what each adds, best first."""
        return self._ranked(child, parents, above)

    def _rank(self, child: str, parents: Parents, above: float) -> list[tuple[str, float]]:
        others, gains = self._gains(child, parents)
        best = (-gains).argsort(kind="stable")[: np.count_nonzero(gains > above)]
        return list(zip(others[best].tolist(), gains[best].tolist()))

    def record(self, child: str, parents: Parents, wanted: set[str], reasons: Sequence[Reason]) -> dict[str, int]:
        """Record what each wanted column would cost as one more parent, and return the steps.

        The four reasons are for one that costs, one that cannot be scored, one that would gain, and one that is
        never filled in the same row. `bound` is the largest strength of effect that the rows leave room for.
        """
        (others, gains), trace = self._gains(child, parents), self.run.trace
        chosen = np.fromiter(map(wanted.__contains__, others.tolist()), bool, len(others))
        others, gains = others[chosen].tolist(), gains[chosen]
        forms = [reason.form(Kind.SCORE, ("cost", "bound", "curved"), self.scores.name) for reason in reasons]
        ends = np.full((len(others), 2), trace.index_of[child])
        ends[:, 0] = list(map(trace.index_of.__getitem__, others))
        score, at = self.scores.score, trace.index_of[child]
        bound, curved = score.undetected(at, self.scores.numbered(parents), ends[:, 0]), score.curved(at, ends[:, 0])
        form_ids = np.array(list(map(trace.form_id, forms)))[
            np.where(np.isnan(bound), 3, np.isinf(gains) + 2 * (gains > TIE))
        ]
        numbers = np.nan_to_num(np.column_stack([abs(gains), bound, curved]), posinf=0)
        given = np.tile(np.array([trace.index_of[parent] for parent in sorted(parents)], int), (len(others), 1))
        first = len(trace)
        self.run.record_rows(trace.prepare(form_ids, ends, given, ends[:, :0], numbers))
        return dict(zip(others, range(first, len(trace))))
