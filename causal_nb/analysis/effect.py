"""From a graph to the answer: what happens to y if x is changed?"""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from math import isnan
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causal_nb.analysis.cases import EARLIER_STEPS, Case, Cases, in_full
from causal_nb.analysis.estimation import UNKNOWN, Contrast, Estimate, Features
from causal_nb.errors import DataError
from causal_nb.events import figure, listing
from causal_nb.graph import Graph
from causal_nb.graph.adjustment import Adjustment, AdjustmentSets, minimal_adjustment_sets, question
from causal_nb.graph.separation import Path, judge
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import graph_of
from causal_nb.options import TABLE_OPTIONS, check_options, take_table
from causal_nb.table import Table
from causal_nb.threads import one_thread
from causal_nb.views.effect import PRINTED, describe

if TYPE_CHECKING:
    import networkx as nx

    from causal_nb.views.stills import Still


def adjustment_sets(graph: object, x: object = None, y: object = None) -> AdjustmentSets:
    """The minimal sets to adjust for, to get the effect of x on y, as a list. If it is empty, its `why` says why.

    `graph` is a result, a DAG with or without hidden nodes, an equivalence class, a PAG or (cause, effect) pairs.

    >>> adjustment_sets([("x", "y"), ("a", "x"), ("a", "b"), ("b", "y")], "x", "y")
    {a}
    {b}
    """
    x, y = question(drawn := graph_of(graph), x, y)
    if isinstance(table := getattr(graph, "table", None), Table):  # a result knows more than its graph shows
        drawn = in_full(drawn, x, y, table, getattr(graph, "knowledge", Knowledge()))
    return minimal_adjustment_sets(drawn, x, y)


@one_thread
def effect(
    table: object,
    graph: object,
    x: object = None,
    y: object = None,
    *,
    levels: Sequence | None = None,
    chance_of: object = None,
    alpha: float = 0.05,
    **options: Any,
) -> "Effect":
    """The total effect of x on y, in y's own units, adjusted as the graph requires.

    It is the effect of one more unit of a number, or of a category's last level against its first. `levels=(a, b)`
    compares any two values. For an outcome with labels it is the change in the chance of the last one, or of
    `chance_of`. Other options are `knowledge` and those that read a table.

    >>> from causal_nb import datasets
    >>> asia = datasets.network("asia")
    >>> round(effect(asia.sample(20_000), asia, "bronc", "dysp").estimate, 1)
    0.7
    """
    check_options(options | {"alpha": alpha}, ["alpha", "knowledge", *TABLE_OPTIONS], "effect", ["alpha"])
    options["knowledge"] = options.get("knowledge") or getattr(graph, "knowledge", Knowledge())
    drawn = graph_of(graph)
    read = take_table(table, options, drawn.measured)
    if not read.rows:
        raise DataError("This run asked an oracle, so it has no rows to estimate from. Use effect(table, graph, x, y).")
    x, y = question(drawn, *(read.name(name) if name in read.order else name for name in (x, y)))
    for node in drawn.measured:
        read.name(node)
    return Effect(
        Contrast(read, x, y, levels, chance_of, alpha), Cases(drawn, x, y, read, options["knowledge"].about(read))
    )


