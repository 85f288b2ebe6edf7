"""Methods for an effect that is a function of its cause plus independent noise."""

import numpy as np

from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.kernels import Kernel, hsic
from causal_nb.stats.regression.lingam import approximate_entropy
from causal_nb.stats.samples import standardise


def anm_hsic(question: Question) -> Verdict:
    """The cost of x → y is how much y's residual still depends on x (Hoyer et al., NIPS 2008)."""
    return question.compare_models(lambda model: hsic(Kernel(model.cause.residual), Kernel(model.effect.residual)))


def lingam(question: Question) -> Verdict:
    """The cost of x → y is the approximate entropy of x and of y's residual (Hyvärinen and Smith, JMLR 2013)."""
    straight = Question(question.x, question.y, question.given, "linear")
    return straight.compare_models(
        lambda model: sum(float(approximate_entropy(standardise(fit.residual))) for fit in model)
    )


def likelihood(question: Question) -> Verdict:
    """The cost of x → y is the entropy of x's residual plus that of y's, in nats a row."""
    forward, backward = question.models
    price = 1 / question.rows  # Akaike's, for each degree of freedom that the curves used
    gaps = forward.log_density - backward.log_density
    verdict = question.compare_models(lambda model: model.entropy + price * model.spline_df)
    error = np.sqrt(gaps.var() / question.rows + 4 * price**2)
    return verdict._replace(numbers={**verdict.numbers, "z": abs(verdict.score) / error})
