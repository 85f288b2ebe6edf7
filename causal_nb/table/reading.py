"""The one place where tables come in."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from os import PathLike

import numpy as np
import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.files import keep_safe
from causal_nb.table.columns import Cells, ColumnReader, Unusable
from causal_nb.table.files import FileReader
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large
from causal_nb.table.model import Table
from causal_nb.table.notes import column_notes, set_aside_notes, some
from causal_nb.table.redundancy import linear_relations, row_numbers
from causal_nb.threads import one_thread


@one_thread
def read_table(
    source: object,
    *,
    categorical: Iterable[str] = (),
    ordinal: Iterable[str] = (),
    continuous: Iterable[str] = (),
    ignore: Iterable[str] = (),
    header: bool | None = None,
    case_sensitive: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    only: Iterable[str] | None = None,
    keep_redundant: bool = False,
) -> Table:
    """Type and encode a DataFrame, a 2-D array, a dict of columns or a file. The source is copied, never changed.

    `categorical`, `ordinal` and `continuous` name columns whose kind is not to be inferred, and `ignore` those to
    leave out. `ordinal` may also be a dict from each name to its labels, from least to most.
    `header`, `case_sensitive`, `decimal` and `sheet` settle what a file leaves open. `only` reads just the named
    columns, and `keep_redundant` keeps row numbers, copies and exact sums.

    >>> table = read_table({"dose": [1, 2, 1, 2, 1], "mass": [3.1, 4.5, 2.2, 5.0, 3.3], "lab": ["A"] * 5})
    >>> table.names, table["dose"].kind, table.notes
    (['dose', 'mass'], 'categorical', ["Set aside 'lab': it is constant."])
    """
    if isinstance(source, Table):
        if any(map(name_list, (categorical, ordinal, continuous, ignore))):
            raise DataError("This table has been read already. Pass the DataFrame or the file to change its columns.")
        return source if only is None else Table({name: source[name] for name in map(source.name, name_list(only))})
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    try:
        notes: list[str] = []
        from_file = False
        if isinstance(source, str | PathLike):
            file = FileReader(keep_safe(source), header, decimal, sheet)
            frame, notes, decimal = file.read(), file.notes, file.decimal
            from_file = file.path.suffix.lower() != ".parquet"
        else:
            frame = _as_frame(source)
        names = dict.fromkeys(_names(frame))
        roles = _roles(names, categorical=categorical, ordinal=ordinal, continuous=continuous, ignore=ignore)
        scales = {str(name): name_list(ordinal[name]) for name in ordinal} if isinstance(ordinal, Mapping) else {}
        wanted = names if only is None else {known(name, names, "column") for name in name_list(only)}
        set_aside = {name: "you asked to ignore it" for name in names if roles.get(name) == "ignore" and name in wanted}
        refuse_if_too_large(len(frame), len(wanted) - len(set_aside))
        if len(frame) < MIN_ROWS:
            raise DataError(f"The table has {len(frame)} rows. Pass at least {MIN_ROWS}, and hundreds if you can.")
        places = _places(frame.index, from_file)
        columns = {}
        for name, cells in zip(names, _cells(frame)):
            if name in wanted and name not in set_aside:
                reader = ColumnReader(name, roles.get(name), scales.get(name), *places, case_sensitive, decimal, notes)
                try:
                    columns[name] = reader.read(cells)
                except Unusable as why:
                    set_aside[name] = str(why)
        if not keep_redundant:
            set_aside |= row_numbers(columns, declared=roles)
            set_aside |= linear_relations({name: columns[name] for name in columns if name not in set_aside})
            columns = {name: column for name, column in columns.items() if name not in set_aside}
    except MemoryError:
        raise DataError("The table does not fit in memory. Pass a random sample of the rows.") from None
    notes += set_aside_notes(set_aside)
    if len(columns) < (2 if only is None else max(1, len(wanted))):
        usable = f"Only {some(columns)} can be used" if columns else "No column can be used"
        remedy = "Pass at least two columns that vary, with one row per observation."
        raise DataError(" ".join([f"{usable}.", *set_aside_notes(set_aside), remedy]))
    notes += column_notes(columns)
    return Table(columns, notes, set_aside, [name for name in names if name in wanted], *places)


def _as_frame(source: object) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    if hasattr(source, "to_pandas"):  # polars and pyarrow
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


def _places(index: pd.Index, from_file: bool) -> tuple[np.ndarray, str]:
    """Each row's number, and the word for it. An index of text may hold people's names, so it is not quoted."""
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "iu":
        return index.to_numpy(), "line" if from_file else "row"
    return np.arange(len(index)), "row position"


def _names(frame: pd.DataFrame) -> list[str]:
    names = list(map(str, frame.columns.tolist()))
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise DataError(f"More than one column is named {some(repeated)}. Give each column its own name.")
    return names


def _cells(frame: pd.DataFrame) -> Iterator[Cells]:
    """Each column's cells. A frame of one numeric type is taken whole, which spares making a Series per column."""
    types = set(frame.dtypes.tolist())
    if len(types) == 1 and isinstance(only := types.pop(), np.dtype) and only.kind in "iuf" and frame.size < 1e7:
        yield from np.ascontiguousarray(frame.to_numpy().T)
    else:
        for _, cells in frame.items():
            yield cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array


def name_list(names: object) -> list[str]:
    """One name, several or None, as a list."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]


def _roles(names: Collection[str], **options: Iterable[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, chosen in options.items():
        for name in (known(name, names, "column") for name in name_list(chosen)):
            if roles.setdefault(name, role) != role:
                raise DataError(f"The column {name!r} is listed under both {roles[name]} and {role}. Choose one.")
    return roles
