"""From the tables that Python programs hold to one DataFrame, and from that to names, rows and cells."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.table.columns import Cells
from causal_nb.table.limits import refuse_if_too_large
from causal_nb.table.notes import some


def as_frame(source: object) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, pd.Series) and source.index.nlevels > 1:  # as value_counts gives
        return source.reset_index(name=source.name or "count", allow_duplicates=True)
    if hasattr(source, "get_columns"):  # polars, whose own conversion needs pyarrow
        return pd.DataFrame({cells.name: _from_polars(cells) for cells in source.get_columns()})
    if hasattr(source, "to_pandas"):
        return pd.DataFrame(source.to_pandas())
    expected = "Pass a DataFrame, a 2-D array, a dict of equally long columns or the path of a file."
    if not isinstance(source, np.ndarray | Mapping | list | tuple | pd.Series):
        raise DataError(f"A {type(source).__name__} is not a table. {expected}")
    if isinstance(source, np.ndarray) and source.ndim == 2:
        refuse_if_too_large(*source.shape)
    try:
        frame = pd.DataFrame(source, copy=False)
    except (ValueError, TypeError) as error:
        raise DataError(f"This is not a table ({error}). {expected}") from None
    if isinstance(frame.columns, pd.RangeIndex) and not isinstance(source, Mapping):
        frame.columns = [f"x{place}" for place in frame.columns]
    return frame


def _from_polars(cells: Any) -> Cells:
    if str(cells.dtype).startswith("Enum"):
        return pd.Categorical(cells.to_list(), cells.dtype.categories.to_list(), ordered=True)
    return np.fromiter(cells.to_list(), object) if cells.dtype.is_nested() else cells.to_numpy()


def row_places(index: pd.Index, from_file: bool) -> tuple[np.ndarray, str]:
    """Each row's number, and the word for it. An index of text may hold people's names, so it is not quoted."""
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "iu":
        return index.to_numpy(), "line" if from_file else "row"
    return np.arange(len(index)), "row position"


def column_names(given: list) -> list[str]:
    names = list(map(str, given))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(f"More than one column is named {some(repeated)}. Give each column its own name.")
    return names


def each_column(frame: pd.DataFrame) -> Iterator[Cells]:
    """Each column's cells, with floats copied. A frame of one numeric type spares making a Series per column."""
    types = set(frame.dtypes.tolist())
    if len(types) == 1 and isinstance(only := types.pop(), np.dtype) and only.kind in "iuf" and frame.size < 1e7:
        yield from np.array(frame.to_numpy().T, order="C", copy=only.kind == "f" or None)
    else:
        for _, cells in frame.items():
            yield cells.to_numpy(copy=cells.dtype.kind == "f") if isinstance(cells.dtype, np.dtype) else cells.array
