"""An order of the nodes, in which each node takes its best parents from the candidates before it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from causal_nb.graph import Pair
from causal_nb.run.models import Family, Model
from causal_nb.run.scores import Parents
from causal_nb.thresholds import DENSE, PATIENCE, WORK, WORK_PER_COLUMN

Candidates = Mapping[str, Iterable[str]]


# A sliding node has just passed another: that one, the gain of the whole slide so far, and their two new families.
Passing = tuple[str, float, Family, Family]


class Order:
    """Only the order of two nodes that are candidates of each other matters, so a move costs a neighbourhood.

    No move puts a node before those that the knowledge says are `earlier`.
    """

    def __init__(self, model: Model, nodes: Sequence[str], parents: Mapping[str, Parents] | None = None):
        self.model, self.earlier = model, model.earlier()
        self.nodes = pulled_forward(nodes, self.earlier)
        self.place = {node: place for place, node in enumerate(self.nodes)}
        self._rank = self.place.copy()
        self.candidates: dict[str, set[str]] = {node: set() for node in nodes}
        self.before: dict[str, set[str]] = {node: set() for node in nodes}  # the candidates that come earlier
        self.families = {node: model.family(node, (parents or model.required)[node]) for node in self.nodes}
        self.children: dict[str, set[str]] = {node: set() for node in nodes}
        for parent, child in self.arrows:
            self.children[parent].add(child)
        self.patience: float = 4 * PATIENCE  # how many more turns a dense graph may try
        self.total, self.edges = 0.0, len(self.arrows)  # the total is the score gained so far
        self.history: list[tuple[str, int, list[Family]]] = []  # each move's node, old place and old families

    def parents(self, node: str) -> Parents:
        return self.families[node].parents

    @property
    def parent_sets(self) -> dict[str, Parents]:
        return {node: family.parents for node, family in self.families.items()}

    @property
    def arrows(self) -> list[Pair]:
        return [(parent, child) for child in self._rank for parent in self.in_turn(self.parents(child))]

    @property
    def exhausted(self) -> bool:
        """Whether the search has used up its work, counted so that the result does not depend on the machine."""
        return self.model.work > WORK + WORK_PER_COLUMN * len(self.nodes)

    @property
    def dense(self) -> bool:
        return 2 * self.edges > DENSE * len(self.nodes)

    @property
    def tired(self) -> bool:
        """Whether to give up the dear moves: in a dense graph, those must keep removing edges."""
        return self.exhausted or (self.dense and self.patience <= 0)

    def in_turn(self, nodes: Iterable[str]) -> list[str]:
        """As in the first order, so that the columns' names have no say in the search."""
        return sorted(nodes, key=self._rank.__getitem__)

    def around(self, nodes: Iterable[str]) -> list[str]:
        """These nodes, their parents and their children."""
        found = set(nodes)
        return self.in_turn(found.union(*map(self.parents, found), *map(self.children.__getitem__, found)))

    def offer(self, candidates: Candidates) -> list[str]:
        """Make these nodes candidates of each other. Returns the nodes whose candidates changed."""
        new: dict[str, set[str]] = {}
        for node, others in candidates.items():
            for other in set(others).difference(self.candidates[node]):
                new.setdefault(node, set()).add(other)
                new.setdefault(other, set()).add(node)
        for node in self.in_turn(new):
            self.candidates[node] |= new[node]
            self.before[node] |= {other for other in new[node] if self.place[other] < self.place[node]}
            self.model.offer(node, self.candidates[node])
            self._set(self.model.family(node, self.parents(node)).climb(self.before[node]))
        return self.in_turn(new)

    def room(self, node: str, forward: bool) -> int:
        """The place of the nearest node on one side that the knowledge does not let this one pass."""
        if forward:
            return min([len(self.nodes)] + [self.place[x] for x, some in self.earlier.items() if node in some])
        return max(map(self.place.__getitem__, self.earlier[node])) if node in self.earlier else -1

    def slide(self, node: str, forward: bool, limit: int) -> Iterator[Passing]:
        """Try the node past each candidate on one side in turn, short of place `limit`. Tells where that matters."""
        families, place, before = self.families, self.place, self.before
        own, allowed = families[node], before[node].copy()
        gain = -own.worth
        side = self.candidates[node] - allowed if forward else allowed
        for other in sorted(side, key=place.__getitem__, reverse=not forward):
            if (place[other] >= limit) if forward else (place[other] <= limit):
                return
            theirs = old = families[other]
            mine = own
            if forward:
                allowed.add(other)
                if node in theirs.parents:
                    theirs = theirs.toggled(node).climb(before[other] - {node})
                if other in own.better:
                    own = own.climb(allowed)
            else:
                allowed.remove(other)
                if node in theirs.better:
                    theirs = theirs.climb(before[other] | {node})
                if other in own.parents:
                    own = own.toggled(other).climb(allowed)
            if theirs is not old or own is not mine:
                gain += theirs.worth - old.worth
                yield other, gain + own.worth, theirs, own

    def move(self, node: str, passed: list[Passing], place: int | None = None) -> list[str]:
        """Make a slide that was tried, to just past the last node or to `place`. Returns those with new parents."""
        new = [theirs for _, _, theirs, _ in passed] + [own for *_, own in passed[-1:]]
        new = [family for family in new if family is not self.families[family.child]]
        self.history.append((node, self.place[node], [self.families[family.child] for family in new]))
        self._put(node, self.place[passed[-1][0]] if place is None else place)
        for family in new:
            self._set(family)
        return [family.child for family in new]

    def put(self, node: str, place: int) -> list[str]:
        """Move a node to this place, whatever that costs."""
        forward = place > self.place[node]
        return self.move(node, list(self.slide(node, forward, place + (1 if forward else -1))), place)

    def rearrange(self, nodes: list[str], families: Mapping[str, Family] | None = None) -> list[str]:
        """Take up this order, and these families or else the best. Returns the nodes whose parents changed."""
        self.nodes, old = pulled_forward(nodes, self.earlier), self.families.copy()
        self.place = {node: place for place, node in enumerate(self.nodes)}
        for node, place in self.place.items():
            before = self.before[node] = {other for other in self.candidates[node] if self.place[other] < place}
            self._set(families[node] if families else self.model.family(node, old[node].parents & before).climb(before))
        return [node for node in self.nodes if self.families[node] is not old[node]]

    def tidy(self) -> None:
        """Of the orders that fit this graph, take one that does not depend on how the search came by it."""
        ordered = pulled_forward(
            list(self._rank), {x: {*self.parents(x), *self.earlier.get(x, ())} for x in self.nodes}
        )
        self.rearrange(ordered, self.families.copy())

    def undo(self) -> None:
        """Take back every move in the history."""
        while self.history:
            node, place, old = self.history.pop()
            self._put(node, place)
            for family in old:
                self._set(family)

    def _set(self, family: Family) -> None:
        if family is not (old := self.families[family.child]):
            self.total += family.worth - old.worth
            for parent in family.parents ^ old.parents:
                self.children[parent] ^= {family.child}
            self.edges += len(family.parents) - len(old.parents)
            self.families[family.child] = family

    def _put(self, node: str, place: int) -> None:
        low, high = sorted((place, self.place[node]))
        self.nodes.insert(place, self.nodes.pop(self.place[node]))
        self.place.update(zip(self.nodes[low : high + 1], range(low, high + 1)))
        for other in self.candidates[node].intersection(self.nodes[low : high + 1]):
            self.before[node] ^= {other}
            self.before[other] ^= {node}


def pulled_forward(nodes: Sequence[str], earlier: Mapping[str, set[str]]) -> list[str]:
    """This order, with the nodes that must come earlier pulled forward."""
    placed: dict[str, None] = {}
    waiting, place = list(nodes[::-1]), {node: at for at, node in enumerate(nodes)}
    while waiting:
        if waiting[-1] not in placed and (due := earlier.get(waiting[-1], set()).difference(placed)):
            waiting += sorted(due, key=place.__getitem__, reverse=True)
        else:
            placed[waiting.pop()] = None
    return list(placed)
