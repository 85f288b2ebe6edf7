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
    sizes, mean = np.abs(standardised), np.full(standardised.shape[-1], 1 / standardised.shape[-1], standardised.dtype)
    near = np.minimum(sizes, 10)  # the exponentials are nothing beyond this, and slow where they underflow
    log_cosh = (sizes + np.log(1 + np.exp(-2 * near))) @ mean
    skew = (standardised * np.exp(-0.5 * near * near)) @ mean
    excess, skew = np.asarray(log_cosh, float) - np.log(2) - 0.37457, np.asarray(skew, float)
    return (1 + np.log(2 * np.pi)) / 2 - 79.047 * excess**2 - 7.4129 * skew**2
