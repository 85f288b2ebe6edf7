"""Why a pair has an edge, an arrow or neither, in the words of the trace."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from causal_nb.events import Event, Kind, Role
from causal_nb.graph import MARKS, Graph
from causal_nb.graph.marks import spell
from causal_nb.graph.separation import DRAWN
from causal_nb.knowledge import Knowledge
from causal_nb.trace import FORM, A, B, Trace
from causal_nb.views.wording import MEANINGS, NO_EDGE, PAG_MEANINGS, UNCAUSED, UNGRADED, Explanation, Line, deeper

LONGEST_CHAIN, CIRCLE = 8, MARKS.index("circle")


class Edge(NamedTuple):
    """An edge of the final graph. One that leans runs from its likelier cause."""

    source: str
    target: str
    link: str  # as `Graph.marked` spells it
    arrow: str  # "known", "firm", "leans" or "none"


def steps_with(trace: Trace, role: Role, *kinds: Kind) -> np.ndarray:
    """The steps that have this role and, if any are named, one of these kinds."""
    chosen = [form.role == role and (not kinds or form.kind in kinds) for form in trace.forms]
    return np.flatnonzero(np.array(chosen, bool)[trace.columns[:, FORM]])


class Explainer:
    """Indexes a finished trace by pair, to explain any number of them."""

    def __init__(self, trace: Trace, graph: Graph, knowledge: Knowledge):
        self.trace, self.graph, self.knowledge = trace, graph, knowledge
        ends = trace.columns[:, A : B + 1].astype(np.int64)
        keys = np.minimum(*ends.T) * len(trace.names) + np.maximum(*ends.T)
        self._steps = keys.argsort(kind="stable")
        self._keys = keys[self._steps]
        self._is_test = np.array([form.kind == Kind.TEST for form in trace.forms], bool)
        self.graded = any(form.kind == Kind.LEAN or form.role == Role.FIRM for form in trace.forms)
        self._drafts = steps_with(trace, Role.DRAFT, Kind.BEGIN, Kind.END)
        self._rings: dict[str | None, dict[str, Event]] = {}
        for event in trace.find(Kind.NEIGHBOURHOOD):
            if event.form.outside and not self.in_draft(event.step):
                self._rings.setdefault(event.a, {})[event.key] = event
        self._blankets, self._ambiguous = self._find(Role.BLANKET), self._find(Role.AMBIGUOUS)
        self._undirected, self._given = self._find(Role.UNDIRECTED)[-1:], self._find(Role.GIVEN)
        self._stopped = trace.find(Kind.NOTE, key="stopped")

    def _find(self, role: Role) -> list[Event]:
        return [self.trace.event(step) for step in steps_with(self.trace, role).tolist()]

    def in_draft(self, steps: int | np.ndarray) -> Any:
        return self._drafts.searchsorted(steps, side="right") % 2 == 1

    @cached_property
    def best_guess(self) -> Graph:
        return self.graph.best_guess

    def edge(self, a: str, b: str) -> Edge:
        """The edge between two adjacent nodes, and how far its arrow can be trusted."""
        (source, link, target), guess = (spell(a, graph.link(a, b), b) for graph in (self.graph, self.best_guess))
        if link.endswith(">"):
            known = link != "<->" and not self.knowledge.allows(target, source)
            return Edge(source, target, link, "known" if known else "firm")
        if guess[1].endswith(">"):
            return Edge(guess[0], guess[2], link, "leans")
        return Edge(source, target, link, "none")

    @cached_property
    def edges(self) -> list[Edge]:
        return sorted(self.edge(a, b) for a, b in self.graph.edges)

    def history(self, a: str, b: str) -> tuple[np.ndarray, list[Event]]:
        """The steps of this pair's tests, and its other events."""
        low, high = sorted((self.trace.index_of[a], self.trace.index_of[b]))
        key = low * len(self.trace.names) + high
        steps = self._steps[slice(*self._keys.searchsorted([key, key + 1]))]
        tests = self._is_test[self.trace.columns[steps, FORM]]
        return steps[tests], [self.trace.event(step) for step in steps[~tests].tolist()]

    def weakest(self, tests: np.ndarray) -> Event | None:
        """The decided test with the largest p-value or, where those underflow, the smallest statistic."""
        decided = tests[[self.trace.forms[form].key != "undecided" for form in self.trace.columns[tests, FORM]]]
        if not len(decided):
            return None
        ranked = np.lexsort((self.trace.values(decided, "statistic"), -self.trace.values(decided, "p_value")))
        return self.trace.event(int(decided[ranked[0]]))

    def why(self, a: str, b: str) -> Explanation:
        """What settled the arrow comes first, then what settled the edge, then any bootstrap's count."""
        tests, events = self.history(a, b)
        counted = [event for event in events if event.form.role == Role.FREQUENCY]
        events = [event for event in events if event.form.role != Role.FREQUENCY]
        final = [event for event in events if not self.in_draft(event.step)]  # a draft is no part of the history
        if self.graph.adjacent(a, b):
            edge = self.edge(a, b)
            (headline, meaning), lines = self._verdict(edge), self._direction(edge, events)
            lines += self._presence(tests, events)
            rest = self._latest(final, Kind.ORIENT) * (edge.arrow != "none")
        else:
            headline, meaning, lines = f"No edge between {a} and {b}.", NO_EDGE, self._absence(a, b, tests, events)
            rest = self._latest(final, Kind.REMOVE)
        lines = _once_each(lines + [Line(0, note.step, str(note)) for note in counted + self._stopped])
        rest += self._findings(final, Kind.SCORE, Kind.NOTE, Kind.REJECT)
        rest += self._tested(tests[~self.in_draft(tests)], "None of {count} tests separated them. The weakest:")
        history = _once_each(rest, {line.step for line in lines})
        searched = self.knowledge.allows_edge(a, b) and not self._stopped
        return Explanation(headline, lines, meaning * searched, history)

    def _verdict(self, edge: Edge) -> tuple[str, str]:
        """The headline, and what it means in plain words."""
        a, b, link, arrow = edge
        headline, meaning = f"{a} {DRAWN[link]} {b}", MEANINGS[arrow]
        if self.graph.allows_hidden_causes:
            meaning = PAG_MEANINGS[link]
        elif arrow == "none":
            headline += ": an edge, with no arrow."
        elif arrow == "firm" and not self.graded:
            meaning = UNGRADED
        if arrow == "leans":
            guess = self.best_guess.link(a, b)
            headline += f": an edge that only leans to {a} {DRAWN[guess]} {b}."
        return headline, meaning.format(a=a, b=b)

    def _direction(self, edge: Edge, events: list[Event]) -> list[Line]:
        """What the marks rest on: their grading, or else the steps that drew them, or else why none was drawn."""
        changes = [event for event in events if event.kind in (Kind.ADD, Kind.REMOVE, Kind.ORIENT, Kind.UNORIENT)]
        since = [event for event in events if not changes or event.step >= changes[-1].step]
        grades = {e.b: e for e in since if e.kind == Kind.LEAN or e.form.role == Role.FIRM}
        marks = {e.b: e for e in since if e.kind in (Kind.ORIENT, Kind.MARK) and e.numbers.get("mark") != CIRCLE}
        if drawn := sorted((marks | grades).values(), key=lambda event: event.b != edge.target):
            return [line for event in drawn for line in self._chain(event)]
        conflicts = {event.key: event for event in events if event.kind == Kind.CONFLICT}.values()
        own = [self.trace.event(e.because[0]) if e.form.aside and e.because else e for e in reversed(conflicts)]
        pair = {edge.source, edge.target}
        doubts = [note for note in self._ambiguous if pair in ({note.a, *note.nodes}, {note.b, *note.nodes})]
        undone = [event for event in changes[-1:] if event.kind == Kind.UNORIENT]
        general = sorted(undone + self._undirected, key=lambda event: event.step)[-1:]
        lines = [line for event in own for line in self._chain(event)]
        return lines or [Line(0, note.step, str(note)) for note in doubts[:2] or general]

    def _presence(self, tests: np.ndarray, events: list[Event]) -> list[Line]:
        since = _since_removal(events)
        lines = self._weight(since) or self._latest(since, Kind.ADD) + self._tested(
            tests, "There is an edge because none of {count} tests separated them. The weakest evidence for it:"
        )
        lines = lines or self._findings(since, Kind.SCORE, Kind.NOTE)
        return lines or [Line(0, None, "No test was asked about this pair, so its edge was never challenged.")]

    def _absence(self, a: str, b: str, tests: np.ndarray, events: list[Event]) -> list[Line]:
        if a in self.knowledge.exogenous and b in self.knowledge.exogenous and not self.knowledge.allows_edge(a, b):
            return [Line(0, None, UNCAUSED)]
        if not self.knowledge.allows_edge(a, b):
            return [Line(0, None, f"Your knowledge rules out both {a} → {b} and {b} → {a}, so they have no edge.")]
        if weight := self._weight(_since_removal(events)):
            return weight
        lines, weakest = self._latest(events, Kind.REMOVE), self.weakest(tests)
        if self._given and not lines:
            return [Line(0, None, "The skeleton that you gave has no such edge.")]
        if weakest and weakest.key != "dependent" and not any(line.step in tests for line in lines):
            lines += self._chain(weakest)
        if not lines:
            lines = self._findings(events, Kind.SCORE, Kind.NOTE, Kind.REJECT) + self._left_out(a, b)
            lines += self._tested(tests, "Yet none of {count} tests separated them, so an edge may have been missed:")
        if blankets := [drawn for drawn in self._blankets if drawn.a in (a, b) and {a, b} & set(drawn.nodes)]:
            lines += self._findings(events, Kind.PROPOSE)[:3] + [Line(0, blankets[-1].step, str(blankets[-1]))]
        if lines and all(self.in_draft(line.step) for line in lines if line.step is not None) and len(self._drafts):
            return [Line(0, None, "The final search found no use for this edge. In its first draft:"), *deeper(lines)]
        return lines or [Line(0, None, "The method never had cause to consider this pair.")]

    def _left_out(self, a: str, b: str) -> list[Line]:
        """The neighbourhoods round one of the two that do not hold the other."""
        for near, far in ((a, b), (b, a)):
            if rings := [ring for ring in self._rings.get(near, {}).values() if far not in ring.nodes]:
                return [Line(0, ring.step, ring.fill(ring.form.outside, b=far)) for ring in rings]
        return []

    def _tested(self, tests: np.ndarray, unseparated: str) -> list[Line]:
        if not len(tests):
            return []
        if (weakest := self.weakest(tests)) is None:
            return self._chain(self.trace.event(int(tests[0])))
        if weakest.key != "dependent":
            summary = "A test spoke against an edge:"
        elif len(tests) > 1:
            summary = unseparated.format(count=len(tests))
        else:
            return self._chain(weakest)
        return [Line(0, None, summary), Line(1, weakest.step, str(weakest))]

    def _weight(self, events: list[Event]) -> list[Line]:
        found = [event for event in events if event.form.role == Role.WEIGHT]
        return self._chain(found[-1]) if found else []

    def _latest(self, events: list[Event], kind: Kind) -> list[Line]:
        found = [event for event in events if event.kind == kind]
        return self._chain(found[-1]) if found else []

    def _findings(self, events: list[Event], *kinds: Kind) -> list[Line]:
        """The latest event of each key, newest first."""
        latest = {event.key: event for event in events if event.kind in kinds and not event.form.aside}
        return [line for event in sorted(latest.values(), key=lambda e: -e.step) for line in self._chain(event)]

    def _chain(self, event: Event) -> list[Line]:
        """An event and the evidence under it. A long chain keeps its two ends."""
        found, waiting = {}, [(0, event)]
        while waiting:
            depth, current = waiting.pop()
            if current.step not in found:
                found[current.step] = Line(min(depth, 4), current.step, str(current))
                waiting += [(depth + 1, self.trace.event(step)) for step in reversed(current.because)]
        lines = list(found.values())
        if len(lines) <= LONGEST_CHAIN:
            return lines
        last_claim = max(at for at, step in enumerate(found) if self.trace.event(step).because)
        tail = lines[max(last_claim, len(lines) - 4) :]  # evidence must not stand under another step's claim
        return [*lines[:2], Line(tail[0].depth, None, f"… {len(lines) - 2 - len(tail)} more steps, down to:"), *tail]


def _since_removal(events: list[Event]) -> list[Event]:
    """What was said of a pair before its edge last went no longer holds."""
    removed = max((event.step for event in events if event.kind == Kind.REMOVE), default=-1)
    return [event for event in events if event.step > removed]


def _once_each(lines: list[Line], quoted: Iterable[int | None] = ()) -> list[Line]:
    """Quote each step once. A line of our own goes if the step that it introduces does."""
    seen, kept = set(quoted), list[Line]()
    for line in lines:
        if line.step is None or line.step not in seen:
            kept.append(line)
        elif kept and kept[-1].step is None and kept[-1].depth < line.depth:
            kept.pop()
        seen.add(line.step)
    return kept
