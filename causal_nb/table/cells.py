"""What the text in a cell means: a gap, a number, a date or a label."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from math import nan

MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "<NA>"})
# Tetrad's mark for a missing value, and a spreadsheet's errors. Reading these as gaps is worth a note.
NO_VALUE = frozenset({"*", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"})
TRUTHS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}

_SPACES = " \u00a0\u202f'’"  # what groups thousands besides a comma or a point
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{other}{_SPACES}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?"
        r"|[-+−]?inf(inity)?",
        re.IGNORECASE,
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = {
    mark: str.maketrans({mark: ".", "−": "-"} | dict.fromkeys(other + _SPACES, ""))
    for mark, other in _OTHER_MARK.items()
}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([T ,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
DURATION = re.compile(r"(?:(-?\d+) days?,? \+?)?(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?)")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_MINUS = re.compile(r"([$€£¥]?) ?\(([$€£¥]?) ?([\d.,]*\d%?)\)|([$€£¥]?)([\d.,]*\d)-|-([$€£¥]) ?([\d.,]*\d)")
QUANTITY = re.compile(r"(?P<before>[$€£¥]?) ?(?P<number>[-+−]?[\d.,]*\d)\s?(?P<after>\D{0,8})")  # $5, 12 kg, 40%


def number(text: str, decimal: str = ".") -> float:
    """The number that `text` spells with this decimal mark, or NaN.

    >>> number("1.234,5", decimal=","), number("1,234.5"), number("1,5")
    (1234.5, 1234.5, nan)
    """
    return float(text.translate(_PLAIN[decimal])) if _NUMBER[decimal].fullmatch(text) else nan


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def usual_spelling(text: str) -> str:
    """A number with its minus in front, and in ordinary digits.

    >>> [usual_spelling(text) for text in ("(12)", "12-", "($1,200)", "１２．５", "12")]
    ['-12', '-12', '$-1,200', '12.5', '12']
    """
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if not (match := _MINUS.fullmatch(text)):
        return text
    *currency, digits = filter(None, match.groups())
    return f"{''.join(currency)}-{digits}"


def seconds(text: str) -> float:
    """The length of a duration such as 1:02:30, or NaN."""
    match = DURATION.fullmatch(text)
    return sum(float(part or 0) * unit for part, unit in zip(match.groups(), (86400, 3600, 60, 1))) if match else nan


def lookalikes(labels: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of words that differ only in punctuation or the width of their letters, such as "West" and "West."."""
    seen: dict[str, str] = {}
    for label in labels:
        letters = (
            label if label.isascii() and label.isalpha() else re.sub(r"\W", "", unicodedata.normalize("NFKC", label))
        )
        if len(letters) > 2 and letters.isalpha() and seen.setdefault(letters, label) != label:
            yield seen[letters], label


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that these cells settle on, if they do: 1,5 and 0.25 tell, but 1,234 could be either."""
    readings = (
        [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text)]
        for text in texts
        if "," in text or "." in text
    )
    marks = {fits[0] for fits in readings if len(fits) == 1}
    return marks.pop() if len(marks) == 1 else None
