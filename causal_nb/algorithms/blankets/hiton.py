"""HITON: a target's neighbours from tests given small sets, and then its spouses (Aliferis et al., AMIA 2003)."""

from collections.abc import Sequence
from functools import partial

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.search import Blankets, Search, Searches, strongest_first, subsets
from causal_nb.algorithms.blankets.spouses import with_spouses
from causal_nb.events import Reason, Stage
from causal_nb.run import CITests, Run

HITON_PC = Stage(
    "hiton-pc",
    "Neighbours of {a}",
    "Try the columns in order of their dependence on {a}, and keep those that no set of the others explains away.",
)
ADMIT = Reason("admit", "{b} may be a neighbour of {a}: no set tried so far separates them. So far: {nodes}.")
DROP = Reason("drop", "{b} is no neighbour of {a} after all: other members explain their dependence. Left: {nodes}.")


@blanket_method(
    "hiton",
    summary="Finds neighbours by tests given small sets, checks each from its other end, then finds the spouses.",
    source="Aliferis, Tsamardinos and Statnikov, AMIA 2003; Aliferis et al., JMLR 2010",
    caveat="With the symmetry correction of the 2010 paper.",
)
def hiton(run: Run, tests: CITests, targets: Sequence[str], max_order: int) -> Blankets:
    return with_spouses(run, tests, Searches(partial(hiton_pc, run, tests, max_order)), targets)


def hiton_pc(run: Run, tests: CITests, max_order: int, target: str) -> Search:
    """The target's parents and children, and perhaps a few of its descendants."""
    search = Search(run, tests, target)
    with run.stage(HITON_PC, target):
        #: test each column against T  # test
        dependent = search.dependent(search.others)
        queue = strongest_first(dependent)
        #: for each dependent column, strongest first:
        for place, name in enumerate(queue):
            #: test it against T given each subset of the members  # test
            if not search.separated(name, subsets(search.members, max_order), queue[place + 1 :]):
                older = list(search.members)
                #: if none separates them, admit it  # admit
                search.admit(name, dependent[name], ADMIT, search.members)
                eliminate(search, older, max_order)
    return search


def eliminate(search: Search, suspects: list[str], max_order: int) -> None:
    sets = (
        (name, given) for name in reversed(suspects) for given in subsets(search.members.keys() - {name}, max_order)
    )
    search.tests.expect((search.target, name, given) for name, given in sets)
    #: re-examine the members, newest first:
    for name in reversed(suspects):
        #: test it against T given each subset of the others  # test
        if search.separated(name, subsets(search.members.keys() - {name}, max_order)):
            #: drop it if one of them separates it from T  # drop
            search.drop(name, DROP, search.members)
