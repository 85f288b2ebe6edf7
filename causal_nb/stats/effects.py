"""How strong an edge is, and whether the effect rises or falls with the cause."""

from collections.abc import Sequence

import numpy as np

from causal_nb.stats.arrays import groups
from causal_nb.stats.independence.prediction import Prediction
from causal_nb.stats.regression.complete_cases import complete_case_gram
from causal_nb.table import Column, Table
from causal_nb.table.cells import TRUTHS


def as_amounts(column: Column) -> Column:
    """Levels that are numbers as those numbers; others that have an order, or say yes and no, as their places."""
    if column.numeric:
        return Column(column.numbers())
    places = range(len(column.levels)) if column.ordered else [TRUTHS.get(level.lower()) for level in column.levels]
    return column if None in places else Column(np.array([*places, np.nan])[column.values])


def effects(table: Table, questions: Sequence[tuple[str, str, Sequence[str]]]) -> tuple[np.ndarray, np.ndarray]:
    """The strength and sign of each (cause, effect, given).

    Strength is √(1 − exp(−2 I)) for the conditional mutual information I, less its small-sample bias: the size of
    the partial correlation where effects are linear. A sign needs two ordered ends, and a trend that carries at
    least half of the squared strength.
    """
    strength, sign = np.full((2, len(questions)), np.nan)
    if not table.rows:
        return strength, sign
    index = {name: place for place, name in enumerate(table.names)}
    amounts = Table({name: as_amounts(column) for name, column in table.columns.items()})
    ordered = np.array([not column.categorical for column in amounts.columns.values()])
    rows = [[index[x], index[y], *sorted(index[name] for name in given)] for x, y, given in questions]
    test, trend = Prediction(table, table.names), complete_case_gram(amounts)
    for at in groups(np.array([len(row) for row in rows])):
        columns = np.array([rows[place] for place in at])
        answers = test.directed(columns[:, 0], columns[:, 1], columns[:, 2:])
        information = np.maximum(answers.statistic - answers.df, 0) / (2 * np.maximum(answers.rows, 1))
        strength[at] = np.sqrt(-np.expm1(-2 * information))
        if (signed := ordered[columns[:, :2]].all(axis=1)).any():
            picked, size = columns[signed], strength[at[signed]]
            r = trend.correlations(picked[:, 0], picked[:, 1], picked[:, 2:])
            sign[at[signed]] = np.where((2 * r**2 >= size**2) & (size > 0), np.sign(r), np.nan)
    return strength, sign
