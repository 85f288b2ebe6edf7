"""Perfect answers, read off a known graph."""

import numpy as np

from causal_nb.errors import DataError, known
from causal_nb.graph import Graph
from causal_nb.graph.paths import on_cycles
from causal_nb.stats.independence.answers import Answers, Test
from causal_nb.stats.independence.gaussian import eliminate
from causal_nb.table import Column, Table


class Oracle:
    """d-separation in a DAG, to pass as `test=` or in place of the table. Nodes that the table lacks are hidden.

    >>> oracle = Oracle(Graph(directed=[("a", "c"), ("b", "c")]))
    >>> oracle.separated("a", "b"), oracle.separated("a", "b", ["c"])
    (True, False)
    """

    def __init__(self, dag: Graph):
        dag = getattr(dag, "graph", dag)
        if dag.undirected or on_cycles(dag):
            raise DataError("An oracle needs a DAG: give every edge an arrow, and leave no cycle.")
        self.dag = dag
        self._parents = {node: dag.parents(node) for node in dag.nodes}
        self._children = {node: dag.children(node) for node in dag.nodes}

    def separated(self, x: str, y: str, given: list[str] | tuple[str, ...] = ()) -> bool:
        """Whether `given` blocks every path between x and y (Shachter's Bayes ball, UAI 1998)."""
        waiting = [(x, True)]  # a node, and whether the ball came up to it from a child
        seen = set(waiting)
        while waiting:
            node, from_child = waiting.pop()
            if node == y:
                return False
            up = [(parent, True) for parent in self._parents[node]] if from_child != (node in given) else []
            down = [(child, False) for child in self._children[node]] if node not in given else []
            new = set(up + down) - seen
            seen |= new
            waiting += new
        return True

    def table(self) -> Table:
        """A table with the graph's columns and no rows."""
        return Table({node: Column(np.empty(0)) for node in self.dag.nodes})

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
        self.covariance = mixing @ mixing.T

    def __call__(self, x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Answers:
        columns = np.column_stack([x, y, given])
        questions = np.array(self.table.names, object)[columns].tolist()
        separated = np.array([self.oracle.separated(a, b, rest) for a, b, *rest in questions], bool)
        ((xx, xy), (_, yy)), _ = eliminate(self.covariance[columns.T[:, None], columns.T], given.shape[1])
        information = np.where(separated, 0, -np.log1p(-(xy**2) / (xx * yy)) / 2)
        ones = np.ones(len(x))
        return Answers(information, ones, separated * 1.0, ones * self.table.rows, ones > 0)

    def strength(self, answers: Answers) -> np.ndarray:
        return answers.statistic
