"""Typed, encoded columns, and the one place where tables come in."""

from causal_nb.table.model import Column, Table
from causal_nb.table.reading import read_table

__all__ = ["Column", "Table", "read_table"]
