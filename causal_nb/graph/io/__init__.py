"""Graph files, by their suffix. Every format keeps each mark, the hidden nodes and the unconnected ones."""

import csv
from collections.abc import Callable
from os import PathLike
from os.path import expanduser
from pathlib import Path
from typing import NamedTuple

from causal_nb.errors import DataError
from causal_nb.files import replacing
from causal_nb.graph.io import dagitty, dot, networkx, tables, text
from causal_nb.graph.io.text import edge_line, on_one_line
from causal_nb.graph.marks import Listing

__all__ = ["FORMATS", "edge_line", "on_one_line", "read", "write"]


class Format(NamedTuple):
    read: Callable[[str], Listing]
    write: Callable[[Listing], str]


def _read_any(content: str) -> Listing:
    """Every tool names its files .txt, so the content has to say which format it is."""
    if content.lstrip().startswith(text.TETRAD_NODES):
        return text.read_tetrad(content)
    if dagitty.OPENING.match(content):
        return dagitty.read(content)
    return text.read_lines(content) if text.is_lines(content) else tables.read(content, needs_header=False)


FORMATS = {
    ".csv": Format(tables.read, tables.write),
    ".txt": Format(_read_any, text.write_lines),
    ".dot": Format(dot.read, dot.write),
    ".gv": Format(dot.read, dot.write),
    ".gml": Format(networkx.read_gml, networkx.write_gml),
    ".dagitty": Format(dagitty.read, dagitty.write),
    ".tetrad": Format(text.read_tetrad, text.write_tetrad),
}


def _format(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise DataError(f"The name {path.name!r} does not say its format. Graph files end with {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def read(path: str | PathLike[str]) -> Listing:
    path = Path(expanduser(path))
    reader = _format(path).read
    try:
        return reader(path.read_text("utf-8-sig"))
    except OSError as error:
        raise DataError(f"Could not read {str(path)!r}: {error.strerror}. Check the path.") from None
    except (UnicodeError, csv.Error):
        raise DataError(f"{path.name} is not UTF-8 text. Save it again as that.") from None
    except RecursionError:
        raise DataError(f"{path.name} nests its brackets too deeply to be read.") from None
    except DataError as error:
        raise DataError(f"In {path.name}: {error}") from None


def write(graph: Listing, path: str | PathLike[str]) -> None:
    path = Path(expanduser(path))
    encoding = "utf-8-sig" if path.suffix.lower() == ".csv" else "utf-8"  # Excel needs the byte-order mark
    data = _format(path).write(graph).encode(encoding)
    with replacing(path) as draft:
        draft.write_bytes(data)
