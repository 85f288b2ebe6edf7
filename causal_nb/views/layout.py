"""Where each node sits. A layout is made once for a run, from its final graph, so that nothing moves as it plays."""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from causal_nb.graph import Graph, Pair
from causal_nb.views.placement import place

LINE_LENGTH = 18  # characters; a longer name takes two lines, and then loses its middle
BENDS = np.array([0, 0.14, -0.14, 0.26, -0.26, 0.4, -0.4])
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
        found, along = np.zeros(len(ends)), np.linspace(0.1, 0.9, 13)[:, None]
        for at, (a, b) in enumerate(ends.tolist()):
            start, span = self.centres[a], self.centres[b] - self.centres[a]
            near = (np.abs(self.centres - start - span / 2) < np.hypot(*span) / 2 + self.sizes / 2).all(axis=1)
            near[[a, b]] = False
            if near.any():
                bow = BENDS[:, None, None] * 2 * along * (1 - along) * [-span[1], span[0]]
                gaps = np.abs((start + along * span + bow)[:, :, None] - self.centres[near]) - self.sizes[near] / 2
                found[at] = BENDS[(gaps < 3).all(axis=3).any(axis=1).sum(axis=1).argmin()]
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
    index, labels = {name: at for at, name in enumerate(names)}, [label_of(name) for name in names]
    sizes = np.array([(max(30, max(map(text_width, lines)) + 18), 10 + 15 * len(lines)) for lines in labels])
    ends = np.array([(index[a], index[b]) for a, b in (*arrows, *links)], int).reshape(-1, 2)
    return Layout(names, labels, place(sizes, ends, len(arrows)).round(1), sizes.round())


def label_of(name: str) -> list[str]:
    """A name in one or two short lines. The end is kept, as that is where long names tend to differ.

    >>> label_of("How satisfied were you with the service in 2021?")
    ['How satisfied were', '… service in 2021?']
    """
    lines = textwrap.wrap(name.replace("_", "_\t"), LINE_LENGTH, expand_tabs=False, replace_whitespace=False)
    lines = [line.replace("_\t", "_") for line in lines]
    if len(name) <= LINE_LENGTH or not lines:
        return [" ".join(name.splitlines())]
    lines = lines if len(lines) <= 2 else [name[:LINE_LENGTH], "…" + name[1 - LINE_LENGTH :]]
    return [" ".join(line.split()) for line in lines]


def text_width(text: str) -> float:
    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "MWmw@%…":
            return 12.5
        return 4 if character in "Iijlft.,:;'| ()" else 9 if character.isupper() else 7.3

    return sum(map(width, text))
