"""What all explorers share: controls above one or two players, and a rerun on every change."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, cast

import ipywidgets as widgets
import numpy as np

from causal_nb.datasets import Network
from causal_nb.errors import DataError, known
from causal_nb.graph import Graph
from causal_nb.metrics import compare, graph_or_none
from causal_nb.result import Result
from causal_nb.table import Table, read_table
from causal_nb.table.ordering import shuffled
from causal_nb.views.moments import Shown
from causal_nb.views.player import Player, WithStill
from causal_nb.views.stills import Still, plot_beside
from causal_nb.views.wording import as_html, without_options

SAMPLED_ROWS = 5000
PATIENCE = 60  # seconds, after which a rerun shows what it has
ROW_STEPS = (50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
SNUG = {"description_width": "initial"}


class Explorer(WithStill, widgets.VBox):
    """`controls` holds its widgets by name, `players` its players, and `result` the first one's latest run."""

    def __init__(
        self, name: str, controls: Mapping[str, widgets.Widget], players: Sequence[Player], rerun: Callable[..., str]
    ):
        """`rerun` takes each control's value by name, shows a result in each player, and returns a line of status."""
        self.name, self.controls, self.players, self._rerun = name, dict(controls), list(players), rerun
        self._busy = False
        self.status = widgets.HTML().add_class("mathjax_ignore").add_class("tex2jax_ignore")
        for control in controls.values():
            control.layout.margin = "2px 10px 2px 0"
        row = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap", "align_items": "center"})
        super().__init__([row, self.status, widgets.HBox(self.players, layout={"grid_gap": "8px"})])
        self.add_class("cnb-explorer")
        self._say(rerun(**self._values()))
        for control in controls.values():
            control.observe(self._update, "value")

    @property
    def result(self) -> Result:
        return cast(Result, self.players[0].result)

    def _values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def _say(self, words: str, style: str = "") -> None:
        """There is always room for one line, so that the picture does not jump while a rerun is at work."""
        look = f"min-height:1.5em;line-height:1.5;white-space:pre-line;{style}"
        self.status.value = f'<div role="status" style="{look}">{as_html(words)}</div>'

    def _update(self, _: object) -> None:
        if self._busy:  # a rerun may itself set a control
            return
        self._busy = True
        self.add_class("cnb-working")
        self._say("Working…")
        try:
            self._say(self._rerun(**self._values()))
            self.children[2].layout.display = None
            self.update_still()
        except Exception as error:  # the last picture would no longer match the controls
            self.children[2].layout.display = "none"
            words = without_options(str(error)) if isinstance(error, DataError) else f"This failed: {error!r}"
            self._say(words, "font-weight:600;border-left:3px solid #cf5410;padding-left:8px")
        finally:
            self._busy = False
            self.remove_class("cnb-working")

    def still(self) -> Still:
        if len(self.players) == 1:
            return self.players[0].still()
        first = self.players[0]
        return plot_beside(
            [(title_of(player.result), player.result.graph) for player in self.players], first.truth, first.like
        )

    def __repr__(self) -> str:
        return f"<Explorer: {self.name}>"


def title_of(result: Shown) -> str:
    return result.method + ", allowing hidden causes" * bool(result.settings.get("hidden"))


def menu(label: str, options: Iterable[str], value: object) -> widgets.Dropdown:
    options = list(options)
    value = known(value, options, f"choice for {label}")
    return widgets.Dropdown(description=label, options=options, value=value, style=SNUG, layout={"width": "auto"})


def slider(label: str, options: Iterable[float], value: float | None) -> widgets.SelectionSlider:
    """A slider over some values, and the given one. None leaves the choice to the method, and has the value 0."""
    steps = [(f"{step:g}" if step or value is not None else "auto", step) for step in sorted({*options, value or 0})]
    layout = {"width": f"{165 + 7 * len(label)}px"}
    return widgets.SelectionSlider(
        description=label, options=steps, value=value or 0, continuous_update=False, style=SNUG, layout=layout
    )


class Data:
    """A table read once, of which any number of rows can be taken, and its true graph if that is known."""

    def __init__(self, source: object, truth: object, rows: int | None):
        if isinstance(source, Network):
            source, truth = source.sample(max(SAMPLED_ROWS, rows or 0)), source if truth is None else truth
        self.table = read_table(source)
        self.truth = graph_or_none(truth)
        self._order = shuffled([np.nan_to_num(column.values) for column in self.table.columns.values()])
        steps = [step for step in ROW_STEPS if step < self.table.rows] + [self.table.rows]
        self.rows = slider("rows", steps, min(rows or self.table.rows, self.table.rows))

    def take(self, rows: int) -> Table:
        """A fair sample, which holds every smaller one."""
        return self.table if rows >= self.table.rows else self.table.take(self._order[:rows])


def score(result: Result, truth: Graph | None) -> str:
    """A run's cost and, against the truth, its mistakes."""
    asked = result.trace.counts
    facts = [f"edges: {len(result.graph.edges)}"]
    facts += [f"tests: {asked['consulted']:,} ({asked['conditional']:,} conditional)"] * bool(asked["consulted"])
    if truth is not None:
        found = compare(result, truth)
        facts.append(", ".join(f"{len(getattr(found, kind))} {kind}" for kind in ("extra", "missing", "reversed")))
    return " · ".join(facts) + " (stopped early)" * result.partial
