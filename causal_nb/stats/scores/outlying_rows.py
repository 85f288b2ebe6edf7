"""Rows that are far out in every column at once, which one column's noise cannot account for."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from causal_nb.stats.regression.basis import RIDGE
from causal_nb.stats.samples import standardise
from causal_nb.table import Column, Table

FREEDOMS = np.geomspace(1, 64, 13)
FEWEST_COLUMNS = 4  # fewer say too little about a row's scale


class Student(NamedTuple):
    """A multivariate t distribution: a Gaussian whose rows each have a scale of their own."""

    gain: float  # in log likelihood, over the Gaussian
    evened: np.ndarray  # [column, row], with each row's scale divided out


def fit_student(values: np.ndarray) -> Student:
    """A few rounds of EM on standardised values, given as [column, row]."""
    (columns, rows), likelihoods = values.shape, list[float]()
    weights = np.ones(rows)
    for _ in range(6):
        centred = values - (values @ weights / weights.sum())[:, None]
        factor = np.linalg.cholesky(centred * weights @ centred.T / weights.sum() + RIDGE * np.eye(columns))
        distances, volume = ((np.linalg.inv(factor) @ centred) ** 2).sum(axis=0), np.log(factor.diagonal()).sum()
        likelihoods = likelihoods or [-rows * (volume + columns / 2 * (1 + np.log(2)))]
        each = gammaln((FREEDOMS + columns) / 2) - gammaln(FREEDOMS / 2) - columns / 2 * np.log(FREEDOMS) - volume
        each = rows * each - (FREEDOMS + columns) / 2 * [np.log1p(distances / freedom).sum() for freedom in FREEDOMS]
        likelihoods.append(each.max())
        weights = (FREEDOMS[each.argmax()] + columns) / (FREEDOMS[each.argmax()] + distances)
        if each.argmax() == len(FREEDOMS) - 1:
            break
    return Student(float(likelihoods[-1] - likelihoods[0]), centred * np.sqrt(weights))


def row_scale_gain(columns: list[Column]) -> float:
    """What a scale for each row adds to a Gaussian's log likelihood. 0 unless all are numbers, complete and long."""
    suited = all(column.complete and not column.categorical for column in columns)
    if not (suited and FEWEST_COLUMNS <= len(columns) <= len(columns[0].values) / 10):
        return 0.0
    return fit_student(np.array([standardise(column.values) for column in columns])).gain


def evened_rows(table: Table) -> Table:
    evened = fit_student(np.array([standardise(column.values) for column in table.columns.values()])).evened
    return Table(dict(zip(table.names, map(Column, evened))))
