"""Which kinds of column a test, a score or a method can work with."""

from collections.abc import Sequence

from causal_nb.errors import DataError
from causal_nb.table.model import Table


def require_kinds(table: Table, kinds: Sequence[str], who: str, instead: str) -> None:
    """Refuse a column of any other kind, saying `who` cannot take it and what to do `instead`."""
    for name, column in table.columns.items():
        if column.kind not in kinds:
            raise DataError(
                f"{who} needs {kinds[0]} columns, but {name!r} is {column.kind}. "
                f"{instead}, or declare that column {kinds[0]}."
            )
