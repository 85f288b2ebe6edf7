"""Large networks made of copies of a small one: our own tiling, and a reader for the published samples."""

from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from causal_nb.datasets.networks import Network, Probabilities
from causal_nb.errors import DataError
from causal_nb.graph import Graph

PILOT_ROWS = 50_000


def tile(network: Network, copies: int, seed: int = 0) -> Network:
    """Copies of a categorical network, joined into one. This tiling is our own, not that of the published CHILD3.

    In each copy after the first, one root gets a parent drawn from an earlier copy. Its table averages out to the
    one it had, so each copy on its own keeps the original's distribution.

    >>> from causal_nb import datasets
    >>> tile(datasets.network("child"), 3)
    Network('child x 3, our own tiling': 60 nodes, 77 arrows)
    """
    original = {node: each for node, each in sorted(network.mechanisms.items()) if isinstance(each, Probabilities)}
    if len(original) < len(network.mechanisms):
        raise DataError(f"Only a categorical network can be tiled, and {network.name!r} has numbers. Try 'child'.")
    if not isinstance(copies, Integral) or copies < 1:
        raise DataError(f"copies must be a whole number, 1 or more, not {copies!r}.")
    rng, pilot = np.random.default_rng(seed), network.sample(PILOT_ROWS, seed)
    roots, mechanisms = [node for node in original if not original[node].parents], {}
    for copy in range(1, copies + 1):
        for node, mechanism in original.items():
            mechanisms[f"{node}_{copy}"] = replace(mechanism, parents=tuple(f"{p}_{copy}" for p in mechanism.parents))
        if copy > 1:
            root, source = str(rng.choice(roots)), str(rng.choice(list(original)))
            counts = pilot[source].value_counts(sort=False).to_numpy() + 1
            table = _coupled(counts / counts.sum(), original[root].table)
            parent = f"{source}_{rng.integers(1, copy)}"
            mechanisms[f"{root}_{copy}"] = Probabilities((parent,), original[root].states, table)
    return Network(f"{network.name} x {copies}, our own tiling", mechanisms)


def _coupled(parent: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A table [parent's state, own state] that keeps both marginals: half the time the two share a quantile."""
    top = np.minimum.outer(parent.cumsum(), own.cumsum())
    bottom = np.maximum.outer(parent.cumsum() - parent, own.cumsum() - own)
    return (np.maximum(top - bottom, 0) / parent[:, None] + own) / 2


def read_tiled(folder: str | PathLike[str], name: str, rows: int, replicate: int = 1) -> tuple[pd.DataFrame, Graph]:
    """A sample and its true DAG, in the format of Tsamardinos, Brown and Aliferis (Machine Learning 65, 2006).

    The folder holds `Child3_graph.txt`, a matrix with a 1 where the row causes the column, and samples named
    `Child3_s500_v1.txt` or `Child3_500.txt`: whole numbers between spaces, with no header. Any may end in `.gz`.
    """
    sample = [f"{name}_s{rows}_v{replicate}", *[f"{name}_{rows}"] * (replicate == 1)]
    arrows, values = _matrix(Path(folder), [f"{name}_graph"]), _matrix(Path(folder), sample)
    if arrows.shape != (values.shape[1],) * 2:
        raise DataError(
            f"The sample of {name} has {values.shape[1]} columns, but its graph is {len(arrows)} by {arrows.shape[1]}. "
            "Take both files from one source."
        )
    names = [f"x{place:0{len(str(len(arrows) - 1))}}" for place in range(len(arrows))]
    graph = Graph(names, [(names[cause], names[effect]) for cause, effect in np.argwhere(arrows)])
    return pd.DataFrame(values, columns=names).astype("category"), graph


def _matrix(folder: Path, stems: list[str]) -> np.ndarray:
    paths = [folder / f"{stem}.txt{packing}" for stem in stems for packing in ("", ".gz")]
    if not (path := next(filter(Path.is_file, paths), None)):
        raise DataError(f"There is no {paths[0].name} in {folder}. Check the folder, the name and the rows.")
    try:
        return np.loadtxt(path, int, ndmin=2)
    except (ValueError, OSError, EOFError) as error:
        raise DataError(f"{path} should hold whole numbers between spaces, with no header: {error}") from None
