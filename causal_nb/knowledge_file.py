"""Tetrad's knowledge files, read as plain arrows and tiers."""

import csv
import re
from itertools import permutations, product
from pathlib import Path
from typing import Any

from causal_nb.errors import DataError
from causal_nb.graph import Pair
from causal_nb.table.files import encoding_of

SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
TIER = re.compile(r"(\d+)([*-]*)(?:\s+(.*))?")

Line = tuple[int, str]


def read_tetrad(path: Path) -> dict[str, Any]:
    """The arguments of `Knowledge` that the file amounts to."""
    try:
        data = path.read_bytes()
        text = data.decode(encoding_of(data, path.name))
    except (OSError, UnicodeError) as error:
        raise DataError(f"The knowledge file {str(path)!r} could not be read ({error}). Check the path.") from None
    return _Parser(path.name, text).arguments()


class _Parser:
    def __init__(self, name: str, text: str):
        self.name, self.separator = name, " "
        self.sections: dict[str, list[Line]] = {}
        section = None
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if not line or line.startswith("//"):
                continue
            if line.lower().split() in (["/knowledge"], ["/knowledge", "comma"]):
                self.separator = "," if "comma" in line.lower() else " "
            elif line.lower() in SECTIONS:
                section = self.sections.setdefault(line.lower(), [])
            elif section is None or line.lower().startswith("tierstructure"):
                raise self.refusal((number, line), f"Start a section with one of: {', '.join(SECTIONS)}")
            else:
                section.append((number, line))
        if not self.sections:
            raise DataError(f"The knowledge file {name} is empty. Start a section with one of: {', '.join(SECTIONS)}.")

    def arguments(self) -> dict[str, Any]:
        tiers, barred = self.tiers()
        required = self.arrows("requiredirect") + self.groups("requiredgroup")
        # A required arrow is an exception to a tier's * or -, but it contradicts an arrow forbidden by name.
        forbidden = [*barred.difference(required), *self.arrows("forbiddirect"), *self.groups("forbiddengroup")]
        return {"required": required, "forbidden": forbidden, "tiers": tiers}

    def tiers(self) -> tuple[list[list[str]], set[Pair]]:
        """The tiers in order, and what they forbid: * edges inside the tier, and - arrows that skip the next tier."""
        members: dict[int, list[str]] = {}
        flags: dict[int, str] = {}
        for line in self.sections.get("addtemporal", ()):
            if not (match := TIER.fullmatch(line[1])):
                raise self.refusal(line, "Write a tier as its number and then its columns, as in '1 age sex'")
            tier = int(match[1])
            members.setdefault(tier, []).extend(self.names(match[3] or ""))
            flags[tier] = flags.get(tier, "") + match[2]
        barred: set[Pair] = set()
        for tier, names in members.items():
            if "*" in flags[tier]:
                barred.update(permutations(set(names), 2))
            if "-" in flags[tier]:
                barred.update(product(names, (name for far in members if far > tier + 1 for name in members[far])))
        return [members[tier] for tier in sorted(members) if members[tier]], barred

    def arrows(self, section: str) -> list[Pair]:
        found = []
        for line in self.sections.get(section, ()):
            names = self.names(line[1])
            if len(names) != 2 or names[0] == names[1]:
                raise self.refusal(line, "Write one cause and then its effect, with quotes round a name with spaces")
            found.append((names[0], names[1]))
        return found

    def groups(self, section: str) -> list[Pair]:
        lines = self.sections.get(section, [])
        if len(lines) % 2:
            raise self.refusal(lines[-1], "Follow each line of causes with a line of effects")
        groups = [self.names(text) for _, text in lines]
        return [(a, b) for ends in zip(groups[::2], groups[1::2]) for a, b in product(*ends) if a != b]

    def names(self, text: str) -> list[str]:
        cells = next(csv.reader([text.replace("\t", " ")], delimiter=self.separator, skipinitialspace=True))
        return [cell.strip() for cell in cells if cell.strip()]

    def refusal(self, line: Line, remedy: str) -> DataError:
        return DataError(f"Line {line[0]} of the knowledge file {self.name} reads {line[1][:60]!r}. {remedy}.")
