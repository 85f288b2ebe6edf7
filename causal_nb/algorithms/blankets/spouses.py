"""From each target's likely neighbours to its blanket: the symmetry correction, and then the spouses."""

from collections.abc import Sequence

from causal_nb.algorithms.blankets.search import Blankets, Search, Searches, share, strongest_first
from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import CITests, Run

CORRECT = Stage(
    "correct",
    "Ask the other end",
    "Being neighbours is mutual, so the search round one column can correct the search round another.",
)
SPOUSES = Stage("spouses", "Spouses", "Two separate causes of one effect become dependent once that effect is known.")
OR_RULE = Reason("or-rule", "{b} counts as a neighbour of {a} after all: the search round {b} kept {a}.")
AND_RULE = Reason(
    "and-rule", "The search round {a} kept {b} as a neighbour, but the search round {b} did not keep {a}."
)
SPOUSE = Reason("spouse", "{b} is a spouse of {a}: separated at first, they become dependent given {0}.")


def corrected(run: Run, searches: Searches, targets: Sequence[str], k_and: float = 1, k_or: float = 0) -> Blankets:
    """Each target's neighbours, once its borderline cases have been put to the other end's search."""
    searches.need(targets)
    nearest = {target: share(k_or, near_misses(searches[target])) if k_or else [] for target in targets}
    weakest = {target: share(k_and, weakest_first(searches[target])) for target in targets}
    searches.need(other for target in targets for other in nearest[target] + weakest[target])
    neighbours = {target: searches[target].steps for target in targets}
    with run.stage(CORRECT):
        for target, kept in neighbours.items():
            #: for the share k_or of T's rejected columns that came nearest (DCMB only):
            for other in nearest[target]:
                #: admit X if the search round X kept T  # or-rule
                if test := searches[other].members.get(target):
                    kept[other] = run.record(Kind.NOTE, OR_RULE, target, other, because=test.step)
            #: for the weakest share k_and of T's members (all of them, except in DCMB):
            for other in weakest[target]:
                #: drop X if the search round X did not keep T  # and-rule
                if target not in searches[other].members:
                    del kept[other]
                    run.record(Kind.NOTE, AND_RULE, target, other, because=searches[other].latest[target].step)
    return neighbours


def weakest_first(search: Search) -> list[str]:
    return sorted(sorted(search.members), key=lambda name: search.members[name].strength)


def near_misses(search: Search) -> list[str]:
    """The columns that only a non-empty set separated from the target, smallest p-value first."""
    return strongest_first({name: test for name, test in search.sepsets.items() if test.given})


def with_spouses(
    run: Run, tests: CITests, searches: Searches, targets: Sequence[str], k_and: float = 1, k_or: float = 0
) -> Blankets:
    neighbours = corrected(run, searches, targets, k_and, k_or)
    if beyond := sorted({other for target in targets for other in neighbours[target]}.difference(targets)):
        neighbours |= corrected(run, searches, beyond, k_and, k_or)
    blankets = {target: dict(neighbours[target]) for target in targets}
    sepsets = {node: search.sepsets for node, search in searches.items()}
    with run.stage(SPOUSES):
        #: for each neighbour Y of T, and each neighbour X of Y that a set S without Y separated from T:
        suspects = [
            (target, child, other, apart)
            for target in targets
            for child in sorted(neighbours[target])
            for other in sorted(neighbours[child].keys() - {target, *neighbours[target]})
            if (apart := sepsets[target].get(other) or sepsets.get(other, {}).get(target)) and child not in apart.given
        ]
        #:     test X against T given S and Y  # test
        answers = tests.ask((target, other, (*apart.given, child)) for target, child, other, apart in suspects)
        for (target, child, other, apart), answer in zip(suspects, answers):
            #: if they are dependent, X is a spouse of T  # spouse
            if answer.dependent and other not in blankets[target]:
                because = (apart.step, answer.step)
                blankets[target][other] = run.record(Kind.NOTE, SPOUSE, target, other, [child], because)
    return blankets
