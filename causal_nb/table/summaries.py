"""Tables whose rows are not cases: counts of cases, and matrices of correlations."""

import re
from collections.abc import Container, Iterator, Mapping
from math import comb, prod

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.table.model import Column
from causal_nb.table.redundancy import copied_rows

COUNT_NAME = re.compile(r"n|nn|counts?|freq|frequency|size|cases|(n|num|number)[_ .](of[_ .])?(rows|cases|obs)", re.I)
MATRIX = (
    "This is a {} matrix, not a table of cases. The methods need the rows that it was worked out from: "
    "pass those, with one row per observation."
)


def refuse_a_matrix(frame: pd.DataFrame) -> None:
    """A square of numbers that is symmetric, or has one half empty, and in which no correlation would pass 1."""
    if len(frame) < 2 or frame.shape[1] - len(frame) not in (0, 1):
        return
    square = frame.iloc[:, -len(frame) :]
    if any(dtype.kind not in "iuf" for dtype in square.dtypes):
        return
    square = square.to_numpy(float, na_value=np.nan)
    whole, variances = np.where(np.isnan(square), square.T, square), square.diagonal()
    if np.isfinite(whole).all() and (variances > 0).all() and np.ptp(whole) and np.allclose(whole, whole.T, atol=0):
        spreads = np.sqrt(variances)
        if (np.abs(whole) <= 1.01 * np.outer(spreads, spreads)).all():
            raise DataError(MATRIX.format("correlation" if np.allclose(variances, 1) else "covariance"))


def count_notes(columns: Mapping[str, Column], declared: Container[str]) -> Iterator[str]:
    """Refuse a column that is named as a count and behaves as one. Under another name, it may be an outcome."""
    measured = [name for name, column in columns.items() if not column.categorical]
    for name in sorted(columns) if len(measured) < 2 else ():
        named = bool(COUNT_NAME.fullmatch(name))
        if name in declared or not (name in measured or (named and not measured and columns[name].numeric)):
            continue
        others, counts = [column for other, column in columns.items() if other != name], columns[name].numbers()
        # Were the rows cases, about this many pairs of them would have the same labels.
        twins = comb(len(counts), 2) * prod(np.sum((column.counts / len(counts)) ** 2) for column in others)
        if twins < (1 if named else 3) or not others or not are_counts(counts).all():
            continue
        if not copied_rows(others):
            problem = f"No two rows have the same labels, so {name!r} may count the cases that each row stands for."
            remedy = f"If it does, pass counts={name!r} (--counts)"
            if named:
                raise DataError(
                    problem,
                    f"{remedy}. If it is a measurement, declare it with continuous= (--continuous).",
                    {"It counts cases": {"counts": name}, "It is a measurement": {"continuous": [name]}},
                )
            yield f"{problem} {remedy}."


def are_counts(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values) & (values >= 0) & (np.floor(values) == values)
