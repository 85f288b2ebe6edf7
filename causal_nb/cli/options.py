"""The options that several commands share."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from causal_nb.errors import DataError
from causal_nb.knowledge import Knowledge


class HomePath(click.Path):
    """The shell leaves `~` as it is inside quotes, and after `--output=`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(os.path.expanduser(value), param, ctx)


PATH = HomePath(path_type=Path, readable=False)


def together(*decorators: Callable) -> Callable:
    def apply(command: Callable) -> Callable:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def value(text: str) -> Any:
    """A number, true or false where the text is one; otherwise the text."""
    with suppress(ValueError):
        return json.loads(text.lower())
    return text


def assignments(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if wrong := [text for text in given if "=" not in text]:
        raise click.BadParameter(f"write NAME=VALUE, not {wrong[0]!r}")
    return {name.replace("-", "_"): text for name, _, text in (each.partition("=") for each in given)}


def split(text: str, separator: str) -> list[str]:
    """The parts between the separators that stand outside double quotes."""
    return [part.strip() for part in re.findall(rf'(?:"[^"]*"|[^{separator}])+', text) if part.strip()]


def names(text: str) -> list[str]:
    """Names with commas between them. A name that holds a comma or `<` goes in double quotes."""
    return [re.sub(r'^"(.*)"$', r"\1", name) for name in split(text, ",")]


def tiers(_context: click.Context, _parameter: click.Parameter, text: str | None) -> list[list[str]] | None:
    if text is not None and len(split(text, "<")) < 2:
        raise click.BadParameter('write two tiers or more, earliest first and in quotes: "age,sex < education < wage"')
    return None if text is None else [names(tier) for tier in split(text, "<")]


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as the Python functions take them."""
    extra = {name: value(text) for name, text in options.pop("settings", {}).items()}
    found = {name: given for name, given in options.items() if given is not None and given != ()} | extra
    known = {name: found.pop(name) for name in ("tiers", "exogenous") if name in found}
    if "knowledge" in found:
        from_file = Knowledge.read(str(found["knowledge"])).to_dict()
        if from_file["tiers"] and "tiers" in known:
            raise DataError("The knowledge file has tiers already. Give them there or with --tiers, not both.")
        known = from_file | known
    return found | ({"knowledge": Knowledge(**known)} if known else {})


TABLE = together(
    click.option("--categorical", multiple=True, metavar="COLUMN", help="Read this column as labels. Repeatable."),
    click.option("--ordinal", multiple=True, metavar="COLUMN", help="Read this column as ordered levels. Repeatable."),
    click.option("--continuous", multiple=True, metavar="COLUMN", help="Read this column as numbers. Repeatable."),
    click.option("--ignore", multiple=True, metavar="COLUMN", help="Leave this column out. Repeatable."),
    click.option("--counts", metavar="COLUMN", help="The number of cases that each row stands for."),
    click.option("--time", multiple=True, metavar="COLUMN", help="The column that puts the rows in time order."),
    click.option("--lags", type=int, metavar="STEPS", help="How far back to look for causes in a series."),
    click.option("--groups", multiple=True, metavar="COLUMN", help="The column that says which rows belong together."),
    click.option("--independent-rows", is_flag=True, default=None, help="Do not look for a series or a panel."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds the names."),
    click.option("--case-sensitive/--no-case-sensitive", default=None, help="Whether AA and aa are two labels."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where a file is ambiguous."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)
TEST = click.option("--test", metavar="NAME", help="g2, fisher-z, mixed, hsic or rcot. By default it fits the columns.")
KNOWLEDGE = together(
    click.option("--hidden", is_flag=True, default=None, help="Allow for common causes that the table lacks."),
    click.option("--knowledge", type=PATH, help="A Tetrad knowledge file: tiers, required and forbidden arrows."),
    click.option("--tiers", callback=tiers, metavar='"A,B < C"', help="A time order, earliest first."),
    click.option(
        "--exogenous",
        multiple=True,
        metavar="A,B",
        callback=lambda _context, _parameter, given: tuple(names(",".join(given))),
        help="Columns that nothing in the table causes. Repeatable.",
    ),
)
METHOD = together(
    click.option("-m", "--method", default="discover", metavar="NAME", help="A name from `causal-nb methods`."),
    TEST,
    click.option("--alpha", type=float, help="The tests' significance level, for methods that have one."),
    click.option("--penalty", type=float, help="Above 1 for a sparser graph, below 1 for a denser one."),
    KNOWLEDGE,
    click.option("--skeleton", type=PATH, help="A graph file or saved run, for methods that only orient."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        callback=assignments,
        help="Any other option of the method, such as max_order=2. Repeatable.",
    ),
    click.option("--seed", type=int, help="For all that is random. 0 by default."),
    click.option("--time-limit", type=float, metavar="SECONDS", help="Stop then, with a result marked partial."),
    click.option("-j", "--jobs", "n_jobs", type=int, help="Workers for a bootstrap or sweep; -1 is every core."),
)
OUTPUT = together(
    click.option(
        "-o",
        "--output",
        "outputs",
        type=PATH,
        multiple=True,
        help="Also write a file, by its ending: .html (report), .cnb (the run), .csv (edges), "
        ".txt, .dot, .gml, .dagitty, .tetrad, .png, .svg or .pdf. Repeatable.",
    ),
    click.option(
        "--include-rows", is_flag=True, help="Put the table's rows in the report, so that it draws every test."
    ),
    click.option("--best-guess", is_flag=True, help="Print and export the arrows that only lean as well."),
    click.option(
        "--dag", is_flag=True, help="Print and export one DAG of the class, and say which arrows were chosen."
    ),
)
