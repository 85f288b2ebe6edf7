"""The looks that a node or an edge can have, which events give them, and their words in a key."""

from typing import NamedTuple

from causal_nb.events import Form, Kind, Role
from causal_nb.graph import Graph
from causal_nb.views.edges import frequency_table
from causal_nb.views.explain import Explainer

SELDOM = 0.2  # an edge outside the graph is drawn if this share of resamples had it
MOST_DRAWN, MOST_LABELLED = 3000, 60  # edges drawn one by one, and nodes in a graph whose edges carry figures
VERDICTS = {"determined": "independent"}  # a column that the set fixes is independent of everything
KEY = {
    "given": "conditioned on",
    "near": "1 step away",
    "far": "further, within the radius",
    "neighbour": "neighbour",
    "spouse": "spouse",
    "beyond": "beyond the radius",
    "candidate": "candidate root",
    "rejected": "rejected",
    "peeled": "peeled, with its round",
    "scaffold": "linked only for now",
    "path": "the path used",
    "open": "on an open path",
    "extra": "extra",
    "missing": "missing",
    "reversed": "reversed",
    "resampled": "share of resamples with the edge (and with its arrow)",
    "stray": "only in resamples",
}
LABELS = {"extra": "+", "reversed": "⇄"}
SAMPLES = {"->": "causes", "--": "direction open"}
PAG_SAMPLES = {
    "->": "causes",
    "o->": "causes, or shares a hidden cause",
    "<->": "shares a hidden cause",
    "o-o": "either causes the other, or a hidden cause",
    "--": "both affect who is in the table",
    "o--": "is caused by, or selection",
}


class Light(NamedTuple):
    """How one node or edge is drawn."""

    look: str
    label: str = ""
    weight: float = 0  # an edge's width in pixels, if its look does not fix that


class Cue(NamedTuple):
    """What every event of one form lights, besides its `a` and `b`."""

    nodes: str  # the look of the nodes that it lists
    edge: Light | None  # of a – b
    path: bool  # its nodes lie along a path
    verdict: str  # of a test


def cue_of(form: Form) -> Cue:
    verdict = VERDICTS.get(form.key, form.key) if form.kind == Kind.TEST else ""
    if form.kind == Kind.REMOVE or verdict == "independent":
        edge = Light("parted", "✕" * (form.kind == Kind.REMOVE))
    else:
        edge = Light("lit", "?" * (form.kind == Kind.CONFLICT or verdict == "undecided"))
    looks = {Kind.TEST: "given", Kind.SCORE: "given", Kind.CONNECT: "", Kind.NEIGHBOURHOOD: ""}
    return Cue(looks.get(form.kind, "listed"), edge, form.role == Role.PATH, verdict)


def crowd(final: Graph) -> int:
    """The number of edges above which, early in a run, only those of the lit nodes stand out."""
    return min(MOST_DRAWN, max(60, 4 * len(final.nodes), round(1.2 * len(final.edges))))


def frequency_lights(explainer: Explainer) -> dict[tuple[str, str], Light]:
    """After a bootstrap, each pair worth drawing: how often it had an edge and, if it has a direction, that arrow."""
    lights, labelled = {}, len(explainer.graph.nodes) <= MOST_LABELLED
    for a, b, edge, forward, backward, kept in frequency_table(explainer.trace, explainer.graph).to_numpy().tolist():
        label = f"{edge:.0%}"
        if kept and (drawn := explainer.edge(a, b)).arrow != "none":
            label += f" ({forward if drawn.source == a else backward:.0%})"
        if kept or edge >= SELDOM:
            lights[min(a, b), max(a, b)] = Light("resampled" if kept else "stray", label * labelled, 0.6 + 2.2 * edge)
    return lights


def edge_key(graph: Graph, graded: bool = False) -> list[tuple[str, bool, str]]:
    """Each kind of edge that a graph has: its link, whether it leans, and its words."""
    samples = PAG_SAMPLES if graph.allows_hidden_causes else SAMPLES | ({"->": "firm arrow"} if graded else {})
    guess = graph.best_guess
    leaning = {(a, link, b) for a, link, b in graph.marked if leans(graph, guess, a, b) or leans(graph, guess, b, a)}
    links = {link for a, link, b in graph.marked if (a, link, b) not in leaning or link != "--"}
    key = [(link, False, words) for link, words in samples.items() if link in links]
    return key + [("--", True, "only leans this way")] * bool(leaning)


def leans(graph: Graph, best_guess: Graph, a: str, b: str) -> bool:
    """Whether only the best guess has an arrowhead at b's end."""
    return best_guess.mark(a, b) == "arrow" != graph.mark(a, b)
