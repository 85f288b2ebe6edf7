"""IAMB: a blanket by growing and shrinking (Tsamardinos, Aliferis and Statnikov, FLAIRS 2003)."""

from collections.abc import Sequence

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.search import Blankets, Search
from causal_nb.events import Reason, Stage
from causal_nb.run import CITests, Run

IAMB = Stage(
    "iamb",
    "Blanket of {a}",
    "Gather whatever still tells something about {a}, then let go of what later members made needless.",
)
GROW = Reason("grow", "{b} joins the blanket of {a}: no other candidate tells more about {a}. So far: {nodes}.")
SHRINK = Reason("shrink", "{b} leaves the blanket of {a}: the other members make it needless. Left: {nodes}.")


@blanket_method(
    "iamb",
    summary="Grows a blanket by the most dependent column, then shrinks it. Few tests, but given large sets.",
    source="Tsamardinos, Aliferis and Statnikov, FLAIRS 2003",
)
def iamb(run: Run, tests: CITests, targets: Sequence[str], max_order: int) -> Blankets:
    """Its own tests are given the whole set, so `max_order` bounds only the pruning of the graph."""
    return {target: grow_and_shrink(run, tests, target).steps for target in targets}


def grow_and_shrink(run: Run, tests: CITests, target: str, scope: Sequence[str] = ()) -> Search:
    search = Search(run, tests, target, scope)
    with run.stage(IAMB, target):
        #: grow: test each outsider against T given all the members, and while some are dependent:  # test
        while dependent := search.dependent(search.outsiders, search.members):
            best = max(dependent, key=lambda name: dependent[name].strength)
            #: admit the one that is most dependent  # grow
            search.admit(best, dependent[best], GROW, search.members)
        shrink(search)
    return search


def shrink(search: Search) -> None:
    search.tests.expect((search.target, name, search.members.keys() - {name}) for name in search.members)
    #: shrink: for each member, newest first:
    for name in reversed(list(search.members)):
        #: test it against T given the other members  # test
        if search.separated(name, [tuple(other for other in search.members if other != name)]):
            #: if they are independent, drop it  # shrink
            search.drop(name, SHRINK, search.members)
