"""Searches round many targets, which advance side by side but are told one after another.

A search is written for one target, as a generator that yields its `Questions` and is sent their `Findings`.
"""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, combinations
from typing import Any

from causal_nb.events import Kind, Reason, Stage
from causal_nb.run.findings import Desk, Finding, Findings, Questions
from causal_nb.run.run import Run

Plan = Generator[Questions, Findings, Any]
Members = dict[str, Finding]  # each with the test that let it in, oldest first


class Search:
    """What the search round one target has learnt about the other columns in its `scope`."""

    def __init__(self, target: str, scope: Iterable[str]):
        self.target, self.others = target, [name for name in scope if name != target]
        self.members: Members = {}
        self.dropped: set[str] = set()
        self.replies: list[Findings] = []
        self.story: list[Findings | tuple[Reason, Finding, list[str]]] = []

    def admit(self, test: Finding, reason: Reason, members: Members) -> None:
        members[test.name] = test
        self.story.append((reason, test, sorted(members)))

    def drop(self, test: Finding, reason: Reason, members: Members) -> None:
        del members[test.name]
        self.dropped.add(test.name)
        self.story.append((reason, test, sorted(members)))

    def outsiders(self) -> list[str]:
        return [name for name in self.others if name not in self.members]

    def separator(self, name: str) -> Finding | None:
        """The first test that separated this column from the target."""
        return next((found[name] for found in self.replies if name in found.separated), None)

    def latest(self, name: str) -> Finding:
        return next(found[name] for found in reversed(self.replies) if name in found.tested)


def together(run: Run, stage: Stage, searches: Sequence[Search], plan: Callable[[Search], Plan]) -> None:
    """Carry out the plan for every search, with one batch of tests a step, then record each in a stage of its own."""
    desk, plans = Desk(run), {search: plan(search) for search in searches}
    replies: dict[Search, Any] = dict.fromkeys(searches)
    while replies:
        asked = {}
        for search, reply in replies.items():
            with suppress(StopIteration):
                asked[search] = plans[search].send(reply)
        replies = dict(zip(asked, desk.answer([(s.target, questions) for s, questions in asked.items()])))
        for search, reply in replies.items():
            search.replies.append(reply)
            search.story.append(reply)

    rows = desk.rows([reply for search in searches for reply in search.replies])
    for search in searches:
        with run.stage(stage, search.target):
            for entry in search.story:
                if isinstance(entry, Findings):
                    run.record_rows(next(rows))
                else:
                    reason, test, members = entry
                    run.record(Kind.NEIGHBOURHOOD, reason, search.target, test.name, members, test.step)


class Searches(dict[str, Search]):
    """The finished searches of one plan, by target. Each is carried out once, when it is first needed."""

    def __init__(self, run: Run, stage: Stage, plan: Callable[[Search], Plan]):
        self.run, self.stage, self.plan = run, stage, plan

    def need(self, targets: Iterable[str]) -> None:
        if new := [Search(target, self.run.names) for target in sorted(set(targets).difference(self))]:
            together(self.run, self.stage, new, self.plan)
            self.update((search.target, search) for search in new)


def subsets(pool: Iterable[str], largest: int, plus: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The subsets of a pool, by size and then by name, each with `plus` added.

    >>> list(subsets("ba", 1, plus=("c",)))
    [('c',), ('a', 'c'), ('b', 'c')]
    """
    members = sorted(pool)
    chosen = chain.from_iterable(combinations(members, size) for size in range(min(largest, len(members)) + 1))
    return (subset + plus for subset in chosen)
