"""EEMB: neighbours and spouses from one search round the target (Wang et al., Information Sciences 509, 2020)."""

from collections.abc import Iterator, Mapping, Sequence

from causal_nb.algorithms.blankets.assemble import blanket_method
from causal_nb.algorithms.blankets.hiton import hiton_pc
from causal_nb.algorithms.blankets.search import Blankets, Members, Search, strongest_first, subsets
from causal_nb.events import Reason, Stage
from causal_nb.run import CITests, Run

Spouses = Mapping[str, Members]  # through each neighbour

EEMB = Stage(
    "eemb",
    "Blanket of {a}",
    "Find the neighbours of {a} and then its spouses, without a search round any other column.",
)
ADMIT_SPOUSE = Reason("admit-spouse", "{b} may be a spouse of {a}: they become dependent once a neighbour is given.")
DROP_SPOUSE = Reason("drop-spouse", "{b} is no spouse of {a} through this neighbour: other members separate them.")
DROP_NEIGHBOUR = Reason(
    "drop-neighbour", "{b} is no neighbour of {a}: with the spouses to draw on, a set separates them. Left: {nodes}."
)
FALSE_SPOUSE = Reason("false-spouse", "{b} is no spouse of {a}: other neighbours and their spouses separate them.")


@blanket_method(
    "eemb",
    summary="Finds neighbours and spouses in one search round the target, and uses each to weed the other.",
    source="Wang, Ling, Yu and Wu, Information Sciences 509, 2020",
    caveat="Without the authors' two shortcuts. A second look at dropped neighbours and at spouses makes it exact.",
)
def eemb(run: Run, tests: CITests, targets: Sequence[str], max_order: int) -> Blankets:
    return {target: blanket(run, tests, max_order, target) for target in targets}


def blanket(run: Run, tests: CITests, max_order: int, target: str) -> dict[str, int]:
    with run.stage(EEMB, target):
        #: find T's likely neighbours by HITON-PC  # hiton-pc
        search = hiton_pc(run, tests, max_order, target)
        neighbours, before = search.members, None
        #: until no neighbour is dropped:
        while before != (before := sorted(neighbours)):
            spouses = {}
            #: for each neighbour Y:
            for child in before:
                spouses[child] = spouses_through(search, child, max_order)
            #: test each neighbour against T given each subset of the others, with all their spouses  # test
            for child in reversed(list(neighbours)):
                if search.separated(child, with_their_spouses(spouses, child, max_order)):
                    #: drop it, with its spouses, if one of those sets separates it from T  # drop-neighbour
                    search.drop(child, DROP_NEIGHBOUR, neighbours)
                    del spouses[child]
        for child, found in spouses.items():
            #: test each spouse against T given its Y, each subset of the other neighbours, and their spouses  # test
            for name in reversed(list(found)):
                if search.separated(name, with_their_spouses(spouses, name, max_order, child)):
                    #: drop it if one of those sets separates it from T  # false-spouse
                    search.drop(name, FALSE_SPOUSE, found)
    return {name: test.step for found in (*spouses.values(), neighbours) for name, test in found.items()}


def with_their_spouses(spouses: Spouses, suspect: str, max_order: int, *held: str) -> Iterator[tuple[str, ...]]:
    """A child opens a path to each of its other parents, so they come with it and do not count towards the size."""
    for chosen in subsets(spouses.keys() - {suspect, *held}, max_order, held):
        yield tuple(sorted(set(chosen).union(*map(spouses.__getitem__, chosen)) - {suspect}))


def spouses_through(search: Search, child: str, max_order: int) -> Members:
    spouses: Members = {}

    def sets(suspect: str) -> Iterator[tuple[str, ...]]:
        return subsets({*search.members, *spouses} - {child, suspect}, max_order, plus=(child,))

    apart = {name: test.given for name, test in sorted(search.sepsets.items()) if child not in test.given}
    #: test each outsider against T given Y and the set that separated it from T  # test
    answers = search.tests.ask((search.target, name, (*given, child)) for name, given in apart.items())
    dependent = {name: test for name, test in zip(apart, answers) if test.dependent}
    queue = strongest_first(dependent)
    #: for each that is now dependent, strongest first:
    for place, name in enumerate(queue):
        #: test it against T given Y and each subset of the other neighbours and Y's spouses  # test
        if not search.separated(name, sets(name), queue[place + 1 :]):
            older = list(spouses)
            #: if none separates them, admit it as a spouse  # admit-spouse
            search.admit(name, dependent[name], ADMIT_SPOUSE, spouses)
            #: then test the older spouses in the same way  # test
            for other in reversed(older):
                if search.separated(other, sets(other)):
                    #: and drop those that are now separated from T  # drop-spouse
                    search.drop(other, DROP_SPOUSE, spouses)
    return spouses
