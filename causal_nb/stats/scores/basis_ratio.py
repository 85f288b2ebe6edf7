"""The independence test that sees what the default score sees."""

import numpy as np
from scipy.special import chdtrc

from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.scores.pairs import Pairs

PLAIN = 1e-12  # a line with so small a p-value leaves no doubt for a curve to settle


class BasisRatio(Test):
    """Does a line link two columns or, where the score allows one, a curve either way round? The best fit decides."""

    name = "basis"
    ahead = 200

    def __init__(self, pairs: Pairs, gram: Gram, curved: np.ndarray):
        super().__init__(pairs.features.table)
        self.pairs, self.gram, self.lines, self.curved = pairs, gram, gram.without_splines(), curved | curved.T

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        columns = np.column_stack([x, y, given])
        rows = self.table.count_complete(columns)  # the Gram matrix draws on every row, but only these are evidence
        found = _ratios(self.lines, x, y, given, rows)
        if len(at := np.flatnonzero(self.curved[x, y] & (found[2] > PLAIN))):
            both = np.tile(at, 2)
            curves = _ratios(self.gram, np.append(x[at], y[at]), np.append(y[at], x[at]), given[both], rows[both])
            tried = np.stack([found[:, at], *np.hsplit(curves, 2)], axis=1)
            best = np.lexsort((tried[1] - tried[0], tried[2]), axis=0)[0]
            found[:, at] = tried[:, best, np.arange(len(at))] * [[1], [1], [3]]  # Bonferroni, for three tries
        statistic, df, p_value = found
        return Answers(statistic, df, np.minimum(p_value, 1), rows, rows > 2 * self.lines.widths[columns].sum(axis=1))

    def information(self) -> np.ndarray:
        """Indicators read as Gaussian can overstate what a category holds, which is at most the log of its levels."""
        most = np.log([len(column.levels) or np.inf for column in self.table.columns.values()])
        return np.minimum(self.pairs.information, np.minimum.outer(most, most))


def _ratios(gram: Gram, cause: np.ndarray, effect: np.ndarray, given: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The likelihood ratios, their degrees of freedom and their p-values."""
    statistic = np.maximum((rows - gram.widths[given].sum(axis=1)) * gram.gains(cause, effect, given).drop, 0)
    df = gram.widths[cause] * gram.linear[effect]
    return np.array([statistic, df, chdtrc(df, statistic)])
