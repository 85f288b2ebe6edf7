"""Blankets by growing and shrinking: IAMB (Tsamardinos et al., FLAIRS 2003), EAMB (Guo et al., Inf. Sci. 589, 2022)."""

from collections.abc import Sequence

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.members import Blankets, eliminate, share, steps
from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import Run
from causal_nb.run.lockstep import Plan, Questions, Search, Searches

IAMB = Stage(
    "iamb",
    "Blanket of {a}",
    "Gather whatever still tells something about {a}, then let go of what later members made needless.",
    """grow: while some outsider depends on T given the whole set,  # test
    add the one that depends on T most  # grow
shrink: for each member, newest first,
    drop it if it is independent of T given the other members  # shrink""",
)
ESMB = Stage(
    "esmb",
    "First blanket of {a}",
    "Grow and shrink a set round {a}, asking no more about a column once it fails. A second pass finds the spouses.",
    """twice, with every outsider as a candidate:
    while there are candidates:
        keep those that depend on T given the whole set  # test
        move the one with the largest statistic into the set  # grow
    drop each member that is independent of T given the others  # shrink""",
)
SRMB = Stage(
    "srmb",
    "Win back near misses",
    "A test given a large set can miss a true member. For the nearest misses, the other column's search decides.",
    """rank T's outsiders by their latest p-value, smallest first,
    leaving out those dropped, and those independent of T on their own
for the first share k of them:
    add X if T is in the first blanket of X  # won-back""",
)
GROW = Reason("grow", "{b} joins the blanket of {a}: no other candidate tells more about {a}. So far: {nodes}.")
SHRINK = Reason("shrink", "{b} leaves the blanket of {a}: the other members make it needless. Left: {nodes}.")
WON_BACK = Reason("won-back", "{b} joins the blanket of {a} after all: the search round {b} found {a}.")


@blanket_method(
    "iamb",
    summary="Grows a blanket by the most dependent column, then shrinks it. Few tests, but given large sets.",
    source="Tsamardinos, Aliferis and Statnikov, FLAIRS 2003",
)
def iamb(run: Run, targets: Sequence[str], max_order: int) -> Blankets:
    """Its own tests are given the whole set, so `max_order` bounds only the pruning of the graph."""
    searches = Searches(run, IAMB, grow_and_shrink)
    searches.need(targets)
    return {target: steps(searches[target].members) for target in targets}


def grow_and_shrink(search: Search) -> Plan:
    while True:
        found = yield Questions([(search.outsiders(), [tuple(search.members)])], strongest_only=True)
        if not found.dependent:
            break
        search.admit(found.dependent[0], GROW, search.members)
    yield from shrink(search)


def shrink(search: Search) -> Plan:
    yield from eliminate(search, search.members, reversed(search.members), lambda rest: [tuple(rest)], SHRINK)


@blanket_method(
    "eamb",
    summary="A quicker IAMB that then wins back near misses, by asking whether their own blankets hold the target.",
    source="Guo, Yu, Cao, Li and Wang, Information Sciences 589, 2022",
    caveat="Shrinks one member at a time, where the authors' code tests all against the unshrunk set.",
)
def eamb(run: Run, targets: Sequence[str], max_order: int, k: float = 0.1) -> Blankets:
    """`k` is the share of the near misses that get a second hearing."""
    searches = Searches(run, ESMB, esmb)
    searches.need(targets)
    misses = {target: share(k, near_misses(searches[target])) for target in targets}
    searches.need(other for others in misses.values() for other in others)
    blankets = {target: steps(searches[target].members) for target in targets}
    with run.stage(SRMB):
        for target, others in misses.items():
            for other in others:
                if test := searches[other].members.get(target):
                    blankets[target][other] = run.record(Kind.NOTE, WON_BACK, target, other, because=test.step)
    return blankets


def esmb(search: Search) -> Plan:
    for _ in range(2):
        candidates = search.outsiders()
        while (found := (yield Questions([(candidates, [tuple(search.members)])]))).dependent:
            best = max(found.dependent, key=lambda test: round(test.statistic, 8))
            search.admit(best, GROW, search.members)
            candidates = sorted(test.name for test in found.dependent if test is not best)
        yield from shrink(search)


def near_misses(search: Search) -> list[str]:
    left_out = search.replies[0].separated | search.dropped
    others = [name for name in search.outsiders() if name not in left_out]
    return sorted(others, key=lambda name: search.latest(name).strength, reverse=True)
