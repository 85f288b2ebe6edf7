"""The one place where tables come in."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.clock import ticking
from causal_nb.errors import DataError, known
from causal_nb.files import keep_safe
from causal_nb.table.cells import number
from causal_nb.table.columns import ColumnReader
from causal_nb.table.dependence import allow_for_dependence
from causal_nb.table.files import TYPED_FORMATS, FileReader
from causal_nb.table.formulas import formulas
from causal_nb.table.frames import as_frame, column_names, each_column, row_places
from causal_nb.table.indicators import as_one, categories_in
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large
from causal_nb.table.model import Column, Table
from causal_nb.table.notes import column_notes, set_aside_notes, some
from causal_nb.table.numeric import ID_NAME, Unusable
from causal_nb.table.redundancy import linear_relations, row_numbers
from causal_nb.table.summaries import COUNT_NAME, are_counts, count_notes, refuse_a_matrix
from causal_nb.threads import one_thread

ROLES = ("categorical", "ordinal", "continuous", "ignore", "counts")  # a column has one of these at most
LEFT_OUT = {"ignore": "you asked to ignore it", "counts": "it says how many cases each row stands for"}


def read_table(source: object, **options: Any) -> Table:
    """Type and encode a DataFrame, a 2-D array, a dict of columns or a file. The source is copied, never changed.

    The options are the fields of `TableReader`.

    >>> table = read_table({"dose": [1, 2, 1, 2, 1], "mass": [3.1, 4.5, 2.2, 5.0, 3.3], "lab": ["A"] * 5})
    >>> table.names, table["dose"].kind, table.notes
    (['dose', 'mass'], 'categorical', ["Set aside 'lab': it is constant."])
    """
    return TableReader(**options).read(source)


@dataclass
class TableReader:
    """Reads one table. The first three fields come from the rest of the call, and the others are the user's options."""

    keep: Collection[str] = ()  # columns that are asked about: neither merged, nor set aside as formulas
    exogenous: Collection[str] = ()  # an ID among these names a site or an experiment, so it is read as labels
    standing: Callable[[str], object] = bool  # 0/1 columns are merged only if the knowledge says the same of each
    _: KW_ONLY
    categorical: Iterable[str] = ()
    ordinal: Iterable[str] = ()  # or a dict from each name to its labels, from least to most
    continuous: Iterable[str] = ()
    ignore: Iterable[str] = ()
    counts: str | None = None  # the column that says how many cases each row stands for
    time: str | Iterable[str] | None = None
    lags: int | None = None
    groups: str | Iterable[str] | None = None
    independent_rows: bool = False  # do not look for a series or a panel
    header: bool | None = None  # this and the next three settle what a file leaves open
    case_sensitive: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    only: Iterable[str] | None = None  # read just these columns
    keep_redundant: bool = False  # leave row numbers, copies, formulas and 0/1 columns as they are

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise DataError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        self.notes: list[str] = []
        self.roles: dict[str, str] = {}
        self.columns: dict[str, Column] = {}
        self.set_aside: dict[str, str] = {}
        self.merged: dict[str, str] = {}
        self.has_lines = False

    @one_thread
    def read(self, source: object) -> Table:
        if isinstance(source, Table):
            if any(name_list(getattr(self, option)) for option in (*ROLES, "time", "lags", "groups")):
                raise DataError("This table has been read already. Pass the DataFrame or file to change its columns.")
            return source if self.only is None else source.only(map(source.name, name_list(self.only)))
        try:
            frame = self.frame(source)
            places = row_places(frame.index, self.has_lines)
            order = self.read_columns(frame, places)
            if not self.keep_redundant:
                self.notes += count_notes(self.columns, self.roles) if self.counts is None else ()
                self.drop_redundant()
                self.merge_indicators(order)
        except MemoryError:
            raise DataError("The table does not fit in memory. Pass a random sample of the rows.") from None
        asides = list(set_aside_notes(self.set_aside))
        if len(self.columns) < (2 if self.only is None else max(1, len(order))):
            usable = f"Only {some(self.columns)} can be used." if self.columns else "No column can be used."
            remedy = "Pass at least two columns that vary, with one row per observation."
            raise DataError(" ".join([usable, *(self.notes[-1:] if self.merged else []), *asides]), remedy)
        table = Table(self.columns, self.notes + asides, self.set_aside, order, *places, self.merged)
        table.add_notes(column_notes(table, counted=self.counts is not None))
        time, groups = name_list(self.time), name_list(self.groups)
        declared = {*self.roles, *self.keep, *self.exogenous}
        detect = not self.independent_rows and self.only is None and self.counts is None
        return allow_for_dependence(table, frame, time, self.lags, groups, detect, declared)

    def frame(self, source: object) -> pd.DataFrame:
        """The cells, with text for names and a row for each case."""
        if isinstance(source, str | PathLike):
            file = FileReader(keep_safe(source), self.header, self.decimal, self.sheet, self.notes)
            frame = file.read()
            self.decimal, self.has_lines = file.decimal, file.path.suffix.lower() not in TYPED_FORMATS
        else:
            frame = as_frame(source)
        refuse_a_matrix(frame)
        self.names = names = dict.fromkeys(column_names(given := frame.columns.tolist()))
        if given != list(names):
            frame = frame.copy(deep=False)
            frame.columns = list(names)
        for role in ROLES:
            for name in (known(name, names, "column") for name in name_list(getattr(self, role))):
                if self.roles.setdefault(name, role) != role:
                    raise DataError(
                        f"The column {name!r} is listed under both {self.roles[name]} and {role}. Choose one."
                    )
        self.roles = {name: "categorical" for name in self.exogenous if ID_NAME.fullmatch(name)} | self.roles
        if self.counts is not None:
            frame = self.cases(frame, known(self.counts, names, "column"))
        if len(frame) < MIN_ROWS:
            remedy = f"Pass at least {MIN_ROWS}, and hundreds if you can."
            if self.counts is None and (name := next(filter(COUNT_NAME.fullmatch, names), "")):
                remedy += f" If {name!r} counts cases, pass counts={name!r} (--counts)."
            raise DataError(f"The table has {len(frame)} rows.", remedy)
        return frame

    def cases(self, frame: pd.DataFrame, name: str) -> pd.DataFrame:
        """Each row as often as its count says."""
        cells = [number(cell.strip(), self.decimal or ".") if isinstance(cell, str) else cell for cell in frame[name]]
        counts = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce").to_numpy(float, na_value=np.nan)
        if not (whole := are_counts(counts)).all():
            numbers, word = row_places(frame.index, self.has_lines)
            raise DataError(
                f"The count in {word} {numbers[whole.argmin()]} of {name!r} is not a whole number, 0 or more.",
                "Give the number of cases in each row, not a share or a weight.",
            )
        refuse_if_too_large(int(counts.sum()), frame.shape[1] - 1)
        return frame.iloc[np.repeat(np.arange(len(frame)), counts.astype(np.intp))]

    def read_columns(self, frame: pd.DataFrame, places: tuple[np.ndarray, str]) -> list[str]:
        """Read or set aside each column that is wanted, and return their names in the frame's order."""
        names = self.names
        wanted = set(names) if self.only is None else {known(name, names, "column") for name in name_list(self.only)}
        self.set_aside = {
            name: LEFT_OUT[role] for name, role in self.roles.items() if role in LEFT_OUT and name in wanted
        }
        variables = wanted.difference(self.set_aside, name_list(self.time), name_list(self.groups))
        refuse_if_too_large(len(frame), len(variables))
        given = self.ordinal if isinstance(self.ordinal, Mapping) else {}
        scales = {str(name): name_list(scale) for name, scale in given.items()}
        for name, cells in ticking(zip(names, each_column(frame))):
            if name in variables:
                declared = self.roles.get(name), scales.get(name, [])
                reader = ColumnReader(name, *declared, *places, self.case_sensitive, self.decimal, self.notes)
                try:
                    self.columns[name] = reader.read(cells)
                except Unusable as why:
                    self.set_aside[name] = str(why)
        return [name for name in names if name in wanted]

    def drop_redundant(self) -> None:
        self.drop(row_numbers(self.columns, self.roles))
        self.drop(linear_relations(self.columns))
        for name, why in formulas(self.columns).items():
            if name in self.roles or name in self.keep:
                self.notes.append(f"Kept {name!r}, though {why}. It can hide those columns' edges, or add false ones.")
            else:
                self.drop({name: why})

    def drop(self, reasons: dict[str, str]) -> None:
        self.set_aside |= reasons
        for name in reasons:
            del self.columns[name]

    def merge_indicators(self, order: list[str]) -> None:
        """Put one column in place of each category's 0/1 columns, also in `order`."""
        for members in list(categories_in(self.columns, {*self.roles, *self.keep})):
            if len(set(map(self.standing, members))) > 1:
                continue
            name, column = as_one({member: self.columns.pop(member) for member in members}, order)
            self.columns[name] = column
            self.merged |= dict.fromkeys(members, name)
            order.insert(min(map(order.index, members)), name)
            self.notes.append(
                f"Read {some(members)} as the one column {name!r}, because no row has more than one of them. "
                "To keep them apart, declare them with categorical= (--categorical)."
            )


TABLE_OPTIONS = [field.name for field in fields(TableReader) if field.kw_only]


def name_list(names: object) -> list[str]:
    """One name, several or None, as a list."""
    if isinstance(names, Iterable) and not isinstance(names, str):
        return list(map(str, names))
    return [] if names is None else [str(names)]
