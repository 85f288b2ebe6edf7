"""The methods that tell cause from effect in one pair, by name."""

from collections.abc import Callable
from typing import NamedTuple

from causal_nb.errors import known
from causal_nb.graph import Graph
from causal_nb.stats.directions.costs import anm_hsic, cure, igci, kcdc, likelihood, lingam
from causal_nb.stats.directions.custom import from_function
from causal_nb.stats.directions.distorted import grci, pnl
from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.independence.oracle import Oracle


class DirectionMethod(NamedTuple):
    """A function from a question to a verdict, and what someone choosing one needs to know."""

    name: str
    function: Callable[[Question], Verdict]
    cost: str = ""  # what it measures for each direction, in words; the lower wins
    assumes: str = ""
    source: str = ""
    caveat: str = ""  # says so if ours is a reconstruction or a simplified form
    conditional: bool = True  # whether it may be used given a blocking set (the AF paper's second admissibility rule)
    most_rows: int = 20_000  # it sees a subsample of a longer table; 0 for all the rows, in the order given

    @property
    def summary(self) -> str:
        return f"Picks the direction with the lower {self.cost}."


def _for_pairs(cost: Callable) -> Callable[[Question], Verdict]:
    return lambda question: question.compare_pair(cost)


DirectionChoice = str | Callable | DirectionMethod | Oracle | Graph
_METHODS = [
    DirectionMethod(
        "anm-hsic",
        anm_hsic,
        "dependence (HSIC) between the cause and the effect's residual",
        "additive noise; a curved effect or non-Gaussian noise",
        "Hoyer et al., NIPS 2008; Mooij et al., JMLR 2016",
    ),
    DirectionMethod(
        "likelihood",
        likelihood,
        "entropy of the cause and the effect's residual",
        "additive noise; a curved effect or non-Gaussian noise",
        "this package, with Vasicek's entropy estimate (JRSS-B 1976)",
    ),
    DirectionMethod(
        "lingam",
        lingam,
        "approximate entropy of the cause and the effect's residual",
        "a straight effect; non-Gaussian noise",
        "Hyvärinen and Smith, JMLR 2013",
    ),
    DirectionMethod(
        "kcdc",
        _for_pairs(kcdc),
        "variation in the complexity of the effect given the cause",
        "a mechanism that is about equally complex at every value of the cause",
        "Mitrovic, Sejdinovic and Teh, NeurIPS 2018",
        "A reconstruction, on at most 500 rows. Its answer can flip with the kernel and the ridge, which are ours.",
        most_rows=500,
    ),
    DirectionMethod(
        "igci",
        _for_pairs(igci),
        "unevenness of the cause",
        "an invertible curve with hardly any noise, whose slope is unrelated to the cause's density",
        "Daniušis et al., UAI 2010; Janzing et al., Artif. Intell. 2012",
        "It sees only each column's own distribution, so ties can decide it. In AF, only for roots_only=True.",
        conditional=False,
    ),
    DirectionMethod(
        "pnl",
        pnl,
        "negative log likelihood of the effect's rank given the cause",
        "an effect that is an increasing function of a curve of the cause plus noise",
        "Zhang and Hyvärinen, UAI 2009",
        "A simplified form: splines in place of networks, and noise with one skew and one tail weight.",
        most_rows=5000,
    ),
    DirectionMethod(
        "cure",
        _for_pairs(cure),
        "error in guessing the cause from the effect's distribution alone",
        "a monotone curve with little noise; an evenly spread cause",
        "Sgouritsa et al., AISTATS 2015",
        "A simplified reconstruction: the low-noise limit, in place of MCMC. It favours the more uniform column.",
    ),
    DirectionMethod(
        "grci",
        _for_pairs(grci),
        "mutual information between the cause and the effect's rescaled residual",
        "noise whose mean and spread may follow the cause, but whose shape does not",
        "Strobl and Lasko, J. Comput. Sci. 2023",
    ),
]
DIRECTIONS = {method.name: method for method in _METHODS}


def choose_direction(choice: str | Callable | DirectionMethod) -> DirectionMethod:
    """A method by name, or a user's function of (x, y) or (x, y, given)."""
    if isinstance(choice, DirectionMethod):
        return choice
    if callable(choice):
        name = getattr(choice, "__name__", type(choice).__name__)
        return DirectionMethod(name, from_function(choice, name), most_rows=0)
    return DIRECTIONS[known(choice, DIRECTIONS, "direction method")]
