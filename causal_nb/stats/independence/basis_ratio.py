"""The test with which `discover` finds the neighbourhoods of numbers: it sees curves as well as lines."""

import numpy as np
from scipy.special import chdtrc

from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.regression.gram import Regressions
from causal_nb.table import Table


class BasisRatio(Test):
    """Does a line, or a curve either way round, link two columns? The best of three likelihood ratios decides."""

    name = "basis"
    ahead = 200

    def __init__(self, table: Table, lines: Regressions, curves: Regressions):
        super().__init__(table)
        self.lines, self.curves = lines, curves

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        columns, tried = np.column_stack([x, y, given]), []
        rows = self.table.count_complete(columns)  # the Gram matrix draws on every row, but only these are evidence
        for fit, cause, effect in (self.lines, x, y), (self.curves, x, y), (self.curves, y, x):
            gains = (rows - fit.widths[given].sum(axis=1)) * fit.gains(effect, given, cause)
            tried.append((np.maximum(gains, 0), fit.widths[cause] * fit.straight[effect]))
            self.tick()
        statistic, df = np.array(tried).transpose(1, 0, 2)
        p_values = chdtrc(df, statistic)
        best = np.lexsort((df - statistic, p_values), axis=0)[0], np.arange(len(x))
        used = self.lines.widths[columns].sum(axis=1)
        p_value = np.minimum(p_values[best] * len(tried), 1)
        return Answers(statistic[best], df[best], p_value, rows, rows > 2 * used)

    def information(self) -> np.ndarray:
        everyone = np.arange(len(self.table.names))
        matrix = np.zeros((len(everyone),) * 2)
        for child in everyone.tolist():
            self.tick()
            for fit in self.lines, self.curves:
                chance = 1.5 * (fit.widths * fit.straight[child] - 1) / self.table.rows
                told = fit.left(child, ()) - fit.grown(child, (), everyone) - chance
                matrix[child] = np.maximum(matrix[child], told / 2)
        # Indicators read as Gaussian can overstate what a category holds, which is at most the log of its levels.
        most = np.log([len(column.levels) or np.inf for column in self.table.columns.values()])
        return np.minimum(np.maximum(matrix, matrix.T), np.minimum.outer(most, most))
