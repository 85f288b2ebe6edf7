"""The moves that the searches round one target share: admitting members, weeding them, and listing them."""

from collections.abc import Callable, Iterable

from causal_nb.events import Reason
from causal_nb.run.findings import Finding
from causal_nb.run.lockstep import Members, Plan, Questions, Search

Blankets = dict[str, dict[str, int]]  # target → member → the step that let it in


def eliminate(
    search: Search, members: Members, suspects: Iterable[str], sets: Callable[[list[str]], Iterable], reason: Reason
) -> Plan:
    """Drop in turn each suspect that is separated from the target by one of the `sets` of the other members."""
    waiting = list(suspects)
    while waiting:
        parts = [([name], sets([other for other in members if other != name])) for name in waiting]
        found = yield Questions(parts, until_separated=True)
        if not found.separated:
            return
        [name] = found.separated
        search.drop(found[name], reason, members)
        waiting = waiting[waiting.index(name) + 1 :]


def interleave(
    search: Search, queue: list[Finding], members: Members, sets: Callable[..., Iterable], joins: Reason, leaves: Reason
) -> Plan:
    """Admit each of the queue that none of the members' `sets` separates, and at once re-examine the older members."""
    while queue:
        found = yield Questions([([test.name for test in queue], sets(members))], until_separated=False)
        newcomer, queue = queue[len(found.tested) - 1], queue[len(found.tested) :]
        if newcomer.name not in found.separated:
            older = list(reversed(members))
            search.admit(newcomer, joins, members)
            yield from eliminate(search, members, older, sets, leaves)


def share(fraction: float, ranked: list[str]) -> list[str]:
    """The head of a list, its length rounded half up."""
    return ranked[: int(fraction * len(ranked) + 0.5 + 1e-9)]


def steps(members: Members) -> dict[str, int]:
    return {name: test.step for name, test in members.items()}
