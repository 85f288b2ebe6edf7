"""Where each node sits. A layout is made once for a run, from its final graph, so that nothing moves as it plays."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from os.path import commonprefix

import numpy as np

from causal_nb.graph import Graph, Pair
from causal_nb.views.placement import place

LINE_LENGTH, MOST_LINES = 18, 4  # characters, and lines, after which a name loses its middle
PIECE = rf"[^\s_]{{1,{LINE_LENGTH}}}"
WORD = re.compile(rf"{PIECE}(?:[\s_]+|$)|{PIECE}(?<=[a-z])(?=[A-Z])|{PIECE}|[\s_]+")
BENDS = np.array([0, *(side * bow for bow in (0.07, 0.14, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8) for side in (1, -1))])
MOST_BENT, MOST_IN_THE_WAY = 1500, 60  # edges that are bowed round other nodes, and nodes that a bow can hope to miss
MOST_PLACED = 5000  # edges that have a say in where the nodes go
MARGIN = 14
LAGGED, LAG_SIZE, LAG_ROOM = re.compile(r"(.*)\[t-(\d+)\]", re.DOTALL), (34, 20), (40, 44)


@dataclass(frozen=True, eq=False)
class Layout:
    """Pixels for 13-pixel text, with y pointing down. Rows follow `names`."""

    names: tuple[str, ...]
    labels: list[list[str]]
    centres: np.ndarray
    sizes: np.ndarray
    series: np.ndarray  # left, top, width and height of a frame round each column that has earlier values
    box: tuple[float, float, float, float] = (-1e9, -1e9, 2e9, 2e9)  # left, top, width and height

    def bends(self, ends: np.ndarray) -> np.ndarray:
        """For each pair of node numbers, the smallest sideways bow, as a share of its length, that misses the rest."""
        found, along = np.zeros(len(ends)), np.linspace(0.08, 0.92, 19)[:, None]
        corner, extent = np.array(self.box).reshape(2, 2)
        for at, (a, b) in enumerate(ends[:MOST_BENT].tolist()):
            start, span = self.centres[a], self.centres[b] - self.centres[a]
            near = (np.abs(self.centres - start - span / 2) < np.hypot(*span) / 2 + self.sizes / 2).all(axis=1)
            near[[a, b]] = False
            if 0 < near.sum() <= MOST_IN_THE_WAY:
                curves = start + along * span + BENDS[:, None, None] * 2 * along * (1 - along) * [-span[1], span[0]]
                gaps = np.abs(curves[:, :, None] - self.centres[near]) - self.sizes[near] / 2
                clearance = gaps.max(axis=3).min(axis=1)
                cut_off = ((curves < corner) | (curves > corner + extent)).any(axis=(1, 2))
                flaws = (clearance < 0).sum(axis=1) + (clearance < 5).sum(axis=1) / 3 + np.abs(BENDS)
                found[at] = BENDS[np.where(cut_off, np.inf, flaws).argmin()]
        return found

    def boxed(self, ends: np.ndarray, margin: float) -> "Layout":
        """With a box that holds every node, and the bows of these edges."""
        (first, second), bends = self.centres[ends[:MOST_BENT].T], self.bends(ends[:MOST_BENT])
        bows = (first + second + bends[:, None] * (second - first)[:, ::-1] * [-1, 1]) / 2
        points = np.vstack([self.centres - self.sizes / 2, self.centres + self.sizes / 2, bows])
        low, high = points.min(axis=0) - [margin, MARGIN], points.max(axis=0) + [margin, MARGIN]
        return replace(self, box=(*low.tolist(), *(high - low).tolist()))


def lay_out(graph: Graph, guide: Graph | None = None, roomy: bool = False) -> Layout:
    """Causes above effects, with few crossings. With a `guide`, such as the true graph, its edges decide instead.

    A `roomy` layout has space for a figure on each edge.

    >>> rain, wet = lay_out(Graph(directed=[("rain", "wet")])).centres
    >>> bool(rain[1] < wet[1])
    True
    """
    shape = (guide.with_nodes(graph.nodes) if guide else graph).best_guess
    edges = shape.edges
    edges = [(b, a) if shape.mark(b, a) == "arrow" else (a, b) for a, b in edges[:: 1 + len(edges) // MOST_PLACED]]
    arrows = {(a, b) for a, b in edges if shape.mark(a, b) == "arrow" != shape.mark(b, a)}
    return _lay_out(tuple(graph.nodes), tuple(sorted(arrows)), tuple(sorted({*edges} - arrows)), 1.5 if roomy else 1)


@lru_cache(maxsize=16)
def _lay_out(names: tuple[str, ...], arrows: Sequence[Pair], links: Sequence[Pair], stretch: float) -> Layout:
    """A column's earlier values sit in a row of small boxes just above it, and are placed with it as one."""
    index, labels = {name: at for at, name in enumerate(names)}, labels_of(names)
    sizes = np.array([(max(30, max(map(text_width, lines)) + 18), 10 + 15 * len(lines)) for lines in labels])
    owner, offsets, room = np.arange(len(names)), np.zeros((len(names), 2)), sizes.copy()
    for column, lags in (lagged := _lags(index)).items():
        room[column] = max(sizes[column, 0], LAG_ROOM[0] * len(lags)), sizes[column, 1] + LAG_ROOM[1]
        offsets[column, 1] = LAG_ROOM[1] / 2
        for rank, (lag, at) in enumerate(sorted(lags, reverse=True)):
            owner[at], labels[at], sizes[at] = column, [f"t−{lag}"], LAG_SIZE
            offsets[at] = LAG_ROOM[0] * (rank - (len(lags) - 1) / 2), (LAG_SIZE[1] - room[column, 1]) / 2
    ends = np.array([(index[a], index[b]) for a, b in (*arrows, *links)], int).reshape(-1, 2)
    columns, owner = np.unique(owner, return_inverse=True)
    firsts = np.sort(np.unique(np.sort(owner[ends]), axis=0, return_index=True)[1])  # all lags of a pair count once
    firsts = firsts[owner[ends[firsts, 0]] != owner[ends[firsts, 1]]]
    centres = stretch * place(room[columns], owner[ends[firsts]], int((firsts < len(arrows)).sum()))[owner] + offsets
    series = np.hstack([centres - offsets - room / 2 - 4, room + 8])[list(lagged)]
    margin = MARGIN if stretch == 1 else 3 * MARGIN
    return Layout(names, labels, centres.round(1), sizes.round(), series).boxed(ends, margin)


