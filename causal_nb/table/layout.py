"""Finding the table in a file's rows: what stands above it, and whether it has a header."""

from collections import Counter
from collections.abc import Sequence

from causal_nb.errors import DataError
from causal_nb.table.cells import MISSING, is_number

Row = Sequence[str]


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
            f"Line {line} ({', '.join(first[:6])}{', …' * (len(first) > 6)}) could hold column names or data. "
            "Say which, with header=True (--header) or header=False (--no-header)."
        )
    return bool(votes["name"]) or not votes["number"] + votes["label"]


def _votes(first: Row, body: Sequence[Row]) -> Counter[str | None]:
    return Counter(_vote(top, [row[place] for row in body if place < len(row)]) for place, top in enumerate(first))


def _vote(top: str, cells: list[str]) -> str | None:
    below = [cell for cell in cells if cell not in MISSING]
    if top in MISSING or not below:
        return None
    if 2 * sum(map(is_number, below[:20])) > len(below[:20]):
        if not is_number(top):
            return "name"
        return "round number" if top.isdigit() and not any(map(str.isdigit, below)) else "number"
    if top in below:
        return "label"
    return "name" if 2 * len(set(below)) <= len(below) else None
