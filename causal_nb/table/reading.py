"""The one place where tables come in."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.files import keep_safe
from causal_nb.table.columns import Cells, ColumnReader
from causal_nb.table.files import TYPED_FORMATS, FileReader
from causal_nb.table.formulas import formulas
from causal_nb.table.indicators import as_one, categories_in
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large
from causal_nb.table.model import Column, Table
from causal_nb.table.notes import column_notes, set_aside_notes, some
from causal_nb.table.numeric import Unusable
from causal_nb.table.redundancy import linear_relations, row_numbers
from causal_nb.table.summaries import COUNT_NAME, are_counts, count_notes, refuse_a_matrix
from causal_nb.threads import one_thread

LEFT_OUT = {"ignore": "you asked to ignore it", "counts": "it says how many cases each row stands for"}


@one_thread
def read_table(
    source: object,
    keep: Collection[str] = (),
    standing: Callable[[str], object] = lambda name: None,
    *,
    categorical: Iterable[str] = (),
    ordinal: Iterable[str] = (),
    continuous: Iterable[str] = (),
    ignore: Iterable[str] = (),
    counts: str | None = None,
    header: bool | None = None,
    case_sensitive: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    only: Iterable[str] | None = None,
    keep_redundant: bool = False,
) -> Table:
    """Type and encode a DataFrame, a 2-D array, a dict of columns or a file. The source is copied, never changed.

    `categorical`, `ordinal` and `continuous` name columns whose kind is not to be inferred, and `ignore` those to
    leave out. `ordinal` may also be a dict from each name to its labels, from least to most. `counts` names a
    column that says how many cases each row stands for.
    `header`, `case_sensitive`, `decimal` and `sheet` settle what a file leaves open. `only` reads just the named
    columns, and `keep_redundant` keeps row numbers, copies, formulas and 0/1 columns as they are.

    The rest of a call bears on the reading too. A column in `keep` is neither merged nor set aside as a formula, and
    0/1 columns are merged only if the user's knowledge gives them the same `standing`.

    >>> table = read_table({"dose": [1, 2, 1, 2, 1], "mass": [3.1, 4.5, 2.2, 5.0, 3.3], "lab": ["A"] * 5})
    >>> table.names, table["dose"].kind, table.notes
    (['dose', 'mass'], 'categorical', ["Set aside 'lab': it is constant."])
    """
    if isinstance(source, Table):
        if any(map(name_list, (categorical, ordinal, continuous, ignore, counts))):
            raise DataError("This table has been read already. Pass the DataFrame or the file to change its columns.")
        return source if only is None else source.only(map(source.name, name_list(only)))
    if decimal not in (None, ".", ","):
        raise DataError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    notes: list[str] = []
    try:
        if isinstance(source, str | PathLike):
            file = FileReader(keep_safe(source), header, decimal, sheet, notes)
            frame, decimal, lined = file.read(), file.decimal, file.path.suffix.lower() not in TYPED_FORMATS
        else:
            frame, lined = _as_frame(source), False
        refuse_a_matrix(frame)
        names = dict.fromkeys(_names(frame))
        roles = _roles(
            names, categorical=categorical, ordinal=ordinal, continuous=continuous, ignore=ignore, counts=counts
        )
        scales = {str(name): name_list(ordinal[name]) for name in ordinal} if isinstance(ordinal, Mapping) else {}

        def reader(name: str, role: str | None) -> ColumnReader:
            return ColumnReader(
                name, role, scales.get(name), *_places(frame.index, lined), case_sensitive, decimal, notes
            )

        wanted = names if only is None else {known(name, names, "column") for name in name_list(only)}
        set_aside = {name: LEFT_OUT[roles[name]] for name in wanted if roles.get(name) in LEFT_OUT}
        if counts is not None:
            frame = _cases(frame, list(names).index(str(counts)), reader(str(counts), "continuous"))
        refuse_if_too_large(len(frame), len(wanted) - len(set_aside))
        if len(frame) < MIN_ROWS:
            hints = [
                f" If {name!r} counts cases, pass counts={name!r} (--counts)."
                for name in filter(COUNT_NAME.fullmatch, names)
            ]
            raise DataError(
                f"The table has {len(frame)} rows. Pass at least {MIN_ROWS}, and hundreds if you can."
                + "".join(hints[: counts is None])
            )
        columns = {}
        for name, cells in zip(names, _cells(frame)):
            if name in wanted and name not in set_aside:
                try:
                    columns[name] = reader(name, roles.get(name)).read(cells)
                except Unusable as why:
                    set_aside[name] = str(why)
        order = [name for name in names if name in wanted]
        merged: dict[str, str] = {}
        if not keep_redundant:
            notes += count_notes(columns, roles) if counts is None else ()
            for find in partial(row_numbers, declared=roles), linear_relations:
                set_aside |= find({name: column for name, column in columns.items() if name not in set_aside})
            columns = {name: column for name, column in columns.items() if name not in set_aside}
            for name, why in formulas(columns).items():
                if name in roles or name in keep:
                    notes.append(
                        f"Kept {name!r}, though {why}. It can hide the edges of those columns, or add false ones."
                    )
                else:
                    set_aside[name] = why
                    del columns[name]
            groups = [group for group in categories_in(columns, {*roles, *keep}) if len(set(map(standing, group))) == 1]
            merged = _merge_indicators(columns, groups, order, notes)
    except MemoryError:
        raise DataError("The table does not fit in memory. Pass a random sample of the rows.") from None
    notes += set_aside_notes(set_aside)
    if len(columns) < (2 if only is None else max(1, len(wanted))):
        usable = f"Only {some(columns)} can be used" if columns else "No column can be used"
        remedy = "Pass at least two columns that vary, with one row per observation."
        raise DataError(" ".join([f"{usable}.", *set_aside_notes(set_aside), remedy]))
    table = Table(columns, notes, set_aside, order, *_places(frame.index, lined), merged)
    table.add_notes(column_notes(table, counted=counts is not None))
    return table


def _cases(frame: pd.DataFrame, place: int, reader: ColumnReader) -> pd.DataFrame:
    """Each row as often as the column at `place` says."""
    try:
        counts = reader.read(next(_cells(frame.iloc[:, [place]]))).values
    except Unusable:  # it is constant, or empty
        counts = pd.to_numeric(frame.iloc[:, place], errors="coerce").to_numpy(float, na_value=np.nan)
    if not (whole := are_counts(counts)).all():
        raise DataError(
            f"The counts in {reader.name!r} must be whole numbers, 0 or more, but that in {reader.place(~whole)} is "
            "not. Give the number of cases in each row, not a share or a weight."
        )
    refuse_if_too_large(int(counts.sum()), frame.shape[1] - 1)
    # Shuffled, so that the runs of equal rows do not pass for a series.
    return frame.iloc[np.random.default_rng(0).permutation(np.repeat(np.arange(len(frame)), counts.astype(np.intp)))]


def _merge_indicators(
    columns: dict[str, Column], groups: list[list[str]], order: list[str], notes: list[str]
) -> dict[str, str]:
    """Put one column in place of each category's 0/1 columns, and return the new name for each old one."""
    merged: dict[str, str] = {}
    for members in groups:
        name, columns[name] = as_one(members, columns, order)
        order.insert(min(map(order.index, members)), name)
        for member in members:
            merged[member] = name
            del columns[member]
        notes.append(
            f"Read {some(members)} as the one column {name!r}, because no row has more than one of them. "
            "To keep them apart, declare them with categorical= (--categorical)."
        )
    return merged


def _as_frame(source: object) -> pd.DataFrame:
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


def _roles(names: Collection[str], **options: object) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, chosen in options.items():
        for name in (known(name, names, "column") for name in name_list(chosen)):
            if roles.setdefault(name, role) != role:
                raise DataError(f"The column {name!r} is listed under both {roles[name]} and {role}. Choose one.")
    return roles
