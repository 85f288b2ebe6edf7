"""Tests that come from one covariance matrix: Fisher's z, and a likelihood ratio for mixed columns."""

import numpy as np
from scipy.special import chdtrc, ndtr

from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.regression.complete_cases import complete_case_gram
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
        reliable = (df := rows - (given.shape[1] + 3.0)) > 0
        z = np.sqrt(np.where(reliable, df, np.nan)) * np.arctanh(np.minimum(r, 1 - 1e-15))
        return Answers(z, df, 2 * ndtr(-z), rows, reliable)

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
