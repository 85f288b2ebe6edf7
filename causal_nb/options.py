"""The options that the public functions share, and the values that each may take."""

from collections.abc import Collection, Iterable
from math import inf
from numbers import Integral, Real
from os import PathLike
from typing import Any

from causal_nb.errors import DataError, known
from causal_nb.knowledge import Knowledge
from causal_nb.stats.independence.oracle import Oracle
from causal_nb.table import Table
from causal_nb.table.reading import TABLE_OPTIONS, TableReader

RUN_OPTIONS = {
    "test": None,
    "knowledge": None,
    "seed": 0,
    "on_step": None,
    "time_limit": None,
    "max_tests": 5_000_000,
    "progress": True,
}
SHARE = ("a number between 0 and 1", lambda value: isinstance(value, Real) and 0 < float(value) < 1)
COUNT = ("a whole number, 0 or more", lambda value: isinstance(value, Integral) and int(value) >= 0)
POSITIVE = ("a number above 0", lambda value: isinstance(value, Real) and float(value) > 0)
FLAG = ("True or False", lambda value: value in (True, False))
RANGES = dict.fromkeys(["connected", "hidden", "header", "case_sensitive", "independent_rows"], FLAG) | {
    "alpha": SHARE,
    "delta_ci": SHARE,
    "delta_mi": ("a number from 0 to 1", lambda value: isinstance(value, Real) and 0 <= float(value) <= 1),
    "max_order": COUNT,
    "lags": COUNT,
    "seed": COUNT,
    "runs": ("a whole number, 1 or more", lambda value: isinstance(value, Integral) and int(value) > 0),
    "radius": ("a number, 1 or more", lambda value: isinstance(value, Real) and float(value) >= 1),
    "penalty": ("a number above 0", lambda value: isinstance(value, Real) and 0 < float(value) < inf),
    "time_limit": POSITIVE,
    "max_tests": POSITIVE,
    "on_step": ("a function of one event", callable),
    "knowledge": ("a Knowledge, or a knowledge file", lambda value: isinstance(value, Knowledge | str | PathLike)),
}


def check_options(options: dict[str, Any], allowed: list[str], method: str, needed: Collection[str] = ()) -> None:
    """None stands for the default, except in the options that are `needed`."""
    for name, value in options.items():
        known(name, allowed, f"option of {method!r}")
        if (value is not None or name in needed) and name in RANGES and not RANGES[name][1](value):
            raise DataError(f"{name} must be {RANGES[name][0]}, not {value!r}.")


def take_table(source: object, options: dict[str, Any], named: Iterable[str] = ()) -> Table:
    """Read the table, taking its options out of `options`. An oracle may stand in for it.

    `named` are the columns that the call asks about, which are kept as they are where that is possible.
    """
    reading = {name: options.pop(name) for name in TABLE_OPTIONS if name in options}
    check_options(reading | {"knowledge": options.get("knowledge")}, [*reading, "knowledge"], "")
    if isinstance(options.get("knowledge"), str | PathLike):
        options["knowledge"] = Knowledge.read(options["knowledge"])
    if isinstance(source, Oracle):
        options["test"] = source
        return source.table()
    knowledge = options.get("knowledge") or Knowledge()
    keep = set(named).union(*knowledge.required)
    return TableReader(keep, knowledge.exogenous, knowledge.standing, **reading).read(source)
