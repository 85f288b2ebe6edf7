"""Why a pair has an edge, an arrow or neither, in the words of the trace."""

from collections.abc import Collection
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

import numpy as np

from causal_nb.events import Event, Kind
from causal_nb.graph import Graph
from causal_nb.knowledge import Knowledge
from causal_nb.trace import FORM, A, B, Trace

LONGEST_CHAIN = 8
SCREEN = ("screened-in", "screened-out")
NO_VERDICT = ("af-undecided", "undecided")  # these only repeat the verdict that they cite


class Line(NamedTuple):
    depth: int  # evidence is one deeper than what it supports
    step: int | None
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """A verdict on one pair, and the steps that led to it."""

    headline: str
    lines: list[Line]

    @property
    def steps(self) -> list[int]:
        return [line.step for line in self.lines if line.step is not None]

    def __repr__(self) -> str:
        return "\n".join([self.headline, *(f"{'  ' * (depth + 1)}{text}" for depth, _, text in self.lines)])

    def _repr_html_(self) -> str:
        items = "".join(
            f'<li style="margin-left:{1.5 * depth}em">{escape(text)}'
            + ("" if step is None else f' <small style="opacity:.6;white-space:nowrap">step {step}</small>')
            + "</li>"
            for depth, step, text in self.lines
        )
        return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self.headline)}</b><ul>{items}</ul></div>'


