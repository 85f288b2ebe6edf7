"""An order of the nodes, in which each node takes its best parents from the candidates before it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from causal_nb.graph import Pair
from causal_nb.run.gains import Gains
from causal_nb.run.scores import TIE, Parents, Scores

Candidates = Mapping[str, Iterable[str]]
BATCHES, BATCHES_PER_NODE = 15_000, 200  # several times what any but the densest graph needs


class ParentSearch:
    """Finds one node's parents by adding or dropping one at a time. Remembers where each step leads."""

    def __init__(self, scores: Scores, child: str):
        self.scores, self.child, self.required = scores, child, scores.required[child]
        self.candidates: list[str] = []
        self._grown: dict[Parents, list[float]] = {}
        self._steps: dict[Parents, list[Parents]] = {}

    def offer(self, nodes: Iterable[str]) -> None:
        self.candidates += sorted(nodes)
        self._steps = {}

    def climb(self, parents: Parents, allowed: set[str]) -> Parents:
        """From `parents`, take the best step among the `allowed` nodes until none gains."""
        while True:
            if parents not in self._steps:
                self._steps[parents] = self._better(parents)
            if (better := next(filter(allowed.issuperset, self._steps[parents]), None)) is None:
                return parents
            parents = better

    def _better(self, parents: Parents) -> list[Parents]:
        """The sets one step away that beat `parents`, best first. One of up to two parents may also be swapped."""
        bar, fewer = self.scores(self.child, parents) + TIE, [parents - {x} for x in sorted(parents - self.required)]
        found = [(value, each) for value, each in zip(self.scores.each(self.child, fewer), fewer) if value > bar]
        for base in [parents, *fewer] if len(parents) <= 2 else [parents]:
            found += [(value, base | {node}) for node, value in zip(self.candidates, self._grow(base)) if value > bar]
        return [each for _, each in sorted(found, key=lambda entry: -entry[0])]

    def _grow(self, parents: Parents) -> list[float]:
        """The score with each candidate added to `parents`."""
        values = self._grown.setdefault(parents, [])
        if new := self.candidates[len(values) :]:
            extras = [node for node in new if node not in parents]
            found = iter(self.scores.grown(self.child, parents, extras, self.scores(self.child, parents)))
            values += [-inf if node in parents else next(found) for node in new]
        return values


class Passing(NamedTuple):
    """A sliding node has just passed `other`."""

    other: str
    gain: float  # of the whole slide so far
    their_parents: Parents
    own_parents: Parents


