"""EAMB: a quicker IAMB that wins back near misses (Guo et al., Information Sciences 589, 2022)."""

from collections.abc import Sequence
from functools import partial

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.iamb import GROW, shrink
from causal_nb.algorithms.blankets.search import Blankets, Search, Searches, share, strongest_first
from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import CITests, Run

ESMB = Stage(
    "esmb",
    "First blanket of {a}",
    "Grow and shrink a set round {a}, asking no more about a column once it fails. A second pass finds the spouses.",
)
SRMB = Stage(
    "srmb",
    "Win back near misses",
    "A test given a large set can miss a true member. For the nearest misses, the other column's search decides.",
)
WON_BACK = Reason("won-back", "{b} joins the blanket of {a} after all: the search round {b} found {a}.")


@blanket_method(
    "eamb",
    summary="A quicker IAMB that then wins back near misses, by asking whether their own blankets hold the target.",
    source="Guo, Yu, Cao, Li and Wang, Information Sciences 589, 2022",
    caveat="Shrinks one member at a time, where the authors' code tests all against the unshrunk set.",
)
def eamb(run: Run, tests: CITests, targets: Sequence[str], max_order: int, k: float = 0.1) -> Blankets:
    """`k` is the share of the near misses that get a second hearing."""
    searches = Searches(partial(esmb, run, tests))
    searches.need(targets)
    blankets = {target: searches[target].steps for target in targets}
    with run.stage(SRMB):
        #: rank T's outsiders by their latest p-value, but for those dropped or independent of T on their own
        misses = {target: share(k, ranked_outsiders(searches[target])) for target in targets}
        #: for each X among the first share k of them:
        for target, others in misses.items():
            #: find the first blanket of X, if that is still to do  # esmb
            searches.need(others)
            #: admit X if that blanket holds T  # won-back
            for other in others:
                if test := searches[other].members.get(target):
                    blankets[target][other] = run.record(Kind.NOTE, WON_BACK, target, other, because=test.step)
    return blankets


def esmb(run: Run, tests: CITests, target: str) -> Search:
    search = Search(run, tests, target)
    with run.stage(ESMB, target):
        #: twice, with every outsider as a candidate:
        for _ in range(2):
            candidates = search.outsiders
            #: test each candidate against T given all the members, keep the dependent, and while any are left:  # test
            while dependent := search.dependent(candidates, search.members):
                best = max(strongest_first(dependent), key=lambda name: round(dependent[name].statistic, 8))
                #: admit the one with the largest statistic  # grow
                search.admit(best, dependent.pop(best), GROW, search.members)
                candidates = list(dependent)
            shrink(search)
    return search


def ranked_outsiders(search: Search) -> list[str]:
    left_out = search.dropped.union(name for name, test in search.sepsets.items() if not test.given)
    return strongest_first({name: search.latest[name] for name in search.outsiders if name not in left_out})
