"""Random graphs with hidden nodes, and tables in which their independences hold exactly."""

from itertools import combinations

import numpy as np
import pandas as pd

from causal_nb import Graph
from causal_nb.datasets import random_dag
from causal_nb.graph import MARKS

EXACT_ALPHA = 1 - 1e-8  # only a correlation that is zero but for rounding has a larger p-value
# No set of neighbours separates a from e here (Spirtes, Glymour and Scheines 2000), so FCI needs Possible-D-Sep.
BEYOND_NEIGHBOURS = ["ua", "ub", "vd", "ve", "cb", "cd", "be", "da"]


def random_case(seed):
    """A DAG with hidden nodes, and those on which the rows were selected."""
    rng = np.random.default_rng(seed)
    if seed % 6 == 4:  # that graph, with two more nodes and some more arrows
        order = [*"uvf", *rng.permutation(list("cg")), *"bdae"]
        more = [(str(a), str(b)) for a, b in combinations(order, 2) if b != "v" and rng.random() < 0.12]
        return Graph(order, [*BEYOND_NEIGHBOURS, *more], hidden="uv"), []
    if seed % 6 == 5:  # a selected common effect of each pair round a ring
        dag, selected = random_dag(7, 1.2, seed), ["s0", "s1", "s2", "s3"]
        ring = sorted(dag.nodes, key=lambda node: len(dag.ancestors(node)))[1:5]
        arrows = [(ring[at - back], selected[at]) for at in range(4) for back in (0, 1)]
        return Graph(dag.nodes, [*dag.directed, *arrows], hidden=selected), selected
    if seed % 12 == 1:  # rules 8 and 10 need a dense graph
        return random_dag(10, 5, seed, hidden=1), []
    return random_dag(7 + seed % 5, 2.4 + seed % 4 * 0.4, seed, hidden=1 + seed % 3), []


def exact_table(dag, selected):
    """Rows whose sample covariance is that of a linear Gaussian model of the DAG, given the selected nodes."""
    rng, nodes = np.random.default_rng(0), dag.nodes
    weights = rng.uniform(0.5, 1, (len(nodes),) * 2) * [[dag.has_arrow(a, b) for a in nodes] for b in nodes]
    mixing = np.linalg.inv(np.eye(len(nodes)) - weights)
    kept, count = [nodes.index(node) for node in (*dag.measured, *selected)], len(dag.measured)
    covariance = np.linalg.inv(np.linalg.inv((mixing @ mixing.T)[np.ix_(kept, kept)])[:count, :count])
    noise = rng.normal(size=(100, count))
    return pd.DataFrame(np.linalg.qr(noise - noise.mean(0))[0] @ np.linalg.cholesky(covariance).T, columns=dag.measured)


def linear_table(dag, rows, seed, labelled=0.0):
    """Weights of ±0.3 to 0.9, and normal noise. A `labelled` share of the nodes is cut into three levels."""
    rng, columns, cut = np.random.default_rng(seed), {}, []
    for node in sorted(dag.nodes, key=lambda node: len(dag.ancestors(node))):
        effects = (rng.uniform(0.3, 0.9) * rng.choice([-1, 1]) * columns[parent] for parent in dag.parents(node))
        columns[node] = rng.normal(size=rows) + sum(effects)
        if rng.random() < labelled:
            columns[node] = 1.5 * pd.qcut(columns[node], 3, labels=False)
            cut.append(node)
    columns |= {node: pd.Categorical([f"level {value}" for value in columns[node]]) for node in cut}
    return pd.DataFrame(columns)[dag.measured]


def pag_of_andrey(output, names):
    marks = output.structure.to_numpy()  # [a, b] is the mark at a
    pag = Graph(names, undirected=[(names[a], names[b]) for a, b in np.argwhere(marks)])
    for a, b in np.argwhere(marks):
        pag.set_mark(names[b], names[a], MARKS[marks[a, b] - 1])
    return pag
