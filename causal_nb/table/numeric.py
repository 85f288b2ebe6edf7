"""Reading a column of numbers, also where they came as text: as an amount, or as ordered levels."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import floor, log10

import numpy as np
import pandas as pd

from causal_nb.clock import ticking
from causal_nb.errors import Answers, DataError
from causal_nb.table.cells import DURATION, QUANTITY, decimal_mark, number, seconds, usual_spelling
from causal_nb.table.model import Column

FEW = 12  # numbers that keep to this many values are ordered levels
MOST_BANDS = 30  # labels such as "18+" and "5 mg"; more of them are numbers in mixed units
MAX_LEVELS = 1000
FARTHEST_POWER = 60  # of ten; beyond it, products of values could overflow or vanish
DATE_NAME = re.compile(r"(.*[_ .])?(date|datetime|timestamp)([_ .].*)?", re.IGNORECASE)
ID_NAME = re.compile(
    r"(?i:(.*[_ .-])?(id|nr)|id[_ .-].*|unnamed: \d+|(firm|subject|patient|person|participant|customer)(id)?"
    r"|(case|user|school|student|household|hh)id)|.*[a-z]I[Dd]"
)
DATES, REPEATED_ID = "it holds dates", "it looks like an ID"
DECIMAL_MARKS = {"The decimal mark is a point": {"decimal": "."}, "The decimal mark is a comma": {"decimal": ","}}


class Unusable(Exception):
    """The column is no variable. The message says why it is set aside."""


@dataclass
class NumberReader:
    """Knows how one column is to be read, and keeps the notes about it."""

    name: str
    declared: str | None  # the kind that the user asked for
    scale: list[str]  # the labels from least to most, if the user gave them
    row_numbers: np.ndarray
    row_word: str  # "line" in a file
    case_sensitive: bool | None
    decimal: str | None
    notes: list[str] = field(default_factory=list)

    def numbers(self, values: np.ndarray) -> Column:
        low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
        if low == -np.inf or high == np.inf:
            raise self.refusal(f"holds infinity in {self.place(np.isinf(values))}", "Correct or empty that cell")
        if not low < high and (values.dtype.kind == "f" or values.min() == values.max()):
            raise Unusable("it is constant" if low == high else "it is empty")
        if not self.declared and low > 1e7 and DATE_NAME.fullmatch(self.name):
            raise Unusable(DATES)
        is_id = not self.declared and ID_NAME.fullmatch(self.name) and _whole(values)
        if self.declared != "continuous" and (self.declared or _starts_with_few(values)):
            whole = low.is_integer() and high.is_integer() and _whole(values)
            codes, distinct = _distinct(values, low, high, whole)
            if self.declared or len(distinct) <= FEW:
                levels = list(map(str, map(int, distinct) if whole else distinct))
                ordered = self.declared != "categorical" and not is_id
                column = self.categories(codes, levels, ordered, f"numbers with at most {FEW} distinct values")
                # Most levels recur. An amount that is nearly always 0 has few values too, but each occurs once.
                if self.declared or len(levels) == 2 or 2 * np.count_nonzero(column.counts > 1) > len(levels):
                    return column
        if is_id:
            raise Unusable(REPEATED_ID)
        return Column(self.in_range(values, low, high), note="declared" if self.declared else "")

    def in_range(self, values: np.ndarray, low: float, high: float) -> np.ndarray:
        """The values as floats, in other units if they are vast or tiny."""
        power = max(floor(log10(max(-low, high))), -307)
        if abs(power) <= FARTHEST_POWER:
            return values.astype(float, copy=False)
        self.notes.append(f"Read {self.name!r} in units of 1e{power}, so that its arithmetic stays in range.")
        return values / 10.0**power

    def as_numbers(self, codes: np.ndarray, labels: list[str]) -> np.ndarray | None:
        """The labels' values, then a NaN for code -1; or None if this is a column of words."""
        many = self.declared in ("continuous", "ordinal") or (len(labels) > FEW and self.declared != "categorical")
        if many and all(DURATION.fullmatch(label) for label in labels if label):
            self.notes.append(f"Read {self.name!r} as lengths of time.")
            return np.array([*map(seconds, labels), np.nan])
        texts = list(map(usual_spelling, ticking(labels)))
        respelt = [text != label for text, label in zip(texts, labels) if label]
        if self.declared != "continuous" and (not any(map(QUANTITY.match, texts)) or (all(respelt) and not many)):
            return None  # a few labels such as (1) and (2) are codes
        texts = self.without_unit(texts) if many else texts
        decimal = self.decimal or decimal_mark(texts)
        values = np.array([number(text, decimal or ".") for text in ticking(texts)] + [np.nan])
        words = np.isnan(values) & np.array([*map(bool, texts), False])
        if words.any():
            stray, numbers = words[codes], int(np.count_nonzero(~np.isnan(values)))
            quantities = sum(1 for label in labels if QUANTITY.fullmatch(label))
            mostly_numbers = (numbers > FEW or quantities > MOST_BANDS) and 2 * max(numbers, quantities) > len(labels)
            one_slip = numbers > 1 and np.count_nonzero(stray) == 1 and len(codes) >= 50
            if self.declared == "continuous" or (not self.declared and (mostly_numbers or one_slip)):
                raise self.refusal(
                    f"should hold numbers, but {self.place(stray)} has {labels[codes[stray.argmax()]]!r}",
                    "Correct or empty that cell, or declare the column with categorical= (--categorical)",
                    {} if self.declared else {"Read it as labels": {"categorical": [self.name]}},
                )
            return None
        if not decimal and (unclear := rows_where(codes, ("," in text for text in texts))).any():
            raise self.refusal(
                f"has {labels[codes[unclear.argmax()]]!r} in {self.place(unclear)}, where the comma could mark "
                "decimals or thousands",
                "Name the decimal mark with decimal=',' or decimal='.' (--decimal)",
                DECIMAL_MARKS,
            )
        if decimal == "," and not self.decimal:
            self.notes.append(f"Read the commas in {self.name!r} as decimal marks.")
        if any(respelt):
            self.notes.append(f"Read {self.name!r} as numbers, some with a minus or digits written another way.")
        return values

    def without_unit(self, labels: list[str]) -> list[str]:
        """Drop a unit that all the values share, as in $5 or 12 kg."""
        matches = {label: QUANTITY.fullmatch(label) for label in ticking(labels) if label}
        units = {match["before"] + match["after"] if match else "" for match in matches.values()}
        if len(units) > 1 or not (unit := units.pop()):
            return labels
        self.notes.append(f"Read {self.name!r} as numbers, without the unit {unit!r}.")
        return [match["number"] if (match := matches.get(label)) else "" for label in labels]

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

    def refusal(self, cause: str, remedy: str, answers: Answers | None = None) -> DataError:
        return DataError(
            f"The column {self.name!r} {cause}.",
            f"{remedy}, or leave the column out with ignore= (--ignore).",
            {**(answers or {}), "Leave it out": {"ignore": [self.name]}},
        )


