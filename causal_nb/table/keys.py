"""The columns that say when, and in which group, each row was recorded: as the user names them, or as we find them."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_nb.clock import ticking
from causal_nb.errors import DataError, known
from causal_nb.table.model import Table
from causal_nb.table.numeric import DATES, ID_NAME, REPEATED_ID
from causal_nb.table.ordering import fingerprints
from causal_nb.table.panels import clustered
from causal_nb.table.row_order import autocorrelated
from causal_nb.table.times import time_steps

CALENDAR = ("year", "quarter", "month", "week", "day", "hour")
TIME_NAME = re.compile(rf"(.*[_ .])?({'|'.join(CALENDAR)}|date|datetime|time|timestamp|period|wave)|t", re.IGNORECASE)
EVEN = 0.6  # the share of gaps, or of group sizes, that must be alike for a column to pass as a calendar, or as an ID
SLIPS = 0.05  # the share of rows that may repeat a time, or lack an ID
MANY_GROUPS = 20  # with fewer, or with more rows in each than there are groups, a label serves well as a node


class Key(NamedTuple):
    """A time or a grouping. `codes` has each row's step or group, and -1 where that is missing."""

    names: Sequence[str]
    codes: np.ndarray
    even: bool = True  # whether most gaps in time are alike

    @property
    def missing(self) -> float:
        return np.count_nonzero(self.codes < 0) / len(self.codes)

    def __str__(self) -> str:
        return " and ".join(map(repr, self.names))


