"""What a direction method is asked, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from causal_nb.stats.entropy import log_density
from causal_nb.stats.kernels import Kernel, hsic_test
from causal_nb.stats.regression.fit import Fit, Variable, clearly_curved
from causal_nb.stats.samples import looks_normal, standardise


class Verdict(NamedTuple):
    """`score` is positive for x → y and negative for y → x; 0 or NaN cannot tell."""

    score: float
    costs: tuple[float, ...] = ()  # of x → y and of y → x
    numbers: Mapping[str, float] = {}  # any others for the trace; `z` is the score's size in standard errors


class Model(NamedTuple):
    """One direction's two fits: the cause on the blocking set, and the effect on the blocking set and the cause."""

    cause: Fit
    effect: Fit

    @property
    def entropy(self) -> float:
        return self.cause.entropy + self.effect.entropy

    @property
    def log_density(self) -> np.ndarray:
        return log_density(self.cause.noise) + log_density(self.effect.noise)

    @property
    def spline_df(self) -> float:
        return self.cause.spline_df + self.effect.spline_df


class Question:
    """Does x cause y, or y cause x, given a blocking set? The fits are made when a method first wants them.

    `regression` is "linear" (least squares), "robust", "spline", or None: robust lines unless the data show curvature.
    """

    def __init__(self, x: Variable, y: Variable, given: Sequence[Variable] = (), regression: str | None = None):
        self.x, self.y, self.given, self.regression = x, y, list(given), regression
        self.rows, self.robust = len(x.values), regression != "linear"

    def _fit(self, curved: bool) -> tuple[Model, Model]:
        def model(cause: Variable, effect: Variable) -> Model:
            joint = effect.fit([*self.given, cause], curved, self.robust)
            return Model(cause.fit(self.given, curved, self.robust), joint)

        return model(self.x, self.y), model(self.y, self.x)

    @cached_property
    def _lines(self) -> tuple[Model, Model]:
        return self._fit(curved=False)

    @cached_property
    def _curves(self) -> tuple[Model, Model]:
        return self._fit(curved=True)

    @cached_property
    def curved(self) -> bool:
        if self.regression:
            return self.regression == "spline"
        # A straight effect with non-Gaussian noise looks curved from the wrong end, so compare the best of each kind.
        best_curve = min(model.entropy + (1 + model.spline_df) / self.rows for model in self._curves)  # Akaike's price
        return best_curve < min(model.entropy for model in self._lines)

    @property
    def models(self) -> tuple[Model, Model]:
        """x → y, then y → x."""
        return self._curves if self.curved else self._lines

    @cached_property
    def residuals(self) -> tuple[np.ndarray, np.ndarray]:
        """x and y with the blocking set taken out, standardised."""
        if not self.given:
            return self.x.values, self.y.values
        forward, backward = self.models
        return standardise(forward.cause.residual), standardise(backward.cause.residual)

    @property
    def exact(self) -> bool:
        """Whether x or y is a straight-line function of the rest, with no noise."""
        ends = ((self.x, self.y), (self.y, self.x))
        return any(effect.fit([*self.given, cause]).residual.std() < 1e-7 for cause, effect in ends)

    @property
    def independent(self) -> bool:
        """Whether neither correlation nor HSIC finds a link at the 1% level."""
        x, y = self.residuals
        return abs(x @ y) < 2.58 * self.rows**0.5 and hsic_test(Kernel(x), Kernel(y))[2] > 0.01

    @property
    def linear_gaussian(self) -> bool:
        """Whether straight lines with normal noise fit, in which case they fit both ways round."""
        lines = [fit for model in self._lines for fit in model]
        if not all(looks_normal(fit.noise) for fit in lines):
            return False
        return not any(map(clearly_curved, lines, (fit for model in self._curves for fit in model)))

    def compare_models(self, cost: Callable[[Model], float]) -> Verdict:
        """The verdict of a method that puts a cost on each direction's fits."""
        forward, backward = map(cost, self.models)
        return Verdict(backward - forward, (forward, backward), {"curved": self.curved, "robust": self.robust})

    def compare_pair(self, cost: Callable[[np.ndarray, np.ndarray], float]) -> Verdict:
        """The verdict of a method that is defined only for pairs, as a cost of (cause, effect)."""
        x, y = self.residuals
        forward, backward = cost(x, y), cost(y, x)
        return Verdict(backward - forward, (forward, backward))
