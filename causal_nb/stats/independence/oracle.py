"""Perfect answers, read off a known graph."""

from collections.abc import Iterable

import numpy as np

from causal_nb.errors import known
from causal_nb.graph import Graph
from causal_nb.graph.ancestral import causal_dag
from causal_nb.graph.separation import separated
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.regression.gram import Gram
from causal_nb.table import Column, Table
from causal_nb.table.reading import name_list


class Oracle:
    """d-separation in a DAG, to pass as `test=` or in place of the table.

    The nodes that are `hidden`, here or in the graph, get no column. Nor do those that a table beside it lacks.

    >>> oracle = Oracle(Graph(directed=[("a", "c"), ("b", "c")]))
    >>> oracle.separated("a", "b"), oracle.separated("a", "b", ["c"])
    (True, False)
    """

    def __init__(self, dag: Graph, hidden: Iterable[str] | str = ()):
        self.dag = causal_dag(getattr(dag, "graph", dag), "An oracle").hide(*name_list(hidden))

    def separated(self, x: str, y: str, given: Iterable[str] = ()) -> bool:
        """Whether `given` blocks every path between x and y."""
        x, y, *held = (known(name, self.dag.nodes, "node") for name in (x, y, *name_list(given)))
        return separated(self.dag, x, y, held)

    def table(self) -> Table:
        """A table with the graph's measured nodes as columns, and no rows."""
        return Table({node: Column(np.empty(0)) for node in self.dag.measured})

    def __repr__(self) -> str:
        return f"Oracle({self.dag!r})"


class OracleTest(Test):
    """p is 1 or 0. The statistic is the exact mutual information in a linear Gaussian model of the DAG."""

    name = "oracle"

    def __init__(self, table: Table, oracle: Oracle):
        super().__init__(table)
        self.oracle, nodes = oracle, oracle.dag.nodes
        weights = np.random.default_rng(0).uniform(0.3, 0.8, (len(nodes),) * 2)
        weights *= [[oracle.dag.has_arrow(cause, effect) for cause in nodes] for effect in nodes]
        observed = [nodes.index(known(name, nodes, "node of the oracle's graph")) for name in table.names]
        mixing = np.linalg.inv(np.eye(len(nodes)) - weights)[observed]
        self.gram = Gram(mixing @ mixing.T)

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        columns = np.column_stack([x, y, given])
        questions = np.array(self.table.names, object)[columns].tolist()
        apart = np.array([separated(self.oracle.dag, a, b, rest) for a, b, *rest in questions], bool)
        information = np.where(apart, 0, -np.log1p(-(self.gram.correlations(x, y, given) ** 2)) / 2)
        ones = np.ones(len(x))
        return Answers(information, ones, apart * 1.0, ones * self.table.rows, ones > 0)

    def strength(self, answers: Answers) -> np.ndarray:
        return answers.statistic