def rows_where(codes: np.ndarray, per_label: Iterable[bool]) -> np.ndarray:
    return np.array([*per_label, False])[codes]


def _starts_with_few(values: np.ndarray) -> bool:
    """A look at the first cells spares most columns a count of their distinct values."""
    few = {cell for cell in values[: FEW + 4].tolist() if cell == cell}
    return len(few) <= FEW and sum(cell == cell for cell in set(values[:100].tolist())) <= FEW


def _whole(values: np.ndarray) -> bool:
    return values.dtype.kind != "f" or not (np.floor(values) < values).any()


def _distinct(values: np.ndarray, low: float, high: float, whole: bool) -> tuple[np.ndarray, Sequence[float]]:
    """Codes into the sorted distinct values, with -1 for NaN. Small whole numbers are counted, not hashed."""
    if whole and low > -1000 and high < 1000:
        gap = int(low) - 1
        offsets = (np.fmax(values, gap) if values.dtype.kind == "f" else values).astype(np.intp) - gap
        occurs = np.zeros(int(high) - gap + 1, bool)
        occurs[offsets], occurs[0] = True, False
        return (occurs.cumsum(dtype=np.int16) - 1).take(offsets), (occurs.nonzero()[0] + gap).tolist()
    codes, distinct = pd.factorize(values if values.dtype.kind != "f" else values.astype(float), sort=True)
    if whole or len(distinct) > MAX_LEVELS:
        return codes, distinct.tolist()
    digits = min(np.finfo(values.dtype).precision, 12)  # so that 3 * 0.1 is 0.3
    recode, distinct = pd.factorize(np.array([float(f"{value:.{digits}g}") for value in distinct]))
    return np.append(recode, -1)[codes], distinct.tolist()
