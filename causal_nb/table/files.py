"""Opening a file: its format, encoding and separator."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.table.delimited import HEAD, SAMPLE, DelimitedReader
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
OTHER_FORMATS = {".xls", ".ods", ".zip", ".json", ".jsonl", ".sav", ".dta", ".rds", ".pkl", ".feather", ".npy"}
# A table of numbers has too few letters to tell one legacy code page from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SAVE_AS = "Save it as CSV (UTF-8), .xlsx or .parquet, or pass a DataFrame."


def encoding_of(data: bytes, what: str) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=SAMPLE, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise DataError(f"{what} is not a text file. {SAVE_AS}")
    return "utf-8" if encoding == "ascii" else encoding


class FileReader(DelimitedReader):
    """Reads one file, by its ending. A worksheet is read as delimited text, so that the same rules hold for both."""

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
            if lines and lines[0].strip().lower().startswith("/knowledge"):
                raise DataError(
                    f"{self.path.name} is a knowledge file, not a table. Pass it as knowledge= (--knowledge)."
                )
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


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    for count, cells in enumerate(sheet.iter_rows(values_only=True)):
        row = ["" if cell is None else " ".join(str(cell).splitlines()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        refuse_if_too_large(count, len(row))
        yield row