class Order:
    """Only the order of two nodes that are candidates of each other matters, so a move costs a neighbourhood."""

    def __init__(self, scores: Scores, nodes: Sequence[str], parents: Mapping[str, Parents] | None = None):
        self.scores, self.gains, self.nodes = scores, Gains(scores), list(nodes)
        self.place = {node: place for place, node in enumerate(nodes)}
        self.search = {node: ParentSearch(scores, node) for node in nodes}
        self.before: dict[str, set[str]] = {node: set() for node in nodes}  # the candidates that come earlier
        self.parents = dict(parents or scores.required)
        self.children: dict[str, set[str]] = {node: set() for node in nodes}
        for parent, child in self.arrows:
            self.children[parent].add(child)
        self.total, self.edges = 0.0, 0  # the score and the edges gained so far
        self.history: list[tuple[str, int, dict[str, Parents]]] = []  # each move's node, old place and old parents

    @property
    def arrows(self) -> list[Pair]:
        return sorted((parent, child) for child, parents in self.parents.items() for parent in parents)

    @property
    def exhausted(self) -> bool:
        """Whether the search has used up its work, counted so that the result does not depend on the machine."""
        return self.scores.batches > BATCHES + BATCHES_PER_NODE * len(self.nodes)

    def around(self, nodes: Iterable[str]) -> list[str]:
        """These nodes, their parents and their children."""
        found = set(nodes)
        return sorted(found.union(*map(self.parents.__getitem__, found), *map(self.children.__getitem__, found)))

    def offer(self, candidates: Candidates) -> list[str]:
        """Make these nodes candidates of each other. Returns the nodes whose candidates changed."""
        new: dict[str, set[str]] = {}
        for node, others in candidates.items():
            for other in set(others).difference(self.search[node].candidates):
                new.setdefault(node, set()).add(other)
                new.setdefault(other, set()).add(node)
        for node in sorted(new):
            self.search[node].offer(new[node])
            self.before[node] |= {other for other in new[node] if self.place[other] < self.place[node]}
            self._set(node, self.search[node].climb(self.parents[node], self.before[node]))
        return sorted(new)

    def slide(self, node: str, forward: bool) -> Iterator[Passing]:
        """Try the node past each candidate on one side in turn, without changing anything."""
        worth, search, parents = self.scores.worth, self.search[node], self.parents[node]
        allowed, gain = set(self.before[node]), -worth(node, parents)
        side = [other for other in search.candidates if other not in allowed] if forward else allowed
        for other in sorted(side, key=self.place.__getitem__, reverse=not forward):
            if node in self.scores.required[other] or other in search.required:
                return
            theirs = old = self.parents[other]
            if forward:
                allowed.add(other)
                if node in old:
                    theirs = self.search[other].climb(old - {node}, self.before[other] - {node})
                parents = search.climb(parents, allowed)
            else:
                allowed.remove(other)
                theirs = self.search[other].climb(old, self.before[other] | {node})
                if other in parents:
                    parents = search.climb(parents - {other}, allowed)
            if theirs is not old:
                gain += worth(other, theirs) - worth(other, old)
            yield Passing(other, gain + worth(node, parents), theirs, parents)

    def move(self, node: str, passed: list[Passing], place: int | None = None) -> list[str]:
        """Make a slide that was tried, to just past the last node or to `place`. Returns those with new parents."""
        changes = {each.other: each.their_parents for each in passed}
        changes[node] = passed[-1].own_parents if passed else self.parents[node]
        old = {other: self.parents[other] for other in changes if changes[other] != self.parents[other]}
        self.history.append((node, self.place[node], old))
        self._put(node, self.place[passed[-1].other] if place is None else place)
        for other in old:
            self._set(other, changes[other])
        return list(old)

    def put_before(self, node: str, other: str) -> list[str]:
        """Move a node back to just before another, whatever that costs."""
        between = sum(self.place[earlier] >= self.place[other] for earlier in self.before[node])
        return self.move(node, list(islice(self.slide(node, False), between)), self.place[other])

    def rearrange(self, nodes: list[str], parents: Mapping[str, Parents] | None = None) -> list[str]:
        """Take up this order, with required parents pulled forward, and these parents or else the best.

        Returns the nodes whose parents changed.
        """
        placed: dict[str, None] = {}
        waiting = nodes[::-1]
        while waiting:
            if required := self.scores.required[waiting[-1]].difference(placed):
                waiting += sorted(required)
            else:
                placed[waiting.pop()] = None
        self.nodes, old = list(placed), self.parents.copy()
        self.place = {node: place for place, node in enumerate(placed)}
        for node, place in self.place.items():
            before = self.before[node] = {other for other in self.search[node].candidates if self.place[other] < place}
            self._set(node, parents[node] if parents else self.search[node].climb(old[node] & before, before))
        return [node for node in self.nodes if self.parents[node] != old[node]]

    def undo(self) -> None:
        """Take back every move in the history."""
        while self.history:
            node, place, old = self.history.pop()
            self._put(node, place)
            for other, parents in old.items():
                self._set(other, parents)

    def _set(self, node: str, parents: Parents) -> None:
        if parents != self.parents[node]:
            self.total += self.scores.worth(node, parents) - self.scores.worth(node, self.parents[node])
            for parent in parents ^ self.parents[node]:
                self.children[parent] ^= {node}
            self.edges += len(parents) - len(self.parents[node])
            self.parents[node] = parents

    def _put(self, node: str, place: int) -> None:
        low, high = sorted((place, self.place[node]))
        self.nodes.insert(place, self.nodes.pop(self.place[node]))
        self.place.update(zip(self.nodes[low : high + 1], range(low, high + 1)))
        for other in self.search[node].candidates:
            earlier, later = (other, node) if self.place[other] < place else (node, other)
            self.before[later].add(earlier)
            self.before[earlier].discard(later)
