"""Results to the terminal and to files."""

import re
from collections.abc import Iterable
from pathlib import Path

import click

from causal_nb.errors import DataError
from causal_nb.files import replacing
from causal_nb.result import Result

PICTURES = (".png", ".svg", ".pdf")
GRAPHS = (".csv", ".dot", ".gml", ".dagitty")
ENDINGS = (".html", ".cnb", *GRAPHS, *PICTURES)


def say(text: object, err: bool = False) -> None:
    """Print, with control characters spelt out, so that a column's name cannot drive the terminal."""
    if str(text):
        click.echo(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], str(text)), err=err)


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse before the run, and not after it, a file that could not or should not be written."""
    inputs = [path for path in inputs if path and path.exists()]
    for path in outputs:
        if path.suffix.lower() not in ENDINGS:
            raise DataError(f"Cannot tell what to write to {path}. End its name with one of {', '.join(ENDINGS)}.")
        if not path.parent.is_dir():
            raise DataError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.exists() and any(map(path.samefile, inputs)):
            raise DataError(f"{path} is an input of this command. Choose another name for the output.")


def deliver(result: Result, outputs: Iterable[Path], include_rows: bool, dag: bool) -> None:
    """The edges go to standard output, and all else that is said to standard error."""
    graph = result.to_dag() if dag else result.graph
    say(graph)
    say(result.summary, err=True)
    for note in result.notes:
        say(f"Note: {note}", err=True)
    for path in outputs:
        ending = path.suffix.lower()
        if ending == ".html":
            result.to_html(path, include_rows=include_rows)
        elif ending == ".cnb":
            result.save(path)
        elif ending in PICTURES:
            with replacing(path) as draft:
                result.plot().savefig(draft)
        else:
            graph.write(path)
        say(f"Wrote {path}", err=True)
    if result.interrupted:
        raise SystemExit(130)
