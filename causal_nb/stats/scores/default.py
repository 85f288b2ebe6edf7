"""The default method's score: each column is a sum of effects of its parents plus noise, or a table by their levels."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from math import isnan, log
from typing import NamedTuple

import numpy as np

from causal_nb.stats.scores.basis_ratio import BasisRatio
from causal_nb.stats.scores.categorical import Dirichlet
from causal_nb.stats.scores.filling import Filling
from causal_nb.stats.scores.gaussian import GramScore
from causal_nb.stats.scores.logistic import MOST_WEIGHTS, evidence_of_sum, small_enough
from causal_nb.stats.scores.pairs import Pairs
from causal_nb.stats.scores.readings import used_levels
from causal_nb.stats.scores.shapes import Curved, Shapes
from causal_nb.table import Table
from causal_nb.thresholds import CLEAR_GAP, CLOSE_CALL


class Models(NamedTuple):
    """How each column is modelled. The first search has only the curves that a line would miss."""

    raw: np.ndarray  # taken on its own scale, and not by rank
    shaped: np.ndarray  # its noise may have any shape
    spread: np.ndarray  # and a spread that varies with its parents
    tabled: np.ndarray  # it has a table of probabilities by its categorical parents
    curved: np.ndarray  # [child, parent]


class Tables:
    """The Dirichlet score of the categorical columns, under their numbers in the whole table."""

    def __init__(self, pairs: Pairs, seed: int):
        features = pairs.features
        self.place, labelled = features.labelled.cumsum() - 1, np.flatnonzero(features.labelled).tolist()
        self.table = Table({features.table.names[at]: used_levels(features.readings[at].values) for at in labelled})
        self.cost = max(pairs.price - log(features.rows) / 2, 0)  # its priors already charge for the parameters
        self.filling = None if self.table.complete else Filling(self.table, seed)

    def draw(self, parents: Mapping[str, Sequence[str]]) -> None:
        """Score from now on with the missing labels drawn under this graph."""
        self.dirichlet = Dirichlet(self.filling.draw(parents) if self.filling else self.table, self.cost)
        self._known: dict[tuple[int, tuple[int, ...]], float] = {}
        self._grown: dict[tuple[int, tuple[int, ...]], np.ndarray] = {}  # by extra parent; NaN if not yet counted

    def score(self, child: int, labels: tuple[int, ...]) -> float:
        if (found := self._known.get((child, labels))) is None:
            found = self._known[child, labels] = self._from_fewer(child, labels)
        return found

    def _from_fewer(self, child: int, labels: tuple[int, ...]) -> float:
        """Most sets were already counted, as a smaller one with one more parent."""
        for label in labels:
            grown = self._grown.get((child, without(labels, label)))
            if grown is not None and not isnan(grown.item(label)):
                return grown.item(label)
        return self.dirichlet(self.place.item(child), [self._placed(labels)]).item()

    def _placed(self, labels: Sequence[int]) -> tuple[int, ...]:
        return tuple(map(self.place.item, labels))

    def gain(self, child: int, labels: tuple[int, ...]) -> float:
        return self.score(child, labels) - self.score(child, ())

    def grown(self, child: int, labels: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        """What each of `extras` adds, as one more parent."""
        if (scores := self._grown.get((child, labels))) is None:
            scores = self._grown[child, labels] = np.full(len(self.place), np.nan)
        if len(new := extras[np.isnan(scores.take(extras))]):
            scores[new] = self.dirichlet.grown(self.place.item(child), self._placed(labels), self.place.take(new))
        return scores.take(extras) - self.score(child, labels)

    def likelihood_ratios(
        self, child: int, labels: tuple[int, ...], extras: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        places = self.place.item(child), self._placed(labels), self.place.take(extras)
        return self.dirichlet.likelihood_ratios(*places, gains)

    def can_sum(self, child: int, labels: Sequence[int]) -> bool:
        return small_enough(self.dirichlet.tally, self.place.item(child), self._placed(labels))

    def gain_of_sum(self, child: int, labels: tuple[int, ...]) -> float:
        """As `gain`, if the parents' effects add up on the log odds."""
        evidence = evidence_of_sum(self.dirichlet.tally, self.place.item(child), self._placed(labels))
        return evidence - self.cost * len(labels) - self.score(child, ())


