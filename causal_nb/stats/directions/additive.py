"""Methods for an effect that is a function of its cause plus independent noise."""

import numpy as np

from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.hsic import Kernel, hsic
from causal_nb.stats.samples import standardise


def anm_hsic(question: Question) -> Verdict:
    """The cost of x → y is how much y's residual still depends on x (Hoyer et al., NIPS 2008)."""
    return question.compare_models(lambda model: hsic(Kernel(model.cause.residual), Kernel(model.effect.residual)))


def lingam(question: Question) -> Verdict:
    """The cost of x → y is the approximate entropy of x and of y's residual (Hyvärinen and Smith, JMLR 2013)."""
    straight = Question(question.x, question.y, question.given, "linear")
    return straight.compare_models(lambda model: sum(float(entropy(standardise(fit.residual))) for fit in model))


def entropy(standardised: np.ndarray) -> np.ndarray:
    """Hyvärinen's maximum-entropy approximation (NIPS 1997), along the last axis."""
    sizes = np.abs(standardised)
    log_cosh = (sizes + np.log1p(np.exp(-2 * sizes))).mean(axis=-1) - np.log(2)
    skew = (standardised * np.exp(-(sizes**2) / 2)).mean(axis=-1)
    return (1 + np.log(2 * np.pi)) / 2 - 79.047 * (log_cosh - 0.37457) ** 2 - 7.4129 * skew**2
