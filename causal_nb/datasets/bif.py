"""The Bayesian Interchange Format, for categorical networks."""

import gzip
import re
from os import PathLike
from os.path import expanduser
from pathlib import Path

import numpy as np

from causal_nb.datasets.networks import Network, Probabilities
from causal_nb.errors import DataError

NOT_CONTENT = re.compile(r"/\*.*?\*/|//[^\n]*|(?<=[{;])\s*property\s[^;]*;", re.DOTALL)
VARIABLE = re.compile(r"variable\s+([^\n{]+?)\s*\{\s*type\s+discrete\s*\[\s*(\d+)\s*\]\s*\{([^}]*)\}")
PROBABILITY = re.compile(r"probability\s*\(([^)]*)\)\s*\{([^}]*)\}")
ENTRY = re.compile(r"(?:\((.*)\)|(table|default))(.*);")


def read_bif(path: str | PathLike) -> Network:
    """Read a .bif or .bif.gz file."""
    path = Path(expanduser(path))
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = NOT_CONTENT.sub("", file.read())
    except (OSError, UnicodeError, EOFError) as error:
        raise DataError(f"Cannot read {path}: {error}.") from None
    states = {name.strip('"'): _names(listed, int(count)) for name, count, listed in VARIABLE.findall(text)}
    tables = {}
    for heading, body in PROBABILITY.findall(text):
        try:
            node, *parents = _phrases(heading) if states.keys() >= set(_phrases(heading)) else _words(heading)
            tables[node] = Probabilities(
                tuple(parents), states[node], _table(body, [states[n] for n in (*parents, node)])
            )
        except (KeyError, ValueError) as error:
            raise DataError(f"{path} has a faulty table for ({heading.strip()}): {error}.") from None
    if lacking := [name for name in states if name not in tables] or ([] if states else ["any discrete variable"]):
        raise DataError(f"{path} has no probabilities for {lacking[0]}. Is it a complete BIF file?")
    return Network(path.name.split(".")[0], {name: tables[name] for name in states})


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,|]+', text))


def _phrases(text: str) -> tuple[str, ...]:
    return tuple(part.strip().strip('"') for part in re.split("[,|]", text))


def _names(text: str, count: int) -> tuple[str, ...]:
    """Most files part names by commas, and a name may then hold spaces. Older ones part them by spaces."""
    return _phrases(text) if len(_phrases(text)) == count else _words(text)


def _table(body: str, states: list[tuple[str, ...]]) -> np.ndarray:
    table = np.full([len(of_node) for of_node in states], np.nan)
    for row, keyword, listed in ENTRY.findall(body.replace("\n", " ").replace(";", ";\n")):
        numbers = np.array(_words(listed), float)
        if keyword == "table":  # the node's own state varies slowest
            table[...] = np.moveaxis(numbers.reshape(table.shape[-1], *table.shape[:-1]), 0, -1)
        elif keyword == "default":
            table[np.isnan(table[..., 0])] = numbers
        else:
            parents = zip(states[:-1], _names(row, len(states) - 1), strict=True)
            table[tuple(known.index(state) for known, state in parents)] = numbers
    totals = table.sum(axis=-1, keepdims=True)
    if not (np.abs(totals - 1) < 0.02).all() or table.min() < 0:
        raise ValueError("a row is missing, or does not sum to 1")
    return table / totals