class DefaultScore(GramScore):
    """Parents are picked by a Gaussian likelihood or by counts, which is fast. `shape` adds what those miss."""

    name = "default"
    says = "Each column is taken by rank, as a sum of the effects of its parents plus noise."

    def __init__(self, pairs: Pairs, models: Models | None = None, tables: Tables | None = None):
        features, none = pairs.features, np.zeros(pairs.features.count, bool)
        self.pairs, self.models = pairs, models or Models(none, none, none, none, pairs.curved)
        raw, shaped, _, tabled, curved = self.models
        self.labelled, self.tables, self.shapes = features.labelled, tables, Shapes(features, raw)
        gram = features.gram(raw, np.logical_or.reduce(curved))
        # An edge that was fitted on the sample must pay as it would there.
        sampled = shaped | curved.any(axis=1)
        self.dearer = pairs.surcharge * np.where(sampled | sampled[:, None], features.rows / len(features.sample), 1)
        costs = np.where(curved, pairs.curve_cost, pairs.line_cost) * self.dearer
        super().__init__(features.table, gram, np.where(curved, gram.widths, gram.linear), costs)
        # Below this gain a gap is clear. Counts need no allowance, and their own odds say when they favour a gap.
        self.clear_gap = np.full(costs.shape, (CLEAR_GAP - 1) * pairs.price)
        self._counted = np.outer(tabled, self.labelled) & (features.shared > 0) & ~np.eye(len(costs), dtype=bool)
        if tables:
            self.dearer[self._counted], self.clear_gap[self._counted] = 1, -tables.cost
        self._only_labels = bool(self.labelled.all())
        self.shape, self._numbers = cache(self._shape), ~self.labelled
        # Each coefficient uses up a row, and the next gains that much more by chance.
        self.surcharge *= self.rows / np.maximum(self.rows - 2 - np.arange(len(self.surcharge)) / 2, 1)

    @cached_property
    def test(self) -> BasisRatio | None:
        """One that sees what this score sees. Where all columns have tables, the usual test of counts does."""
        return None if self.models.tabled.all() else BasisRatio(self.pairs, self.gram, self.models.curved)

    def _labels(self, parents: Sequence[int]) -> tuple[int, ...]:
        return tuple(filter(self.labelled.item, parents))

    def _curved(self, child: int, parents: Sequence[int]) -> Curved:
        return {parent: self.models.curved.item(child, parent) for parent in parents}

    def of(self, child: int, parents: tuple[int, ...]) -> float:
        """A column with a table has that by its labels, and what the numbers add to a regression on those."""
        if not (self.tables and self.models.tabled.item(child)):
            return super().of(child, parents)
        score = self.tables.gain(child, labels := self._labels(parents))
        if labels == parents:
            return score
        return score + whole - super().of(child, labels) if (whole := super().of(child, parents)) > -np.inf else whole

    def grown(self, child: int, parents: tuple[int, ...], extras: np.ndarray) -> np.ndarray:
        if not self.models.tabled[child]:
            return super().grown(child, parents, extras)
        score, gains = self.toggles(child, parents, self.countable(child, extras))
        return score + gains[extras]

    def countable(self, child: int, columns: np.ndarray) -> np.ndarray:
        """Those of the columns by which the child's table could be split."""
        return columns[self._counted[child].take(columns)]

    def toggles(self, child: int, parents: tuple[int, ...], pool: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        """Counts are slow, so a column with a table weighs only the labels in its `pool`, which are `countable`."""
        if not (self.tables and self.models.tabled.item(child)):
            return super().toggles(child, parents)
        labels, gains = self._labels(parents), np.full(len(self.labelled), -np.inf)
        if not self._only_labels:
            np.copyto(gains, super().toggles(child, parents)[1], where=self._numbers)
        score, own = self.of(child, parents), self.tables.score(child, labels)
        if score > -np.inf:
            if pool is not None:
                gains[pool] = self.tables.grown(child, labels, pool)
            for label in labels:
                gains[label] = self.tables.score(child, without(labels, label)) - own
        return score, gains

    def likelihood_ratios(
        self, child: int, parents: tuple[int, ...], extras: np.ndarray, gains: np.ndarray
    ) -> np.ndarray:
        found = super().likelihood_ratios(child, parents, extras, gains)
        if self.tables and len(at := self._counted[child].take(extras).nonzero()[0]):
            found[at] = self.tables.likelihood_ratios(child, self._labels(parents), extras[at], gains[at])
        return found

    def _shape(self, child: int, parents: tuple[int, ...], careful: bool = False) -> float:
        """What the family's real likelihood has beyond its score. It ranks orders, but does not pick parents."""
        _, shaped, spread, tabled, _ = self.models
        if shaped.item(child):
            coefficients = None if careful else self.gram.coefficients(child, parents, self.widths[child])
            return self.shapes.of_number(child, self._curved(child, parents), spread.item(child), coefficients)
        if self.labelled.item(child) and any(map((self._numbers if tabled.item(child) else shaped).item, parents)):
            return self.shapes.of_category(child, self._curved(child, parents))
        return 0.0

    def margins(self, child: int, parents: tuple[int, ...]) -> dict[int, float]:
        """What each parent adds by the real likelihood, where the one that picked it may have flattered it."""
        sets = [parents, *(without(parents, parent) for parent in parents)]
        scores, targets = self(child, sets), self.gram.linear.item(child)
        if self.models.shaped[child]:
            rough = scores + [self.shape(child, each) for each in sets]
            bar = CLOSE_CALL * self.rows + 3 * self.pairs.price
            real = cache(lambda at: scores.item(at) + self.shape(child, sets[at], careful=True))
            return {x: real(0) - real(at) for at, x in enumerate(parents, 1) if rough[0] - rough[at] < bar}
        summed = self.pairs.features.readings[child].scores.categorical and not self.models.tabled[child]
        if not summed or targets * self.widths[child, parents].sum() > MOST_WEIGHTS:
            return {}
        # Least squares errs by a small share of a category's whole gain, so only a weak parent can owe it its place.
        weak = [x for x, rest in zip(parents, scores[1:]) if scores[0] - rest < rest**2 / self.rows]
        costs = {x: self.costs.item(child, x) * 0.75 for x in weak}
        return self.shapes.logistic_margins(child, self._curved(child, parents), costs) if weak else {}


def without(parents: tuple[int, ...], parent: int) -> tuple[int, ...]:
    return parents[: (at := parents.index(parent))] + parents[at + 1 :]
