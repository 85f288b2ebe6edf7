"""Deciding what kind each column is, and encoding it. Text is judged by its distinct values, not cell by cell."""

import unicodedata
from dataclasses import replace
from itertools import compress
from typing import TypeAlias

import numpy as np
import pandas as pd

from causal_nb.clock import ticking
from causal_nb.table.cells import DATE, MISSING, NO_VALUE, TRUTHS, lookalikes
from causal_nb.table.model import RARE, Column
from causal_nb.table.numeric import DATES, FEW, NumberReader, Unusable, rows_where

MANY_LABELS = 200  # a column with more is set aside, unless it is declared categorical
STRAYS = 0.02  # labels of one row each are strays, unless they fill more than this share of a column

Cells: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


class ColumnReader(NumberReader):
    """Turns the cells of one column into a Column."""

    def read(self, cells: Cells) -> Column:
        kind = cells.dtype.kind
        if kind == "c":
            raise self.refusal("holds complex numbers", "Split it into two columns")
        if kind == "m" or (kind == "M" and self.declared == "continuous"):
            times = pd.Series(cells)
            return self.numbers((times if kind == "m" else times - times.min()).dt.total_seconds().to_numpy())
        if (kind == "M" or isinstance(cells.dtype, pd.PeriodDtype)) and not self.declared:
            raise Unusable(DATES)
        if kind in "iuf":
            column = self.numbers(cells if isinstance(cells, np.ndarray) else cells.to_numpy(float, True, np.nan))
            return self.text(column.values, list(column.levels)) if self.scale else column
        if kind == "b" and self.declared == "continuous":
            return self.numbers(pd.array(cells).to_numpy(float, na_value=np.nan))
        if isinstance(cells, pd.Categorical):
            used = np.bincount(np.add(cells.codes, 1, dtype=np.intp), minlength=len(cells.categories) + 1)[1:]
            labels = [str(label) if count else "" for label, count in zip(cells.categories.tolist(), used.tolist())]
            return self.text(cells.codes, labels, cells.dtype)
        try:
            codes, distinct = pd.factorize(cells)
        except TypeError:
            raise self.refusal("holds lists or other containers", "Give each cell one value") from None
        return self.text(codes, list(map(str, distinct.tolist())))

    def text(self, codes: np.ndarray, labels: list[str], given: pd.CategoricalDtype | None = None) -> Column:
        """`codes` index `labels`, with -1 for a gap. `given` is the type of a pandas category, whose levels stand."""
        labels = [unicodedata.normalize("NFC", label.strip()) for label in ticking(labels)]
        if given is None:
            labels = self.without_gaps(codes, labels)
        spellings = set(labels) - {""}
        if not spellings:
            raise Unusable("it is empty")
        if not self.declared and all(map(DATE.fullmatch, spellings)):
            raise Unusable(DATES)
        worded = self.scale or (given is not None and self.declared != "continuous")
        if not worded and (values := self.as_numbers(codes, labels)) is not None:
            return self.numbers(values[codes])
        if not self.declared and (count := len(spellings)) > min(FEW, len(codes) - 1):
            rows = np.count_nonzero(rows_where(codes, map(bool, labels)))
            if count > MANY_LABELS or 2 * count > rows:
                raise Unusable(f"it looks like an ID or free text, with {count} different labels in {rows} rows")
        level_of = self.merge_spellings(codes, labels)
        levels = list(dict.fromkeys(level_of[label] for label in labels if label))
        levels, ordered = self.in_order(levels, given)
        code_of = {level: code for code, level in enumerate(levels)}
        recode = np.array([code_of[level_of[label]] if label else -1 for label in labels] + [-1])
        column = self.categories(recode.astype(np.int16).take(codes), levels, ordered)
        for alike in lookalikes(column.levels):
            common, rare = sorted(alike, key=lambda level: -column.counts[code_of[level]])
            if column.counts[code_of[rare]] < RARE:
                where = self.place(column.values == code_of[rare])
                self.notes.append(f"In {self.name!r}, {rare!r} ({where}) looks like {common!r}. Is it a slip?")
        return column if self.declared or given is not None else self.without_strays(column)

    def without_gaps(self, codes: np.ndarray, labels: list[str]) -> list[str]:
        """The labels, with "" for each that stands for no value. Beside **, a * is a rating."""
        marks = NO_VALUE.intersection(labels).difference(self.scale, ["*"] * ("**" in labels))
        if marks:
            count = rows_where(codes, map(marks.__contains__, labels)).sum()
            self.notes.append(
                f"Read {' and '.join(sorted(marks))} as missing, in {count} of the cells of {self.name!r}."
            )
        gaps = (MISSING | marks).difference(self.scale)
        return ["" if label in gaps else label for label in ticking(labels)]

    def without_strays(self, column: Column) -> Column:
        """One row can show nothing about its label, yet a level costs every edge of its column more parameters."""
        stray = column.counts == 1
        if not 0 < stray.sum() <= STRAYS * len(column.seen) or (~stray).sum() < 2:
            return column
        first = self.place(rows_where(column.values, stray))
        found = (
            f"{stray.sum()} labels occur once each, first in {first}"
            if stray.sum() > 1
            else f"the label in {first} occurs only once"
        )
        self.notes.append(
            f"In {self.name!r}, {found}. Such a cell is read as missing. To keep it, use categorical= (--categorical)."
        )
        recode = np.append(np.where(stray, -1, np.cumsum(~stray) - 1), -1).astype(np.int16)
        return replace(column, values=recode[column.values], levels=tuple(compress(column.levels, ~stray)))

    def in_order(self, levels: list[str], given: pd.CategoricalDtype | None) -> tuple[list[str], bool]:
        """The levels as they are to be coded, and whether that order means anything."""
        if self.scale:
            if unplaced := sorted(set(levels).difference(self.scale)):
                raise self.refusal(f"has the label {unplaced[0]!r}, which its order lacks", "Add it to ordinal=")
            return sorted(levels, key=self.scale.index), True
        if given is not None:
            return levels, self.declared == "ordinal" or (bool(given.ordered) and not self.declared)
        if self.declared == "ordinal" and len(levels) > 2:
            raise self.refusal(
                "holds words, whose order cannot be guessed",
                f"Code them as numbers, or list them from least to most with ordinal={{{self.name!r}: […]}}",
            )
        return sorted(levels), self.declared == "ordinal" or (sorted(levels) == ["False", "True"] and not self.declared)

    def merge_spellings(self, codes: np.ndarray, labels: list[str]) -> dict[str, str]:
        """The level that each label stands for. Yes, yes and TRUE are one; AA and aa may or may not be."""
        groups: dict[str | float, list[str]] = {}
        for label in sorted(set(labels) - {""}):
            groups.setdefault(TRUTHS.get(label.casefold(), label.casefold()), []).append(label)
        level_of: dict[str, str] = {}
        for folded, spellings in groups.items():
            level_of |= {label: label for label in spellings}
            if len(spellings) == 1 or self.case_sensitive:
                continue
            rows = {spelling: rows_where(codes, map(spelling.__eq__, labels)) for spelling in spellings}
            listed = " and ".join(map(repr, spellings))
            if self.case_sensitive is False or folded in TRUTHS.values():
                usual = max(spellings, key=lambda spelling: rows[spelling].sum())
                level_of |= dict.fromkeys(spellings, usual)
                self.notes.append(f"In {self.name!r}, {len(spellings)} spellings of {usual!r} are one label.")
            elif self.row_word == "line":
                where = self.place(min(rows.values(), key=np.sum))
                raise self.refusal(
                    f"has the labels {listed}, which differ only in case (see {where})",
                    "Pass case_sensitive=True (--case-sensitive) if they mean different things, or "
                    "case_sensitive=False (--no-case-sensitive) if they are one label",
                    {"They differ": {"case_sensitive": True}, "They are one label": {"case_sensitive": False}},
                )
            else:
                self.notes.append(f"In {self.name!r}, {listed} are different labels.")
        return level_of
