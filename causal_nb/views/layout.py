"""Where each node sits. A layout is made once for a run, from its final graph, so that nothing moves as it plays."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from os.path import commonprefix

import numpy as np

from causal_nb.graph import Graph, Pair
from causal_nb.views.placement import place

LINE_LENGTH = 18  # characters; a longer name takes two lines, and then loses its middle
BENDS = np.array([0, *(side * bow for bow in (0.07, 0.14, 0.22, 0.3, 0.4, 0.5, 0.65, 0.8) for side in (1, -1))])
MOST_BENT = 1500  # edges that are bowed round the nodes in their way
MARGIN = 14


@dataclass(frozen=True, eq=False)
class Layout:
    """Pixels for 13-pixel text, with y pointing down. Rows follow `names`."""

    names: tuple[str, ...]
    labels: list[list[str]]
    centres: np.ndarray
    sizes: np.ndarray

    def bends(self, ends: np.ndarray) -> np.ndarray:
        """For each pair of node numbers, the smallest sideways bow, as a share of its length, that misses the rest."""
        found, along = np.zeros(len(ends)), np.linspace(0.08, 0.92, 19)[:, None]
        for at, (a, b) in enumerate(ends.tolist()):
            start, span = self.centres[a], self.centres[b] - self.centres[a]
            near = (np.abs(self.centres - start - span / 2) < np.hypot(*span) / 2 + self.sizes / 2).all(axis=1)
            near[[a, b]] = False
            if near.any():
                bow = BENDS[:, None, None] * 2 * along * (1 - along) * [-span[1], span[0]]
                gaps = np.abs((start + along * span + bow)[:, :, None] - self.centres[near]) - self.sizes[near] / 2
                clearance = gaps.max(axis=3).min(axis=1)
                found[at] = BENDS[
                    ((clearance < 0).sum(axis=1) + (clearance < 5).sum(axis=1) / 3 + np.abs(BENDS)).argmin()
                ]
        return found

    @property
    def box(self) -> list[float]:
        """Left, top, width and height."""
        low = (self.centres - self.sizes / 2).min(axis=0) - MARGIN
        return [*low.tolist(), *((self.centres + self.sizes / 2).max(axis=0) + MARGIN - low).tolist()]


def lay_out(graph: Graph, guide: Graph | None = None) -> Layout:
    """Causes above effects, with few crossings. With a `guide`, such as the true graph, its edges decide instead.

    >>> rain, wet = lay_out(Graph(directed=[("rain", "wet")])).centres
    >>> bool(rain[1] < wet[1])
    True
    """
    shape, nodes = guide or graph, set(graph.nodes)
    arrows, links = (tuple(sorted(e for e in part if nodes >= set(e))) for part in (shape.directed, shape.undirected))
    return _lay_out(tuple(graph.nodes), arrows, links)


@lru_cache(maxsize=16)
def _lay_out(names: tuple[str, ...], arrows: Sequence[Pair], links: Sequence[Pair]) -> Layout:
    index, labels = {name: at for at, name in enumerate(names)}, labels_of(names)
    sizes = np.array([(max(30, max(map(text_width, lines)) + 18), 10 + 15 * len(lines)) for lines in labels])
    ends = np.array([(index[a], index[b]) for a, b in (*arrows, *links)], int).reshape(-1, 2)
    return Layout(names, labels, place(sizes, ends, len(arrows)).round(1), sizes.round())


def labels_of(names: Sequence[str]) -> list[list[str]]:
    """Each name in one or two short lines. A long one keeps its end or, if another ends alike, where they part.

    >>> labels_of(["How satisfied were you with the service in 2021?"])
    [['How satisfied were', '…service in 2021?']]
    """
    labels = [_two_lines(name, len(name) + 1 - LINE_LENGTH) for name in names]
    alike = defaultdict(list)
    for name, label in zip(names, labels):
        alike[tuple(label)].append(name)
    for at, name in enumerate(names):
        if shared := [len(commonprefix([name, other])) for other in alike[tuple(labels[at])] if other != name]:
            labels[at] = _two_lines(name, max(shared) - 6)
    return labels


def _two_lines(name: str, resume: int) -> list[str]:
    """Break at spaces and underscores. If two lines are too few, the second picks up near `resume`."""
    lines = [""]
    for word in re.findall(rf"[^\s_]{{1,{LINE_LENGTH}}}[\s_]*|[\s_]+", name):
        if len((lines[-1] + word).rstrip()) > LINE_LENGTH and lines[-1]:
            lines.append("")
        lines[-1] += word
    if len(lines) > 2:
        start = resume + re.match(r"([^\s_]{0,5}[\s_])?", name[resume:]).end()  # type: ignore[union-attr]
        lines[1:] = [f"…{name[start : start + LINE_LENGTH - 1]}{'…' * (start + LINE_LENGTH <= len(name))}"]
    return [" ".join(line.split()) for line in lines]


def text_width(text: str) -> float:
    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%…":
            return 12.5
        return 4 if character in "Iijlft.,:;'| ()" else 9 if character.isupper() else 7.3

    return sum(map(width, text))
