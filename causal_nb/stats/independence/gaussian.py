"""Tests that come from one covariance matrix: Fisher's z, and likelihood ratios for mixed columns and for curves."""

import numpy as np
from scipy.special import chdtrc, ndtr

from causal_nb.clock import tick
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.regression.complete_cases import complete_case_gram
from causal_nb.stats.regression.gram import Gram
from causal_nb.table import Table


class FisherZ(Test):
    """z = √(rows − |given| − 3) · |atanh r|, for the partial correlation r (Kalisch and Bühlmann, JMLR 2007)."""

    name = "fisher-z"
    takes = ("continuous",)

    def __init__(self, table: Table):
        super().__init__(table)
        self.gram, self.ahead = complete_case_gram(table), 2000 if table.complete else 2 + 200_000 // table.rows

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        r, rows = np.abs(self.gram.correlations(x, y, given)), self.complete_rows(x, y, given)
        df = rows - given.shape[1] - 3
        z = np.sqrt(np.where(df > 0, df, np.nan)) * np.arctanh(np.minimum(r, 1 - 1e-15))
        return Answers(z, df, 2 * ndtr(-z), rows, df > 0)

    def strength(self, answers: Answers) -> np.ndarray:
        return np.log(np.cosh(answers.statistic / np.sqrt(np.maximum(answers.df, 1))))  # −½ ln(1 − r²)


class MixedRatio(Test):
    """The degenerate Gaussian likelihood ratio (Andrews, Ramsey and Cooper, PMLR 104, 2019)."""

    name = "mixed"
    ahead = 100

    def __init__(self, table: Table):
        super().__init__(table)
        self.gram = complete_case_gram(table)

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        (drop, df, features), rows = self.gram.gains(y, x, given), self.complete_rows(x, y, given)
        statistic = np.maximum(rows * drop, 0)
        p_value = np.where(df > 0, chdtrc(np.maximum(df, 1), statistic), np.nan)
        return Answers(statistic, df, p_value, rows, rows > 2 * features + 1)


class BasisRatio(Test):
    """Does a line, or a curve either way round, link two columns? The best of three likelihood ratios decides."""

    name = "basis"
    ahead = 200

    def __init__(self, table: Table, lines: Gram, curves: Gram):
        super().__init__(table)
        self.lines, self.curves = lines, curves
        self.fits = [lines, curves] if len(curves.matrix) > len(lines.matrix) else [lines]

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        columns, tried = np.column_stack([x, y, given]), []
        rows = self.table.count_complete(columns)  # the Gram matrix draws on every row, but only these are evidence
        for fit, cause, effect in [(fit, x, y) for fit in self.fits] + [(fit, y, x) for fit in self.fits[1:]]:
            gains = (rows - fit.widths[given].sum(axis=1)) * fit.gains(cause, effect, given).drop
            tried.append((np.maximum(gains, 0), fit.widths[cause] * fit.linear[effect]))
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
            tick()
            for fit in self.fits:
                chance = 1.5 * (fit.widths * fit.linear[child] - 1) / self.table.rows
                told = fit.log_variance(child, ()) - fit.grown(child, (), everyone) - chance
                matrix[child] = np.maximum(matrix[child], told / 2)
        # Indicators read as Gaussian can overstate what a category holds, which is at most the log of its levels.
        most = np.log([len(column.levels) or np.inf for column in self.table.columns.values()])
        return np.minimum(np.maximum(matrix, matrix.T), np.minimum.outer(most, most))
