"""Random graphs, and random models on them."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from causal_nb.datasets.networks import Equation, Network, Probabilities
from causal_nb.errors import DataError, known
from causal_nb.graph import Graph, Pair
from causal_nb.graph.ancestral import causal_dag
from causal_nb.table.reading import name_list

MODELS = ("linear", "non-gaussian", "additive", "categorical")
NOISES: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {  # each has mean 0 and variance 1
    "gaussian": lambda rng, rows: rng.normal(size=rows),
    "uniform": lambda rng, rows: rng.uniform(-(3**0.5), 3**0.5, rows),
    "laplace": lambda rng, rows: rng.laplace(0, 0.5**0.5, rows),
    "exponential": lambda rng, rows: rng.exponential(size=rows) - 1,
}
CURVES: tuple[Callable[[np.ndarray], np.ndarray], ...] = (
    lambda x: np.tanh(2 * x),
    lambda x: np.sin(2 * x),
    np.abs,
    lambda x: np.tanh(x**2 / 4),
    lambda x: np.maximum(x, 0),
)
PILOT_ROWS = 2000


def random_dag(nodes: int, degree: float = 2, seed: int = 0, hidden: int = 0) -> Graph:
    """A DAG in which a node has `degree` neighbours on average. Names say nothing of the causal order.

    `hidden` of the nodes are unmeasured. They are drawn from the common causes, as long as there are any.

    >>> random_dag(10, degree=3)
    Graph(10 nodes, 15 arrows, 0 undirected edges)
    """
    rng, (first, second) = np.random.default_rng(seed), np.triu_indices(nodes, 1)
    names = [f"x{place:0{len(str(nodes - 1))}}" for place in rng.permutation(nodes)]
    chosen = rng.choice(len(first), min(len(first), round(nodes * degree / 2)), replace=False)
    dag = Graph(names, [(names[first[at]], names[second[at]]) for at in chosen])
    if hidden not in range(nodes + 1):
        raise DataError(f"hidden must be a whole number from 0 to {nodes}, not {hidden!r}.")
    return dag.hide(*sorted(rng.permutation(names).tolist(), key=lambda node: len(dag.children(node)) < 2)[:hidden])


def simulate(
    graph: Graph | Iterable[Pair],
    model: str = "linear",
    noise: str | None = None,
    seed: int = 0,
    hidden: Iterable[str] | str = (),
) -> Network:
    """A random model on a DAG, given as a graph or as (cause, effect) pairs.

    "linear" has Gaussian noise, "non-gaussian" is linear with other noise, "additive" sums a curve of each parent,
    and "categorical" has 2 to 4 states a node. `noise` is "gaussian", "uniform", "laplace" or "exponential".
    The nodes that are `hidden`, here or in the graph, get no column in a sample.

    >>> simulate([("a", "b")], "additive").sample(100).shape
    (100, 2)
    """
    graph = causal_dag(graph if isinstance(graph, Graph) else Graph(directed=graph), "A simulation")
    hidden = [*graph.hidden, *name_list(hidden)]
    model, rng = known(model, MODELS, "model"), np.random.default_rng(seed)
    network = Network(
        model, {node: Equation(tuple(graph.parents(node)), (), NOISES["gaussian"]) for node in graph.nodes}, hidden
    )
    if model == "categorical":
        states = {node: tuple("abcd"[: rng.integers(2, 5)]) for node in graph.nodes}
        return Network(
            model, {node: _probabilities(node, graph.parents(node), states, rng) for node in graph.nodes}, hidden
        )
    pilot: dict[str, np.ndarray] = {}  # a small sample, by which effects are scaled so that no variance runs away
    for node in network.order:
        parents = graph.parents(node)
        curves = [CURVES[rng.integers(len(CURVES))] if model == "additive" else np.positive for _ in parents]
        effects = tuple(_effect(curve, pilot[parent], rng) for curve, parent in zip(curves, parents))
        kind = noise or (str(rng.choice(list(NOISES)[1:])) if model == "non-gaussian" else "gaussian")
        equation = network.mechanisms[node] = Equation(tuple(parents), effects, NOISES[known(kind, NOISES, "noise")])
        pilot[node] = equation.draw([pilot[parent] for parent in parents], PILOT_ROWS, rng)
    return network


def _effect(curve: Callable, pilot: np.ndarray, rng: np.random.Generator) -> Callable[[np.ndarray], np.ndarray]:
    centre, spread = pilot.mean(), pilot.std()
    weight = rng.uniform(0.5, 1.5) * rng.choice([-1, 1]) / curve((pilot - centre) / spread).std()
    return lambda values: weight * curve((values - centre) / spread)


def _probabilities(
    node: str, parents: list[str], states: dict[str, tuple[str, ...]], rng: np.random.Generator
) -> Probabilities:
    table = rng.dirichlet(np.full(len(states[node]), 0.7), [len(states[parent]) for parent in parents])
    return Probabilities(tuple(parents), states[node], table)


def three_variables(seed: int = 0) -> Network:
    """The AF paper's simulation (section 5): a linear triangle with very heavy-tailed noise."""
    rng = np.random.default_rng(seed)

    def equation(*parents: str) -> Equation:
        effects = tuple(partial(np.multiply, rng.uniform(0.1, 2)) for _ in parents)
        scale, power = rng.uniform(0.1, 0.5), rng.integers(2, 5)

        def noise(source: np.random.Generator, rows: int) -> np.ndarray:
            normal = source.normal(size=rows)
            return scale * np.sign(normal) * np.abs(normal) ** power

        return Equation(parents, effects, noise)

    return Network("three variables", {"x1": equation(), "x2": equation("x1"), "x3": equation("x1", "x2")})
