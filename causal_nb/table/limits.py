"""How small and how large a table may be."""

from causal_nb.errors import DataError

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
