"""Categorical families: published networks, and random ones that each stress something."""

from functools import partial

import numpy as np
import pandas as pd
from cases import Family
from scipy.special import ndtr, softmax

from causal_nb import Graph, datasets
from causal_nb.datasets.networks import Network, Probabilities

family = partial(Family, peers=("andrey pc", "andrey boss", "tabu bic", "tabu bde"))


def flat(rng, shape, levels, strength=1.0):
    return rng.dirichlet(np.full(levels, strength), shape)


def rare(rng, shape, levels):
    """Every row stays near one lopsided distribution."""
    return rng.dirichlet(0.1 + 4 * np.sort(rng.dirichlet(np.full(levels, 0.5))), shape)


def nearly_fixed(rng, shape, levels):
    if not shape:
        return flat(rng, shape, levels, 5)
    slip, outcome = rng.uniform(0.005, 0.06), rng.permutation(np.arange(np.prod(shape)) % levels).reshape(shape)
    return np.eye(levels)[outcome] * (1 - slip) + slip / levels


def summed(shape, effects):
    """The sum of one effect for each parent, at every setting of the parents."""
    return sum(effect[index] for effect, index in zip(effects, np.indices(shape)))


def noisy_or(rng, shape, levels):
    leak = rng.uniform(0.01, 0.1) if shape else rng.uniform(0.1, 0.4)
    off = (1 - leak) * np.exp(summed(shape, [np.log([1, rng.uniform(0.15, 0.8)]) for _ in shape]))
    return np.stack([off, 1 - off], axis=-1)


def logistic(rng, shape, levels):
    return softmax(rng.normal(0, 0.5, levels) + summed(shape, [rng.normal(0, 1, (k, levels)) for k in shape]), axis=-1)


def ordinal(rng, shape, levels):
    """A noisy sum of the parents' ranks, cut into grades."""
    effects = [np.linspace(-1, 1, k) * rng.uniform(0.3, 1.2) * rng.choice([-1, 1]) for k in shape]
    cuts = np.linspace(-1.5, 1.5, levels + 1)[1:-1] + rng.normal(0, 0.3)
    return np.diff(ndtr(cuts - np.asarray(summed(shape, effects))[..., None]), prepend=0, append=1)


def tree(rng, shape, levels):
    """A decision list: each parent matters only if none before it was in its deciding state."""
    table = np.tile(flat(rng, (), levels, 0.7), (*shape, 1))
    for index, size in zip(np.indices(shape), shape):
        table[index == rng.integers(size)] = flat(rng, (), levels, 0.7)
    return table


def assorted(rng, shape, levels):
    return (flat, rare, nearly_fixed, logistic, ordinal, tree)[rng.integers(6)](rng, shape, levels)


def random_network(tables, nodes=30, parents=(0, 1, 1, 2, 2, 3), levels=(2, 3, 4), hubs=False):
    """Each node draws its number of parents and of levels. With hubs, a node that has children attracts more."""

    def make(rows, seed):
        rng = np.random.default_rng([seed, rows, nodes, len(parents), len(levels)])
        sizes, pull, mechanisms = rng.choice(levels, nodes), np.ones(nodes), {}
        for node in range(nodes):
            count = min(node, rng.choice(parents))
            chosen = rng.choice(node, count, replace=False, p=pull[:node] / pull[:node].sum()) if count else []
            pull[chosen] += 3 * hubs
            table = tables(rng, tuple(sizes[chosen]), sizes[node])
            states = tuple(map(str, range(sizes[node])))
            mechanisms[str(node)] = Probabilities(tuple(map(str, chosen)), states, table)
        return sampled(Network("random", mechanisms), rows, seed)

    return make


def sampled(network, rows, seed):
    return network.sample(rows, seed), network.graph


def tiled(folder, name, rows, seed):
    (path,) = [*folder.glob(f"{name}_s{rows}_v1.txt.gz"), *folder.glob(f"{name}_{rows}.txt.gz")]
    arrows = np.argwhere(np.loadtxt(folder / f"{name}_graph.txt.gz"))
    return pd.DataFrame(np.loadtxt(path, int)).rename(columns=str), Graph(directed=arrows.astype(str).tolist())


def lucas(folder, rows, seed):
    frame = pd.read_csv(folder / "lucas0.csv").rename(columns={"Lung_cancer": "Lung_Cancer"})
    return frame[:rows], Graph(directed=pd.read_csv(folder / "lucas0_graph.csv").to_numpy()[:, :2].tolist())


def families(reference=None, networks=None):
    """`reference` holds tiled/ and lucas/; `networks` holds BIF files from the bnlearn repository."""
    for name in "asia", "sachs", "child", "insurance", "alarm":
        yield family(name, partial(sampled, datasets.network(name)))
    yield family("flat tables", random_network(flat))
    yield family("hubs", random_network(partial(flat, strength=0.5), 40, hubs=True))
    yield family("7 parents", random_network(partial(flat, strength=0.5), 25, (0, 0, 1, 2, 3, 5, 7), (2, 2, 3)))
    yield family("rare states", random_network(rare))
    yield family("noisy-or", random_network(noisy_or, 30, (0, 0, 1, 2, 3, 4, 7), (2,)))
    yield family("near-deterministic", random_network(nearly_fixed))
    yield family("logistic", random_network(logistic, 30, (0, 1, 2, 3, 5)))
    yield family("20 levels", random_network(partial(flat, strength=0.5), 20, (0, 1, 1, 2), (2, 3, 5, 8, 12, 20)))
    yield family("ordinal", random_network(ordinal, 30, (0, 1, 2, 3, 4), (2, 3, 5)), held_out=True)
    yield family("decision lists", random_network(tree, 30, (0, 1, 2, 3, 4)), held_out=True)
    yield family("assorted, 200 columns", random_network(assorted, 200), seeds=(0,), held_out=True)
    if reference:
        yield family("lucas", partial(lucas, reference / "lucas"), rows=(500, 2000), seeds=(0,))
        for name, rows in {"Child3": (500, 5000), "Alarm3": (5000,), "Child5": (500, 5000), "Child10": (500,)}.items():
            make = partial(tiled, reference / "tiled", name)
            yield family(name, make, rows=rows, seeds=(0,), held_out=name in ("Child5", "Child10"))
    for name in ("hepar2", "win95pts", "hailfinder", "water", "barley", "andes") if networks else ():
        make = partial(sampled, datasets.read_bif(networks / f"{name}.bif.gz"))
        yield family(name, make, seeds=(0,), held_out=name in ("water", "barley", "andes"))
