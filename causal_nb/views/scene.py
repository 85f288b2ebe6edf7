"""What each step of a run highlights. The stills and the browser only look it up and draw it.

A run may have a million steps, so nothing is worked out step by step. Events of one form share a `Cue`, a light that
lasts is one `Span`, and the rest are arrays with an entry for each step.
"""

from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from causal_nb.events import CHANGES, Event, Kind, Role
from causal_nb.graph import Graph, Pair, pair
from causal_nb.graph.separation import Path
from causal_nb.pseudocode import lit_line
from causal_nb.trace import BECAUSE_COUNT, FORM, LINKS, NODE_COUNT, A, B
from causal_nb.views.edges import mistakes
from causal_nb.views.explain import Explainer, steps_with
from causal_nb.views.looks import LABELS, Light, cue_of, frequency_lights

PANELS = ("stages", "chart", "peeling", "matrix", "rings")  # what stands beside the graph; a later one comes first
MOST_ON_RING = 20
PEELING = (Kind.PROPOSE, Kind.REJECT, Kind.STALL, Kind.PEEL)


class Part(NamedTuple):
    """A stage as it ran."""

    step: int
    end: int
    parent: int  # its place among the parts, or -1
    title: str
    draft: bool


class Span(NamedTuple):
    """A light on the node `a`, or on the edge a – b, from one step to another."""

    first: int
    last: int
    a: str
    b: str | None
    light: Light


class Ring(NamedTuple):
    title: str
    look: str
    label: str
    nodes: list[str]
    inner: list[str | None]  # for each node that there is room to draw, a neighbour in the ring before


class Round(NamedTuple):
    """One layer of peeling: the steps of its candidates, rejections, stalls, peels and comparisons."""

    step: int
    end: int
    until: int  # the end of the last round
    steps: list[int]


class Scene(NamedTuple):
    nodes: dict[str, Light]
    edges: dict[Pair, Light]


