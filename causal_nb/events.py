"""What can happen in a run, and the words for it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Kind(StrEnum):
    """The closed set of events. Each is about `a`, `b` and `nodes`, as far as it needs them."""

    BEGIN = "begin"  # a stage begins
    END = "end"  # the innermost stage ends
    TEST = "test"  # a was tested against b, given nodes
    SCORE = "score"  # a pair (or a alone) was scored, given nodes
    NEIGHBOURHOOD = "neighbourhood"  # a set of nodes was drawn round a
    CONNECT = "connect"  # every pair of nodes is linked
    ADD = "add"  # a – b
    REMOVE = "remove"
    ORIENT = "orient"  # a → b
    UNORIENT = "unorient"
    MARK = "mark"  # the mark at b's end of a – b becomes MARKS[numbers["mark"]]
    LEAN = "lean"  # the same change, made because the mark that was there is not firm
    PROPOSE = "propose"  # a is a candidate
    REJECT = "reject"  # a is no longer one
    PEEL = "peel"  # a takes the next place in the causal order
    CONFLICT = "conflict"  # the evidence on a and b disagrees
    STALL = "stall"
    NOTE = "note"  # a choice or a finding that changes nothing


CHANGES = (Kind.CONNECT, Kind.ADD, Kind.REMOVE, Kind.ORIENT, Kind.UNORIENT, Kind.MARK, Kind.LEAN)


class Role(StrEnum):
    """What a reason or a stage means to the views, which know no algorithm's keys."""

    NONE = ""
    SCREEN = "screen"  # a pair's `mi` against its `cut`, and the stage that measures them
    SCAFFOLD = "scaffold"  # an edge that is added only for now
    RADIUS = "radius"  # a neighbourhood of all within `radius` steps
    BLANKET = "blanket"  # a neighbourhood that is a Markov blanket
    DIRECTION = "direction"  # a score of a → b against b → a
    ROUND = "round"  # a stage that peels one layer of roots
    DRAFT = "draft"  # a stage whose graph is only a start for a later search
    GIVEN = "given"  # a stage that draws the user's own graph
    WEIGHT = "weight"  # what an edge of the final graph adds to the score, or a missing one would cost
    FIRM = "firm"  # what a firm arrow rests on
    AMBIGUOUS = "ambiguous"  # a triple a – {0} – b that may or may not be a collider
    UNDIRECTED = "undirected"  # why the remaining edges have no arrow
    FREQUENCY = "frequency"  # a bootstrap's count for a pair
    PATH = "path"  # `nodes` lie in order along a path, its ends included


class Reason(NamedTuple):
    """Why an event happens: a key for programs and a sentence for people.

    A sentence may hold {a}, {b}, {nodes}, one of the nodes as {0}, {1}, …, {given} (" given …", or nothing
    if there are no nodes) and the names of the event's numbers. A neighbourhood also has a sentence for a
    node {b} that it leaves `outside`. `why` quotes the latest score or note of each key on a pair, but no `aside`.
    """

    key: str
    says: str
    outside: str = ""
    aside: bool = False
    role: Role = Role.NONE

    def form(self, kind: Kind, fields: tuple[str, ...] = (), source: str = "") -> "Form":
        return Form(kind, self.key, self.says, self.outside, self.aside, fields, source, "", "", self.role)


class Stage(NamedTuple):
    """A part of an algorithm. A line of its `code` that ends in `# key key …` is lit by events of that key or kind.

    With no `code`, it is read from the `#:` comments in the stage's `with` block.
    """

    key: str
    title: str
    says: str = ""
    code: str = ""
    role: Role = Role.NONE


class Form(NamedTuple):
    """All that many events share, stored once."""

    kind: Kind
    key: str
    says: str
    outside: str = ""
    aside: bool = False
    fields: tuple[str, ...] = ()  # the names of the numbers
    source: str = ""  # the test, score or direction method that gave them
    title: str = ""
    code: str = ""
    role: Role = Role.NONE
    line: int = -1  # for a test, the line of its stage's code that asked it, if that is known


@dataclass(frozen=True, slots=True)
class Event:
    """One step of a run. `because` holds the earlier steps that are its evidence; `str()` is its sentence."""

    step: int
    form: Form
    a: str | None
    b: str | None
    nodes: tuple[str, ...]
    because: tuple[int, ...]
    numbers: Mapping[str, float]

    @property
    def kind(self) -> Kind:
        return self.form.kind

    @property
    def key(self) -> str:
        return self.form.key

    @property
    def title(self) -> str:
        return self.fill(self.form.title)

    def fill(self, sentence: str, **more: str) -> str:
        """Put this event's names and numbers into a sentence, in one pass, so that a name is never read as a slot."""
        words = {name: figure(value) for name, value in self.numbers.items()}
        words |= {str(place): node for place, node in enumerate(self.nodes[:10])}
        words |= {"a": self.a or "", "b": self.b or "", "nodes": listing(self.nodes)}
        words |= {"given": f" given {words['nodes']}" if self.nodes else "", **more}
        return left_to_right(re.sub(r"\{(\w+)\}", lambda slot: words.get(slot[1], slot[0]), sentence))

    def __str__(self) -> str:
        return self.fill(self.form.says)

    def __repr__(self) -> str:
        return f"Event({self.step}, {self.kind}: {self})"


def left_to_right(text: str) -> str:
    """Between two Arabic or Hebrew names an arrow would seem reversed. Invisible marks keep the order as written."""
    if not RIGHT_TO_LEFT.search(text):
        return text
    return "\u200e" + re.sub("(?<!\u200e)[→←↔–]", "\u200e\\g<0>\u200e", text).removeprefix("\u200e")


def figure(value: float) -> str:
    """A number as people read it: three significant figures, and no exponent on a large one."""
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def listing(names: tuple[str, ...] | list[str], most: int = 8) -> str:
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1} more"
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0] if names else "nothing"
