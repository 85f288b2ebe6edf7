"""An order of the nodes, in which each node takes its best parents from the candidates before it."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

from causal_nb.run.scoring import TIE, Parents, Scores


class ParentSearch:
    """Finds one node's parents by adding, dropping or swapping one at a time. Remembers every step's outcome."""

    def __init__(self, scores: Scores, child: str):
        self.scores, self.child, self.required = scores, child, scores.required[child]
        self.candidates: list[str] = []
        self._grown: dict[Parents, list[float]] = {}
        self._steps: dict[Parents, list[Parents]] = {}
        self._swaps: dict[Parents, list[Parents]] = {}

    def offer(self, nodes: Iterable[str]) -> None:
        if new := sorted(set(nodes).difference(self.candidates)):
            self.candidates += new
            self._steps, self._swaps = {}, {}

    def climb(self, parents: Parents, allowed: set[str]) -> Parents:
        """From `parents`, take the best step among the `allowed` nodes until none gains."""
        while True:
            if parents not in self._steps:
                self._steps[parents] = self._better(parents, self._dropped(parents), [parents])
            for better in self._steps[parents]:
                if better <= allowed:
                    break
            else:
                if parents not in self._swaps:
                    self._swaps[parents] = self._better(parents, [], self._dropped(parents))
                for better in self._swaps[parents]:
                    if better <= allowed:
                        break
                else:
                    return parents
            parents = better

    def grown(self, parents: Parents) -> list[float]:
        """The score with each candidate added to `parents`."""
        values = self._grown.setdefault(parents, [])
        if new := self.candidates[len(values) :]:
            extras = [node for node in new if node not in parents]
            found = iter(self.scores.grown(self.child, parents, extras, self.scores(self.child, parents)))
            values += [-inf if node in parents else next(found) for node in new]
        return values

    def _dropped(self, parents: Parents) -> list[Parents]:
        return [parents - {node} for node in sorted(parents - self.required)]

    def _better(self, parents: Parents, sets: list[Parents], bases: list[Parents]) -> list[Parents]:
        """Those of `sets`, and of `bases` with one candidate added, that beat `parents`: best first."""
        bar = self.scores(self.child, parents) + TIE
        found = [(value, each) for value, each in zip(self.scores.each(self.child, sets), sets) if value > bar]
        for base in bases:
            found += [(value, base | {node}) for node, value in zip(self.candidates, self.grown(base)) if value > bar]
        return [each for _, each in sorted(found, key=lambda entry: -entry[0])]


class Order:
    """Only the order of two nodes that are candidates of each other matters, so a move costs a neighbourhood."""

    def __init__(self, scores: Scores, nodes: Sequence[str]):
        self.scores, self.nodes = scores, list(nodes)
        self.place = {node: place for place, node in enumerate(nodes)}
        self.search = {node: ParentSearch(scores, node) for node in nodes}
        self.before: dict[str, set[str]] = {node: set() for node in nodes}  # the candidates that come earlier
        self.parents = dict(scores.required)
        self.total = 0.0  # the score gained so far
        self.history: list[tuple[str, int, dict[str, Parents]]] = []  # each move's node, old place and old parents

    def offer(self, candidates: Mapping[str, Iterable[str]]) -> list[str]:
        """Make these nodes candidates of each other. Returns the nodes whose candidates changed."""
        new: dict[str, set[str]] = {}
        for node, others in candidates.items():
            for other in set(others).difference(self.search[node].candidates):
                new.setdefault(node, set()).add(other)
                new.setdefault(other, set()).add(node)
        for node in sorted(new):
            self.search[node].offer(new[node])
            self.before[node] |= {other for other in new[node] if self.place[other] < self.place[node]}
        for node in sorted(new):
            self._set(node, self.search[node].climb(self.parents[node], self.before[node]))
        return sorted(new)

    def slide(self, node: str, forward: bool, stop: str | None = None) -> list[tuple[float, str, Parents, Parents]]:
        """Try the node past each candidate on one side in turn, up to `stop`, without changing anything.

        For each: the gain so far, the candidate, its new parents and the node's.
        """
        worth, search, parents = self.scores.worth, self.search[node], self.parents[node]
        allowed, gain, passed = set(self.before[node]), -worth(node, parents), []
        side = [other for other in search.candidates if other not in allowed] if forward else allowed
        for other in sorted(side, key=self.place.__getitem__, reverse=not forward):
            if node in self.scores.required[other] or other in search.required:
                break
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
            passed.append((gain + worth(node, parents), other, theirs, parents))
            if other == stop:
                break
        return passed

    def move(self, node: str, passed: list[tuple[float, str, Parents, Parents]]) -> list[str]:
        """Make a move that `slide` tried. Returns the nodes whose parents changed."""
        changes = {other: theirs for _, other, theirs, _ in passed} | {node: passed[-1][3]}
        old = {other: self.parents[other] for other in changes if changes[other] != self.parents[other]}
        self.history.append((node, self.place[node], old))
        self._put(node, self.place[passed[-1][1]])
        for other in old:
            self._set(other, changes[other])
        return list(old)

    def place_before(self, node: str, other: str) -> list[str]:
        """Move a node back to just before another, whatever that costs."""
        between = [x for x in self.before[node] if self.place[x] >= self.place[other]]
        passed = self.slide(node, False, min(between, key=self.place.__getitem__)) if between else []
        changed = self.move(node, passed) if passed else []
        if self.place[node] > self.place[other]:
            self.history.append((node, self.place[node], {}))
            self._put(node, self.place[other])
        return changed

    def undo(self) -> None:
        """Take back every move in the history."""
        while self.history:
            node, place, old = self.history.pop()
            self._put(node, place)
            for other, parents in old.items():
                self._set(other, parents)

    def _set(self, node: str, parents: Parents) -> None:
        self.total += self.scores.worth(node, parents) - self.scores.worth(node, self.parents[node])
        self.parents[node] = parents

    def _put(self, node: str, place: int) -> None:
        low, high = sorted((place, self.place[node]))
        self.nodes.insert(place, self.nodes.pop(self.place[node]))
        self.place.update(zip(self.nodes[low : high + 1], range(low, high + 1)))
        for other in self.search[node].candidates:
            earlier, later = (other, node) if self.place[other] < place else (node, other)
            self.before[later].add(earlier)
            self.before[earlier].discard(later)
