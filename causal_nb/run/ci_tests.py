"""Conditional independence tests, as an algorithm sees them: by name, cached, and recorded once each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice, repeat
from typing import NamedTuple

import numpy as np

from causal_nb.events import Event, Reason
from causal_nb.graph import Pair
from causal_nb.graph.equivalence import Triple
from causal_nb.run.batching import LARGEST_BATCH, Batch, search
from causal_nb.run.cache import INDEPENDENT, UNDECIDED, UNSEEN, Answer, Cache
from causal_nb.run.recorder import Recorder
from causal_nb.run.subsets import Around, Pools, Subsets
from causal_nb.stats.arrays import all_pairs, blocks, groups, spread
from causal_nb.stats.independence.answers import Test
from causal_nb.trace import WIDTH

Given = tuple[str, ...]
SEPARATED = Reason(
    "separated", "Remove {a} – {b}: assuming faithfulness, a direct link would have kept them dependent."
)
USUAL_ORDER = 3


class Vote(NamedTuple):
    """Of the sets that separate the ends of a triple: how many lack and hold its middle, and the first step of each."""

    without: int
    within: int
    first_without: int
    first_within: int


class CITests:
    """One test at one significance level. `run.tests(alpha)` gives it."""

    def __init__(self, run: Recorder, test: Test, alpha: float, max_tests: float):
        self.run, self.test, self.alpha = run, test, alpha
        self.are_exact = test.name == "oracle"
        self._cache, self._index_of = Cache(run, test, alpha, max_tests), run.trace.index_of
        self._sepset_at = np.full((len(run.names),) * 2, -1, np.int32)

    def largest_set(self, max_order: int | None) -> int:
        """How large a subset to try: what the user asks, or else 3, or any size for an oracle, which never tires."""
        if max_order is not None:
            return max_order
        return len(self.run.names) if self.are_exact else USUAL_ORDER

    def ask(self, questions: Iterable[tuple[str, str, Iterable[str]]]) -> list[Answer]:
        """Test each (x, y, given), in batches."""
        waiting, answers = iter(questions), list[Answer]()
        while asked := [(x, y, *sorted(given)) for x, y, given in islice(waiting, LARGEST_BATCH)]:
            cache, parts, slots = self._cache, self._by_size(asked), np.empty(len(asked), np.intp)
            for at, part in parts:
                slots[at] = cache.look_up(part)
            first, is_new = cache.first_seen(slots), np.zeros(len(asked), bool)
            is_new[first], events = True, np.empty((len(asked), WIDTH), np.int32)
            for at, part in parts:
                new = is_new[at]
                events[at[new]] = cache.rows(slots[at[new]], part.compress(new, axis=1))
            self.run.record_rows(events[first])
            answers += cache.answers(slots, (question[2:] for question in asked))
        return answers

    def expect(self, questions: Iterable[tuple[str, str, Iterable[str]]]) -> None:
        """Work out in one batch some questions that are likely to be asked one by one. It changes only the speed."""
        asked = [(x, y, *sorted(given)) for x, y, given in islice(questions, self.test.ahead - 1)]
        for _, part in self._by_size(asked):
            self._cache.look_up(part)

    def expect_pairs(self) -> None:
        """`expect` the test of every pair, given nothing."""
        pairs = all_pairs(len(self.run.names))
        for block in blocks(pairs.shape[1], LARGEST_BATCH) if self.test.ahead > 1 else ():
            self._cache.look_up(pairs[:, block])

    def each(self, x: str, others: Sequence[str], given: Iterable[str] = ()) -> dict[str, Answer]:
        """Test x against each of the others, given one set."""
        cache, given = self._cache, tuple(sorted(given))
        slots = cache.look_up(questions := self._crossed(x, others, [given]))
        self.run.record_rows(cache.consult(slots, questions)[1])
        return dict(zip(others, cache.answers(slots, repeat(given))))

    def weakest(self, x: str, y: str, sets: Iterable[Given], upcoming: Sequence[str] = ()) -> Answer | None:
        """Test x against y given each set in turn. Returns the first test that separates them, or else the weakest.

        It returns None if there is no set. `upcoming` names columns that may be asked about with the same sets,
        which changes nothing but the speed.
        """
        cache, forms, answers = self._cache, self._cache.forms().tolist(), []
        for _, alike in groupby(sets, len):
            while stretch := list(islice(alike, self.test.ahead)):
                for place, given in enumerate(stretch):
                    if (slot := cache.slot(x, y, given)) is None:
                        slot = self._compute_ahead(x, y, upcoming, stretch[place:])
                    answer = Answer(cache, slot, given, verdict := cache.verdict.item(slot))
                    if answer.step == UNSEEN:
                        cache.step[slot] = len(cache.trace)
                        self.run.record_form(forms[verdict], x, y, sorted(given), (), cache.numbers[slot].tolist())
                    else:
                        cache.trace.work["cached"] += 1
                    if answer.independent:
                        return answer
                    answers.append(answer)
        return min(answers, key=lambda answer: (not answer.dependent, answer.strength), default=None)

    def until_independent(self, pools: Pools, size: int) -> Iterator[Batch]:
        """Test each pair given its sets of this size, until one separates it. A batch is recorded after its turn."""
        subsets = Subsets(pools, self._index_of)
        for block, tests in search(self._cache, subsets, subsets.count(size), early_exit=True):
            yield (batch := Batch(self._cache, subsets.ends[:, block], tests._replace(owner=tests.owner - block.start)))
            batch.record()
            x, y = batch.tests.questions[:2].take(batch.separating, axis=1)
            self._sepset_at[x, y] = self._sepset_at[y, x] = self._cache.step[batch.tests.slots[batch.separating]]

    def separate(self, pools: Pools, size: int) -> list[Pair]:
        """Remove the edge of each pair that one of its sets of this size separates. Returns the dependent pairs.

        A pair whose tests were all undecided is left as it is, and is not returned: larger sets would be thinner still.
        """
        dependent = []
        for batch in self.until_independent(pools, size):
            batch.remove(batch.independent, SEPARATED)
            dependent += batch.pairs(batch.dependent)
        return dependent

    def separated(self, x: str, y: str) -> bool:
        """Whether a search of the pair's pools has separated it."""
        return self._sepset_at.item(self._index_of[x], self._index_of[y]) >= 0

    def sepset(self, x: str, y: str) -> Event | None:
        """The latest test with which such a search separated the pair. Its `nodes` are the separating set."""
        step = self._sepset_at.item(self._index_of[x], self._index_of[y])
        return self.run.trace.event(step) if step >= 0 else None

    def votes(self, triples: Sequence[Triple], pools: Mapping[str, Sequence[str]], max_size: int | None) -> list[Vote]:
        """For each (x, z, y), test x against y given every subset of the pool of either, and count where z is."""
        if not triples:
            return []
        place_of = {ends: place for place, ends in enumerate(sorted({(x, y) for x, _, y in triples}))}
        owner, steps, members = self._all_sepsets(Subsets(Around(pools, list(place_of)), self._index_of), max_size)
        pairs = np.array([place_of[x, y] for x, _, y in triples], np.intp)
        middles, starts = np.array([self._index_of[z] for _, z, _ in triples]), owner.searchsorted(pairs)
        triple, rank = spread(owner.searchsorted(pairs, side="right") - starts)
        at = starts[triple] + rank
        sides = 2 * triple + (members.take(at, axis=1) == middles[triple]).any(axis=0)
        counts, first = np.bincount(sides, minlength=2 * len(triples)), np.full(2 * len(triples), UNSEEN, np.int32)
        np.minimum.at(first, sides, steps[at])
        return list(map(Vote, *counts.reshape(-1, 2).T.tolist(), *first.reshape(-1, 2).T.tolist()))

    def _all_sepsets(self, subsets: Subsets, max_size: int | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each set that separates a pair, pair by pair: whose it is, its step, and a column of its members."""
        cache, found, still_open = self._cache, [], np.ones(subsets.ends.shape[1], bool)
        for size in range(len(self.run.names) if max_size is None else max_size + 1):
            if not np.count_nonzero(counts := subsets.count(size) * still_open):
                break
            still_open[:] = False
            for _, tests in search(cache, subsets, counts, early_exit=False):
                self.run.record_rows(cache.consult(tests.slots, tests.questions)[1])
                verdicts = cache.verdict.take(tests.slots)
                still_open[tests.owner[verdicts != UNDECIDED]] = True
                found.append(tests.take((verdicts >= INDEPENDENT).nonzero()[0]))
        owners, slots, sets = zip(*found)
        owner, steps = np.concatenate(owners), cache.step[np.concatenate(slots)]
        members, start = np.full((len(sets[-1]) - 2, len(owner)), -1, np.int16), 0
        for part in sets:
            members[: len(part) - 2, start : start + part.shape[1]] = part[2:]
            start += part.shape[1]
        _, once = np.unique((owner.astype(np.int64) << 32) + steps, return_index=True)  # a set may be in both pools
        return owner[once], steps[once], members.take(once, axis=1)

    def _numbered(self, rows: Sequence[Sequence[str]]) -> np.ndarray:
        """A column of numbers for each row of names."""
        numbers = np.fromiter(map(self._index_of.__getitem__, chain.from_iterable(rows)), np.intp)
        return numbers.reshape(len(rows), len(rows[0])).T

    def _by_size(self, asked: Sequence[Sequence[str]]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Questions of one size together: their positions, and their columns."""
        sizes = groups(np.fromiter(map(len, asked), np.intp, len(asked)))
        return [(at, self._numbered([asked[place] for place in at.tolist()])) for at in sizes]

    def _crossed(self, x: str, others: Sequence[str], sets: Sequence[Given]) -> np.ndarray:
        """The question (x, other, *given) for each set and each of the others."""
        questions = np.empty((2 + len(sets[0]), len(sets), len(others)), np.intp)
        questions[0], questions[1] = self._index_of[x], self._numbered([others]).T
        questions[2:] = self._numbered(list(map(sorted, sets)))[:, :, None]
        return questions.reshape(len(questions), -1)

    def _compute_ahead(self, x: str, y: str, upcoming: Sequence[str], sets: Sequence[Given]) -> int:
        """The slot of y's test given the first set. A call costs little more for answering the likely next ones."""
        held = {y}.union(*sets)
        others = [y, *islice((name for name in upcoming if name not in held), self.test.ahead // len(sets))]
        return self._cache.look_up(self._crossed(x, others, sets)).item(0)
