"""What the search round one target keeps: its members so far, and what its tests have shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations

from causal_nb.events import Kind, Reason
from causal_nb.run import Answer, CITests, Run

Members = dict[str, Answer]  # each with the test that let it in, oldest first
Blankets = dict[str, dict[str, int]]  # target → member → the step that let it in


class Search:
    """The search round `target`, among the columns in `scope` (by default all)."""

    def __init__(self, run: Run, tests: CITests, target: str, scope: Sequence[str] = ()):
        self.run, self.tests, self.target = run, tests, target
        self.others = [name for name in scope or run.names if name != target]
        self.members: Members = {}
        self.dropped: set[str] = set()
        self.sepsets: dict[str, Answer] = {}  # for a column, the first test that separated it from the target
        self.latest: dict[str, Answer] = {}

    @property
    def outsiders(self) -> list[str]:
        return [name for name in self.others if name not in self.members]

    @property
    def steps(self) -> dict[str, int]:
        return {name: test.step for name, test in self.members.items()}

    def dependent(self, names: Sequence[str], given: Iterable[str] = ()) -> Members:
        """Test each of these against the target, given one set. Returns those that depend on it."""
        answers = self.tests.each(self.target, names, given)
        self.latest |= answers
        self.sepsets = {name: test for name, test in answers.items() if test.independent} | self.sepsets
        return {name: test for name, test in answers.items() if test.dependent}

    def separated(self, name: str, sets: Iterable[tuple[str, ...]], upcoming: Sequence[str] = ()) -> bool:
        """Whether one of these sets separates a column from the target. `latest` gets that test, or the weakest."""
        if test := self.tests.weakest(self.target, name, sets, upcoming):
            self.latest[name] = test
            if test.independent:
                self.sepsets.setdefault(name, test)
                return True
        return False

    def admit(self, name: str, test: Answer, reason: Reason, members: Members) -> None:
        members[name] = test
        self.run.record(Kind.NEIGHBOURHOOD, reason, self.target, name, sorted(members), test.step)

    def drop(self, name: str, reason: Reason, members: Members) -> None:
        """Let a member go, on the strength of its latest test."""
        del members[name]
        self.dropped.add(name)
        self.run.record(Kind.NEIGHBOURHOOD, reason, self.target, name, sorted(members), self.latest[name].step)


class Searches(dict[str, Search]):
    """The finished searches of one method, by target. `need` carries out those that are missing."""

    def __init__(self, search: Callable[[str], Search]):
        self.search = search

    def need(self, targets: Iterable[str]) -> None:
        for target in sorted(set(targets).difference(self)):
            self[target] = self.search(target)


def strongest_first(tests: Members) -> list[str]:
    """Ties go to the earlier name."""
    return sorted(sorted(tests), key=lambda name: tests[name].strength, reverse=True)


def subsets(pool: Iterable[str], largest: int, plus: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The subsets of a pool, by size and then by name, each with `plus` added.

    >>> list(subsets("ba", 1, plus=("c",)))
    [('c',), ('a', 'c'), ('b', 'c')]
    """
    members = sorted(pool)
    chosen = chain.from_iterable(combinations(members, size) for size in range(min(largest, len(members)) + 1))
    return (subset + plus for subset in chosen)


def share(fraction: float, ranked: list[str]) -> list[str]:
    """The head of a list, its length rounded half up."""
    return ranked[: int(fraction * len(ranked) + 0.5 + 1e-9)]
