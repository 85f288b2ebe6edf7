"""Local scores, as an algorithm sees them: by name, cached, and within the user's knowledge."""

from collections.abc import Iterable
from math import inf

import numpy as np

from causal_nb.errors import DataError, known
from causal_nb.run.run import Run
from causal_nb.stats.independence.oracle import OracleTest
from causal_nb.stats.scores.categorical import BDeu, Dirichlet, DiscreteBic
from causal_nb.stats.scores.default import DefaultScore
from causal_nb.stats.scores.features import Features
from causal_nb.stats.scores.gaussian import GaussianBic
from causal_nb.stats.scores.local import LocalScore
from causal_nb.stats.scores.pairs import Pairs
from causal_nb.table import Table

Parents = frozenset[str]
DIGITS = 7  # scores are rounded, so that the order of a sum never breaks a tie
TIE = 1e-5  # a smaller gain is no gain


def choose_score(table: Table, score: str | LocalScore | None = None) -> LocalScore:
    """A score by name: "bic", "bdeu", or "default", which is the one that suits the table."""
    if isinstance(score, LocalScore):
        return score
    name = known(score or "default", ("default", "bic", "bdeu"), "score")
    if name == "bdeu":
        return BDeu(table)
    if table.kind == "categorical":
        return DiscreteBic(table) if name == "bic" else Dirichlet(table)
    return GaussianBic(table) if name == "bic" else DefaultScore(Pairs(Features(table)))


def require_rows(run: Run) -> None:
    if not run.table.rows or (run.test_choice is not None and isinstance(run.tests(run.alpha).test, OracleTest)):
        raise DataError(
            "This method scores graphs on rows of data, so an oracle cannot answer for it. "
            "Pass a table without the oracle, or use the method 'pc' or 'cln-mb'."
        )


class Scores:
    """How well a set of parents explains a node: higher is better, and a forbidden parent makes it -inf.

    `required[node]` holds the parents that the knowledge demands; a search starts from those and keeps them.
    """

    def __init__(self, run: Run, score: str | LocalScore | None = None):
        require_rows(run)
        self.run, self.index_of = run, run.trace.index_of
        self.score = choose_score(run.table, score)
        self.name, self.says = self.score.name, self.score.says
        self.required: dict[str, Parents] = dict.fromkeys(run.names, frozenset())
        for cause, effect in run.knowledge.required:
            self.required[effect] |= {cause}
        self._known: dict[str, dict[Parents, float]] = {node: {} for node in run.names}

    def __call__(self, child: str, parents: Iterable[str] = ()) -> float:
        chosen = frozenset(parents)
        found = self._known[child].get(chosen)
        return self.each(child, [chosen])[0] if found is None else found

    def each(self, child: str, parent_sets: Iterable[Iterable[str]]) -> list[float]:
        """The child's score under each set of parents, in one batch."""
        seen, sets = self._known[child], [frozenset(parents) for parents in parent_sets]
        if new := [parents for parents in dict.fromkeys(sets) if parents not in seen]:
            found = self.score(self.index_of[child], [self.numbered(parents) for parents in new])
            for parents, value in zip(new, found.round(DIGITS).tolist()):
                seen[parents] = value if self._allowed(child, parents) else -inf
            self.run.tick()
        return [seen[parents] for parents in sets]

    def grown(self, child: str, parents: Parents, extras: np.ndarray, above: float) -> np.ndarray:
        """The child's score with each of these numbered columns added in turn. Only scores `above` are cached."""
        seen, names = self._known[child], self.run.names
        found = self.score.grown(self.index_of[child], self.numbered(parents), extras).round(DIGITS)
        if self.run.knowledge:
            found[[not self.run.knowledge.allows(names[at], child) for at in extras.tolist()]] = -inf
        for at in (found > above).nonzero()[0].tolist():
            found[at] = seen.setdefault(parents | {names[extras.item(at)]}, found.item(at))
        self.run.tick()
        return found

    def curved(self, parent: str, child: str) -> bool:
        return bool(self.score.curved(self.index_of[child], self.index_of[parent]))

    def numbered(self, parents: Iterable[str]) -> tuple[int, ...]:
        return tuple(sorted(map(self.index_of.__getitem__, parents)))

    def _allowed(self, child: str, parents: Iterable[str]) -> bool:
        return not self.run.knowledge or all(self.run.knowledge.allows(parent, child) for parent in parents)
