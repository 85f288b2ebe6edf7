"""What the user knows before the search."""

from collections.abc import Container, Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import product
from os import PathLike

from causal_nb.errors import DataError
from causal_nb.files import keep_safe
from causal_nb.graph import Graph, Pair
from causal_nb.knowledge_file import read_tetrad
from causal_nb.table import Table
from causal_nb.table.reading import name_list


class Knowledge:
    """Arrows that must or must not appear, tiers, and exogenous columns.

    Nothing causes a column in an earlier tier, and nothing in the table causes an exogenous column. Two exogenous
    columns get no arrow either way, but that is no claim that they are independent.

    >>> Knowledge(tiers=[["age"], ["income"]]).allows("income", "age")
    False
    """

    def __init__(
        self,
        required: Iterable[Sequence[str]] = (),
        forbidden: Iterable[Sequence[str]] = (),
        tiers: Iterable[Sequence[str]] = (),
        exogenous: Iterable[str] = (),
    ):
        self.exogenous = frozenset(name_list(exogenous))
        self.required, self.forbidden = _arrows(required, "required"), _arrows(forbidden, "forbidden")
        self.tiers = [name_list(tier) for tier in (() if tiers is None else tiers)]
        self.tier_of: dict[str, int] = {}
        for place, tier in enumerate(self.tiers):
            for name in tier:
                if self.tier_of.setdefault(name, place) != place:
                    raise DataError(f"The knowledge puts {name!r} in two tiers. Keep it in one.")
        self._earlier = self._required_ancestors()

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Knowledge":
        """Read a Tetrad knowledge file: tiers, and forbidden and required arrows, singly or in groups."""
        return cls(**read_tetrad(keep_safe(path)))

    def _required_ancestors(self) -> dict[str, set[str]]:
        graph = Graph(node for arrow in self.required for node in arrow)
        for cause, effect in sorted(self.required):
            if (cause, effect) in self.forbidden:
                raise DataError(f"The knowledge both requires and forbids {cause} → {effect}. Drop one of the two.")
            if effect in self.exogenous:
                raise DataError(f"The knowledge requires {cause} → {effect}, but {effect!r} is exogenous. Drop one.")
            if effect in graph.ancestors(cause):
                raise DataError(f"The required arrows form a cycle through {cause} → {effect}. Drop one of them.")
            graph.orient(cause, effect)
        earlier = graph.ancestry()
        for effect, causes in earlier.items():
            for cause in sorted(causes):
                if self.against_tiers(cause, effect):
                    raise DataError(
                        f"The required arrows lead from {cause!r} to {effect!r}, which is in an earlier tier. "
                        "Change the tiers or drop an arrow."
                    )
        return earlier

    def against_tiers(self, cause: str, effect: str) -> bool:
        return cause in self.tier_of and effect in self.tier_of and self.tier_of[cause] > self.tier_of[effect]

    def allows(self, cause: str, effect: str) -> bool:
        """Whether cause → effect may appear. It may not run against a path of required arrows either."""
        if effect in self.exogenous or (cause, effect) in self.forbidden or effect in self._earlier.get(cause, ()):
            return False
        return not self.against_tiers(cause, effect)

    def allows_edge(self, a: str, b: str) -> bool:
        return self.allows(a, b) or self.allows(b, a)

    def requires_edge(self, a: str, b: str) -> bool:
        return (a, b) in self.required or (b, a) in self.required

    def standing(self, name: str) -> Hashable:
        """All that is known of a column, apart from required arrows."""
        banned = frozenset((a == name, b if a == name else a) for a, b in self.forbidden if name in (a, b))
        return self.tier_of.get(name), name in self.exogenous, banned

    def about(self, table: Table) -> "Knowledge":
        """This knowledge for the table as it was read, so that it names only the table's nodes.

        What is known of 0/1 columns holds for their category. What is known of a column that was set aside is dropped.
        """

        def as_read(groups: Iterable[Iterable[str]], dropped: Container[str] = table.set_aside) -> list[list[str]]:
            kept = ((table.merged.get(name, name) for name in group if name not in dropped) for group in groups)
            return [list(dict.fromkeys(group)) for group in kept]

        fitted = self
        if table.merged or table.set_aside:
            arrows = as_read(self.required, dropped=()), as_read(self.forbidden)
            required, forbidden = ([pair for pair in part if pair[1:]] for part in arrows)
            fitted = Knowledge(required, forbidden, as_read(self.tiers), *as_read([self.exogenous]))
        fitted.check(table)
        return fitted._in_time(table) if table.lagged or table.clocks else fitted

    def _in_time(self, table: Table) -> "Knowledge":
        """With what a series adds: nothing causes the past. An exogenous column may still follow its own past."""
        column = {name: table.lagged.get(name, (name,))[0] for name in table.names}
        driven = self.exogenous & {column[name] for name in table.lagged}
        barred = {
            (a, b)
            for a, b in product(table.names, set(table.names).difference(table.lagged))
            if a != b and ((column[a], b) in self.forbidden or (b in driven and column[a] != b))
        }
        exogenous = (self.exogenous - driven).union(table.lagged, table.clocks)
        return Knowledge(self.required, self.forbidden | barred, self.tiers, exogenous)

    def check(self, table: Table) -> None:
        """Refuse a name that the table lacks. A column that was set aside may be named, but not in a required arrow."""
        named = self.exogenous.union(self.tier_of, *self.forbidden).difference(table.set_aside).union(*self.required)
        if unknown := sorted(named.difference(table.names, table.set_aside)):
            meant = _likely_meanings(unknown, [name for name in table.names if name not in named])
            listed = ", ".join(
                repr(name) + (f" (perhaps {meant[name]!r})" if name in meant else "") for name in unknown
            )
            remedy = "In the knowledge, change each to a column's name or delete it."
            if table.order == [f"x{place}" for place in range(len(table.order))]:
                remedy = "The table has no names of its own: add a header row that uses the knowledge's names."
            elif any(" " in name for name in meant.values()):
                remedy += " In a knowledge file, put double quotes round a name with spaces."
            raise DataError(
                f"The knowledge names columns that the table lacks: {listed}. {remedy} "
                f"The columns are: {', '.join(table.order[:30])}" + (", …" if len(table.order) > 30 else ".")
            )
        if unused := sorted(named.intersection(table.set_aside)):
            raise DataError(
                f"The knowledge requires an arrow at {unused[0]!r}, which was set aside: "
                f"{table.set_aside[unused[0]]}. Drop that arrow."
            )

    def to_dict(self) -> dict[str, list]:
        """Plain data, fit for JSON, from which `Knowledge(**data)` makes the same knowledge."""
        return {
            "required": [list(arrow) for arrow in sorted(self.required)],
            "forbidden": [list(arrow) for arrow in sorted(self.forbidden)],
            "tiers": [list(tier) for tier in self.tiers],
            "exogenous": sorted(self.exogenous),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and self.to_dict() == other.to_dict()

    def __bool__(self) -> bool:
        return bool(self.required or self.forbidden or self.tiers or self.exogenous)

    def __repr__(self) -> str:
        return f"Knowledge({', '.join(f'{name}={part}' for name, part in self.to_dict().items() if part)})"


def _likely_meanings(unknown: list[str], columns: list[str]) -> dict[str, str]:
    """Match misspelt or shortened names to columns, one each, the closest pairs first."""
    likeness = {
        (name, column): SequenceMatcher(None, name.casefold(), column.casefold()).ratio()
        for name in unknown[:30]
        for column in columns
    }
    meant: dict[str, str] = {}
    for name, column in sorted(likeness, key=lambda match: -likeness[match]):
        if likeness[name, column] >= 0.5 and name not in meant and column not in meant.values():
            meant[name] = column
    return meant


def _arrows(arrows: Iterable[Sequence[str]], what: str) -> frozenset[Pair]:
    found = set()
    for arrow in () if arrows is None else arrows:
        if not isinstance(arrow, tuple | list) or len(arrow) != 2 or arrow[0] == arrow[1]:
            raise DataError(f"Give {what} arrows as a list of (cause, effect), two different columns, not {arrow!r}.")
        found.add((str(arrow[0]), str(arrow[1])))
    return frozenset(found)
