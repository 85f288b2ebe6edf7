"""The default method's score, by name: families for the order search, and the choice of each column's model."""

from collections.abc import Container, Iterable, Mapping
from functools import cache, cached_property
from itertools import chain
from math import exp, inf

import numpy as np

from causal_nb.events import Kind, Reason, listing
from causal_nb.run.run import Run
from causal_nb.run.scores import TIE, Parents, Scores, require_rows
from causal_nb.stats.scores.default import DefaultScore, Tables
from causal_nb.stats.scores.features import Features
from causal_nb.stats.scores.pairs import Pairs
from causal_nb.stats.scores.selection import Selection
from causal_nb.thresholds import FEW_GAPS, FEW_ROWS, MOSTLY_SMOOTH, TIES_PRIOR

FEW = Reason(
    "notice",
    "With {rows} rows, only a correlation above about {least} can show as an edge, so a missing edge says little.",
)
MODELS = {  # each with its words for the summary, and for the step that names its columns
    "rank": (
        "by rank (only the order of the values counts)",
        "Take {nodes} by rank, so that neither unit nor skew matters.",
    ),
    "gaussian": ("as measured, with Gaussian (bell-shaped) noise", "Take {nodes} as measured, with Gaussian noise."),
    "shaped": ("as measured, with noise of any shape", "Take {nodes} as measured, with noise of any shape."),
    "sum": ("as categories, with effects that add up", "Let the effects of parents add up in {nodes}."),
    "table": ("as categories, whose causes may interact", "Give {nodes} a table of probabilities by the parents."),
}
EVENED = Reason("notice", "Some rows are far out in all of {nodes} at once, so each was divided by a scale of its own.")
CURVES = Reason("model", "Let some effects on {nodes} be curves: those fit clearly better than lines.", aside=True)


class Family:
    """A node with one set of parents. Toggling one of the `better` nodes, best first, may raise its `score`."""

    def __init__(self, model: "Model", child: str, parents: Parents):
        self.model, self.child, self.parents, self.numbered = model, child, parents, model.numbered(parents)
        self.score, self.better = model.toggles(child, self.numbered, model.pools.get(child))
        self._toggled: dict[str, Family] = {}

    def toggled(self, node: str) -> "Family":
        """The family that has this parent if this one lacks it, and the reverse."""
        if (found := self._toggled.get(node)) is None:
            found = self._toggled[node] = self.model.family(self.child, self.parents ^ {node})
        return found

    def climb(self, allowed: Container[str]) -> "Family":
        """From here, add or drop the best of the `allowed` nodes until none gains."""
        for node in self.better:
            if node in allowed and (step := self.toggled(node)).score > self.score + TIE:
                return step.climb(allowed)
        return self

    @cached_property
    def worth(self) -> float:
        """What it counts for in a choice of order: its score, what its real noise adds, and any prior of its arrows."""
        model, at = self.model, self.model.index_of[self.child]
        worth = max(self.score, -1e9) + model.score.shape(at, self.numbered)
        return worth - sum(map(model.against[at].item, self.numbered)) if model.by_ties else worth


