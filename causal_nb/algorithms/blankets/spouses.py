"""Blankets as neighbours first and spouses after: HITON-MB, DCMB and EEMB."""

from collections.abc import Sequence
from functools import partial

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.members import Blankets, interleave, steps
from causal_nb.algorithms.blankets.neighbours import HITON_PC, MMPC, corrected, hiton_pc, mmpc
from causal_nb.events import Kind, Reason, Stage
from causal_nb.run import Run
from causal_nb.run.lockstep import Members, Plan, Questions, Search, Searches, subsets

SPOUSES = Stage(
    "spouses",
    "Spouses",
    "Two separate causes of one effect become dependent once that effect is known.",
    """for each neighbour Y of T, and each neighbour X of Y that a set S separated from T:
    test X against T given S and Y  # test
    if they are dependent, X is a spouse of T  # spouse""",
)
EEMB = Stage(
    "eemb",
    "Blanket of {a}",
    "Find the neighbours of {a} and then its spouses, without a search round any other column.",
    """find T's neighbours as HITON-PC does  # test admit drop
until no neighbour is dropped:
    for each neighbour Y, queue the outsiders that Y makes dependent on T
        admit each as a spouse unless Y and other members separate it from T  # admit-spouse
        then re-examine the older spouses  # drop-spouse
    drop a neighbour, with its spouses, if other members separate it from T  # drop-neighbour""",
)
SPOUSE = Reason("spouse", "{b} is a spouse of {a}: separated at first, they become dependent given {0}.")
ADMIT_SPOUSE = Reason("admit-spouse", "{b} may be a spouse of {a}: they become dependent once a neighbour is given.")
DROP_SPOUSE = Reason("drop-spouse", "{b} is no spouse of {a} through this neighbour: other members separate them.")
DROP_NEIGHBOUR = Reason(
    "drop-neighbour", "{b} is no neighbour of {a}: with the spouses to draw on, a set separates them. Left: {nodes}."
)


@blanket_method(
    "hiton",
    summary="Finds neighbours by tests given small sets, checks each from its other end, then finds the spouses.",
    source="Aliferis, Tsamardinos and Statnikov, AMIA 2003; Aliferis et al., JMLR 2010",
    caveat="With the symmetry correction of the 2010 paper.",
)
def hiton(run: Run, targets: Sequence[str], max_order: int) -> Blankets:
    return with_spouses(run, Searches(run, HITON_PC, partial(hiton_pc, max_order=max_order)), targets)


@blanket_method(
    "dcmb",
    summary="Finds neighbours by MMPC, lets the other end overrule the borderline ones both ways, then finds spouses.",
    source="Guo, Yu, Liu, Cao and Li, IEEE TNNLS 2022",
)
def dcmb(run: Run, targets: Sequence[str], max_order: int, k_and: float = 0.3, k_or: float = 0.3) -> Blankets:
    """`k_and` is the share of the members, and `k_or` of the near misses, that is put to the other end."""
    return with_spouses(run, Searches(run, MMPC, partial(mmpc, max_order=max_order)), targets, k_and, k_or)


def with_spouses(run: Run, searches: Searches, targets: Sequence[str], k_and: float = 1, k_or: float = 0) -> Blankets:
    neighbours = corrected(run, searches, targets, k_and, k_or)
    if beyond := sorted({other for target in targets for other in neighbours[target]}.difference(targets)):
        neighbours |= corrected(run, searches, beyond, k_and, k_or)
    blankets = {target: dict(neighbours[target]) for target in targets}
    with run.stage(SPOUSES):
        suspects = [
            (target, child, other, apart)
            for target in targets
            for child in sorted(neighbours[target])
            for other in sorted(neighbours[child].keys() - {target, *neighbours[target]})
            if (apart := searches[target].separator(other) or (other in searches and searches[other].separator(target)))
            and child not in apart.given
        ]
        answers = run.ask((target, other, (*apart.given, child)) for target, child, other, apart in suspects)
        for (target, child, other, apart), answer in zip(suspects, answers):
            if answer.dependent and other not in blankets[target]:
                because = (apart.step, answer.step)
                blankets[target][other] = run.record(Kind.NOTE, SPOUSE, target, other, [child], because)
    return blankets


@blanket_method(
    "eemb",
    summary="Finds neighbours and spouses in one search round the target, and uses each to weed the other.",
    source="Wang, Ling, Yu and Wu, Information Sciences 509, 2020",
    caveat="Without the authors' two shortcuts; a dropped neighbour gets a second look as a spouse.",
)
def eemb(run: Run, targets: Sequence[str], max_order: int) -> Blankets:
    searches = Searches(run, EEMB, partial(neighbours_and_spouses, max_order=max_order))
    searches.need(targets)
    return {target: steps(searches[target].members) for target in targets}


def neighbours_and_spouses(search: Search, max_order: int) -> Plan:
    yield from hiton_pc(search, max_order)
    neighbours, before = search.members, None
    while before != (before := sorted(neighbours)):
        spouses: dict[str, Members] = {}
        for child in before:
            spouses[child] = yield from spouses_through(search, child, max_order)
        for child in reversed(list(neighbours)):
            pool = {name for other in neighbours if other != child for name in (other, *spouses[other])}
            if (found := (yield Questions([([child], subsets(pool, max_order))]))).separated:
                search.drop(found[child], DROP_NEIGHBOUR, neighbours)
    for child in sorted(neighbours):
        search.members = spouses[child] | search.members


def spouses_through(search: Search, child: str, max_order: int) -> Plan:
    separated_by: dict[tuple[str, ...], list[str]] = {}
    for apart in filter(None, map(search.separator, search.outsiders())):
        if child not in apart.given:
            separated_by.setdefault(apart.given, []).append(apart.name)
    queue = (yield Questions([(names, [(*given, child)]) for given, names in separated_by.items()])).dependent
    spouses: Members = {}
    others = [name for name in search.members if name != child]
    yield from interleave(
        search, queue, spouses, lambda rest: subsets([*others, *rest], max_order, (child,)), ADMIT_SPOUSE, DROP_SPOUSE
    )
    return spouses