class Effect:
    """The effect of `x` on `y`. Print it for the reasoning, or `plot()` it.

    `estimate` is None where the graph does not settle it. `interval` spans every effect that the graph allows, and
    `possible` lists their estimates. `adjusted_for` has the columns that every one of them adjusts for.
    """

    def __init__(self, asked: Contrast, cases: Cases):
        self.x, self.y, self.graph, self.asked, self._open = asked.x, asked.y, cases.graph, asked, cases
        self.ways, fitted, built = cases.all(), dict[tuple, Estimate](), Features()
        self.estimates = []
        for case in self.ways:
            key = (bool(case.zero), bool(case.blame), case.held, case.needed, case.spare)
            if key not in fitted:
                fitted[key] = (
                    Estimate(0, 0, 0) if case.zero else UNKNOWN if case.blame else asked.estimate(*key[2:], built)
                )
            self.estimates.append(fitted[key])
        self.possible = sorted(float(found.value) for found in fitted.values() if not isnan(found.value))
        self.estimate = self.possible[0] if len(fitted) == len(self.possible) == 1 else None
        most = np.inf if asked.chance_of is None else 1
        ends = np.clip([end for found in fitted.values() for end in (found.low, found.high)], -most, most)
        self.interval = (float(ends.min()), float(ends.max()))
        sets = [{*case.held, *case.spare} for case in self.ways if not (case.zero or case.blame)]
        self.adjusted_for = sorted(set.intersection(*sets)) if sets else []

    @property
    def fitted(self) -> bool:
        """Whether there is one estimate, and it comes from the rows."""
        return self.estimate is not None and not self.ways[0].zero

    @cached_property
    @one_thread
    def unadjusted(self) -> Estimate:
        """The same comparison with no adjustment: its `value`, `low` and `high`."""
        return self.asked.estimate((), (), (), {})

    @property
    def robustness(self) -> float | None:
        """The share of the unexplained variance of both x and y that a hidden cause needs to erase the estimate."""
        return self.estimates[0].robustness if self.fitted else None

    @cached_property
    @one_thread
    def curve(self) -> pd.DataFrame | None:
        """The effect of each level against the first, or of a range of numbers against their median."""
        case = self.ways[0]
        return self.asked.curve(case.held, case.needed, case.spare) if self.fitted else None

    @cached_property
    def cases(self) -> pd.DataFrame:
        """A row for each way that the open edges can point: what it assumes, and the effect that follows."""
        rows = [
            (self._assumption(case), *found[:3], sorted([*case.held, *case.spare]))
            for case, found in zip(self.ways, self.estimates)
        ]
        return pd.DataFrame(rows, columns=["assuming", "estimate", "low", "high", "adjusted_for"])

    def _assumption(self, case: Case) -> str:
        before, after = ([arrow[end] for arrow in case.arrows if arrow[end] != self.x] for end in (0, 1))
        chain = (listing(sorted(names), 20) for names in (before, [self.x], after) if names)
        arrows = [" → ".join(chain)] * bool(case.arrows)
        if self.graph.is_pag and len(self.ways) > 1:
            return "a hidden cause" if case.blame else ", ".join(["no hidden cause", *arrows])
        return ", ".join(arrows) or "the graph"

    @cached_property
    def _adjustment(self) -> Adjustment:
        return self.ways[0].adjustment if not self.ways[0].arrows else self._open.adjustment(self.graph)

    @cached_property
    def causal_paths(self) -> list[list[str]]:
        """The shortest paths that carry the effect, or may."""
        paths = islice(self._adjustment.causal_paths(self._open.earlier), PRINTED)
        return [] if all(case.zero for case in self.ways) else list(paths)

    @cached_property
    def backdoor_paths(self) -> list[Path]:
        """The shortest paths that mix other things into the unadjusted figure, as the adjustment leaves them."""
        paths = islice(self._adjustment.backdoor_paths(), PRINTED)
        return [judge(self.graph, path, self.adjusted_for) for path in paths]

    @cached_property
    def must_not_adjust(self) -> dict[str, str]:
        """The columns that it would be wrong to adjust for, each with the reason. No case needs any of them."""
        x, y, graph, adjustment = self.x, self.y, self.graph, self._adjustment
        reasons = {}
        for node in sorted(set(graph.measured).difference([x, y], *self.cases["adjusted_for"])):
            sure = x in graph.ancestors(node)
            if node in adjustment.mediators:
                verb = "carries" if sure and node in graph.ancestors(y) else "may carry"
                reasons[node] = f"{verb} part of the effect"
            elif y in graph.ancestors(node):
                reasons[node] = f"is an effect of {y}"
            elif node in adjustment.descendants or node in self._open.later:
                reasons[node] = f"{'is' if sure else 'may be'} an effect of {x}"
            elif self.fitted and not adjustment.blocks([*self.adjusted_for, node]):
                reasons[node] = "would open a path through a collider"
        return reasons

    @property
    def subject(self) -> str:
        """What the figures measure."""
        asked = self.asked
        levels = [figure(level) if isinstance(level, float) else level for level in asked.levels]
        change = "changing {} from {} to {}".format(self.x, *levels) if levels else f"one more unit of {self.x}"
        return f"Effect of {change} on {self.outcome}"

    @property
    def outcome(self) -> str:
        return self.y if self.asked.chance_of is None else f"the chance that {self.y} is {self.asked.chance_of}"

    @property
    def sensitivity(self) -> str:
        if self.robustness is None:
            return ""
        return (
            f"A hidden cause would erase the estimate if it explained {figure(100 * self.robustness)}% of the "
            f"variance that is left in both {self.x} and {self.y}."
        )

    @property
    def notes(self) -> list[str]:
        if not self.fitted:
            return []
        x, y, asked, found, notes = self.x, self.y, self.asked, self.estimates[0], []
        if not self._adjustment.causal:
            notes.append(
                f"The graph has no causal path from {x} to {y}, but a missing edge is not a zero effect. "
                f"This estimate holds if {x} comes before {y}."
            )
        if found.overlap < 1:
            notes.append(
                f"The two levels of {x} overlap poorly: {1 - found.overlap:.0%} of the rows have no counterpart at "
                "one of them. This is the effect among the kinds of rows that have both, and not among all."
            )
        if lost := asked.table.rows - len(asked.rows(self.ways[0].needed)):
            notes.append(f"{lost} of the {asked.table.rows} rows were left out for a gap in a column that is needed.")
        if not asked.levels and self.curve is not None and _bends(self.curve):
            notes.append("The effect is not a straight line, so this slope is only an average of its curve.")
        return notes

    @property
    def remedy(self) -> str:
        """What would settle an effect that the graph leaves open, or overturn a zero that rests on the graph alone."""
        how = "with Knowledge(tiers=…) or --tiers"
        if EARLIER_STEPS in (blame := self.ways[0].blame):
            return "Learn the graph with more lags."
        if blame and self.graph.is_pag:
            return "If you know that no hidden cause acts there, use a graph without one."
        ends = sorted({node for case in self.ways for arrow in case.arrows for node in arrow} - {self.x})
        if ends and self.estimate is None:
            return f"To decide, say whether {self.x} comes before or after {listing(ends)}, {how}."
        if self.ways[0].zero and self.y not in self._open.earlier:
            return f"That rests on the graph alone. If {self.x} comes first, say so {how}."
        return ""

    def __repr__(self) -> str:
        return describe(self)

    def plot(self) -> "Still":
        """The paths and the adjustment on the graph, beside the figures and the curve."""
        from causal_nb.views.stills.effect import plot_effect

        return plot_effect(self)

    def to_networkx(self) -> "nx.DiGraph":
        """For other estimators, such as DoWhy's: x → y, with each adjusted column as a cause of both.

        It is refused unless the graph settles the adjustment, so that no guessed arrow is passed on as known.
        """
        if not self.fitted:
            raise DataError(f"There is no adjustment to hand over. {self!r}")
        arrows = [(node, end) for node in self.adjusted_for for end in (self.x, self.y)]
        return Graph(directed=[*arrows, (self.x, self.y)]).to_networkx()


def _bends(curve: pd.DataFrame) -> bool:
    """Whether the best straight line leaves the curve's band by more than the band's own half-width."""
    if len(curve) < 3:
        return False
    line = np.polynomial.Polynomial.fit(curve.index, curve["effect"], 1)(curve.index.to_numpy())
    return bool(np.abs(line - curve["effect"]).max() > (curve["high"] - curve["low"]).max() * 0.75)
