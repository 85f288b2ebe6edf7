"""How small and how large a table may be, and which kinds of column a test, a score or a method can take."""

from collections.abc import Sequence

from causal_nb.errors import DataError
from causal_nb.table.model import Table

MIN_ROWS = 5
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5000
MAX_CELLS = 200_000_000


def refuse_if_too_large(rows: int, columns: int) -> None:
    for count, limit, what, remedy in (
        (columns, MAX_COLUMNS, "columns", "Keep only the columns that matter, with one row per observation."),
        (rows, MAX_ROWS, "rows", "Pass a random sample of the rows."),
        (rows * columns, MAX_CELLS, "cells", "Pass a random sample of the rows, or fewer columns."),
    ):
        if count > limit:
            raise DataError(f"The table is past the limit of {limit:,} {what}. {remedy}")


def require_kinds(table: Table, kinds: Sequence[str], who: str, instead: str) -> None:
    """Refuse a column of any other kind, saying `who` cannot take it and what to do `instead`."""
    for name, column in table.columns.items():
        if column.kind not in kinds:
            raise DataError(
                f"{who} needs {kinds[0]} columns, but {name!r} is {column.kind}. "
                f"{instead}, or declare that column {kinds[0]}."
            )
