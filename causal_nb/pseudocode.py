"""A stage's pseudocode, read from the `#:` comments that stand over the code that carries it out.

The lines of a stage are those in its `with run.stage(...)` block, and in the functions which that block calls. A
line that ends in a colon indents those that stand deeper. One that ends in `  # key key` is lit by the events that
have such a key or kind.
"""

import linecache
import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

from causal_nb.events import Form

COMMENT, CALL = re.compile(r" *#: +"), re.compile(r"(?<![\w.])(\w+)\(")
OPENS_STAGE = re.compile(r" *with \w+\.stage\(")


class Line(NamedTuple):
    text: str
    depth: int
    file: str
    rows: list[int]  # of the code under it, as far as the next line


class Listing:
    """The lines of one stage. `code` is their text, as a trace keeps it."""

    def __init__(self, lines: Sequence[Line] = ()):
        self.lines, self.code = lines, "\n".join("    " * line.depth + line.text for line in lines)
        asking = [(at, line) for at, line in enumerate(lines) if "test" in tags(line.text)]
        self._asks_at = {(line.file, row): at for at, line in asking for row in line.rows}

    def asking(self) -> int:
        """The line that is asking for a test just now, or -1. All tests have the same tag, so that cannot tell."""
        frame: FrameType | None = sys._getframe(1) if self._asks_at else None
        while frame and (frame.f_code.co_filename, frame.f_lineno) not in self._asks_at:
            frame = frame.f_back
        return self._asks_at[frame.f_code.co_filename, frame.f_lineno] if frame else -1


_LISTINGS: dict[tuple[str, int], Listing] = {}


def listing_at(frame: FrameType) -> Listing:
    """The listing of the `with` block that this frame is entering."""
    if (key := (frame.f_code.co_filename, frame.f_lineno)) not in _LISTINGS:
        _LISTINGS[key] = Listing(list(read(*key, frame.f_globals, set())))
    return _LISTINGS[key]


def read(file: str, header: int, names: dict[str, Any], seen: set[CodeType], depth: int = 0) -> Iterator[Line]:
    """The lines in the block that opens at row `header`. A function gives its own where it is first called."""
    rows, loops = list[int](), list[int]()  # `loops` has the columns of the open lines that end in a colon
    for row, text in _block(linecache.getlines(file, names), header):
        if comment := COMMENT.match(text):
            line, column = text[comment.end() :].rstrip(), comment.end() - len("#: ")
            loops = [start for start in loops if start < column]
            rows = [] if rows else rows  # lines with no code between them share the code that follows
            yield Line(line, depth + len(loops), file, rows)
            loops += [column] * line.partition("  # ")[0].endswith(":")
            continue
        rows.append(row)
        loops = [start for start in loops if start <= _indent(text)]
        for function in _called(text, names):
            if (code := function.__code__) not in seen:
                seen.add(code)
                deeper = depth + sum(start < _indent(text) for start in loops)
                yield from read(code.co_filename, code.co_firstlineno, function.__globals__, seen, deeper)


def _called(text: str, names: dict[str, Any]) -> list[FunctionType]:
    """The functions of the caller's own package that this row calls."""
    package = names.get("__name__", "").partition(".")[0]
    functions = [found for found in map(names.get, CALL.findall(text)) if isinstance(found, FunctionType)]
    return [function for function in functions if function.__module__.partition(".")[0] == package]


def _block(source: list[str], header: int) -> Iterator[tuple[int, str]]:
    """The numbered rows under a header, but for those inside a stage of their own."""
    while source[header - 1 : header] and source[header - 1].startswith("@"):
        header = next(row for row, text in enumerate(source[header:], header + 1) if text.startswith("def "))
    inner = sys.maxsize
    for row, text in enumerate(source[header:], header + 1):
        if not text.strip() or text.lstrip().startswith(")") or _indent(text) > inner:
            continue
        if _indent(text) <= _indent(source[header - 1]):
            return
        inner = _indent(text) if OPENS_STAGE.match(text) else sys.maxsize
        yield row, text


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


@cache
def tags(line: str) -> list[str]:
    return line.partition("  # ")[2].split()


def lit_line(codes: Sequence[str], form: Form) -> tuple[int, int] | None:
    """Given the code of each open stage, outermost first: which of them an event lights, and at which line.

    >>> lit_line(["for each pair:\\n    test it  # test", ""], Form("test", "dependent", ""))
    (0, 1)
    """
    for stage in reversed(range(len(codes))):
        if codes[stage] and form.line >= 0:
            return stage, form.line
        for tag in form.key, form.kind:
            for at, line in enumerate(codes[stage].splitlines()):
                if tag in tags(line):
                    return stage, at
    return None
