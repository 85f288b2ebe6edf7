"""The direction under which the data are more likely, whatever the shape of the noise."""

import numpy as np

from causal_nb.stats.directions.question import Question, Verdict


def likelihood(question: Question) -> Verdict:
    """The cost of x → y is the entropy of x's residual plus that of y's, in nats a row."""
    forward, backward = question.models
    price = 1 / question.rows  # Akaike's, for each degree of freedom that the curves used
    gaps = backward.cause.surprises + backward.effect.surprises - forward.cause.surprises - forward.effect.surprises
    verdict = question.compare_models(lambda model: model.entropy + price * model.bending)
    error = np.sqrt(gaps.var() / question.rows + 4 * price**2)
    return verdict._replace(numbers={**verdict.numbers, "z": abs(verdict.score) / error})
