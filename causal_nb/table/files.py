"""Opening a file: its format, encoding and separator."""

import csv
import io
import os
import warnings
from collections.abc import Container, Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from causal_nb.clock import tick, ticking
from causal_nb.errors import DataError, Stop, known
from causal_nb.table.delimited import HEAD, SAMPLE, DelimitedReader
from causal_nb.table.layout import find_dialect
from causal_nb.table.limits import MIN_ROWS, refuse_if_too_large

OPENERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}  # imported on need, since not every Python has them all
OTHER_FORMATS = {".xls", ".ods", ".zip", ".json", ".jsonl", ".sav", ".rds", ".pkl", ".feather", ".npy"}
TYPED_FORMATS = (".parquet", ".dta")  # these have rows and types of their own, and no lines
# A table of numbers has too few letters to tell one legacy code page from another.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SAVE_AS = "Save it as CSV (UTF-8), .xlsx or .parquet, or pass a DataFrame."


def encoding_of(data: bytes, what: str) -> str:
    import chardet

    encoding = chardet.detect(data, max_bytes=SAMPLE, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise DataError(f"{what} is not a text file. {SAVE_AS}")
    return "utf-8" if encoding == "ascii" else encoding


class TickingText(io.TextIOWrapper):
    """Ticks at each block that is read, so that pandas' parser can be stopped."""

    def read(self, size: int | None = -1) -> str:
        tick()
        return super().read(size)


class FileReader(DelimitedReader):
    """Reads one file, by its ending. A worksheet is read as delimited text, so that the same rules hold for both."""

    def read(self) -> pd.DataFrame:
        suffix = self.path.suffix.lower()
        if not (os.path.isfile(self.path) or (suffix == ".parquet" and os.path.isdir(self.path))):
            cause = "is a folder or a pipe, not a file" if os.path.exists(self.path) else "does not exist"
            raise DataError(f"The file {str(self.path)!r} {cause}. Check the path; the current folder is {Path.cwd()}.")
        if suffix in OTHER_FORMATS:
            raise DataError(f"{self.path.name} is a {suffix} file, which cannot be read. {SAVE_AS}")
        readers = {".parquet": self.parquet, ".dta": self.stata, ".xlsx": self.workbook, ".xlsm": self.workbook}
        try:
            return readers.get(suffix, self.text)()
        except (DataError, MemoryError, Stop):
            raise
        except ModuleNotFoundError as error:
            package = str(error.name).partition(".")[0]
            raise DataError(f"Reading {suffix} files needs {package}. Install it with: pip install {package}") from None
        except Exception as error:  # on a damaged file, a parser may raise anything
            if "Calling read(nbytes) on source failed" in str(error):  # what pandas' parser makes of Ctrl+C
                raise KeyboardInterrupt from None
            raise DataError(f"{self.path.name} could not be read ({str(error).strip()}). {SAVE_AS}") from error

    def parquet(self) -> pd.DataFrame:
        """One file, or a folder of parts. An index that has a name was a column before pandas made it the index."""
        from pyarrow.dataset import dataset

        parts = dataset(self.path, format="parquet", partitioning="hive")
        refuse_if_too_large(parts.count_rows(), len(parts.schema))
        frame = parts.to_table().to_pandas()
        return with_index(frame, frame.index.names)

    def stata(self) -> pd.DataFrame:
        """Value labels make a category. Where only some values have one, the column is judged as text is."""
        with warnings.catch_warnings(action="ignore"):
            frame = pd.read_stata(self.path, order_categoricals=False)
        partly = [
            name
            for name, cells in frame.select_dtypes("category").items()
            if cells.cat.categories.inferred_type != "string"
        ]
        return frame.astype(dict.fromkeys(partly, object))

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
                raise DataError(
                    f"{self.path.name} has tables on the sheets {tables}.",
                    "Name one with sheet= (--sheet).",
                    {title: {"sheet": title} for title in tables},
                )
            title = known(self.sheet or (tables or list(sheets))[0], sheets, "sheet")
            rows = list(_sheet_rows(sheets[title]))
        if len(sheets) > 1:
            self.notes.append(f"Read the sheet {title!r}.")
        width, text = max(map(len, rows), default=0), io.StringIO()
        csv.writer(text).writerows(row + [""] * (width - len(row)) for row in rows)
        return self.delimited(text, ",")

    def text(self) -> pd.DataFrame:
        with import_module(OPENERS.get(self.path.suffix.lower(), "io")).open(self.path, "rb") as file:
            encoding = encoding_of(file.read(SAMPLE), self.path.name)
            if not encoding.startswith("utf"):
                self.notes.append("Read the file as Western European text. If names look wrong, save it as UTF-8.")
            text = TickingText(file, encoding)
            text.seek(0)
            lines = list(filter(str.strip, text.read(SAMPLE).splitlines()))[:HEAD]
            if lines and lines[0].strip().lower().startswith("/knowledge"):
                raise DataError(
                    f"{self.path.name} is a knowledge file, not a table. Pass it as knowledge= (--knowledge)."
                )
            lines = lines[: max(8, len(lines) * 10_000 // (1 + sum(map(len, lines))))]
            separator, escape = find_dialect(lines)
            if separator == " ":
                self.notes.append("Split the file's lines into columns at spaces.")
            return self.delimited(text, separator, escape)


def with_index(frame: pd.DataFrame, names: Container[object]) -> pd.DataFrame:
    """The frame, with those levels of its index that have one of these names as columns."""
    levels = [name for name in frame.index.names if name is not None and name in names and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would cut the table short
    for count, cells in enumerate(ticking(sheet.iter_rows(values_only=True))):
        row = ["" if cell is None else " ".join(str(cell).splitlines()) for cell in cells]
        while row and not row[-1]:
            row.pop()
        refuse_if_too_large(count, len(row))
        yield row
