"""What the default score says about one pair of columns, on the scale of an edge's price. Grades rest on this."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np

from causal_nb.clock import ticking
from causal_nb.run.models import Family, Model
from causal_nb.thresholds import STRONG_EDGE


def gain(model: Model, parent: str, child: str, given: Iterable[str]) -> float:
    """What the parent adds to the child's score beyond the others, less its cost, on the scale of `price`.

    It is NaN where the rows are too few to tell. The knowledge has no say in it.
    """
    at, others = model.index_of[child], frozenset(given) - {parent}
    within, without = model.score.of(at, model.numbered(others | {parent})), model.score.of(at, model.numbered(others))
    return (within - without) / model.score.dearer.item(at, model.index_of[parent]) if within > -inf else np.nan


def above_clear_gap(model: Model, parent: str, child: str, given: Iterable[str]) -> float:
    """The same gain, from the level below which the two are clearly independent."""
    return gain(model, parent, child, given) - model.score.clear_gap.item(model.index_of[child], model.index_of[parent])


def borderline(model: Model, families: Sequence[Family]) -> int:
    """How many pairs are neither a strong edge nor a clear gap. The families come causes first."""
    score, places = model.score, np.array([model.index_of[family.child] for family in families])
    rank = places.argsort()
    earlier, gains = rank[:, None] > rank, np.empty((len(places),) * 2)
    for at, family in ticking(zip(places.tolist(), families)):
        earlier[at, model.barred(family.child)] = False
        pool = score.countable(at, earlier[at].nonzero()[0]) if family.child in model.pools else None
        gains[at] = score.toggles(at, family.numbered, pool)[1]
        gains[at, family.numbered] *= -1
    gains /= np.minimum(score.dearer, 1e9)
    return int(np.count_nonzero(earlier & (gains > score.clear_gap) & (gains < STRONG_EDGE * model.price)))


def determines(model: Model, x: str, y: str) -> bool:
    """Whether two categorical columns are so bound that a level of x leaves only one of y."""
    first, second = (model.score.pairs.features.readings[model.index_of[name]].values for name in (x, y))
    if not (first.categorical and second.categorical):
        return False
    cells = (first.values.astype(np.intp) * len(second.levels) + second.values)[first.present & second.present]
    levels = np.flatnonzero(np.bincount(cells)) // len(second.levels)
    return len(set(levels.tolist())) == len(levels)
