"""HSIC as a test of (conditional) independence between columns."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from causal_nb.stats.independence.by_rows import KernelTest
from causal_nb.stats.kernels import Kernel, hsic_test
from causal_nb.stats.regression.fit import Fit, Variable
from causal_nb.table import Table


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
        own, *inputs = self.variables([name, *given], gappy)
        if not inputs:
            return Kernel(own.lines)
        residuals = np.array([Fit(Variable(feature), inputs, curved=True).residual for feature in own.lines])
        residuals[residuals.std(axis=1) < 1e-6] = 0  # determined: what is left is rounding
        return Kernel(residuals)
