"""Results to the terminal and to files."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
import pandas as pd

from causal_nb.errors import DataError
from causal_nb.events import figure
from causal_nb.files import check_writable, full_path, replacing
from causal_nb.graph.export import edge_lines, on_one_line
from causal_nb.result import Result

PICTURES = (".png", ".svg", ".pdf")
GRAPHS = (".csv", ".dot", ".gml", ".dagitty")
ENDINGS = (".html", ".cnb", *GRAPHS, *PICTURES)


def say(text: object, err: bool = False) -> None:
    """Print, with control characters spelt out, so that a column's name cannot drive the terminal."""
    if str(text):
        click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text)), err=err)


def say_table(frame: pd.DataFrame, err: bool = False) -> None:
    def cell(value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(on_one_line, value))
        return "" if pd.isna(value) else figure(value) if isinstance(value, float) else on_one_line(str(value))

    if len(frame):
        say(frame.astype(object).map(cell).to_string(index=False), err)


def check_outputs(outputs: Iterable[Path], inputs: list[Path | str]) -> None:
    """Refuse before the run, and not after it, a file that could not or should not be written."""
    named: dict[Path, Path] = {}
    for path in outputs:
        if path.suffix.lower() not in ENDINGS:
            raise DataError(f"Cannot tell what to write to {path}. End its name with one of {', '.join(ENDINGS)}.")
        if (other := named.setdefault(full_path(path), path)) is not path:
            raise DataError(f"The outputs {other} and {path} are one file. Give each its own name.")
        check_writable(path, inputs)


def deliver(result: Result, outputs: Iterable[Path], include_rows: bool, dag: bool, source: Path) -> None:
    """The edges go to standard output, and all else that is said to standard error.

    The files come first, and the saved run before the others, so that a closed pipe or a failure loses no work.
    """
    written, failures = [], []
    for path in sorted(outputs, key=lambda path: path.suffix.lower() != ".cnb"):
        try:
            _write(result, path, include_rows, dag, source)
            written.append(f"Wrote {path}")
        except DataError as error:
            failures.append(str(error))
    chosen = result.to_dag() if dag else None
    say("\n".join(chosen.lines if chosen else edge_lines(result.graph)))
    notes = [f"Note: {note}" for note in result.notes + (chosen.notes if chosen else [])]
    say("\n".join([result.summary, *notes, *written]), err=True)
    if failures:
        raise DataError(" ".join(failures))
    if result.interrupted:
        raise KeyboardInterrupt


def _write(result: Result, path: Path, include_rows: bool, dag: bool, source: Path) -> None:
    ending = path.suffix.lower()
    if ending == ".html":
        title = f"Causal graph of {source.stem}{' (partial)' * result.partial}"
        result.to_html(path, include_rows=include_rows, title=title)
    elif ending == ".cnb":
        result.save(path)
    elif ending in PICTURES:
        with replacing(path) as draft:
            result.plot().savefig(draft)
    else:
        (result.to_dag() if dag else result.graph).write(path)
