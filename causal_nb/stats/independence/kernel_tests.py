"""Tests that see dependence of any shape: HSIC and RCoT."""

from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from scipy.special import chdtrc

from causal_nb.clock import tick
from causal_nb.stats.arrays import blocks
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.kernels import FEWEST_ROWS, Kernel, hsic_test, median_width
from causal_nb.stats.regression.fit import Sample, Variable
from causal_nb.stats.samples import standardise
from causal_nb.table import Table

END_FEATURES, GIVEN_FEATURES = 5, 100
SPARE_ROWS = 20  # the fewest rows that must be left once the conditioning set's features are fitted


class KernelTest(Test):
    """A test that goes back to the rows for each question, and so keeps what questions share."""

    def __init__(self, table: Table):
        super().__init__(table)
        self.cache_size = max(2, min(512, 400_000 // max(table.rows, 1)))
        self.sample = Sample(table, cached=4 * self.cache_size)

    def answer(self, x: str, y: str, given: tuple[str, ...], gappy: tuple[str, ...]) -> tuple[float, float, float]:
        """The statistic, df and p-value on the rows that are complete in the `gappy` columns."""
        raise NotImplementedError

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        table, found = self.table, np.full((len(x), 4), np.nan)
        for at in np.lexsort([y, x, *given.T]).tolist():  # questions with the same set come together
            tick()
            first, second, *rest = names = [table.names[column] for column in (x[at], y[at], *given[at])]
            gappy = self.sample.gappy(names)
            found[at, 3] = rows = len(self.sample.rows(gappy))
            if rows >= FEWEST_ROWS:
                found[at, :3] = self.answer(first, second, tuple(rest), gappy)
        statistic, df, p_value, used = found.T
        return Answers(statistic, df, p_value, used, used >= FEWEST_ROWS * (1 + given.shape[1]))


class Hsic(KernelTest):
    """Sees dependence of any shape. Given other columns, it tests the residuals of additive spline fits on them.

    That is a test of conditional independence only where those columns' effects add up and the noise is additive.
    """

    name = "hsic"

    def __init__(self, table: Table):
        super().__init__(table)
        self._kernel = lru_cache(self.cache_size)(self._build)

    def answer(self, x: str, y: str, given: tuple[str, ...], gappy: tuple[str, ...]) -> tuple[float, float, float]:
        return hsic_test(self._kernel(x, given, gappy), self._kernel(y, given, gappy))

    def _build(self, name: str, given: Sequence[str], gappy: Sequence[str]) -> Kernel:
        own, *inputs = self.sample.variables([name, *given], gappy)
        if not inputs:
            return Kernel(own.lines)
        residuals = np.array([Variable(feature).fit(inputs, curved=True).residual for feature in own.lines])
        residuals[residuals.std(axis=1) < 1e-6] = 0  # determined: what is left is rounding
        return Kernel(residuals)


class Rcot(KernelTest):
    """Do random features of x and y still correlate once random features of the conditioning set are regressed out?

    The features are drawn from the seed and the columns' names, so a question gets one answer however it is reached.
    """

    name = "rcot"

    def __init__(self, table: Table):
        super().__init__(table)
        self._span = lru_cache(max(1, self.cache_size // 4))(self._find_span)
        self._own = lru_cache(4 * self.cache_size)(lambda name, gappy: self._features([name], gappy, END_FEATURES))

    def _features(self, names: Sequence[str], gappy: Sequence[str], count: int) -> np.ndarray:
        points = np.concatenate([variable.lines for variable in self.sample.variables(names, gappy)])
        rng = np.random.default_rng([self.seed, count, *(crc32(name.encode(errors="replace")) for name in names)])
        waves = rng.normal(size=(count, len(points))) / median_width(points) ** 0.5
        phases, features = rng.uniform(0, 2 * np.pi, (count, 1)), np.empty((count, points.shape[1]))
        for block in blocks(points.shape[1]):  # in single precision, which is several times faster
            features[:, block] = np.cos(waves @ points[:, block] + phases, dtype=np.float32)
        features -= features.mean(axis=1, keepdims=True)
        return features

    def _find_span(self, given: Sequence[str], gappy: Sequence[str]) -> np.ndarray:
        """Orthonormal rows that span the conditioning set's features."""
        features = self._features(given, gappy, GIVEN_FEATURES)
        sizes, directions = np.linalg.eigh(features @ features.T)
        kept = sizes > 1e-10 * features.shape[1]
        whiten = (directions[:, kept] / sizes[kept] ** 0.5).T
        for block in blocks(features.shape[1]):
            features[: len(whiten), block] = whiten @ features[:, block]
        return features[: len(whiten)]

    def answer(self, x: str, y: str, given: tuple[str, ...], gappy: tuple[str, ...]) -> tuple[float, float, float]:
        both = standardise(np.concatenate([self._own(x, gappy), self._own(y, gappy)]))
        rows = free = both.shape[1]
        if given:
            span = self._span(given, gappy)
            both, free = both - (both @ span.T) @ span, rows - len(span)
        if free < SPARE_ROWS:
            return np.nan, np.nan, np.nan
        left, right = both[:END_FEATURES], both[END_FEATURES:]
        if min(np.abs(left).max(), np.abs(right).max()) < 1e-6:
            return 0.0, 0.0, 1.0
        # Counting only the rows that the regression left free keeps the test from over-rejecting in small samples.
        statistic = free * float(((left @ right.T / rows) ** 2).sum())
        # The null is a weighted sum of chi-squares; match its first three cumulants.
        products = ((left[:, None, block] * right[:, block]).reshape(END_FEATURES**2, -1) for block in blocks(rows))
        moments = np.sum([each @ each.T for each in products], axis=0) / rows
        first, second, third = moments.trace(), np.vdot(moments, moments), np.vdot(moments @ moments, moments)
        df = second**3 / third**2
        return statistic, df, float(chdtrc(df, max(df + (statistic - first) * (df / second) ** 0.5, 0)))
