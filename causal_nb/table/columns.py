"""Deciding what kind each column is, and encoding it. Text is judged by its distinct values, not cell by cell."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import floor, log10
from typing import TypeAlias

import numpy as np
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.table.cells import DATE, MISSING, QUANTITY, TRUTHS, decimal_mark, lookalikes, number
from causal_nb.table.model import RARE, Column

FEW = 12  # numbers that keep to this many values are ordered levels
MAYBE_CODES = 30
MANY_LABELS = 200  # a column with more is set aside, unless it is declared categorical
MAX_LEVELS = 1000
FARTHEST_POWER = 60  # of ten; beyond it, products of values could overflow or vanish
DATE_NAME = re.compile(r"(.*[_ .])?(date|datetime|timestamp)([_ .].*)?", re.IGNORECASE)

Cells: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


class Unusable(Exception):
    """The column is no variable. The message says why it is set aside."""


@dataclass
class ColumnReader:
    """Turns the cells of one column into a Column."""

    name: str
    declared: str | None  # the kind that the user asked for
    scale: list[str] | None  # the labels from least to most, if the user gave them
    row_numbers: np.ndarray
    row_word: str  # "line" in a file
    case_sensitive: bool | None
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    def read(self, cells: Cells) -> Column:
        kind = cells.dtype.kind
        if kind == "c":
            raise self.refusal("holds complex numbers", "Split it into two columns")
        if kind == "m" or (kind == "M" and self.declared == "continuous"):
            times = pd.Series(cells)
            return self.numbers((times if kind == "m" else times - times.min()).dt.total_seconds().to_numpy())
        if (kind == "M" or isinstance(cells.dtype, pd.PeriodDtype)) and not self.declared:
            raise Unusable("it holds dates")
        if kind in "iuf" and not self.scale:
            return self.numbers(cells if isinstance(cells, np.ndarray) else cells.to_numpy(float, na_value=np.nan))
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

    def numbers(self, values: np.ndarray) -> Column:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if low == -np.inf or high == np.inf:
            raise self.refusal(f"holds infinity in {self.place(np.isinf(values))}", "Correct or empty that cell")
        if not low < high and (values.dtype.kind == "f" or values.min() == values.max()):
            raise Unusable("it is constant" if low == high else "it is empty")
        if not self.declared and low > 1e7 and DATE_NAME.fullmatch(self.name):
            raise Unusable("it holds dates")
        if self.declared != "continuous" and (self.declared or len(pd.unique(values[:128])) <= MAYBE_CODES + 1):
            whole = low.is_integer() and high.is_integer() and _whole(values)
            codes, distinct = _distinct(values, low, high, whole)
            if self.declared or _are_levels(codes, len(distinct)):
                levels = [str(int(value) if whole else value) for value in distinct]
                ordered = self.declared != "categorical"
                return self.categories(codes, levels, ordered, f"numbers with at most {FEW} distinct values")
            if whole and FEW < len(distinct) <= MAYBE_CODES:
                return Column(self.in_range(values, low, high), may_be_codes=True)
        return Column(self.in_range(values, low, high), note="declared" if self.declared else "")

    def in_range(self, values: np.ndarray, low: float, high: float) -> np.ndarray:
        """The values as floats, in other units if they are vast or tiny."""
        power = max(floor(log10(max(-low, high))), -307)
        if abs(power) <= FARTHEST_POWER:
            return values.astype(float)
        self.notes.append(f"Read {self.name!r} in units of 1e{power}, so that its arithmetic stays in range.")
        return values / 10.0**power

    def text(self, codes: np.ndarray, labels: list[str], given: pd.CategoricalDtype | None = None) -> Column:
        """`codes` index `labels`, with -1 for a gap. `given` is the type of a pandas category, whose levels stand."""
        labels = [unicodedata.normalize("NFC", label.strip()) for label in labels]
        if given is None:
            labels = ["" if label in MISSING and label not in (self.scale or ()) else label for label in labels]
        spellings = set(labels) - {""}
        if not spellings:
            raise Unusable("it is empty")
        if not self.declared and all(map(DATE.fullmatch, spellings)):
            raise Unusable("it holds dates")
        worded = self.scale or (given is not None and self.declared != "continuous")
        if not worded and (values := self.as_numbers(codes, labels)) is not None:
            return self.numbers(values[codes])
        if not self.declared and (count := len(spellings)) > min(FEW, len(codes) - 1):
            rows = np.count_nonzero(_rows_where(codes, map(bool, labels)))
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
        return column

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

    def as_numbers(self, codes: np.ndarray, labels: list[str]) -> np.ndarray | None:
        """The labels' values, then a NaN for code -1; or None if this is a column of words."""
        if self.declared != "continuous" and not any(map(QUANTITY.match, labels)):
            return None
        texts = self.without_unit(labels)
        decimal = self.decimal or decimal_mark(texts)
        values = np.array([number(text, decimal or ".") for text in texts] + [np.nan])
        words = np.isnan(values) & np.array([*map(bool, texts), False])
        if words.any():
            stray, numbers = words[codes], int(np.count_nonzero(~np.isnan(values)))
            quantities = sum(1 for label in labels if QUANTITY.fullmatch(label))
            mostly_numbers = (numbers > FEW or quantities > MAYBE_CODES) and 2 * max(numbers, quantities) > len(labels)
            one_slip = numbers > 1 and np.count_nonzero(stray) == 1 and len(codes) >= 50
            if self.declared == "continuous" or (not self.declared and (mostly_numbers or one_slip)):
                raise self.refusal(
                    f"should hold numbers, but {self.place(stray)} has {labels[codes[stray.argmax()]]!r}",
                    "Correct or empty that cell, or declare the column with categorical= (--categorical)",
                )
            return None
        if not decimal and (unclear := _rows_where(codes, ("," in text for text in texts))).any():
            raise self.refusal(
                f"has {labels[codes[unclear.argmax()]]!r} in {self.place(unclear)}, where the comma could mark "
                "decimals or thousands",
                "Name the decimal mark with decimal=',' or decimal='.' (--decimal)",
            )
        if decimal == "," and not self.decimal:
            self.notes.append(f"Read the commas in {self.name!r} as decimal marks.")
        return values

    def without_unit(self, labels: list[str]) -> list[str]:
        """Drop a unit that many values share, as in $5 or 12 kg. A few such values are fine as labels."""
        if self.declared == "categorical" or (len(labels) <= FEW and not self.declared):
            return labels
        matches = {label: QUANTITY.fullmatch(label) for label in labels if label}
        units = {match["before"] + match["after"] if match else "" for match in matches.values()}
        if len(units) > 1 or (unit := units.pop()) in ("", "()", "-"):  # the last two are minus signs in accounts
            return labels
        self.notes.append(f"Read {self.name!r} as numbers, without the unit {unit!r}.")
        return [match["number"] if (match := matches.get(label)) else "" for label in labels]

    def merge_spellings(self, codes: np.ndarray, labels: list[str]) -> dict[str, str]:
        """The level that each label stands for. Yes, yes and TRUE are one; AA and aa may or may not be."""
        groups: dict[str, list[str]] = {}
        for label in sorted(set(labels) - {""}):
            groups.setdefault(TRUTHS.get(label.casefold(), label.casefold()), []).append(label)
        level_of: dict[str, str] = {}
        for folded, spellings in groups.items():
            level_of |= {label: label for label in spellings}
            if len(spellings) == 1 or self.case_sensitive:
                continue
            rows = {spelling: _rows_where(codes, map(spelling.__eq__, labels)) for spelling in spellings}
            listed = " and ".join(map(repr, spellings))
            if self.case_sensitive is False or folded in TRUTHS:
                usual = max(spellings, key=lambda spelling: rows[spelling].sum())
                level_of |= dict.fromkeys(spellings, usual)
                self.notes.append(f"In {self.name!r}, {len(spellings)} spellings of {usual!r} are one label.")
            elif self.row_word == "line":
                where = self.place(min(rows.values(), key=np.sum))
                raise self.refusal(
                    f"has the labels {listed}, which differ only in case (see {where})",
                    "Pass case_sensitive=True (--case-sensitive) if they mean different things, or "
                    "case_sensitive=False (--no-case-sensitive) if they are one label",
                )
            else:
                self.notes.append(f"In {self.name!r}, {listed} are different labels.")
        return level_of

    def categories(self, codes: np.ndarray, levels: Sequence[str], ordered: bool, why: str = "") -> Column:
        if len(levels) == 1:
            raise Unusable("it is constant")
        if len(levels) > MAX_LEVELS:
            raise self.refusal(f"has {len(levels)} categories, past the limit of {MAX_LEVELS}", "Group them into fewer")
        note = "declared" if self.declared else why
        return Column(codes.astype(np.int16, copy=False), tuple(levels), note=note, ordered=ordered)

    def place(self, rows: np.ndarray) -> str:
        """Where the first marked row is."""
        return f"{self.row_word} {self.row_numbers[rows.argmax()]}"

    def refusal(self, cause: str, remedy: str) -> DataError:
        return DataError(
            f"The column {self.name!r} {cause}. {remedy}, or leave the column out with ignore= (--ignore)."
        )


