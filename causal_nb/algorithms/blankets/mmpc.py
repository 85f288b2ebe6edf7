"""MMPC (Tsamardinos et al., Machine Learning 65, 2006), and the blanket method DCMB, which builds on it."""

from collections.abc import Sequence
from functools import partial

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.hiton import ADMIT, eliminate
from causal_nb.algorithms.blankets.search import Blankets, Search, Searches, subsets
from causal_nb.algorithms.blankets.spouses import with_spouses
from causal_nb.events import Stage
from causal_nb.run import CITests, Run

MMPC = Stage(
    "mmpc",
    "Neighbours of {a}",
    "Judge each column by its weakest link to {a}, and admit the one whose weakest link is strongest.",
)


def mmpc(run: Run, tests: CITests, max_order: int, target: str) -> Search:
    """The target's parents and children, and perhaps a few of its descendants."""
    search = Search(run, tests, target)
    with run.stage(MMPC, target):
        #: test each column against T: the dependent ones are the candidates  # test
        weakest = search.dependent(search.others)
        #: while there are candidates:
        while weakest:
            best = max(weakest, key=lambda name: weakest[name].strength)
            new_sets = list(subsets(search.members, max_order - 1, plus=(best,)))
            #: admit the one whose largest p-value so far is smallest  # admit
            search.admit(best, weakest.pop(best), ADMIT, search.members)
            #: test the others given each subset of the members that holds it; discard one that is separated  # test
            for place, name in enumerate(candidates := list(weakest)):
                if search.separated(name, new_sets, candidates[place + 1 :]):
                    del weakest[name]
                elif (test := search.latest[name]).dependent and test.strength < weakest[name].strength:
                    weakest[name] = test
        eliminate(search, list(search.members), max_order)
    return search


@blanket_method(
    "dcmb",
    summary="Finds neighbours by MMPC, lets the other end overrule the borderline ones both ways, then finds spouses.",
    source="Guo, Yu, Liu, Cao and Li, IEEE TNNLS 2022",
    caveat="Not exact even with an oracle, unless k_and=1 and k_or=0: it checks only a share of its members.",
)
def dcmb(
    run: Run, tests: CITests, targets: Sequence[str], max_order: int, k_and: float = 0.3, k_or: float = 0.3
) -> Blankets:
    """`k_and` is the share of the members, and `k_or` of the near misses, that is put to the other end."""
    return with_spouses(run, tests, Searches(partial(mmpc, run, tests, max_order)), targets, k_and, k_or)
