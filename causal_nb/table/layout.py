"""Finding the table in a file's rows: its separator, what stands above it, and whether it has a header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from causal_nb.errors import DataError
from causal_nb.table.cells import DATE, MISSING, NO_VALUE, QUANTITY, is_number, usual_spelling

Row = Sequence[str]
SEPARATORS = "\t;|, "  # where two fit equally well, the earlier is the less likely to stand inside a cell
UNSPLIT = re.compile(r"[\t;|,]|\d +[-+.]?\d")
GAPS = MISSING | NO_VALUE


def split_lines(lines: Iterable[str], separator: str, escape: str | None, strict: bool = False) -> Any:
    """A `csv.reader`. A run of spaces or tabs counts as one space."""
    lines = (line.replace("\t", " ").strip() for line in lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=strict)


def find_dialect(lines: list[str]) -> tuple[str, str | None]:
    """The separator and escape character that give rows of one width, with no separator left inside their cells."""
    inner_quote = any(re.search(r'\\"[^"\s,;|]', line) for line in lines)
    escapes = ["\\", None] if inner_quote else [None, "\\"] if any("\\" in line for line in lines) else [None]

    def fit(dialect: tuple[str, str | None]) -> float:
        try:
            rows = [row for row in split_lines(lines, *dialect) if any(row)]
        except csv.Error:  # one vast cell
            return 0
        if not rows or (width := usual_width(rows)) < 2:
            return 0
        usual = [row for row in rows if len(row) == width]
        cells = [cell.strip() for row in usual for cell in row[:50]]
        unsplit = sum(1 for cell in cells if UNSPLIT.search(cell) and not (is_number(cell) or DATE.fullmatch(cell)))
        return len(usual) / len(rows) * (1.5 - unsplit / len(cells))

    fits = {dialect: fit(dialect) for dialect in product(SEPARATORS, escapes)}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else (",", None)


def usual_width(rows: Sequence[Row]) -> int:
    """The number of cells that most rows have."""
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width] * min(width, 2), width))


def table_start(rows: Sequence[Row], width: int) -> int:
    """The first row that is not blank, a title or a comment."""
    used = len({place for row in rows for place, cell in enumerate(row[:width]) if cell})
    for place, row in enumerate(rows):
        filled = [cell for cell in row if cell]
        if not filled:
            continue
        comment = filled[0].startswith("#") and len(row) != width
        if is_number(filled[0]) or (2 * len(filled) > used and not comment and not _is_title(rows[place:], width)):
            return place
    return next(place for place, row in enumerate(rows) if any(row))


def _is_title(rows: Sequence[Row], width: int) -> bool:
    """A title can hold the separator. It shows by a blank line, and then its own width or a header below."""
    if len(rows) < 3 or any(rows[1]):
        return False
    below = [row for row in rows[2:] if any(row)]
    votes = _votes(below[0], below[1:]) if below else Counter()
    return len(rows[0]) != width or votes["name"] > votes["number"] + votes["label"]


def has_header(first: Row, body: Sequence[Row], line: int) -> bool:
    """Whether the first row holds names. Each column votes on whether its first cell is like those below it."""
    votes = _votes(first, body)
    numbered = [cell for cell in first if cell]
    if len(numbered) > 1 and numbered == [str(place) for place in range(len(numbered))]:  # as pandas names an array
        if votes["round number"] > votes["number"] + votes["label"]:
            return True
        unclear = len(numbered) > 3
    elif votes["name"]:
        unclear = votes["number"] > votes["name"] or votes["label"] >= votes["name"]
    else:
        unclear = votes["round number"] > 0 and not votes["number"] + votes["label"]
    if unclear:
        raise DataError(
            f"Line {line} ({', '.join(first[:6])}{', …' * (len(first) > 6)}) could hold column names or data.",
            "Say which, with header=True (--header) or header=False (--no-header).",
            {"It holds names": {"header": True}, "It holds data": {"header": False}},
        )
    return bool(votes["name"]) or not votes["number"] + votes["label"]


def holds_units(row: Row, body: Sequence[Row]) -> bool:
    """Whether a row under the header describes the columns: it has no number, and words where numbers follow."""
    votes = _votes(row, body)
    words = [
        place for place, cell in enumerate(row) if cell not in GAPS and not QUANTITY.fullmatch(usual_spelling(cell))
    ]
    above_numbers = any(is_number(below[place]) for below in body[:5] for place in words if place < len(below))
    return above_numbers and bool(votes["name"]) and not votes["number"] + votes["round number"] + votes["label"]


def _votes(first: Row, body: Sequence[Row]) -> Counter[str | None]:
    return Counter(_vote(top, [row[place] for row in body if place < len(row)]) for place, top in enumerate(first))


def _vote(top: str, cells: list[str]) -> str | None:
    below = [cell for cell in cells if cell not in GAPS]
    if top in GAPS or not below:
        return None
    if 2 * sum(map(is_number, below[:20])) > len(below[:20]):
        if not is_number(top):
            return "name"
        return "round number" if top.isdigit() and not any(map(str.isdigit, below)) else "number"
    if top in below:
        return "label"
    return "name" if 2 * len(set(below)) <= len(below) else None