class Model(Scores):
    """The default score under one choice of each column's model."""

    score: DefaultScore

    def __init__(self, run: Run, score: DefaultScore):
        super().__init__(run, score)
        self.price, self.work = score.pairs.price, 0
        self._families: dict[str, dict[Parents, Family]] = {node: {} for node in run.names}
        self.ties = dict(zip(run.names, score.pairs.ties.tolist()))  # how closely each is tied to all the others
        self.counts, self.by_ties = bool(score.models.tabled.any()), False
        self.pools: dict[str, np.ndarray] = {}
        self._names = np.array(run.names, object)
        self.barred, self._outsiders = cache(self._may_not_toggle), cache(self._best_of_all)

    @staticmethod
    def by_rank(run: Run, penalty: float) -> "Model":
        """The model of the first search."""
        require_rows(run)
        pairs = Pairs(Features(run.table), penalty)
        note_odd_cells(run, pairs.features)
        if (least := (1 - exp(-2 * pairs.price / max(run.table.rows - 2.5, 1))) ** 0.5) > FEW_ROWS:
            run.record(Kind.NOTE, FEW, rows=run.table.rows, least=round(least, 2))
        return Model(run, DefaultScore(pairs))

    def family(self, child: str, parents: Parents) -> Family:
        known = self._families[child]
        return known.get(parents) or known.setdefault(parents, Family(self, child, parents))

    def offer(self, child: str, candidates: Iterable[str]) -> None:
        """Counts are slow, so the families of a column with a table weigh only its candidates."""
        if self.score.models.tabled.item(at := self.index_of[child]):
            self.pools[child], self._families[child] = self.score.countable(at, np.array(self.numbered(candidates))), {}

    def toggles(self, child: str, parents: tuple[int, ...], pool: np.ndarray | None) -> tuple[float, dict[str, None]]:
        self.run.tick()
        self.work += 1 if pool is None else 2
        score, gains = self.score.toggles(self.index_of[child], parents, pool)
        gains[self.barred(child)] = -inf
        better = (gains > TIE).nonzero()[0]
        if len(better) > 1:
            better = better.take(np.rint(gains.take(better) * -1e3).argsort(0, "stable"))
        return score, dict.fromkeys(self._names.take(better).tolist())

    def _best_of_all(self, child: str, parents: tuple[int, ...]) -> Iterable[str]:
        return self.toggles(child, parents, self.score.countable(self.index_of[child], np.arange(len(self._names))))[1]

    def outsiders(self, family: Family) -> Iterable[str]:
        """Its `better` nodes, from among all."""
        return self._outsiders(family.child, family.numbered) if family.child in self.pools else family.better

    def _may_not_toggle(self, child: str) -> np.ndarray:
        knowledge = self.run.knowledge
        forbidden = [node for node in self.run.names if not knowledge.allows(node, child)] if knowledge else []
        return np.array(self.numbered([child, *forbidden, *self.required[child]]))

    def earlier(self) -> dict[str, set[str]]:
        """For the nodes that have any, those which the knowledge puts before them in every order."""
        knowledge, names = self.run.knowledge, set(self.run.names)
        found, first = {}, set(knowledge.exogenous)
        before = [first.union(*knowledge.tiers[:place]) for place in range(len(knowledge.tiers))]
        for node in names - first:
            if some := (before[knowledge.tier_of[node]] if node in knowledge.tier_of else first) | self.required[node]:
                found[node] = some
        return found

    def first_order(self) -> list[str]:
        return [self.run.names[at] for at in self.score.pairs.first_order()]

    def chosen(self, parents: Mapping[str, Parents]) -> "Model":
        """Each column's own model, in the light of this graph. It is this very one if nothing needs to change."""
        first, names, tables = self.score, self.run.names, None
        numbered = [self.numbered(parents[node]) for node in names]
        exogenous = np.array([node in self.run.knowledge.exogenous for node in names])
        selection = Selection(first, numbered, exogenous)
        if (scaled := selection.sharing_a_scale()).any():
            self.run.record(Kind.NOTE, EVENED, nodes=np.array(names, object)[scaled].tolist())
            first = DefaultScore(Pairs(first.pairs.features.evened(scaled), first.pairs.penalty))
            selection = Selection(first, numbered, exogenous)
        if first.labelled.sum() > 1:
            tables = Tables(first.pairs, self.run.seed)
            tables.draw({child: self._labels(child, parents[child])[:2] for child in names})
        models = selection.models(tables)
        same = first is self.score and all(map(np.array_equal, models, first.models))
        return self if same else Model(self.run, DefaultScore(first.pairs, models, tables))

    def redrawn(self, parents: Mapping[str, Parents]) -> "Model | None":
        """This model with its missing labels drawn again under this graph; None if its tables have hardly any."""
        pairs, models, tables = self.score.pairs, self.score.models, self.score.tables
        if not (tables and (pairs.features.shared.diagonal() < 1 - FEW_GAPS)[models.tabled].any()):
            return None
        kept = {node: None if models.tabled[at] else 2 for node, at in self.index_of.items()}
        tables.draw({child: self._labels(child, parents[child])[: kept[child]] for child in kept})
        found = Model(self.run, DefaultScore(pairs, models, tables))
        found.by_ties = self.by_ties
        return found

    def _labels(self, child: str, parents: Parents) -> list[str]:
        """The categorical ones, strongest first."""
        gain = self.score.pairs.gain[self.index_of[child]]
        return sorted((x for x in parents if self.run.table[x].categorical), key=lambda x: (-gain[self.index_of[x]], x))

    def describe(self) -> None:
        """Record each column's model."""
        (raw, shaped, _, tabled, curved), names = self.score.models, np.array(self.run.names, object)
        nominal = np.array([reading.scores.categorical for reading in self.score.pairs.features.readings])
        kinds, parts = np.select([tabled, nominal, shaped, raw], ["table", "sum", "shaped", "gaussian"], "rank"), []
        for kind, (summary, says) in MODELS.items():
            if columns := names[kinds == kind].tolist():
                self.run.record(Kind.NOTE, Reason("model", says, aside=True), nodes=columns)
                parts.append(f"{len(columns)} {summary}")
        says = f"How the columns were modelled: {'; '.join(parts)}."
        if bent := names[curved.any(axis=1)].tolist():
            self.run.record(Kind.NOTE, CURVES, nodes=bent)
            says += f" Curved effects were allowed in {len(bent)} of them."
        self.run.record(Kind.NOTE, Reason("notice", says))

    def margins(self, child: str, parents: Parents) -> dict[str, float]:
        """See `DefaultScore.margins`."""
        self.run.tick()
        found = self.score.margins(self.index_of[child], self.numbered(parents))
        return {self.run.names[at]: margin for at, margin in found.items()}

    def prefer_ties(self) -> None:
        """From now on, an arrow into the less closely tied of two columns counts against an order."""
        self.by_ties = True
        for family in chain.from_iterable(map(dict.values, self._families.values())):
            vars(family).pop("worth", None)

    @cached_property
    def against(self) -> np.ndarray:
        """[child, parent]: what that arrow counts against an order, once ties are preferred."""
        ties = self.score.pairs.ties
        return self.price * (ties - ties[:, None]).clip(0, TIES_PRIOR)

    @property
    def can_be_true(self) -> bool:
        """Whether the models can be true. Ranks of tied values, and labels among numbers, only come near."""
        return bool(self.score.pairs.features.smooth.mean() >= MOSTLY_SMOOTH or self.score.labelled.all())

    def curves_of(self, child: str) -> list[str]:
        """The columns that tell about this one through a curve."""
        return [self.run.names[at] for at in np.flatnonzero(self.score.models.curved[self.index_of[child]]).tolist()]


def note_odd_cells(run: Run, features: Features) -> None:
    odd = {name: each.odd for name, each in zip(run.names, features.readings) if not each.values.categorical}
    if columns := [name for name, cells in odd.items() if cells.any()]:
        rows = np.flatnonzero(np.logical_or.reduce([odd[name] for name in columns])).tolist()
        places = listing([*map(run.table.place, rows[:6]), *[""] * len(rows[6:])], 6)
        says = f"Numbers that lie far beyond the rest of {{nodes}} were taken as missing, in {places}. Check them."
        run.record(Kind.NOTE, Reason("notice", says), nodes=columns)