class Keys:
    """A table that has been read, beside its raw cells. `declared` columns are never taken for a time or an ID."""

    def __init__(self, table: Table, frame: pd.DataFrame, declared: Collection[str]):
        self.table, self.frame = table, frame
        dated = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)
        levels = {str(name or "index"): at for at, name in enumerate(frame.index.names) if name or dated}
        self.levels = {name: at for name, at in levels.items() if name not in frame}  # of the frame's index
        self.free = sorted({*frame.columns.tolist(), *self.levels}.difference(declared, table.merged))
        self.dates = {name for name, why in table.set_aside.items() if why == DATES}.union(self.levels if dated else ())
        self.ids = {name for name, why in table.set_aside.items() if why.startswith(REPEATED_ID)}.union(self.levels)

    def cells(self, name: str) -> pd.Series:
        if known(name, [*self.frame.columns, *self.levels], "column") in self.levels:
            return pd.Series(self.frame.index.get_level_values(self.levels[name]))
        return self.frame[name]

    def time(self, names: Sequence[str]) -> Key:
        steps, evenness = time_steps([self.cells(name) for name in names])
        return Key(names, steps, evenness > EVEN)

    def groups(self, names: Sequence[str]) -> Key:
        codes = np.zeros(self.table.rows, np.int64)
        for name in names:
            own, labels = pd.factorize(self.cells(name), sort=True)
            codes = np.where((codes < 0) | (own < 0) | (own == labels.get_indexer([""])), -1, codes * len(labels) + own)
        return Key(names, codes)

    def settle(self, time: list[str], groups: list[str], detect: bool) -> tuple[Key | None, Key | None]:
        """The time and the groups: those that the user named and, with `detect`, those that go with them."""
        if both := set(time) & set(groups):
            raise DataError(f"The column {both.pop()!r} is listed under both time and groups.", "Choose one.")
        when, who = self.time(time) if time else None, self.groups(groups) if groups else None
        if when and (when.missing > 0.5 or when.codes.max() < 1):
            raise DataError(f"{when} cannot serve as the time.", "It must hold numbers or dates, and they must vary.")
        if who and len(np.unique(who.codes[who.codes >= 0])) > 0.9 * np.count_nonzero(who.codes >= 0) - 1:
            raise DataError(f"Hardly any two rows share a value of {who}.", "For groups=, name a column that repeats.")
        if detect and not who:
            when, who = self.find([when] if when else list(self.calendars()), sure=bool(when))
        elif detect and not when:
            when = next((key for key in self.calendars(groups) if repeats(key, who) <= SLIPS), None)
        if when and (share := repeats(when, who)) > SLIPS:
            raise DataError(
                f"{share:.0%} of the rows repeat an earlier row's {when}{f' in the same {who}' if who else ''}.",
                "If the table holds several series, name what tells them apart with groups= (--groups). "
                "If the time is spread over several columns, list them all.",
            )
        return when, who

    def calendars(self, taken: Collection[str] = ()) -> Iterator[Key]:
        """Dates, and columns that are named like a time and advance evenly; alone, and then as parts of one time."""
        free = [name for name in self.free if name not in taken]
        dates = [name for name in free if name in self.dates]
        parts = [name for part in CALENDAR for name in free if name.casefold() == part]
        alone = [[name] for name in dict.fromkeys([*dates, *filter(TIME_NAME.fullmatch, free)])]
        for key in map(self.time, alone + [parts] * (len(parts) > 1) + [[date, parts[-1]] for date in dates if parts]):
            if key.missing <= SLIPS and key.codes.max() > 0 and (key.even or key.names[0] in dates):
                yield key

    def find(self, times: list[Key], sure: bool) -> tuple[Key | None, Key | None]:
        """A time that no two rows share; or else groups that matter, with any time that no two of their rows share."""
        shared = [repeats(key, None) for key in times]
        alone = next((key for key, share in zip(times, shared) if share <= SLIPS or sure), None)
        if alone and alone.even and repeats(alone, None) <= SLIPS:
            return alone, None
        found = []
        for who in self.repeating(alone.names if alone else (), fewest=2 if times else MANY_GROUPS):
            when = next((key for key, share in zip(times, shared) if repeats(key, who) < SLIPS * share), None)
            keys, is_id = [*who.names, *(when.names if when else ())], self.may_be_id(who, dated=bool(when))
            alike = clustered(self.table, who.codes, keys) if is_id else 0
            if alike > 1 or (when and (sure or autocorrelated(in_order(self.table, when, who), keys))):
                found.append(((bool(when), is_id, alike, who.codes.max()), when or alone, who))
        return max(found, key=lambda each: each[0])[1:] if found else (alone, None)

    def repeating(self, taken: Collection[str], fewest: int) -> Iterator[Key]:
        """The columns of whole numbers, or of at least so many labels, in which the values recur."""
        for name in ticking(self.free):
            column = self.table.columns.get(name)
            if name in taken or name in self.dates or not (column or name in self.ids):
                continue
            if column is None:
                key = self.groups([name])
            elif 0 < len(column.levels) < fewest:
                continue
            elif column.categorical:
                key = Key([name], column.values.astype(np.int64))
            elif column.values.item(0) % 1 > 0 or (np.floor(column.values) < column.values).any():
                continue
            else:
                key = Key([name], pd.factorize(column.values, sort=True)[0].astype(np.int64))
            if 0 < key.codes.max() < 0.7 * self.table.rows and key.missing <= SLIPS:
                yield key

    def may_be_id(self, who: Key, dated: bool) -> bool:
        """Whether it was set aside as one, or makes many groups that are dated, even, or small and named by words."""
        if (name := who.names[0]) not in self.table.columns:
            return True
        if who.codes.max() + 1 < MANY_GROUPS:
            return False
        sizes, column = np.bincount(who.codes[who.codes >= 0].astype(np.intp)), self.table[name]
        even = np.bincount(sizes)[2:].max() > EVEN * len(sizes) and sizes.mean() <= len(sizes)
        return dated or even or bool(ID_NAME.fullmatch(name)) or (not column.numeric and sizes.mean() <= 10)


def repeats(when: Key, who: Key | None) -> float:
    """The share of the rows that have the time and the group of an earlier one."""
    groups = who.codes if who else 0
    keys = (groups * (when.codes.max() + 1) + when.codes)[(when.codes >= 0) & (groups >= 0)]
    return 1 - len(pd.unique(keys)) / max(len(keys), 1)


def in_order(table: Table, when: Key | None, who: Key | None) -> Table:
    """Sorted by group and time, without the rows that lack or repeat them. With no time, each row is a step."""
    if not (when or who):
        return table.changed(times=np.arange(table.rows, dtype=np.int64))
    groups = who.codes if who else np.zeros(table.rows, np.int64)
    times = when.codes if when else pd.Series(groups).groupby(groups).cumcount().to_numpy(np.int64)
    order = np.lexsort([fingerprints(table.cells), times, groups])
    new = np.append(True, (np.diff(times[order]) != 0) | (np.diff(groups[order]) != 0))
    kept = order[new & (times[order] >= 0) & (groups[order] >= 0)]
    return table.changed(times=times, groups=groups if who else None).take(kept)
