"""Causal models that can be sampled, and intervened on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from numbers import Integral

import numpy as np
import pandas as pd

from causal_nb.errors import DataError, known
from causal_nb.graph import Graph


@dataclass(frozen=True)
class Probabilities:
    """A categorical node. `table` is indexed [state of each parent, own state]."""

    parents: tuple[str, ...]
    states: tuple[str, ...]
    table: np.ndarray

    def draw(self, parents: list[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
        row = np.ravel_multi_index(parents, self.table.shape[:-1]) if parents else 0
        chance, codes = rng.random(rows), np.zeros(rows, np.int16)
        for bound in self.table.reshape(-1, len(self.states)).cumsum(axis=1).T[:-1]:
            codes += chance >= bound[row]
        return codes


@dataclass(frozen=True)
class Equation:
    """A continuous node: the sum of one effect for each parent, plus noise."""

    parents: tuple[str, ...]
    effects: tuple[Callable[[np.ndarray], np.ndarray], ...]
    noise: Callable[[np.random.Generator, int], np.ndarray]

    def draw(self, parents: list[np.ndarray], rows: int, rng: np.random.Generator) -> np.ndarray:
        return sum((effect(values) for effect, values in zip(self.effects, parents)), self.noise(rng, rows))


class Network:
    """A DAG with a mechanism for each node. The `hidden` nodes act, but get no column in a sample."""

    def __init__(self, name: str, mechanisms: Mapping[str, Probabilities | Equation], hidden: Iterable[str] = ()):
        self.name, self.mechanisms = name, dict(mechanisms)
        parents = {node: mechanism.parents for node, mechanism in self.mechanisms.items()}
        self.graph = Graph(parents, [(parent, node) for node in parents for parent in parents[node]]).hide(*hidden)
        try:
            self.order = list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            raise DataError(f"A network must be acyclic, but this has {' → '.join(error.args[1])}.") from None

    def hide(self, *nodes: str) -> "Network":
        """The same model, with these nodes unmeasured."""
        return Network(self.name, self.mechanisms, [*self.graph.hidden, *nodes])

    def sample(self, rows: int, seed: int = 0, do: Mapping[str, object] | None = None) -> pd.DataFrame:
        """Draw rows. `do` sets nodes to fixed values from outside, as an experiment would.

        >>> from causal_nb import datasets
        >>> datasets.network("asia").sample(3, do={"smoke": "no"})["smoke"].tolist()
        ['no', 'no', 'no']
        """
        for name, count in ("rows", rows), ("seed", seed):
            if not isinstance(count, Integral) or count < 0:
                raise DataError(f"{name} must be a whole number, 0 or more, not {count!r}.")
        fixed = {known(node, self.mechanisms, "node"): value for node, value in (do or {}).items()}
        drawn: dict[str, np.ndarray] = {}
        rng, columns = np.random.default_rng(seed), {}
        for node in self.order:
            mechanism = self.mechanisms[node]
            values = columns[node] = drawn[node] = mechanism.draw([drawn[p] for p in mechanism.parents], rows, rng)
            if isinstance(mechanism, Probabilities):
                if node in fixed:
                    values[:] = mechanism.states.index(known(fixed[node], mechanism.states, f"state of {node!r}"))
                columns[node] = pd.Categorical.from_codes(values, mechanism.states, validate=False)
            elif node in fixed:
                values[:] = fixed[node]
        return pd.DataFrame({node: columns[node] for node in self.mechanisms if node not in self.graph.hidden})

    def __repr__(self) -> str:
        hidden = f" ({len(self.graph.hidden)} hidden)" * bool(self.graph.hidden)
        return f"Network({self.name!r}: {len(self.graph.nodes)} nodes{hidden}, {len(self.graph.directed)} arrows)"
