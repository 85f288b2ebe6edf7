"""Random continuous and mixed tables whose true graph is known."""

from collections.abc import Callable
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_nb import datasets
from causal_nb.graph import Graph

NOISES = {
    "gaussian": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: rng.uniform(size=n),
    "laplace": lambda rng, n: rng.laplace(size=n),
    "exponential": lambda rng, n: rng.exponential(size=n),
    "gumbel": lambda rng, n: rng.gumbel(size=n),
    "t4": lambda rng, n: rng.standard_t(4, n),
    "two-humps": lambda rng, n: rng.normal(size=n) + rng.choice([-2, 2], n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "power": lambda rng, n: rng.choice([-1, 1], n) * np.abs(rng.normal(size=n)) ** rng.choice([0.6, 1.5, 2]),
    "beta": lambda rng, n: rng.beta(*rng.uniform(0.5, 3, 2), n),
}
GAUSSIAN, OTHER = ("gaussian",), ("uniform", "laplace", "exponential", "gumbel", "t4", "two-humps", "lognormal")


def unit(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def weight(rng, low=0.4, high=1.2):
    return rng.uniform(low, high) * rng.choice([-1, 1])


def line(rng, parents):
    return sum(weight(rng) * unit(x) for x in parents)


def growing_line(rng, parents):
    """The usual simulation: nothing is rescaled on the way, so deep columns are almost determined by their parents."""
    return sum(weight(rng, 0.5, 2) * x for x in parents)


def summed(*curves):
    return lambda rng, parents: sum(
        weight(rng, 0.6, 1.5) * unit(curves[rng.integers(len(curves))](unit(x))) for x in parents
    )


def smooth(rng, columns):
    """A draw from a Gaussian process with a squared-exponential kernel, through random Fourier features."""
    angles = unit(np.column_stack(columns)) @ rng.normal(size=(len(columns), 100)) / np.sqrt(len(columns))
    return unit(np.cos(angles + rng.uniform(0, 2 * np.pi, 100)) @ rng.normal(size=100))


def network(rng, parents):
    hidden = np.tanh(unit(np.column_stack(parents)) @ rng.normal(size=(len(parents), 10)) + rng.normal(size=10))
    return 1.5 * unit(hidden @ rng.normal(size=10))


CURVES = (lambda x: np.tanh(2 * x), lambda x: np.sin(2 * x), np.abs, lambda x: np.maximum(x, 0), lambda x: x + x**3 / 3)
MECHANISMS = {
    "line": line,
    "growing": growing_line,
    "curves": summed(*CURVES),
    "even": summed(np.abs, np.square, lambda x: np.cos(1.5 * x)),
    "half": summed(*CURVES, *[np.positive] * 5),
    "gp": lambda rng, parents: sum(weight(rng, 0.8, 2) * smooth(rng, [x]) for x in parents),
    "joint-gp": lambda rng, parents: 1.5 * smooth(rng, parents),
    "products": lambda rng, parents: line(rng, parents) + 0.7 * np.tanh(unit(parents[0])) * unit(parents[-1]),
    "network": network,
    "sigmoid": lambda rng, parents: sum(
        weight(rng, 1, 2) * unit((u := weight(rng, 0.5, 2) * (unit(x) + rng.uniform(-2, 2))) / (1 + np.abs(u)))
        for x in parents
    ),
}
# Ways of measuring a column that hide the model behind it.
LENSES = {
    "exp": lambda rng, x: np.exp(x),
    "cube": lambda rng, x: x**3,
    "rounded": lambda rng, x: np.round(x * rng.choice([1, 2, 4])) / 2 + 0.25,
    "any": lambda rng, x: [x, np.exp(x / 2), np.tanh(x), x**3 + x, np.sinh(x), -np.exp(-x)][rng.integers(6)],
    "outliers": lambda rng, x: x + (rng.random(len(x)) < 0.02) * rng.normal(0, 5, len(x)),
    "floor": lambda rng, x: np.maximum(x, rng.uniform(-1.5, 0)),
    "counts": lambda rng, x: np.round(np.exp(3 + 0.8 * x)) + 0.5,
    "error": lambda rng, x: x + 0.25 * rng.standard_t(3, len(x)),
}


def hubs(nodes, degree, seed):
    """Preferential attachment: a few columns have many children."""
    rng, arrows, pull = np.random.default_rng(seed), [], np.ones(nodes)
    for child in range(1, nodes):
        chosen = rng.choice(child, min(child, round(degree / 2)), False, pull[:child] / pull[:child].sum())
        arrows += [(f"x{parent}", f"x{child}") for parent in chosen]
        pull[chosen] += 1
    return Graph(directed=arrows)


class Model(NamedTuple):
    """A recipe. `spread` makes the noise's size depend on the parents; `labels` is the share of categorical columns."""

    columns: int
    degree: float
    mechanism: str = "line"
    noises: tuple[str, ...] = GAUSSIAN
    lens: str = ""
    spread: float = 0
    bow_tie: bool = False  # the spread grows towards both ends
    labels: float = 0
    labels_first: bool = False  # no number causes a category: the conditional Gaussian model
    tables: bool = False  # categorical parents act through a full table, not one at a time
    shared_scale: bool = False  # whole rows are scaled at random: a multivariate t
    shape: Callable = datasets.random_dag

    def __call__(self, rows, seed):
        rng, graph = np.random.default_rng([seed, self.columns, rows]), self.shape(self.columns, self.degree, seed)
        order = list(TopologicalSorter({node: graph.parents(node) for node in graph.nodes}).static_order())
        count = round(self.labels * len(order))
        labelled = set(order[:count] if self.labels_first else rng.choice(order, count, replace=False))
        values = {}
        for node in order:
            parents = [values[parent] for parent in graph.parents(node)]
            values[node] = (self.label if node in labelled else self.number)(rng, parents, rows)
        scale = np.sqrt(4 / rng.chisquare(4, rows)) if self.shared_scale else 1
        for node in order:
            if self.lens or self.shared_scale:
                values[node] = LENSES.get(self.lens, lambda rng, x: x)(rng, unit(values[node])) * scale
        return labelled_frame(values), graph

    def number(self, rng, parents, rows):
        noise = unit(NOISES[rng.choice(self.noises)](rng, rows)) * rng.uniform(0.6, 1.2)
        numbers, labels = ([x for x in parents if x.dtype.kind == kind] for kind in "fi")
        if numbers and self.spread:
            pull = sum(weight(rng, 0.7) * unit(x) for x in numbers)
            noise *= 0.3 + self.spread * np.abs(pull) if self.bow_tie else np.exp(self.spread * np.tanh(pull))
        shifts = sum(weight(rng, 0.5) * unit(rng.normal(size=5)[x]) for x in labels)
        return noise + shifts + (MECHANISMS[self.mechanism](rng, numbers) if numbers else 0)

    def label(self, rng, parents, rows):
        levels = rng.integers(2, 5)
        odds = rng.gumbel(size=(rows, levels)) + rng.normal(0, 0.3, levels)
        if self.tables and (labels := [x for x in parents if x.dtype.kind == "i"]):
            odds += np.log(rng.dirichlet(np.full(levels, 0.7), [4] * len(labels)))[tuple(labels)]
            parents = [x for x in parents if x.dtype.kind == "f"]
        for x in parents:
            pull = unit(x)[:, None] * unit(rng.normal(size=levels))
            odds += rng.uniform(0.5, 1.2) * (pull if x.dtype.kind == "f" else unit(rng.normal(size=(levels, 5))).T[x])
        return odds.argmax(axis=1)


def labelled_frame(columns):
    return pd.DataFrame({name: x if x.dtype.kind == "f" else pd.Categorical(x) for name, x in columns.items()})


def ecoli70(rows, seed):
    model = datasets.network("ecoli70")
    return model.sample(rows, seed), model.graph


def alarm_with_readings(rows, seed):
    """ALARM, and six numbers that are each shifted by two of its columns."""
    rng, model = np.random.default_rng(seed), datasets.network("alarm")
    table = model.sample(rows, seed).apply(lambda column: pd.factorize(column)[0])
    arrows = sorted(model.graph.directed)
    for reading in "abcdef":
        causes = rng.choice(model.graph.nodes, 2, replace=False).tolist()
        table[reading] = Model(0, 0).number(rng, [table[cause].to_numpy() for cause in causes], rows)
        arrows += [(cause, reading) for cause in causes]
    return labelled_frame(table), Graph(directed=arrows)


# family → its models. In "gaussian", "distorted" and "outliers" no arrow beyond the class can be known.
FAMILIES = {
    "gaussian": {
        "sparse": Model(20, 2),
        "dense": Model(20, 6),
        "growing": Model(20, 4, "growing"),
        "hubs": Model(50, 4, shape=hubs),
        "ecoli70": ecoli70,
        "wide": Model(100, 3),
    },
    "non-gaussian": {
        "small": Model(5, 2.4, noises=OTHER),
        "uniform": Model(20, 2, noises=("uniform",)),
        "laplace": Model(20, 3, noises=("laplace",)),
        "skewed": Model(20, 4, noises=("exponential", "gumbel")),
        "dense": Model(15, 7, noises=OTHER),
        "growing": Model(20, 4, "growing", OTHER),
        "hubs": Model(40, 2, noises=OTHER, shape=hubs),
        "wide": Model(100, 2, noises=OTHER),
    },
    "additive": {
        "curves": Model(10, 2, "curves"),
        "even": Model(10, 2, "even"),
        "other-noise": Model(10, 3, "curves", OTHER),
        "half-linear": Model(15, 3, "half", ("uniform", "laplace")),
        "gp": Model(10, 4, "gp"),
        "wide": Model(30, 2, "gp", ("gaussian", "uniform")),
    },
    "interacting": {
        "joint-gp": Model(10, 2, "joint-gp"),
        "products": Model(10, 3, "products", ("gaussian", "uniform")),
    },
    "partly-gaussian": {
        "noise": Model(20, 2, noises=("gaussian", "gaussian", "uniform", "exponential")),
        "curves": Model(20, 2, "half"),
    },
    "mixed": {
        "conditional-gaussian": Model(20, 3, labels=0.4, labels_first=True),
        "anywhere": Model(20, 3, labels=0.5),
        "non-gaussian": Model(20, 2, noises=OTHER, labels=0.3),
        "curves": Model(15, 2, "half", labels=0.3),
        "mostly-labels": Model(20, 3, labels=0.8),
        "tables": Model(20, 3, labels=0.7, labels_first=True, tables=True),
        "alarm": alarm_with_readings,
    },
    "distorted": {lens: Model(15, 2, lens=lens) for lens in ("exp", "cube", "rounded", "any", "floor")},
    "outliers": {"cells": Model(15, 2, lens="outliers"), "rows": Model(15, 2, shared_scale=True)},
    "varying-spread": {
        "lines": Model(15, 2, spread=0.8),
        "bow-tie": Model(15, 2, spread=0.8, bow_tie=True),
        "curves": Model(15, 2, "half", ("gaussian", "uniform"), spread=0.8),
    },
}
# Not looked at while the method was designed.
HELD_OUT = {
    "gaussian": {"hub-trees": Model(40, 2, "growing", shape=hubs)},
    "non-gaussian": {"power": Model(30, 3, noises=("power",)), "beta": Model(12, 4, "growing", ("beta",))},
    "additive": {"sigmoid": Model(12, 2, "sigmoid"), "gp-hubs": Model(15, 4, "gp", ("beta", "t4"), shape=hubs)},
    "interacting": {"network": Model(10, 2, "network")},
    "mixed": {"gp-hubs": Model(20, 4, "gp", ("gaussian", "beta"), labels=0.4, shape=hubs)},
    "distorted": {"counts": Model(15, 3, lens="counts"), "error": Model(15, 2, lens="error")},
    "varying-spread": {"gp": Model(12, 3, "gp", ("laplace", "gaussian"), spread=1.2)},
}