def _rows_where(codes: np.ndarray, per_label: Iterable[bool]) -> np.ndarray:
    return np.array([*per_label, False])[codes]


def _are_levels(codes: np.ndarray, count: int) -> bool:
    """Few values, most of which recur. An amount that is nearly always 0 has few values too, but each occurs once."""
    return count <= 2 or (count <= FEW and 2 * np.count_nonzero(np.bincount(codes + 1)[1:] > 1) > count)


def _whole(values: np.ndarray) -> bool:
    return values.dtype.kind != "f" or not (np.floor(values) < values).any()


def _distinct(values: np.ndarray, low: float, high: float, whole: bool) -> tuple[np.ndarray, Sequence[float]]:
    """Codes into the sorted distinct values, with -1 for NaN. Small whole numbers are counted, not hashed."""
    if whole and low > -1000 and high < 1000 and not np.isnan(values.min()):
        offsets = values.astype(np.intp) - int(low)
        occurs = np.bincount(offsets) > 0
        codes = offsets if occurs.all() else (occurs.cumsum() - 1)[offsets]
        return codes, (np.flatnonzero(occurs) + int(low)).tolist()
    codes, distinct = pd.factorize(values if values.dtype.kind != "f" else values.astype(float), sort=True)
    return codes, distinct.tolist()
