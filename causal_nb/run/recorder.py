"""The half of a run that writes: every change to the graph is an event, and is checked against the knowledge."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from math import inf
from time import monotonic

import numpy as np

from causal_nb.errors import DataError, Stop, known
from causal_nb.events import Event, Form, Kind, Reason, Stage
from causal_nb.graph import MARKS, Graph, Pair
from causal_nb.knowledge import Knowledge
from causal_nb.pseudocode import Listing, listing_at
from causal_nb.trace import Trace

Because = int | tuple[int, ...] | list[int]  # the steps that are an event's evidence

CONNECTED = Reason("connected", "Start with an edge between every pair: none has been ruled out yet.")
REQUIRED = Reason("required", "Your knowledge requires an edge between {a} and {b}.")
FORBIDDEN = Reason("forbidden", "Your knowledge rules out both {a} → {b} and {b} → {a}, so they have no edge.")
OVERRULED = Reason("overruled", "The data point to {a} → {b}, but your knowledge rules that out.")
KNOWN_END = Reason("overruled", "Your knowledge settles the mark at {b} on the edge between {a} and {b}, so it stays.")
MISPLACED = (
    "The reason is a sentence, and because= takes the step of the evidence, or a list of steps. "
    'Write it like this: run.remove(a, b, "Why it goes.", because=answer.step).'
)


class Recorder:
    """A graph and the trace of how it came about. Methods that record an event return its step."""

    def __init__(
        self,
        names: Sequence[str],
        knowledge: Knowledge | None = None,
        on_step: Callable[[Event], object] | None = None,
        time_limit: float = inf,
        progress: Callable[[Trace, int], None] | None = None,
    ):
        self.names, self.graph, self.trace = list(names), Graph(names), Trace(names)
        self.knowledge = knowledge or Knowledge()
        self.on_step, self.progress = on_step, progress
        self.deadline = monotonic() + time_limit
        self.oriented_at: dict[Pair, int] = {}  # for (a, b), the step behind the mark at b's end
        self.ambiguous: set[tuple[str, str, str]] = set()  # unshielded triples that may or may not be colliders
        self.contested: set[Pair] = set()  # edges that the evidence points both ways: no rule may orient them
        self._out_of_time = False
        self._forms: dict[tuple, int] = {}
        self._stages: list[tuple[int, Listing]] = []  # those that are open, with the step at which each began

    def tick(self) -> None:
        """Show progress and honour the time limit. Long loops that record nothing call this."""
        if monotonic() > self.deadline:
            self._out_of_time = True
            raise Stop("the time limit was reached")
        if self.progress and self._stages:
            self.progress(self.trace, self._stages[-1][0])

    def check_names(self, *names: str) -> None:
        for name in names:
            if not isinstance(name, str) or name not in self.trace.index_of:
                known(name, self.names, "column")

    def _show(self, first: int) -> None:
        """Hand the events from `first` on to the hook. If it stops the run, the trace ends at that event."""
        if self.on_step:
            for step in range(first, len(self.trace)):
                try:
                    self.on_step(self.trace.event(step))
                except Stop:
                    self.trace.truncate(step + 1)
                    raise

    def record(
        self,
        kind: Kind,
        reason: Reason | str,
        a: str | None = None,
        b: str | None = None,
        nodes: Sequence[str] = (),
        because: Because = (),
        source: str = "",
        **numbers: float,
    ) -> int:
        """Record an event. To change the graph, call `add`, `remove`, `orient` or `unorient` instead."""
        if not isinstance(reason, (Reason, str)):
            raise DataError(MISPLACED)
        return self.record_form(self.form(kind, reason, source, *numbers), a, b, nodes, because, numbers.values())

    def form(self, kind: Kind, reason: Reason | str, source: str = "", *fields: str) -> int:
        """The trace's number for the events of this kind and reason, whose numbers are named by `fields`."""
        if (form := self._forms.get(key := (kind, reason, source, fields))) is None:
            words = Reason(kind, reason) if isinstance(reason, str) else reason
            form = self._forms[key] = self.trace.form_id(words.form(kind, fields, source))
        return form

    def record_form(
        self, form: int, a: str | None, b: str | None, nodes: Sequence[str], because: Because, numbers: Iterable[float]
    ) -> int:
        evidence = because if isinstance(because, (tuple, list)) else (because,)
        try:
            step = self.trace.add(form, a, b, nodes, evidence, numbers)
        except (KeyError, TypeError):
            self.check_names(*filter(None, (a, b)), *nodes)
            raise DataError(MISPLACED) from None
        if self.on_step:
            self._show(step)
        return step

    def record_rows(self, rows: np.ndarray) -> None:
        """Record a batch from `trace.prepare`."""
        first = len(self.trace)
        self.trace.extend(rows)
        self._show(first)

    def stage(self, stage: Stage | str, a: str | None = None, **numbers: float) -> AbstractContextManager[None]:
        """Group the events of a `with` block under a title and its pseudocode. Stages nest."""
        stage = Stage(stage, stage) if isinstance(stage, str) else stage
        listing = Listing() if stage.code else listing_at(sys._getframe(1))
        stage = stage._replace(code=stage.code or listing.code)
        return self._group(stage, listing if stage.code else self.listing, a, numbers)

    def substage(self, stage: Stage, **numbers: float) -> AbstractContextManager[None]:
        """Group the events of one turn of a loop. Its lines stay in the pseudocode of the stage round it."""
        return self._group(stage, self.listing, None, numbers)

    @contextmanager
    def _group(self, stage: Stage, listing: Listing, a: str | None, numbers: dict[str, float]) -> Iterator[None]:
        begin, end = _stage_forms(stage, tuple(numbers))
        self._stages.append((self.record_form(self.trace.form_id(begin), a, None, (), (), numbers.values()), listing))
        self.tick()
        yield
        self._stages.pop()
        self.record_form(self.trace.form_id(end), a, None, (), (), numbers.values())

    @property
    def listing(self) -> Listing:
        """The pseudocode that is being carried out."""
        return self._stages[-1][1] if self._stages else Listing()

    def connect(self, nodes: Sequence[str] | None = None) -> None:
        """Link every pair of `nodes` (by default all) that the knowledge allows."""
        members = self.names if nodes is None else nodes
        self.graph.connect(members)
        self.record(Kind.CONNECT, CONNECTED, nodes=members)
        for a, b in self.graph.edges if self.knowledge else ():
            if not self.knowledge.allows_edge(a, b):
                self.remove(a, b, FORBIDDEN)

    def add(
        self,
        a: str,
        b: str,
        reason: Reason | str = "Add the edge {a} – {b}.",
        because: Because = (),
        nodes: Sequence[str] = (),
        **numbers: float,
    ) -> int:
        """Link two nodes that are not adjacent, unless the knowledge forbids it."""
        self.check_names(a, b)
        if not self.knowledge.allows_edge(a, b):
            return self.record(Kind.NOTE, FORBIDDEN, a, b, because=because)
        self.graph.add(a, b)
        return self.record(Kind.ADD, reason, a, b, nodes, because, "", **numbers)

    def remove(
        self,
        a: str,
        b: str,
        reason: Reason | str = "Remove the edge {a} – {b}.",
        because: Because = (),
        nodes: Sequence[str] = (),
        **numbers: float,
    ) -> int:
        """Remove an edge, unless the knowledge requires it."""
        self.check_names(a, b)
        if self.knowledge.requires_edge(a, b):
            return self.record(Kind.NOTE, REQUIRED, a, b, because=because)
        self.graph.remove(a, b)
        return self.record(Kind.REMOVE, reason, a, b, nodes, because, "", **numbers)

    def orient(
        self,
        cause: str,
        effect: str,
        reason: Reason | str = "Point {a} → {b}.",
        because: Because = (),
        nodes: Sequence[str] = (),
        **numbers: float,
    ) -> int:
        """Draw cause → effect in place of whatever joined them, unless the knowledge forbids it."""
        self.check_names(cause, effect)
        if not self.knowledge.allows(cause, effect):
            return self.record(Kind.CONFLICT, OVERRULED, cause, effect, because=because)
        self.graph.orient(cause, effect)
        self.oriented_at[cause, effect] = len(self.trace)
        return self.record(Kind.ORIENT, reason, cause, effect, nodes, because, "", **numbers)

    def unorient(self, a: str, b: str, reason: Reason | str, because: Because = ()) -> int:
        """Keep the edge a → b but drop its arrow."""
        self.check_names(a, b)
        self.graph.add(a, b)
        return self.record(Kind.UNORIENT, reason, a, b, because=because)

    def mark(
        self,
        a: str,
        b: str,
        mark: str,
        reason: Reason | str,
        because: Because = (),
        nodes: Sequence[str] = (),
        **numbers: float,
    ) -> int:
        """Put a "tail", an "arrow" or a "circle" at b's end of a – b, unless the knowledge wants another there."""
        return self._set_mark(Kind.MARK, a, b, mark, reason, because, nodes, numbers)

    def lean(
        self,
        a: str,
        b: str,
        reason: Reason | str,
        because: Because = (),
        nodes: Sequence[str] = (),
        mark: str = "tail",
        **numbers: float,
    ) -> int:
        """Say that the mark at b's end is not firm: the graph gets `mark` there, and the best guess keeps the old."""
        return self._set_mark(Kind.LEAN, a, b, mark, reason, because, nodes, numbers)

    def known_mark(self, a: str, b: str) -> str | None:
        """The mark that the knowledge puts at b's end of a – b, if it settles one."""
        return "tail" if (b, a) in self.knowledge.required else None if self.knowledge.allows(b, a) else "arrow"

    def _set_mark(
        self,
        kind: Kind,
        a: str,
        b: str,
        mark: str,
        reason: Reason | str,
        because: Because,
        nodes: Sequence[str],
        numbers: dict[str, float],
    ) -> int:
        self.check_names(a, b)
        if self.known_mark(a, b) not in (None, mark):
            return self.record(Kind.CONFLICT, KNOWN_END, a, b, because=because)
        (self.graph.lean if kind == Kind.LEAN else self.graph.set_mark)(a, b, mark)
        self.oriented_at[a, b] = len(self.trace)
        return self.record(kind, reason, a, b, nodes, because, "", mark=MARKS.index(mark), **numbers)

    def wind_up(self) -> None:
        """After a stop, bring the graph back in line with the trace, close the open stages and call no more hooks."""
        self.on_step, self.progress, self.deadline, self._stages = None, None, inf, []
        if not self._out_of_time:  # a tick never comes between a change and its event, and a replay can take seconds
            self.graph = self.trace.replay()
        while self.trace and (begun := int(self.trace.stage_of(np.array([len(self.trace) - 1]))[0])) >= 0:
            self.record(Kind.END, Reason(self.trace.event(begun).key, "Stopped before this stage was finished."))


@lru_cache(256)
def _stage_forms(stage: Stage, fields: tuple[str, ...]) -> tuple[Form, Form]:
    key, title, says, code, role = stage
    begin = Form(Kind.BEGIN, key, says or title, fields=fields, title=title, code=code, role=role)
    return begin, begin._replace(kind=Kind.END, says=f"Finished: {title}.", code="")
