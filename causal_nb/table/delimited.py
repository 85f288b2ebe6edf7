"""From delimited text to a DataFrame of cells, whose index holds the line that each row came from."""

import csv
import re
import warnings
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from causal_nb.clock import tick, ticking
from causal_nb.errors import DataError
from causal_nb.table.cells import MISSING, decimal_mark, is_number, number, usual_spelling
from causal_nb.table.layout import has_header, holds_units, split_lines, table_start, usual_width
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large
from causal_nb.table.numeric import DECIMAL_MARKS
from causal_nb.table.summaries import MATRIX

SAMPLE = 1 << 20  # bytes or characters
HEAD = 200  # the rows that settle the layout
DESCRIBING_ROWS = 2  # under the header, at most; survey tools write two
TOTAL = re.compile(r"\s*((grand )?totals?|sum|mean|average):?\s*", re.IGNORECASE)


@dataclass
class DelimitedReader:
    """Afterwards `notes` has what was skipped or assumed, and `decimal` the mark that the text uses."""

    path: Path
    header: bool | None
    decimal: str | None
    sheet: str | None
    notes: list[str] = field(default_factory=list)

    def delimited(self, text: IO[str], separator: str, escape: str | None = None) -> pd.DataFrame:
        def records(strict: bool = False) -> Any:
            text.seek(0)
            return split_lines(text, separator, escape, strict)

        _check_size(text, separator)
        reader = records()
        head = [([cell.strip() for cell in row], reader.line_num) for row in islice(reader, HEAD)]
        _refuse_a_triangle([row for row, _ in head if any(row)])
        names, skipped = self.find_names([row for row, _ in head], [0] + [line for _, line in head])
        if self.header is None and len(names) == 2 and _stands_apart(text, skipped, separator):
            self.notes.append(
                f"Took line {skipped} as the columns' names. If it is a title, put the names in its place."
            )
        for _ in range(DESCRIBING_ROWS if self.header is not False else 0):
            below = [(row, line) for row, line in head if line > skipped and any(row)]
            if below and holds_units(below[0][0], [row for row, _ in below[1:]]):
                skipped = below[0][1]
                self.notes.append(f"Skipped line {skipped}, a row of units or descriptions.")
        plain = None if escape or separator == " " else _plain_lines(text, skipped, names, separator)
        lines = plain or _line_numbers(_located(records(strict=True)), skipped, names)
        refuse_if_too_large(len(lines), len(names))
        if self.decimal is None:
            self.find_decimal([(row, line) for row, line in head if line > skipped][: 10_000 // len(names)], separator)
        text.seek(0)
        for _ in range(skipped):
            text.readline()
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                text,
                sep=r"\s+" if separator == " " else separator,
                names=range(len(names)),
                usecols=range(len(names)) if lines else None,
                index_col=False,
                skip_blank_lines=False,
                keep_default_na=False,
                na_values=MISSING,
                decimal=self.decimal or ".",
                escapechar=escape,
                skipinitialspace=True,
                low_memory=self.decimal != ",",  # in pieces, 1,5 could be parsed in some and left as text in others
            )
        frame.index = pd.Index(np.arange(plain.start, plain.stop) if plain else np.array(lines))
        return self.tidy(frame[frame.index > 0] if 0 in lines else frame, names)

    def find_names(self, rows: list[list[str]], lines_before: list[int]) -> tuple[list[str], int]:
        """The columns' names, with "" where there is none, and the number of lines above the data."""
        if not any(map(any, rows)):
            raise DataError(f"{self.path.name} is empty. Export the table again.")
        width = usual_width(rows)
        refuse_if_too_large(0, width)
        start = table_start(rows, width)
        if any(map(any, rows[:start])):
            self.notes.append(f"Skipped the title or comments above line {lines_before[start] + 1}.")
        first, body = rows[start], [row for row in rows[start + 1 :] if any(row)]
        if len(first) == width - 1:  # R leaves row names unnamed; other programs end each data row with a separator
            first = ["", *first] if any(row[-1] for row in body) else [*first, ""]
        if has_header(first, body, lines_before[start] + 1) if self.header is None else self.header:
            return first[:width] if not any(first[width:]) else first, lines_before[start + 1]
        self.notes.append(f"The file has no header, so its columns are named x0 to x{width - 1}.")
        self.header = False
        return [""] * width, lines_before[start]

    def find_decimal(self, rows: list[tuple[list[str], int]], separator: str) -> None:
        self.decimal = decimal_mark({cell for row, _ in rows for cell in row})
        if self.decimal == ",":
            self.notes.append("Read commas in numbers as decimal marks.")
        elif self.decimal is None and separator == ";":  # semicolons come from places where 1.234 is a whole number
            for cell, line in ((cell, line) for row, line in rows for cell in row):
                if abs(number(cell, ",")) > abs(number(cell, ".")):
                    raise DataError(
                        f"Line {line} has {cell!r}, where the point could mark decimals or thousands.",
                        "Name the decimal mark with decimal='.' or decimal=',' (--decimal).",
                        DECIMAL_MARKS,
                    )

    def tidy(self, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """Name the columns, and drop empty margins and a row of totals."""
        frame = frame[[place for place, name in enumerate(names) if name or frame[place].notna().any()]]
        if len(frame) > MIN_ROWS and self.ends_in_totals(frame):
            self.notes.append(f"Skipped line {frame.index[-1]}, a row of totals.")
            frame = frame.iloc[:-1]
        unnamed = "x{}" if self.header is False else "Unnamed: {}"
        frame.columns = [names[place] or unnamed.format(place) for place in frame.columns]
        return frame

    def ends_in_totals(self, frame: pd.DataFrame) -> bool:
        """Whether the last row is labelled as totals, or most of its numbers are the sums of their columns."""

        def value(cell: object) -> float:
            return number(usual_spelling(str(cell).strip()).strip("$€£¥% "), self.decimal or ".")

        sums, beyond = [], False
        for place, cell in ticking(frame.iloc[-1].dropna().items()):
            cells = frame[place]
            if isinstance(cell, str) and TOTAL.fullmatch(cell) and (cells == cell).sum() == 1:
                return True
            if cells.dtype.kind in "iuf" or not np.isnan(value(cell)):
                values = (cells if cells.dtype.kind in "iuf" else cells.map(value)).to_numpy(float)
                above, last = values[:-1][np.isfinite(values[:-1])], values[-1]
                sums.append(np.count_nonzero(above) > 2 and abs(above.sum() - last) < 0.01 * abs(last))
                beyond |= bool(sums[-1] and abs(last) > np.abs(above).max())
        return beyond and 2 * int(sum(sums)) > len(sums)


def _refuse_a_triangle(rows: list[list[str]]) -> None:
    """Tetrad and LISREL write the lower half of a matrix, so that each line is one number longer than the last."""
    widths = [sum(map(is_number, row)) for row in rows]
    if len(rows) > 3 and any(
        widths[start:] == list(range(1, len(rows) - start + 1)) for start in range(min(4, len(rows) - 2))
    ):
        raise DataError(MATRIX.format("correlation or covariance"))


def _stands_apart(text: IO[str], line: int, separator: str) -> bool:
    """Whether a header is set off or spaced as the rows are not, and so may be a title that holds one separator."""
    text.seek(0)
    header, first, second, third = [*map(str.strip, islice(text, line - 1, line + 3)), "", "", ""][:4]
    return bool(not first and second and third) or (f"{separator} " in header and f"{separator} " not in first + second)


def _check_size(text: IO[str], separator: str) -> None:
    """Count lines a block at a time, so that a huge file is refused before it is parsed."""
    text.seek(0)
    rows = 0
    while block := text.read(SAMPLE):
        if "\0" in block:  # pandas would end the cell there
            line = rows + block.count("\n", 0, block.index("\0")) + 1
            raise DataError(f"Line {line} holds a NUL byte, so the file may be damaged. Export the table again.")
        rows += block.count("\n")
        if len(block) == SAMPLE and "\n" not in block:
            refuse_if_too_large(0, block.count(separator))
        refuse_if_too_large(rows - HEAD, 1)


def _plain_lines(text: IO[str], skipped: int, names: list[str], separator: str) -> range | None:
    """The data rows' lines, if each line is plainly one full row. Seeing that takes a third of the time to parse it."""
    text.seek(0)
    lines, end, filled = islice(text, skipped, None), skipped + 1, re.compile(rf"[^\s{separator}]")
    while block := list(islice(lines, SAMPLE // len(names))):
        whole, widths = "".join(block), {line.count(separator) + 1 for line in block}
        if '"' in whole or max(names, key=len) in whole or widths != {len(names)} or not all(map(filled.search, block)):
            return None
        end += len(block)
        refuse_if_too_large(end - skipped - 1, len(names))
        tick()
    return range(skipped + 1, end)


def _located(reader: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:  # read leniently, a stray quote would swallow the rows after it
        raise DataError(f"Line {line} has a stray or unclosed quote ({error}). Remove or close it.") from None


def _line_numbers(rows: Iterator[tuple[int, list[str]]], skipped: int, names: list[str]) -> "array[int]":
    """Each data row's line, or 0 for a blank one. Refuses the rows that a parser would quietly pad or cut."""
    lines, width = array("i"), len(names)
    for line, row in rows:
        if line <= skipped:
            continue
        if not any(map(str.strip, row)):
            line = 0
        elif len(row) != width and (len(row) < width or any(row[width:])):
            raise DataError(
                f"Line {line} has {len(row)} cell{'s' * (len(row) > 1)}, but the table has {width} columns. "
                f"It starts with {row[0][:40]!r}. Complete or delete that line, and put quotes round any cell that "
                "contains the separator."
            )
        elif row == names:
            raise DataError(f"Line {line} repeats the header. Delete that line.")
        lines.append(line)
        if not line % 256:
            tick()
            refuse_if_too_large(len(lines), width)
    return lines
