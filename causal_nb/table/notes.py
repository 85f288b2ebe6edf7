"""What to tell the user about a table: what was set aside, and what was kept but deserves a look."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from causal_nb.table.model import Column, Table
from causal_nb.table.redundancy import copied_rows, relabellings

GAP_CODES = (-99999, -9999, -999, -99, 999, 9999, 99999)
TELLING_COLUMNS = 5  # rows hardly ever agree by chance in this many continuous columns


def some(names: Iterable[str], most: int = 8) -> str:
    listed = sorted(names)
    return ", ".join(map(repr, listed[:most])) + (f" and {len(listed) - most} more" if len(listed) > most else "")


def set_aside_notes(set_aside: Mapping[str, str]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for name, why in sorted(set_aside.items()):
        by_reason.setdefault(why, []).append(name)
    for why, names in by_reason.items():
        yield f"Set aside {'each of ' * (len(names) > 1)}{some(names)}: {why}."


def column_notes(table: Table, counted: bool) -> Iterator[str]:
    """`counted` says that rows were repeated by their counts."""
    columns = table.columns
    gaps = {name: int((~column.present).sum()) for name, column in sorted(columns.items()) if not column.complete}
    if gaps:
        worst = ", ".join(f"{gaps[name]} in {name!r}" for name in sorted(gaps, key=lambda name: -gaps[name])[:5])
        rest = f", and the rest in {len(gaps) - 5} more" if len(gaps) > 5 else ""
        where = f" ({worst}{rest})" if len(gaps) > 1 else f", all in {some(gaps)}"
        yield f"Missing cells: {sum(gaps.values())}{where}. Rows with gaps are kept for their other cells."
    skipped: dict[tuple[str, tuple[int, ...]], list[str]] = {}
    for name, when in table.skips.items():
        skipped.setdefault(when, []).append(name)
    for (other, codes), names in skipped.items():
        levels = " or ".join(repr(table[other].levels[code]) for code in codes)
        yield f"In {other!r}, {levels} always goes with a blank in {some(names)}, as when a question is skipped."
    for first, second in relabellings(columns):
        yield (
            f"{first!r} and {second!r} determine each other, so either can hide the other's edges. "
            "If they are one variable, leave one out with ignore= (--ignore)."
        )
    for name, column in sorted(columns.items()):
        if not column.categorical and (code := _code_for_missing(column.values)):
            yield f"In {name!r}, {code} lies far from all other values. If it stands for missing, empty those cells."
    if not counted and (copies := _repeated_rows(columns)):
        yield (
            f"{copies} rows repeat another row exactly. If they are copies, drop them: "
            "repeated rows make false edges look real."
        )


def _code_for_missing(values: np.ndarray) -> int | None:
    """A run of nines that is the least or greatest value, further from the rest than they are wide."""
    for end in np.fmin.reduce(values), np.fmax.reduce(values):
        if end in GAP_CODES:
            rest = values[np.abs(values - end) > 0]
            if np.abs(rest - end).min() > np.ptp(rest):
                return int(end)
    return None


def _repeated_rows(columns: Mapping[str, Column]) -> int:
    """How many rows are copies, if over 2% are and chance cannot account for it."""
    measured = [column for column in columns.values() if not column.categorical]
    if len(measured) < TELLING_COLUMNS:
        return 0
    for telling in measured[:1], measured[:3], columns.values():  # the first few clear most tables
        if 50 * (copies := copied_rows(telling)) <= len(measured[0].values):
            return 0
    return copies
