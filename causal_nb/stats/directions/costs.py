"""What each direction costs, by the methods that take a few lines.

The first three take an effect for a function of its cause plus independent noise. The others assume no form for the
noise, only that a cause's distribution is unrelated to its mechanism.
"""

import numpy as np
from scipy.special import digamma

from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.kernels import Kernel, hsic
from causal_nb.stats.regression.fit import Variable
from causal_nb.stats.regression.lingam import approximate_entropy
from causal_nb.stats.samples import rescale, standardise
from causal_nb.table.ordering import shares_below

KCDC_RIDGE = 1e-5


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


def kcdc(cause: np.ndarray, effect: np.ndarray) -> float:
    """How much the complexity of effect-given-cause varies with the cause (Mitrovic et al., NeurIPS 2018).

    A reconstruction: the kernel 1 / (1 + d²) and the ridge are ours, and the answer can flip with either.
    """
    of_cause, of_effect = (1 / (1 + np.subtract.outer(values, values) ** 2) for values in (cause, effect))
    weights = np.linalg.solve(of_cause + len(cause) * KCDC_RIDGE * np.eye(len(cause)), of_cause)
    return float(np.sqrt(np.maximum((weights * (of_effect @ weights)).sum(axis=0), 0)).var())


def igci(cause: np.ndarray, effect: np.ndarray) -> float:
    """Minus the cause's entropy on [0, 1]: a curve makes its input less even (Daniušis et al., UAI 2010)."""
    gaps = np.diff(np.sort(rescale(cause)))
    return float(digamma(1) - digamma(len(cause)) - np.log(gaps[gaps > 0]).sum() / len(gaps))


def cure(cause: np.ndarray, effect: np.ndarray) -> float:
    """How badly the effect alone reveals its cause, beside a fit that sees both (Sgouritsa et al., AISTATS 2015).

    A simplified form. The paper samples a Gaussian process; this is its limit for low noise, where the guess at
    the cause is the effect's rank.
    """
    rank, truth = shares_below(effect), rescale(cause)
    blind = min(((guess - truth) ** 2).mean() for guess in (rank, 1 - rank))
    seeing = Variable(truth).fit([Variable(effect)], curved=True).residual.var() * truth.var()
    return float(np.log((blind + 1e-12) / (seeing + 1e-12)) / 2)
