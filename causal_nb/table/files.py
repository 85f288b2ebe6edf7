"""From a file to a DataFrame of cells, whose index holds the line that each row came from."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zlib
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.table.cells import MISSING, decimal_mark, number
from causal_nb.table.layout import has_header, table_start, usual_width
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
OTHER_FORMATS = {".xls", ".ods", ".zip", ".json", ".jsonl", ".sav", ".dta", ".rds", ".pkl", ".feather", ".npy"}
# A table of numbers has too few letters to tell one legacy code page from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SAMPLE = 1 << 20  # bytes or characters
HEAD = 200  # the rows that settle the layout
TOTAL = re.compile(r"\s*((grand )?totals?|sum|mean|average):?\s*", re.IGNORECASE)
SAVE_AS = "Save it as CSV (UTF-8), .xlsx or .parquet, or pass a DataFrame."


def encoding_of(data: bytes, what: str) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=SAMPLE, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise DataError(f"{what} is not a text file. {SAVE_AS}")
    return "utf-8" if encoding == "ascii" else encoding


@dataclass
class FileReader:
    """Reads one file. Afterwards `notes` has what was skipped or assumed, and `decimal` the mark that the file uses."""

    path: Path
    header: bool | None
    decimal: str | None
    sheet: str | None
    notes: list[str] = field(default_factory=list)

    def read(self) -> pd.DataFrame:
        if not self.path.is_file():
            cause = "is a folder or a pipe, not a file" if self.path.exists() else "does not exist"
            raise DataError(f"The file {str(self.path)!r} {cause}. Check the path; the current folder is {Path.cwd()}.")
        suffix = self.path.suffix.lower()
        if suffix in OTHER_FORMATS:
            raise DataError(f"{self.path.name} is a {suffix} file, which cannot be read. {SAVE_AS}")
        try:
            return {".parquet": self.parquet, ".xlsx": self.workbook, ".xlsm": self.workbook}.get(suffix, self.text)()
        except DataError:
            raise
        except (OSError, EOFError, ValueError, KeyError, csv.Error, BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise DataError(f"{self.path.name} could not be read ({str(error).strip()}). {SAVE_AS}") from error

    def parquet(self) -> pd.DataFrame:
        try:
            from pyarrow.parquet import read_metadata
        except ImportError:
            raise DataError("Reading .parquet files needs pyarrow. Install it with: pip install pyarrow") from None
        size = read_metadata(self.path)
        refuse_if_too_large(size.num_rows, size.num_columns)
        return pd.read_parquet(self.path)

    def workbook(self) -> pd.DataFrame:
        from openpyxl import load_workbook

        with self.path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles, not cells
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = {sheet.title: sheet for sheet in book.worksheets}
            tables = [
                title
                for title, sheet in sheets.items()
                if sheet.sheet_state == "visible"
                and sum(sum(map(bool, row)) > 1 for row in islice(_sheet_rows(sheet), HEAD)) >= MIN_ROWS
            ]
            if self.sheet is None and len(tables) > 1:
                raise DataError(f"{self.path.name} has tables on the sheets {tables}. Name one with sheet= (--sheet).")
            title = known(self.sheet or (tables or list(sheets))[0], sheets, "sheet")
            rows = list(_sheet_rows(sheets[title]))
        if len(sheets) > 1:
            self.notes.append(f"Read the sheet {title!r}.")
        width, text = max(map(len, rows), default=0), io.StringIO()
        csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
        return self.delimited(text, ",")

    def text(self) -> pd.DataFrame:
        import clevercsv

        with OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as file:
            encoding = encoding_of(file.read(SAMPLE), self.path.name)
            if not encoding.startswith("utf"):
                self.notes.append("Read the file as Western European text. If names look wrong, save it as UTF-8.")
            text = io.TextIOWrapper(file, encoding)
            text.seek(0)
            lines = list(filter(str.strip, text.read(SAMPLE).splitlines()))[:HEAD]
            lines = lines[: max(3, len(lines) * 10_000 // (1 + sum(map(len, lines))))]
            sample = "\n".join(" ".join(filter(None, line[:50_000].split(" "))) for line in lines)  # without padding
            # Spaces are inside the labels, not between columns, when every line has a stronger separator.
            worded = all(re.search("[;|\t]", line) and "  " not in line for line in lines[len(lines) // 2 :])
            separators = ",;\t|" if worded else ",;\t| "
            dialect = None if "\0" in sample else clevercsv.Sniffer().sniff(sample + "\n", separators)
            if dialect is None:
                raise DataError(f"{self.path.name} is not text with a clear separator between columns. {SAVE_AS}")
            if dialect.delimiter == " ":
                self.notes.append("Split the file's lines into columns at spaces.")
            return self.delimited(text, dialect.delimiter or ",", dialect.escapechar or None)

    def delimited(self, text: IO[str], separator: str, escape: str | None = None) -> pd.DataFrame:
        dialect: dict[str, Any] = {"escapechar": escape, "skipinitialspace": True}

        def records(strict: bool = False) -> Any:
            text.seek(0)
            lines = (line.replace("\t", " ").strip() for line in text) if separator == " " else text
            return csv.reader(lines, delimiter=separator, strict=strict, **dialect)

        _check_size(text, separator)
        reader = records()
        head = [([cell.strip() for cell in row], reader.line_num) for row in islice(reader, HEAD)]
        names, skipped = self.find_names([row for row, _ in head], [0] + [line for _, line in head])
        lines = _line_numbers(_located(records(strict=True)), skipped, names)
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
                **dialect,
            )
        frame.index = pd.Index(np.array(lines))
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
                        f"Line {line} has {cell!r}, where the point could mark decimals or thousands. "
                        "Name the decimal mark with decimal='.' or decimal=',' (--decimal)."
                    )

    def tidy(self, frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """Name the columns, and drop empty margins and a row of totals."""
        frame = frame[[place for place, name in enumerate(names) if name or frame[place].notna().any()]]
        for place, cell in frame.iloc[-1].items() if len(frame) > MIN_ROWS else ():
            if isinstance(cell, str) and TOTAL.fullmatch(cell) and (frame[place] == cell).sum() == 1:
                self.notes.append(f"Skipped line {frame.index[-1]}, a row of totals.")
                frame = frame.iloc[:-1]
                break
        unnamed = "x{}" if self.header is False else "Unnamed: {}"
        frame.columns = [names[place] or unnamed.format(place) for place in frame.columns]
        return frame


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    for count, cells in enumerate(sheet.iter_rows(values_only=True)):
        row = ["" if cell is None else " ".join(str(cell).splitlines()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        refuse_if_too_large(count, len(row))
        yield row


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
                f"Line {line} has {len(row)} cells, but the table has {width} columns. It starts with {row[0][:40]!r}. "
                "Complete or delete that line, and put quotes round any cell that contains the separator."
            )
        elif row == names:
            raise DataError(f"Line {line} repeats the header. Delete that line.")
        lines.append(line)
        if not line % 4096:
            refuse_if_too_large(len(lines), width)
    return lines