class Scenes:
    """`paths` are those between the pair of a last test. The open ones are lit, in place of the pair's own edge."""

    def __init__(self, explainer: Explainer, truth: Graph | None = None, paths: Iterable[Path] | None = None):
        self.explainer, self.trace, self.last = explainer, explainer.trace, len(explainer.trace) - 1
        self.mistakes = None if truth is None else mistakes(explainer, truth)
        self.unseen = [] if truth is None else sorted({*truth.nodes} - {*self.trace.names})
        self.cues = [cue_of(form) for form in self.trace.forms]
        self.parts, self.part = self._parts()
        self.rounds = self._rounds()
        self.spans = [*self._scaffolding(), *self._peeling()]
        shares = frequency_lights(explainer)
        self.roomy = any(light.label for light in shares.values())  # the layout needs space for figures
        self.spans += [Span(self.last, self.last, *ends, light) for ends, light in shares.items()]
        self.spans += [
            Span(m.step, self.last, m.a, m.b, Light(m.kind, LABELS.get(m.kind, ""))) for m in self.mistakes or ()
        ]
        if paths is not None:
            open_edges = sorted({pair(*ends) for path in paths if path.open for ends in pairwise(path.nodes)})
            self.spans += [Span(self.last, self.last, *ends, Light("open")) for ends in open_edges]
            self.cues = [cue._replace(edge=None) if cue.verdict else cue for cue in self.cues]
        self.basis, self.reach = self._basis(), self._reach()
        self.panel, (self.code, self.line) = self._panels(), self._lines()
        self._changes, self._replay = self.trace.steps(*CHANGES), cache(self.trace.replay)

    def at(self, step: int) -> Scene:
        """The lights of one step. web/scene.js reads the same tables in the same order."""
        event, cue = self.trace.event(step), self.cues[self.trace.columns[step, FORM]]
        nodes, edges = dict[str, Light](), dict[Pair, Light]()
        if within := [self.trace.event(ring) for ring in self.reach[step].tolist() if ring >= 0]:
            outside = set(self.trace.names).difference(*(ring.nodes for ring in within))
            nodes = dict.fromkeys(outside, Light("beyond" if cue.verdict else "dim"))
        spans = [span for span in self.spans if span.first <= step <= span.last]
        nodes |= {span.a: span.light for span in spans if span.b is None}
        edges |= {pair(span.a, span.b): span.light for span in spans if span.b is not None}
        for ring in self.rings(event) if PANELS[self.panel[step]] == "rings" else ():
            nodes |= dict.fromkeys(ring.nodes, Light(ring.look, ring.label))
        nodes |= dict.fromkeys(event.nodes if cue.nodes else (), Light(cue.nodes))
        nodes |= {node: Light("focus") for node in (event.a, event.b) if node is not None}
        nodes |= {span.a: span.light for span in spans if span.b is None and span.first == step}
        edges |= {pair(*ends): Light("path") for ends in pairwise(event.nodes if cue.path else ())}
        if cue.edge and event.a is not None and event.b is not None:
            edges[pair(event.a, event.b)] = cue.edge
        return Scene(nodes, edges)

    def parts_at(self, step: int) -> list[Part]:
        """The stages round a step, outermost first."""
        found, at = list[Part](), int(self.part[step])
        while at >= 0:
            found.insert(0, self.parts[at])
            at = found[0].parent
        return found

    def rings(self, event: Event) -> list[Ring]:
        """A neighbourhood, from the inside out: by distance, or as neighbours and spouses, or as one ring."""
        centre, graph, groups = str(event.a), self.explainer.graph, [("members", "listed", "", list(event.nodes))]
        if event.form.role == Role.RADIUS:
            done = self._changes[: self._changes.searchsorted(event.step)]
            graph = self._replay(int(done[-1]) if len(done) else -1)
            away = graph.distances(centre, event.numbers["radius"])
            groups = [
                (f"distance {d}", "far" if d > 1 else "near", str(d), [])
                for d in range(1, max([1, *away.values()]) + 1)
            ]
            for node in event.nodes:
                groups[away.get(node, 1) - 1][-1].append(node)
        elif event.form.role == Role.BLANKET and (near := [n for n in event.nodes if graph.adjacent(centre, n)]):
            # Some methods find a blanket before they draw its edges, so it is read against the final graph.
            groups = [("neighbours", "neighbour", "", near)]
            groups += [("spouses", "spouse", "", rest) for rest in [sorted({*event.nodes} - {*near})] if rest]
        inside, rings = {centre}, []
        for title, look, label, nodes in groups:
            inner = [min(inside.intersection(graph.neighbours(node)), default=None) for node in nodes[:MOST_ON_RING]]
            rings.append(Ring(title, look, label, nodes, inner))
            inside = set(nodes[:MOST_ON_RING])
        return rings

    def _of_forms(self, wanted: Iterable[bool]) -> np.ndarray:
        return np.fromiter(wanted, bool)[self.trace.columns[:, FORM]]

    def _parts(self) -> tuple[list[Part], np.ndarray]:
        """Every stage, and each step's innermost one."""
        parts, inside = list[Part](), -1
        for event in self.trace.find(Kind.BEGIN, Kind.END):
            if event.kind == Kind.BEGIN:
                parts.append(Part(event.step, self.last, inside, event.title, event.form.role == Role.DRAFT))
                inside = len(parts) - 1
            elif inside >= 0:
                parts[inside] = parts[inside]._replace(end=event.step)
                inside = parts[inside].parent
        innermost = np.full(self.last + 1, -1)
        for at, part in enumerate(parts):
            innermost[part.step : part.end + 1] = at
        return parts, innermost

    def _rounds(self) -> list[Round]:
        steps = np.union1d(self.trace.steps(*PEELING), steps_with(self.trace, Role.DIRECTION))
        parts = [self.parts[at] for at in self.part[steps_with(self.trace, Role.ROUND, Kind.BEGIN)]]
        until = {part.parent: part.end for part in parts}
        return [
            Round(p.step, p.end, until[p.parent], steps[(steps > p.step) & (steps < p.end)].tolist()) for p in parts
        ]

    def _peeling(self) -> Iterable[Span]:
        for layer in self.rounds:
            number = str(sum(other.until == layer.until and other.step <= layer.step for other in self.rounds))
            looks = {
                Kind.PROPOSE: Light("candidate"),
                Kind.REJECT: Light("rejected"),
                Kind.PEEL: Light("peeled", number),
            }
            for event in map(self.trace.event, layer.steps):
                if light := looks.get(event.kind):
                    yield Span(event.step, layer.until if light.label else layer.end, str(event.a), None, light)

    def _scaffolding(self) -> Iterable[Span]:
        """An edge that came in only for now is shown as such until it is tested or removed, if it ever is."""
        for added in map(self.trace.event, steps_with(self.trace, Role.SCAFFOLD, Kind.ADD).tolist()):
            tests, events = self.explainer.history(str(added.a), str(added.b))
            later = [*tests.tolist(), *(event.step for event in events if event.kind in CHANGES)]
            if judged := min((step for step in later if step > added.step), default=None):
                yield Span(added.step, judged - 1, str(added.a), added.b, Light("scaffold"))

    def _basis(self) -> np.ndarray:
        """The test or the score of a pair that each step is, or else the one that it rests on, or -1."""
        rows = self.trace.columns
        own = self._of_forms(form.kind in (Kind.TEST, Kind.SCORE) for form in self.trace.forms)
        own &= (rows[:, A] >= 0) & (rows[:, B] >= 0)
        basis, waiting = np.where(own, np.arange(len(rows)), -1), np.flatnonzero(~own & (rows[:, BECAUSE_COUNT] > 0))
        last_link = rows[waiting, LINKS] + rows[waiting, NODE_COUNT] + rows[waiting, BECAUSE_COUNT] - 1
        basis[waiting] = np.array(self.trace.links)[last_link]
        while len(waiting := waiting[(basis[waiting] >= 0) & ~own[basis[waiting]]]):
            basis[waiting] = basis[basis[waiting]]
        return basis

    def _reach(self) -> np.ndarray:
        """For each step, up to two neighbourhoods outside which the nodes fade: its own, or those of a test's pair."""
        rows, tests = self.trace.columns, self.trace.steps(Kind.TEST)
        reach, drawn = np.full((len(rows), 2), -1), self.trace.steps(Kind.NEIGHBOURHOOD)
        drawn, radii = drawn[rows[drawn, A] >= 0], steps_with(self.trace, Role.RADIUS)
        reach[drawn, 0] = drawn
        for at in np.unique(self.part[radii]):
            own, round_node = radii[self.part[radii] == at], np.full(len(self.trace.names), -1)
            round_node[rows[own, A]] = own
            within = tests[(tests > own[-1]) & (tests < self.parts[at].end)]
            reach[within] = round_node[rows[within, A : B + 1]]
        return reach

    def _panels(self) -> np.ndarray:
        forms, charted, peeling = self.trace.forms, self.basis >= 0, np.zeros(self.last + 1, bool)
        for layer in self.rounds:
            peeling[layer.step : layer.until + 1] = True
        screened = self._of_forms(form.role == Role.SCREEN for form in forms)
        shown = [
            charted,
            peeling & (~charted | self._of_forms(form.kind in PEELING for form in forms)),
            screened | (charted & screened[self.basis]),
            self.reach[:, 0] == np.arange(self.last + 1),
        ]
        return np.select(shown[::-1], range(len(shown), 0, -1))

    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        """For each step, the form whose pseudocode is shown and the line that is lit. Either may be -1."""
        forms, of_step = self.trace.forms, self.trace.columns[:, FORM]
        nests: dict[tuple[int, ...], int] = {(): 0}
        chains = [tuple(of_step[outer.step] for outer in self.parts_at(part.step)) for part in self.parts]
        nest = np.array([*(nests.setdefault(chain, len(nests)) for chain in chains), 0])
        cases, chains = nest[self.part] * len(forms) + of_step, list(nests)
        found = np.full((2, len(nests) * len(forms)), -1)
        for case in np.flatnonzero(np.bincount(cases)).tolist():
            coded, form = [at for at in chains[case // len(forms)] if forms[at].code], forms[case % len(forms)]
            lit = None if form.kind == Kind.BEGIN and form.code else lit_line([forms[at].code for at in coded], form)
            found[:, case] = (coded[lit[0]], lit[1]) if lit else (coded[-1] if coded else -1, -1)
        return found[0, cases], found[1, cases]
