"""Does one column help to predict another, beyond what some others tell? The test behind strengths and checks."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.special import chdtrc

from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.g2 import G2
from causal_nb.stats.regression.complete_cases import complete_case_gram
from causal_nb.stats.regression.gram import Gram
from causal_nb.table import Table

MOST_FEATURES = 3000
MOST_CELLS = 30_000_000  # of features, which a table with gaps keeps for every row


class Prediction(Test):
    """G² among categories; otherwise the likelihood ratio of an additive fit with a curve for each number.

    A curve fits from cause to effect but need not fit backwards, so the column later in `order` is the one predicted.
    """

    name = "prediction"

    def __init__(self, table: Table, order: Sequence[str]):
        super().__init__(table)
        self.rank = np.argsort(np.array(order, object))
        self.labelled = np.array([column.categorical for column in table.columns.values()])

    @cached_property
    def counts(self) -> G2:
        return G2(Table({name: column for name, column in self.table.columns.items() if column.categorical}))

    @cached_property
    def curves(self) -> Gram:
        features = MOST_FEATURES if self.table.complete else min(MOST_FEATURES, MOST_CELLS // self.table.rows)
        return complete_case_gram(
            self.table, min(round(self.table.rows ** (1 / 3)), 20, features // len(self.labelled))
        )

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        later = self.rank[y] > self.rank[x]
        return self.directed(np.where(later, x, y), np.where(later, y, x), given)

    def directed(self, cause: np.ndarray, effect: np.ndarray, given: np.ndarray) -> Answers:
        columns, found = np.column_stack([cause, effect, given]), np.empty((len(Answers._fields), len(cause)))
        counted = self.labelled[columns].all(axis=1)
        if counted.any():
            among_labels = (self.labelled.cumsum() - 1)[columns[counted]]
            x, y = np.sort(among_labels[:, :2]).T
            found[:, counted] = self.counts(x, y, among_labels[:, 2:])
        if not counted.all():
            found[:, ~counted] = self._fitted(columns[~counted])
        return Answers(found[0], found[1], found[2], found[3], found[4] > 0)

    def _fitted(self, columns: np.ndarray) -> Answers:
        fit, (cause, effect), given = self.curves, columns[:, :2].T, columns[:, 2:]
        rows, (drop, df, _) = self.table.count_complete(columns), fit.gains(cause, effect, given)
        spare = rows - fit.widths[given].sum(axis=1) - (fit.widths[cause] + fit.linear[effect] + 3) / 2  # Bartlett's
        statistic = np.maximum(spare, 0) * np.maximum(drop, 0)
        return Answers(statistic, df, chdtrc(df, statistic), rows, 2 * spare > rows)
