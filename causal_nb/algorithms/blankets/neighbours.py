"""A target's parents and children, from tests given small sets.

MMPC (Tsamardinos et al., Mach. Learn. 2006), HITON-PC (Aliferis et al., AMIA 2003), and their correction from the
other end, which DCMB (Guo et al., IEEE TNNLS 2022) makes selective.
"""

from collections.abc import Sequence
from functools import partial

from causal_nb.algorithms.blankets.members import Blankets, eliminate, interleave, share, steps
from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import Run
from causal_nb.run.lockstep import Members, Plan, Questions, Search, Searches, subsets

MMPC = Stage(
    "mmpc",
    "Neighbours of {a}",
    "Judge each column by its weakest link to {a}, and admit the one whose weakest link is strongest.",
    """while there are candidates:
    test each against T given the subsets of the members; discard it once one separates  # test
    admit the candidate whose largest p-value is smallest  # admit
drop each member that a subset of the others separates from T  # drop""",
)
HITON_PC = Stage(
    "hiton-pc",
    "Neighbours of {a}",
    "Try the columns in order of their dependence on {a}, and keep those that no set of the others explains away.",
    """queue the columns that depend on T, strongest first
for each in turn, test it against T given the subsets of the members  # test
    if none separates them, admit it  # admit
    then drop each older member that a subset of the others separates  # drop""",
)
CORRECT = Stage(
    "correct",
    "Ask the other end",
    "Being neighbours is mutual, so the search round one column can correct the search round another.",
    """for the share k_or of T's rejected columns that came nearest (DCMB only):
    add X if the search round X kept T  # or-rule
for the weakest share k_and of T's members (all of them, except in DCMB):
    drop X if the search round X did not keep T  # and-rule""",
)
ADMIT = Reason("admit", "{b} may be a neighbour of {a}: no set tried so far separates them. So far: {nodes}.")
DROP = Reason("drop", "{b} is no neighbour of {a} after all: other members explain their dependence. Left: {nodes}.")
OR_RULE = Reason("or-rule", "{b} counts as a neighbour of {a} after all: the search round {b} kept {a}.")
AND_RULE = Reason(
    "and-rule", "The search round {a} kept {b} as a neighbour, but the search round {b} did not keep {a}."
)


def mmpc(search: Search, max_order: int) -> Plan:
    members = search.members
    weakest = {test.name: test for test in (yield Questions([(search.others, [()])])).dependent}
    while weakest:
        best = weakest.pop(max(sorted(weakest), key=lambda name: weakest[name].strength))
        new_sets = subsets(members, max_order - 1, plus=(best.name,))
        search.admit(best, ADMIT, members)
        found = yield Questions([(sorted(weakest), new_sets)])
        for name in found.separated:
            del weakest[name]
        weakest |= {test.name: test for test in found.dependent if test.strength < weakest[test.name].strength}
    yield from eliminate(search, members, reversed(members), partial(subsets, largest=max_order), DROP)


def hiton_pc(search: Search, max_order: int) -> Plan:
    queue = (yield Questions([(search.others, [()])])).dependent
    yield from interleave(search, queue, search.members, partial(subsets, largest=max_order), ADMIT, DROP)


def corrected(run: Run, searches: Searches, targets: Sequence[str], k_and: float = 1, k_or: float = 0) -> Blankets:
    """Each target's neighbours, once its borderline cases have been put to the other end's search."""
    searches.need(targets)
    nearest = {target: share(k_or, near_misses(searches[target])) if k_or else [] for target in targets}
    weakest = {target: share(k_and, weakest_first(searches[target].members)) for target in targets}
    searches.need(other for target in targets for other in nearest[target] + weakest[target])
    neighbours = {target: steps(searches[target].members) for target in targets}
    with run.stage(CORRECT):
        for target, kept in neighbours.items():
            for other in nearest[target]:
                if test := searches[other].members.get(target):
                    kept[other] = run.record(Kind.NOTE, OR_RULE, target, other, because=test.step)
            for other in weakest[target]:
                if target not in searches[other].members:
                    del kept[other]
                    run.record(Kind.NOTE, AND_RULE, target, other, because=searches[other].latest(target).step)
    return neighbours


def weakest_first(members: Members) -> list[str]:
    return sorted(sorted(members), key=lambda name: members[name].strength)


def near_misses(search: Search) -> list[str]:
    """The columns that only a non-empty set separated from the target, smallest p-value first."""
    tests = [search.separator(name) for name in search.outsiders() if name not in search.replies[0].separated]
    return [test.name for test in sorted(filter(None, tests), key=lambda test: test.strength, reverse=True)]
