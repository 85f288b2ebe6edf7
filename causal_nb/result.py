"""What a run hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from causal_nb import storage
from causal_nb.algorithms.catalogue import catalogue
from causal_nb.analysis.check import Check, check
from causal_nb.analysis.effect import Effect, effect
from causal_nb.errors import DataError, known
from causal_nb.events import Event, Kind
from causal_nb.graph import ChosenDag, Graph, pair
from causal_nb.graph.io import edge_line, on_one_line
from causal_nb.graph.marks import Edge
from causal_nb.knowledge import Knowledge
from causal_nb.stats.independence.choose import TestChoice
from causal_nb.table import Table
from causal_nb.threads import one_thread
from causal_nb.trace import Trace
from causal_nb.views.edges import edge_table, frequency_table
from causal_nb.views.explain import Explainer
from causal_nb.views.moments import About
from causal_nb.views.wording import Explanation, Line

if TYPE_CHECKING:
    from causal_nb.views.player import Player
    from causal_nb.views.stills import Still

PRINTED_EDGES = 60
LEANS = "A lean is a guess, and on real tables it is often wrong. A time order would settle such edges."


@dataclass(eq=False, repr=False)
class Result:
    """A graph, with the trace that accounts for it and the table that it came from.

    `play` and `plot` find a moment of the run in the same way. They load their libraries only when they are called.

    - `step`: its number, as `why` and `trace.tests` give it; -1 is the last;
    - `view`: the last step that shows a "test", the "screen", a "neighbourhood", a "blanket", a "direction" or the
      "peeling";
    - `about`: a column or a pair, to look only at the steps about it.

    `truth` is the true graph or network, against which to mark each edge.
    """

    method: str
    graph: Graph
    trace: Trace
    table: Table
    settings: dict[str, Any] = field(default_factory=dict)  # plain values only
    knowledge: Knowledge = field(default_factory=Knowledge)
    effects: list[Effect] = field(default_factory=list, init=False)  # those that were asked for, which a report shows

    @property
    def partial(self) -> bool:
        """Whether the run was stopped before its end."""
        return bool(self.trace.find(Kind.NOTE, key="stopped"))

    @property
    def interrupted(self) -> bool:
        return any(note.form.source == "KeyboardInterrupt" for note in self._notices)

    @property
    def _notices(self) -> list[Event]:
        return [note for key in ("stopped", "notice") for note in self.trace.find(Kind.NOTE, key=key)]

    @property
    def notes(self) -> list[str]:
        """Whatever was set aside, assumed or cut short."""
        return [*map(str, self._notices), *self.table.notes]

    @property
    def assumes(self) -> str:
        """What must be true of the data for the method to be right; empty for a method of your own."""
        if self.method not in catalogue():
            return ""
        series, panel = self.table.times is not None, self.table.groups is not None
        lifted = {"no hidden common causes": self.settings.get("hidden"), "independent rows": series or panel}
        parts = [part for part in catalogue()[self.method].assumes.split("; ") if not lifted.get(part)]
        parts += ["the same effects at every time", "no cause further back than the lags"] * series
        return "; ".join(parts + ["independent groups, with the same effects in each"] * panel)

    @property
    def columns(self) -> pd.DataFrame:
        """How each column was read."""
        return self.table.describe()

    @cached_property
    def explainer(self) -> Explainer:
        return Explainer(self.trace, self.graph, self.knowledge)

    @cached_property
    def best_guess(self) -> Graph:
        """The same edges as `graph`, with the arrows that merely lean as well. Many of those are wrong."""
        return self.graph.best_guess

    @property
    def leans(self) -> list[Edge]:
        """The edges whose arrow only leans, as `best_guess` has them: (likelier cause, link, effect)."""
        edges = self.explainer.edges if self.best_guess != self.graph else []
        return [(a, self.best_guess.link(a, b), b) for a, b, _, arrow in edges if arrow == "leans"]

    @cached_property
    @one_thread
    def edges(self) -> pd.DataFrame:
        """An edge a row, with its evidence."""
        return edge_table(self.explainer, self.table)

    @property
    def frequencies(self) -> pd.DataFrame:
        """After `bootstrap`, every pair that any of its runs linked, whether or not this graph does."""
        return frequency_table(self.trace, self.graph)

    def save(self, path: str | PathLike) -> None:
        """Write the whole run, the table's rows included, for `load`."""
        storage.save(self, path)

    def check(self, alpha: float = 0.05, test: TestChoice = None) -> Check:
        """Test the independences that this graph implies, on the table that it came from."""
        return check(self.table, self.graph, alpha, test, self.knowledge)

    def effect(
        self, x: object, y: object, *, levels: Sequence | None = None, chance_of: object = None, alpha: float = 0.05
    ) -> Effect:
        """The total effect of x on y, adjusted as this graph requires. Print it for the reasoning, or plot it."""
        found = effect(self.table, self, x, y, levels=levels, chance_of=chance_of, alpha=alpha)
        self.effects = [*(earlier for earlier in self.effects if earlier.subject != found.subject), found]
        return found

    def to_dag(self) -> ChosenDag:
        """One DAG of this graph. It follows the leans, and lists them among the arrows that it chose."""
        return self.graph.to_dag()

    def why(self, a: object, b: object) -> Explanation:
        """Why these two columns have an edge, an arrow or neither."""
        a, b = (known(name, dict.fromkeys([*self.table.order, *self.table.names]), "column") for name in (a, b))
        if a == b:
            raise DataError(f"Name two different columns, not {a!r} twice.")
        a, b = (self.table.merged.get(name, name) for name in (a, b))
        if a == b:
            return Explanation(f"No edge: both are parts of the one column {a}.", [])
        if aside := [f"{name} was set aside: {why}." for name, why in self.table.set_aside.items() if name in (a, b)]:
            return Explanation(f"No edge between {a} and {b}.", [Line(0, None, text) for text in aside])
        return self.explainer.why(a, b)

    @one_thread
    def play(
        self,
        step: int | None = None,
        *,
        view: str | None = None,
        about: About = None,
        truth: object = None,
        include_rows: bool = False,
    ) -> "Player":
        """A widget that replays the run. The notebook keeps only a still, with single rows if `include_rows`.

        >>> from causal_nb import datasets, pc
        >>> pc(datasets.network("cancer").sample(500)).play(3).step
        3
        """
        from causal_nb.views.player import Player

        player = Player(include_rows=include_rows)
        player.show(self, step, view=view, about=about, truth=truth)
        return player

    @one_thread
    def plot(
        self,
        step: int | None = None,
        *,
        view: str | None = None,
        about: About = None,
        truth: object = None,
        like: object = None,
        title: str = "",
        include_rows: bool = False,
    ) -> "Still":
        """A matplotlib figure of the graph, or of one step with its evidence. `like` lends its layout.

        >>> from causal_nb import datasets, pc
        >>> pc(datasets.network("cancer").sample(500)).plot(1)
        <Picture: step 1: Start with an edge between every pair: none has been ruled out yet.>
        """
        from causal_nb.views import stills

        moment: Any = {"view": view, "about": about, "truth": truth, "like": like, "include_rows": include_rows}
        return stills.plot_result(self, step, title=title, **moment)

    @one_thread
    def to_html(
        self, path: str | PathLike, include_rows: bool = False, *, truth: object = None, title: str = ""
    ) -> Path:
        """Write one file that works offline: the player, the edges, the columns, the notes and the settings.

        It holds none of the table's rows, unless `include_rows` asks for them so that every test can be drawn.
        """
        from causal_nb.views.report import write_report

        return write_report(self, path, include_rows, truth, title)

    @one_thread
    def _repr_html_(self) -> str:
        from causal_nb.views.report import summary_html

        return summary_html(self)

    @cached_property
    def blankets(self) -> dict[str, set[str]]:
        """Each node's Markov blanket, from the methods that find them."""
        found = {str(event.a): set(event.nodes) for event in self.trace.find(Kind.NEIGHBOURHOOD, key="blanket")}
        if not found:
            remedy = "It was stopped early: let it run to its end" if self.partial else "Use 'cln-mb' for those"
            raise DataError(f"This run of {self.method!r} found no Markov blankets. {remedy}.")
        return found

    @property
    def moral_graph(self) -> Graph:
        """Links two nodes when each is in the other's blanket."""
        mutual = [(a, b) for a, members in self.blankets.items() for b in members if a in self.blankets.get(b, {a})]
        return Graph(self.graph.nodes, undirected=mutual)

    @property
    def summary(self) -> str:
        graph, table, past = self.graph, self.table, len(self.table.lagged)
        size = f"{len(table.names) - past} {table.kind} columns{' and their past' * bool(past)}, {table.rows} rows"
        size = size if table.rows else f"an oracle of {len(table.names)} nodes"
        arrows, leaning = len(graph.directed), len(self.leans)
        if graph.allows_hidden_causes:
            found = f"{len(graph.edges)} edges that allow for hidden causes, {arrows} of them directed"
        else:
            found = f"{arrows} directed and {len(graph.undirected)} undirected edges"
        found += f"; {leaning} only lean{'s' * (leaning == 1)} one way" * bool(leaning)
        return f"{self.method} on {size}: {found}{' (partial)' * self.partial}"

    def __repr__(self) -> str:
        towards = {pair(a, b): f"  (leans towards {on_one_line(b)})" for a, _, b in self.leans}
        lines = [edge_line(a, link, b) + towards.get(pair(a, b), "") for a, link, b in self.graph.marked]
        if len(lines) > PRINTED_EDGES:
            lines[PRINTED_EDGES:] = [f"… and {len(lines) - PRINTED_EDGES} more, in .edges"]
        lines = [self.summary, *(f"  {line}" for line in lines)]
        if towards:
            lines.append(f"{LEANS} Give it as knowledge=Knowledge(tiers=[…]). The leans are in .best_guess.")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


class BlanketResult(Result):
    """The result of a search for one node's Markov blanket."""

    @property
    def target(self) -> str:
        return self.settings["target"]

    @property
    def blanket(self) -> set[str]:
        return self.blankets[self.target]

    def __repr__(self) -> str:
        if self.partial:
            return super().__repr__()
        found = f"Markov blanket of {self.target} by {self.method}: {', '.join(sorted(self.blanket)) or 'empty'}"
        return "\n".join([found, *(f"Note: {note}" for note in self.notes)])


def load(path: str | PathLike) -> Result:
    """Open a run that `result.save` wrote."""
    parts = storage.read(path)
    return (BlanketResult if "target" in parts["settings"] else Result)(**parts)
