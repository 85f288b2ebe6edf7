"""Results to the terminal and to files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import click
import pandas as pd

from causal_nb.analysis.effect import Effect
from causal_nb.errors import DataError
from causal_nb.events import figure, listing
from causal_nb.files import check_writable, full_path, replacing
from causal_nb.graph import ChosenDag, Graph
from causal_nb.graph.io import FORMATS, edge_line, on_one_line
from causal_nb.result import LEANS, Result

PICTURES = (".png", ".svg", ".pdf")
ENDINGS = (".html", ".cnb", *FORMATS, *PICTURES)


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
        links = frame.filter(["link"])  # these alone are meant to look like edges
        say(frame.astype(object).map(cell).assign(**links).to_string(index=False), err)


def check_outputs(outputs: Iterable[Path], inputs: list[Path | str], endings: tuple[str, ...] = ENDINGS) -> None:
    """Refuse before the run, and not after it, a file that could not or should not be written."""
    named: dict[Path, Path] = {}
    for path in outputs:
        if path.suffix.lower() not in endings:
            raise DataError(f"Cannot tell what to write to {path}. End its name with one of {', '.join(endings)}.")
        if full_path(path) in named:
            raise DataError(f"The outputs {named[full_path(path)]} and {path} are one file. Give each its own name.")
        check_writable(path, inputs)
        named[full_path(path)] = path


def write_picture(subject: Result | Effect, path: Path) -> None:
    with replacing(path) as draft:
        subject.plot().savefig(draft)


@dataclass
class Delivery:
    """What the output options ask for. The edges go to standard output, and all else to standard error."""

    outputs: tuple[Path, ...]
    include_rows: bool
    dag: bool
    best_guess: bool

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Delivery":
        return cls(*(options.pop(field.name) for field in fields(cls)))

    def deliver(self, result: Result, source: Path) -> None:
        """Files come first, and the saved run before the others, so that a closed pipe or a failure loses no work."""
        written, failures = [], []
        for path in sorted(self.outputs, key=lambda path: path.suffix.lower() != ".cnb"):
            try:
                self.write(result, path, source)
                written.append(f"Wrote {path}")
            except DataError as error:
                failures.append(str(error))
        graph = self.graph(result)
        say("\n".join(graph.lines))
        notes = [f"Note: {note}" for note in result.notes + (graph.notes if isinstance(graph, ChosenDag) else [])]
        say("\n".join([result.summary, *self.about_leans(result), *notes, *written]), err=True)
        if failures:
            raise DataError(" ".join(failures))
        if result.interrupted:
            raise KeyboardInterrupt

    def graph(self, result: Result) -> Graph:
        return result.to_dag() if self.dag else result.best_guess if self.best_guess else result.graph

    def about_leans(self, result: Result) -> list[str]:
        if not result.leans:
            return []
        listed = listing([edge_line(*edge) for edge in result.leans], 12)
        shown = (
            f"These arrows only lean: {listed}." if self.dag or self.best_guess else "--best-guess prints the leans."
        )
        return [f'{LEANS} Give it as --tiers "a,b < c". {shown}']

    def write(self, result: Result, path: Path, source: Path) -> None:
        ending = path.suffix.lower()
        if ending == ".html":
            title = f"Causal graph of {source.stem}{' (partial)' * result.partial}"
            result.to_html(path, include_rows=self.include_rows, title=title)
        elif ending == ".cnb":
            result.save(path)
        elif ending in PICTURES:
            write_picture(result, path)
        else:
            self.graph(result).write(path)
