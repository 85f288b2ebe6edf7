"""The methods that tell cause from effect in one pair, by name."""

from collections.abc import Callable
from typing import NamedTuple

from causal_nb.errors import known
from causal_nb.graph import Graph
from causal_nb.stats.directions.additive import anm_hsic, lingam
from causal_nb.stats.directions.custom import from_function
from causal_nb.stats.directions.likelihood import likelihood
from causal_nb.stats.directions.question import Question, Verdict
from causal_nb.stats.oracle import Oracle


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
