"""One category that came as several 0/1 columns, with or without a column for its first level."""

import re
from collections.abc import Container, Iterator, Mapping
from itertools import compress
from math import comb, log
from os.path import commonprefix

import numpy as np

from causal_nb.table.model import RARE, Column

FEWEST_OUTSIDE = 20  # rows outside the largest level; a handful can fall into place by chance
JOINTS = "_.:= "  # what joins a column's name to a level's
NONE = "none of these"


def categories_in(columns: Mapping[str, Column], declared: Container[str]) -> Iterator[list[str]]:
    """Groups of 0/1 columns of which no row has two, where chance cannot account for that."""
    names = [name for name, column in columns.items() if column.ordered and len(column.levels) == 2]
    names = sorted((name for name in names if name not in declared), key=lambda name: (columns[name].counts[1], name))
    if len(names) < 2:
        return
    bits = np.array([np.packbits(columns[name].values == 1) for name in names])
    apart = np.array([~(bits[:, :16] & own[:16]).any(axis=1) for own in bits])  # the first rows clear most pairs
    for own, suspects in zip(bits, apart):
        suspects[suspects] = ~(bits[suspects] & own).any(axis=1)
    groups = {_grown(seed, apart) for seed in np.flatnonzero(apart.any(axis=1)).tolist()}
    found = [_credible({names[at]: columns[names[at]] for at in group}, len(names)) for group in groups]
    taken: set[str] = set()
    for _, members in sorted(found, key=lambda group: (not group[0], -len(group[1]), group[1])):
        if members and taken.isdisjoint(members):
            taken.update(members)
            yield members


def _grown(seed: int, apart: np.ndarray) -> tuple[int, ...]:
    """Add columns that meet none so far, the rarest first, so that the finest split is found."""
    group, fits = [seed], apart[seed].copy()
    while fits.any():
        group.append(int(fits.argmax()))
        fits &= apart[group[-1]]
    return tuple(sorted(group))


def _credible(group: dict[str, Column], candidates: int) -> tuple[bool, list[str]]:
    """Whether the group covers the rows, and those of its members that belong in it."""
    values = np.array([column.values for column in group.values()])
    shared = values.min(axis=0) >= 0
    rows, sizes = shared.sum(), values.sum(axis=1, where=shared)
    if rows - sizes.max() < FEWEST_OUTSIDE or 2 * rows < (values >= 0).sum(axis=1).max():
        return False, []
    if rows - sizes.sum() < RARE and sizes.sum() - sizes.max() >= FEWEST_OUTSIDE:
        return True, sorted(group)
    while True:
        # The log of the chance that an unrelated column would miss all the others.
        chance = sizes * np.log(np.maximum(1 - (sizes.sum() - sizes) / rows, 1 / rows))
        if not (doubtful := (sizes > 0) & (chance > -log(10 * candidates))).any():
            break
        sizes[doubtful] = 0
    members = sorted(compress(group, sizes))
    if chance.sum() / 2 > -log(1000 * comb(candidates, len(members))):  # each pair was counted twice
        return False, []
    # One column may rule out another as a cause does: men are not pregnant. So a pair needs a name in common.
    return False, members if len(members) > 2 or (members and _stem(members).endswith(tuple(JOINTS))) else []


def _stem(names: list[str]) -> str:
    """What the names share, up to a separator or a final number: "region_" in region_north and region_south."""
    shared = commonprefix(names)
    if all(name.removeprefix(shared).isdigit() for name in names):
        return shared.rstrip("0123456789")
    return re.sub(f"[^{JOINTS}]*$", "", shared)


def as_one(columns: Mapping[str, Column], used: Container[str]) -> tuple[str, Column]:
    """A name that is not yet `used`, and the column that these spell."""
    members = list(columns)
    stem, values = _stem(members), np.array([columns[member].values for member in members])
    codes = np.where(values.max(axis=0) == 1, values.argmax(axis=0), np.where(values.min(axis=0) < 0, -1, len(members)))
    name = stem.rstrip(JOINTS)
    if not name or len(stem) < 2 or name in used:
        stem, name = "", "/".join(members if len(members) < 5 else [*members[:3], "…"])
    while name in used:
        name += "'"
    levels = [member.removeprefix(stem) or member for member in members] + [NONE] * bool(codes.max() == len(members))
    return name, Column(codes.astype(np.int16), tuple(levels), note=f"made from {len(members)} 0/1 columns")
