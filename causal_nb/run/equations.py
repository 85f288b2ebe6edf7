"""Regressions for the methods that fit an equation to every column: DirectLiNGAM, RESIT, CAM, CGNN and brute force."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from math import log

import numpy as np
from scipy.special import fdtrc

from causal_nb.errors import DataError, known
from causal_nb.events import Kind, Reason
from causal_nb.run.run import Run
from causal_nb.stats.kernels import Kernel, dhsic, hsic, hsic_test
from causal_nb.stats.regression.fit import REGRESSIONS, Fit, Sample, clearly_curved, splines_for
from causal_nb.stats.regression.generative import Trainer
from causal_nb.stats.regression.gram import Gram
from causal_nb.stats.regression.lingam import RootSearch
from causal_nb.stats.samples import looks_normal
from causal_nb.table import Column, Table

Parents = Mapping[str, Sequence[str]]  # of each node, causes before their effects
FEWER_ROWS = Reason("notice", "This method used {used} of the {rows} rows: it takes complete ones, and at most {most}.")
ROWS_PER_CURVE = 30
JOINT_ROWS = 500  # on which brute force measures dependence, as dHSIC needs rows-by-rows matrices


class Equations:
    """Regressions of one column on others, all on the same complete rows."""

    most_rows = 1_000_000
    reads_noise = True  # whether the method can tell direction from non-Gaussian noise

    def __init__(self, run: Run, regression: str = "linear", fewest_rows: int = 20):
        self.run, self.regression = run, known(regression, REGRESSIONS, "regression")
        sample = Sample(run.table, self.most_rows)
        self.rows = len(sample.rows(run.names))
        if self.rows < fewest_rows:
            raise DataError(
                f"This method needs at least {fewest_rows} complete rows for {len(run.names)} columns, but the table "
                f"has {self.rows}. Use the default method or 'pc', which also take rows with missing cells."
            )
        if self.rows < run.table.rows:
            run.record(Kind.NOTE, FEWER_ROWS, used=self.rows, rows=run.table.rows, most=self.most_rows)
        self.variables = dict(zip(run.names, sample.variables(run.names)))
        if constant := [name for name, variable in self.variables.items() if not variable.values.any()]:
            raise DataError(f"{constant[0]!r} is constant in the complete rows. Ignore it, or use the default method.")

    @cached_property
    def gram(self) -> Gram:
        table = Table({name: Column(variable.values) for name, variable in self.variables.items()})
        return Gram.of(table, splines_for(self.rows) * (self.regression == "spline"), natural=False)

    def numbered(self, names: Sequence[str]) -> list[int]:
        return [self.run.trace.index_of[name] for name in names]

    def values(self, names: Sequence[str]) -> np.ndarray:
        return np.array([self.variables[name].values for name in names])

    def fit(self, node: str, parents: Sequence[str], regression: str | None = None) -> Fit:
        self.run.tick()
        regression, inputs = regression or self.regression, [self.variables[parent] for parent in parents]
        return self.variables[node].fit(inputs, curved=regression == "spline", robust=regression == "robust")

    def gives_no_clue(self, node: str, parents: Sequence[str]) -> bool:
        """Whether this node's equation shows neither a curve nor a shape of noise that the method could use."""
        line = self.fit(node, parents, "linear")
        if self.reads_noise and not looks_normal(line.noise):
            return False
        return not (self.regression == "spline" and clearly_curved(line, self.fit(node, parents)))