class Explainer:
    """Indexes a finished trace by pair, to explain any number of them."""

    def __init__(self, trace: Trace, graph: Graph, knowledge: Knowledge):
        self.trace, self.graph, self.knowledge = trace, graph, knowledge
        ends = trace.columns[:, A : B + 1].astype(np.int64)
        keys = np.minimum(*ends.T) * len(trace.names) + np.maximum(*ends.T)
        self._steps = keys.argsort(kind="stable")
        self._keys = keys[self._steps]
        self._is_test = np.array([form.kind == Kind.TEST for form in trace.forms], bool)
        self._rings: dict[str | None, dict[str, Event]] = {}
        for event in trace.find(Kind.NEIGHBOURHOOD):
            if event.form.outside:
                self._rings.setdefault(event.a, {})[event.key] = event
        self._blankets = trace.find(Kind.NEIGHBOURHOOD, key="blanket")
        self._ambiguous = trace.find(Kind.NOTE, key="ambiguous")
        self._undirected = [note for note in trace.find(Kind.NOTE, key="undirected") if note.a is None][-1:]
        self._given = bool(trace.find(Kind.BEGIN, key="given"))
        self._stopped = trace.find(Kind.NOTE, key="stopped")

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
        """The answer to the headline comes first, then what speaks for the edge, then any bootstrap's count."""
        graph, (tests, events) = self.graph, self.history(a, b)
        counted, events = [e for e in events if e.key == "frequency"], [e for e in events if e.key != "frequency"]
        a, b = (b, a) if graph.has_arrow(b, a) else (a, b)
        if not graph.adjacent(a, b):
            headline, lines = f"No edge between {a} and {b}.", self._absence(a, b, tests, events)
        elif graph.has_arrow(a, b):
            headline, lines = f"{a} → {b}", self._latest(events, Kind.ORIENT) + self._presence(tests, events)
        else:
            headline = f"{a} – {b}: an edge, with no arrow."
            lines = self._no_arrow(a, b, events) + self._presence(tests, events)
        lines += [Line(0, note.step, str(note)) for note in counted + self._stopped]
        return Explanation(headline, _once_each(lines))

    def _absence(self, a: str, b: str, tests: np.ndarray, events: list[Event]) -> list[Line]:
        lines, weakest = self._latest(events, Kind.REMOVE), self.weakest(tests)
        if self._given and not lines:
            return [Line(0, None, "The skeleton that you gave has no such edge.")]
        if not self.knowledge.allows_edge(a, b) and not any(event.key == "forbidden" for event in events):
            lines.insert(0, Line(0, None, f"Your knowledge rules out both {a} → {b} and {b} → {a}."))
        separated = weakest is not None and weakest.key != "dependent"
        if weakest and separated and not any(line.step in tests for line in lines):
            lines += self._chain(weakest)
        settled = bool(lines)
        lines += self._findings(events, Kind.SCORE, Kind.NOTE, Kind.REJECT, skip=["screened-in"] if settled else [])
        if blankets := [drawn for drawn in self._blankets if drawn.a in (a, b) and {a, b} & set(drawn.nodes)]:
            lines += self._findings(events, Kind.PROPOSE)[:3] + [Line(0, blankets[-1].step, str(blankets[-1]))]
        if not settled:
            lines += self._tested(tests)
            for near, far in ((a, b), (b, a)):
                rings = [ring for ring in self._rings.get(near, {}).values() if far not in ring.nodes]
                lines += [Line(0, ring.step, ring.fill(ring.form.outside, b=far)) for ring in rings]
                if rings:
                    break
        return lines or [Line(0, None, "The method never had cause to consider this pair.")]

    def _presence(self, tests: np.ndarray, events: list[Event]) -> list[Line]:
        removed = max((event.step for event in events if event.kind == Kind.REMOVE), default=-1)
        since = [event for event in events if event.step > removed]
        weighed = any(event.key == "gain" for event in since)  # then how the edge first came is beside the point
        lines = [] if weighed else self._latest(since, Kind.ADD)
        lines += self._findings(events, Kind.SCORE, Kind.NOTE, skip=SCREEN if weighed else ()) + self._tested(tests)
        return lines or [Line(0, None, "No test was asked about this pair, so its edge was never challenged.")]

    def _no_arrow(self, a: str, b: str, events: list[Event]) -> list[Line]:
        own = self._findings(events, Kind.CONFLICT, skip=NO_VERDICT)
        for shrug in [event for event in events if event.kind == Kind.CONFLICT and event.key in NO_VERDICT][-1:]:
            own += self._chain(self.trace.event(shrug.because[0]))
        doubts = [note for note in self._ambiguous if {a, b} in ({note.a, *note.nodes}, {note.b, *note.nodes})]
        changes = [event for event in events if event.kind in (Kind.ADD, Kind.UNORIENT)]
        undone = [event for event in changes[-1:] if event.kind == Kind.UNORIENT]
        general = sorted(undone + self._undirected, key=lambda event: event.step)[-1:]
        lines = own or [Line(0, note.step, str(note)) for note in doubts[:2] or general]
        return lines or ([] if self._stopped else [Line(0, None, "This run drew no arrow here.")])

    def _tested(self, tests: np.ndarray) -> list[Line]:
        if not len(tests):
            return []
        if (weakest := self.weakest(tests)) is None:
            return self._chain(self.trace.event(int(tests[0])))
        if weakest.key != "dependent":
            summary = "A test spoke against this edge, but did not have the last word:"
        elif len(tests) > 1:
            summary = f"None of {len(tests)} tests separated them. The weakest evidence:"
        else:
            return self._chain(weakest)
        return [Line(0, None, summary), Line(1, weakest.step, str(weakest))]

    def _latest(self, events: list[Event], kind: Kind) -> list[Line]:
        found = [event for event in events if event.kind == kind]
        return self._chain(found[-1]) if found else []

    def _findings(self, events: list[Event], *kinds: Kind, skip: Collection[str] = ()) -> list[Line]:
        latest = {e.key: e for e in events if e.kind in kinds and not e.form.aside and e.key not in skip}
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


def _once_each(lines: list[Line]) -> list[Line]:
    """Quote a step only the first time, unless a line of our own introduces it."""
    kept: list[Line] = []
    for line in lines:
        introduced = bool(kept) and kept[-1].step is None and kept[-1].depth < line.depth
        if line.step is None or introduced or all(line.step != earlier.step for earlier in kept):
            kept.append(line)
    return kept
