"""A table as the kernels see it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from inspect import signature
from itertools import chain
from operator import and_
from typing import Any

import numpy as np
import pandas as pd

from causal_nb.clock import ticking
from causal_nb.errors import DataError, known
from causal_nb.table.cells import is_number, number

RARE = 5  # a label in fewer rows than this could point to a person, so nothing that is made for sharing names it
SKIPPED = 10  # the fewest blanks that make a pattern
QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")


@dataclass(frozen=True, eq=False)
class Column:
    """Categorical: integer codes into `levels`, -1 where missing. Continuous: floats, NaN where missing."""

    values: np.ndarray
    levels: tuple[str, ...] = ()
    note: str = ""  # why it has its kind, where that was a choice
    ordered: bool = False  # whether the levels run from least to most, and the codes with them

    @property
    def categorical(self) -> bool:
        return bool(self.levels)

    @property
    def kind(self) -> str:
        return "categorical" if self.levels else "continuous"

    @cached_property
    def numeric(self) -> bool:
        """Whether it holds numbers, as amounts or as ordered levels."""
        return not self.levels or (self.ordered and all(map(is_number, self.levels)))

    def numbers(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The values of a numeric column, with NaN where they are missing."""
        return np.array([*map(number, self.levels), np.nan])[self.values[rows]] if self.levels else self.values[rows]

    @cached_property
    def present(self) -> np.ndarray:
        return self.values >= 0 if self.levels else ~np.isnan(self.values)

    @cached_property
    def complete(self) -> bool:
        lowest = np.minimum.reduce(self.values, initial=0)
        return bool(lowest == 0 if self.levels else lowest == lowest)

    @property
    def seen(self) -> np.ndarray:
        """The values that are not missing."""
        return self.values if self.complete else self.values[self.present]

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows have each level."""
        return np.bincount(self.values + 1, minlength=len(self.levels) + 1)[1:] if self.levels else np.zeros(0, int)

    @property
    def common_levels(self) -> tuple[str, ...]:
        """The levels that may be named in a note, a table or a picture."""
        return tuple(level for level, count in zip(self.levels, self.counts) if count >= RARE)

    @property
    def shown_levels(self) -> tuple[str, ...]:
        """The common levels, and then the number of the others."""
        rare = len(self.levels) - len(self.common_levels)
        return self.common_levels + (f"{rare} rare level{'s' * (rare > 1)}",) * bool(rare)


class Table:
    """Columns in name order, so that nothing computed from them depends on the order they came in."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        notes: Iterable[str] = (),
        set_aside: Mapping[str, str] | None = None,
        order: Iterable[str] = (),
        row_numbers: np.ndarray | None = None,
        row_word: str = "row",
        merged: Mapping[str, str] | None = None,
        lagged: Mapping[str, Sequence] | None = None,
        clocks: Iterable[str] = (),
        groups: np.ndarray | None = None,
        times: np.ndarray | None = None,
    ):
        self.names = sorted(columns)
        self.columns = {name: columns[name] for name in self.names}
        self.set_aside = dict(set_aside or {})  # name → why it is not used
        self.merged = dict(merged or {})  # a 0/1 column → the category that it became a level of
        self.order = list(order) or [*columns, *self.set_aside]  # every column as it came in, for display only
        self.rows = len(self.columns[self.names[0]].values)
        self.row_numbers = np.arange(self.rows) if row_numbers is None else row_numbers
        self.row_word = row_word
        self.lagged = {node: (name, int(lag)) for node, (name, lag) in (lagged or {}).items()}  # earlier values
        self.clocks = list(clocks)  # columns that only tell the time, so that nothing causes them
        self.groups, self.times = groups, times  # each row's group, and its step in time
        self.notes: list[str] = []
        self.add_notes(notes)

    def add_notes(self, notes: Iterable[str]) -> None:
        self.notes += map(self._without_rare_labels, notes)

    def _without_rare_labels(self, note: str) -> str:
        """A note about labels starts "In 'column', " and quotes them. Every note passes here, a saved one too."""
        if not (note.startswith("In ") and (about := QUOTED.match(note, 3))):
            return note
        common = [column.common_levels for name, column in self.columns.items() if repr(name) == about[0]]
        allowed = set(map(repr, chain(self.order, *common)))
        return QUOTED.sub(lambda label: label[0] if label[0] in allowed else "a rare label", note)

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    @property
    def cells(self) -> list[np.ndarray]:
        """Each column's numbers or codes."""
        return [column.values for column in self.columns.values()]

    @cached_property
    def kind(self) -> str:
        """Categorical, continuous or mixed."""
        kinds = {column.kind for column in self.columns.values()}
        return kinds.pop() if len(kinds) == 1 else "mixed"

    @cached_property
    def complete(self) -> bool:
        return all(column.complete for column in self.columns.values())

    @cached_property
    def skips(self) -> dict[str, tuple[str, tuple[int, ...]]]:
        """For each column that is always blank at some levels of another: that other column, and those codes."""
        gappy = [name for name, column in self.columns.items() if not column.complete]
        labelled = {name: column for name, column in self.columns.items() if column.categorical}
        if not (gappy and labelled):
            return {}
        present, found = np.array([self[name].present for name in gappy]), {}
        blanks, most = self.rows - present.sum(axis=1), dict.fromkeys(gappy, SKIPPED - 1)  # blanks accounted for
        for other, by in ticking(labelled.items()):
            always: dict[str, list[int]] = {}
            for code in (by.counts <= blanks.max()).nonzero()[0].tolist():
                rows = (by.values == code).nonzero()[0]
                for at in np.flatnonzero(~present[:, rows[:16]].any(axis=1)) if len(rows) > 1 else ():
                    if (blanks[at] / self.rows) ** len(rows) * len(labelled) < 1e-6 and not present[at, rows].any():
                        always.setdefault(gappy[at], []).append(code)
            for name, codes in always.items():
                if len(codes) < len(by.levels) and by.counts[codes].sum() > most[name]:
                    found[name], most[name] = (other, tuple(codes)), by.counts[codes].sum()
        return dict(sorted(found.items()))

    def name(self, name: object) -> str:
        """Check a column name that a user gave."""
        if str(name) in self.merged:
            raise DataError(
                f"The column {str(name)!r} was read as a level of {self.merged[str(name)]!r}.",
                "Name that column, or keep this one apart by declaring it with categorical= (--categorical).",
            )
        if str(name) in self.set_aside:
            raise DataError(f"The column {str(name)!r} was set aside: {self.set_aside[str(name)]}.")
        return known(name, self.columns, "column")

    def place(self, row: int) -> str:
        """Where the user finds a row: "line 17" of a file, or "row 17" of a frame."""
        return f"{self.row_word} {self.row_numbers[row]}"

    def complete_rows(self, names: Iterable[str]) -> np.ndarray | slice:
        """An index of the rows that have a value in each of these columns."""
        gaps = [self[name].present for name in names if not self[name].complete]
        return np.flatnonzero(reduce(and_, gaps)) if gaps else slice(None)

    def count_complete(self, columns: np.ndarray) -> np.ndarray:
        """For each row of column numbers, how many of the table's rows have a value in them all."""
        if self.complete:
            return np.full(len(columns), self.rows)
        blocks = np.array_split(columns, columns.size * self.rows // 10**8 + 1)
        shared = (np.bitwise_and.reduce(self._present_bits[block], axis=1) for block in blocks)
        return np.concatenate([np.bitwise_count(bits).sum(axis=1, dtype=int) for bits in shared])

    @cached_property
    def _present_bits(self) -> np.ndarray:
        return np.array([np.packbits(column.present) for column in self.columns.values()])

    def take(self, rows: np.ndarray | slice) -> "Table":
        """The same columns, with the same kinds and levels, on some of the rows."""
        columns = {name: replace(column, values=column.values[rows]) for name, column in ticking(self.columns.items())}
        by_row = {"row_numbers": self.row_numbers, "groups": self.groups, "times": self.times}
        return self.changed(columns=columns, **{name: part[rows] for name, part in by_row.items() if part is not None})

    def only(self, names: Iterable[str]) -> "Table":
        """Some of the columns, without the notes on the whole."""
        return self.changed(columns={name: self[name] for name in names}, notes=(), set_aside={}, order=(), merged={})

    def changed(self, **parts: Any) -> "Table":
        """A copy in which some of the constructor's arguments are new."""
        return Table(**{name: getattr(self, name) for name in PARTS} | parts)

    def describe(self) -> pd.DataFrame:
        """How each column was read, in the original order: its kind, levels, missing cells and a note."""

        def facts(name: str) -> tuple[str, tuple[str, ...], int | None, str]:
            if name in self.set_aside:
                return "set aside", (), None, self.set_aside[name]
            if name in self.merged:
                return "merged", (), None, f"a level of {self.merged[name]!r}"
            return self[name].kind, self[name].shown_levels, int((~self[name].present).sum()), self[name].note

        index = pd.Index(self.order, name="column")
        frame = pd.DataFrame(map(facts, self.order), index, ["kind", "levels", "missing", "note"])
        return frame.astype({"missing": "Int64"})


PARTS = list(signature(Table).parameters)