class Lingam(Equations):
    @cached_property
    def _search(self) -> RootSearch:
        return RootSearch(self.values(self.run.names))

    def root_costs(self, remaining: Sequence[str], eligible: Sequence[str]) -> dict[str, float]:
        """How much each eligible node loses to the remaining ones. Those far behind the best may be left out."""
        self.run.tick()
        allowed = set(eligible)
        costs = self._search.costs(np.array([node in allowed for node in remaining]))
        return {remaining[at]: float(costs[at]) for at in np.flatnonzero(np.isfinite(costs)).tolist()}

    def take_out(self, root: str, remaining: Sequence[str]) -> None:
        self._search.take_out(remaining.index(root))

    def parent_gains(self, node: str, pool: Sequence[str]) -> dict[str, float]:
        """What each of the pool adds to the node's score, by backward elimination. Arrows already drawn stay."""
        self.run.tick()
        fixed = np.array([self.run.graph.has_arrow(parent, node) for parent in pool])
        price = log(self.rows) / 2 + log(len(pool))  # the extended BIC's (Chen and Chen, Biometrika 2008)
        child, *parents = self.numbered([node, *pool])
        drops = self.gram.eliminate_backwards(child, parents, fixed, 2 * price / self.rows)
        return dict(zip(pool, (self.rows / 2 * drops - price).tolist()))


class Residuals(Equations):
    """How far residuals are from independent."""

    most_rows = 20_000

    def __init__(self, run: Run, regression: str, fewest_rows: int = 20):
        super().__init__(run, regression, fewest_rows)
        self._columns = lru_cache(2)(lambda names: Kernel(self.values(names)))
        self._residual = lru_cache(4096)(lambda node, parents: self.fit(node, parents).residual[:JOINT_ROWS].copy())
        self._noise = lru_cache(64)(lambda *family, exact: Kernel(self._residual(*family), exact))

    def dependence(self, node: str, parents: Sequence[str], others: Sequence[str]) -> tuple[float, float]:
        """The HSIC statistic and p-value of the node's residual on `parents`, against `others` as one vector."""
        statistic, _, p_value = hsic_test(Kernel(self.fit(node, parents).residual), self._columns(tuple(others)))
        return statistic, p_value

    def each_against_the_rest(self, parents: Parents) -> float:
        families = [(node, tuple(parents[node])) for node in sorted(parents)]
        residuals = np.array([self._residual(*family) for family in families])
        rests = (Kernel(np.delete(residuals, at, axis=0)) for at in range(len(families)))
        return sum(hsic(self._noise(*family, exact=False), rest) for family, rest in zip(families, rests))

    def jointly(self, parents: Parents) -> float:
        return dhsic([self._noise(node, tuple(parents[node]), exact=True) for node in sorted(parents)])


class Curves(Equations):
    """Unpenalised additive spline fits, all read from one Gram matrix."""

    most_rows = 20_000
    reads_noise = False

    def __init__(self, run: Run):
        super().__init__(run, "spline", fewest_rows=ROWS_PER_CURVE)
        self.most_parents = self.rows // ROWS_PER_CURVE

    def gains(self, node: str, parents: Sequence[str], candidates: Sequence[str]) -> dict[str, float]:
        """By how much each candidate, added to the parents, lowers the log of the node's residual variance."""
        self.run.tick()
        (child, *held), others = self.numbered([node, *parents]), np.array(self.numbered(candidates), int)
        return dict(zip(candidates, self.gram.drops(child, held, others)[1].tolist()))

    def p_value(self, node: str, parents: Sequence[str], parent: str) -> float:
        """The F-test of one parent's curve, beside the other parents'."""
        gain = self.gains(node, [other for other in parents if other != parent], [parent])[parent]
        widths = self.gram.widths[self.numbered([parent, *parents])]
        own, free = widths[0], max(self.rows - 1 - widths[1:].sum(), 1)
        return float(fdtrc(own, free, max(np.expm1(gain), 0) * free / own))


class Networks(Equations):
    """How well a generative network of a given shape reproduces the data."""

    most_rows = 1500

    def __init__(self, run: Run, steps: int, runs: int):
        super().__init__(run, "spline")
        self._trainer = lru_cache(1)(lambda names: Trainer(self.values(names), steps, runs, run.seed))

    def loss(self, parents: Parents) -> float:
        self.run.tick()
        names = tuple(sorted(parents))
        return self._trainer(names).loss({names.index(node): [*map(names.index, parents[node])] for node in parents})