def _lags(index: dict[str, int]) -> dict[int, list[tuple[int, int]]]:
    """For each column that has them, the lag and the number of each node named like "x[t-1]"."""
    found = defaultdict(list)
    for name, at in index.items():
        if (match := LAGGED.fullmatch(name)) and match[1] in index and not LAGGED.fullmatch(match[1]):
            found[index[match[1]]].append((int(match[2]), at))
    return found


def labels_of(names: Sequence[str]) -> list[list[str]]:
    """Each name in a few short lines. A long one keeps its end or, if another ends alike, where they part.

    >>> labels_of(["How satisfied were you with the service in 2021?", "DewPointTemperature"])
    [['How satisfied were', 'you with the', 'service in 2021?'], ['DewPoint', 'Temperature']]
    """
    labels = [_wrap(name, len(name) + 1 - LINE_LENGTH) for name in names]
    alike = defaultdict(list)
    for name, label in zip(names, labels):
        alike[tuple(label)].append(name)
    for at, name in enumerate(names):
        if shared := [len(commonprefix([name, other])) for other in alike[tuple(labels[at])] if other != name]:
            labels[at] = _wrap(name, max(shared) - 6)
    return labels


def _wrap(name: str, resume: int) -> list[str]:
    """Break at spaces and underscores, or in CamelCase. If the lines are too few, the last picks up near `resume`."""
    lines = [""]
    for word in WORD.findall(name):
        if len((lines[-1] + word).rstrip()) > LINE_LENGTH and lines[-1]:
            lines.append("")
        lines[-1] += word
    if len(lines) > MOST_LINES:
        start = resume + re.match(r"([^\s_]{0,5}[\s_])?", name[resume:]).end()  # type: ignore[union-attr]
        lines[MOST_LINES - 1 :] = [
            f"…{name[start : start + LINE_LENGTH - 1]}{'…' * (start + LINE_LENGTH <= len(name))}"
        ]
    return [" ".join(line.split()) for line in lines]


def text_width(text: str) -> float:
    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%…":
            return 12.5
        return 4 if character in "Iijlft.,:;'| ()" else 9 if character.isupper() else 7.3

    return sum(map(width, text))
