"""How many pairs are near the line between an edge and none. That tells how far the best graph can be trusted."""

from math import comb
from typing import NamedTuple

from causal_nb.algorithms.score.order import Order
from causal_nb.events import Kind, Reason
from causal_nb.run import Run
from causal_nb.run.evidence import borderline
from causal_nb.thresholds import BORDERLINE, DENSE, VERY_DENSE

CROWDED = Reason(
    "crowded",
    "{borderline} of the {pairs} pairs are close to the line between an edge and none, so a missing edge may be a weak "
    "one. An effect inherits the ties of its causes, so here arrows should run to the more closely tied column.",
)


class Crowding(NamedTuple):
    borderline: int  # pairs that are neither a strong edge nor a clear gap
    edges: int
    columns: int

    @classmethod
    def of(cls, order: Order) -> "Crowding":
        return cls(borderline(order.model, [order.families[x] for x in order.nodes]), order.edges, len(order.nodes))

    @property
    def degree(self) -> float:
        return 2 * self.edges / self.columns

    @property
    def crowded(self) -> bool:
        return self.borderline > 1 + BORDERLINE * comb(self.columns, 2) or self._swamped

    @property
    def hopeless(self) -> bool:
        """Whether it looks like the work of hidden factors, which can put an arrow anywhere."""
        return self._swamped or (self.crowded and self.degree > VERY_DENSE)

    @property
    def _swamped(self) -> bool:
        """In a wide table, borderline pairs can be a small share of all and still outnumber a dense graph's edges."""
        return self.borderline > self.edges and self.degree > DENSE

    def record(self, run: Run) -> tuple[int, ...]:
        """If it is crowded, the step that says so."""
        pairs = comb(self.columns, 2)
        return (run.record(Kind.NOTE, CROWDED, borderline=self.borderline, pairs=pairs),) if self.crowded else ()
