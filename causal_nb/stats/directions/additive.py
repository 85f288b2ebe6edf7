"""Methods for an effect that is a function of its cause plus independent noise."""

from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.entropy import approximate_entropy
from causal_nb.stats.kernels import Kernel, hsic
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
