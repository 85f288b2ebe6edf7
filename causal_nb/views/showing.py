"""The methods by which results show themselves. Plotting and widget libraries load only when one is called."""

from os import PathLike
from typing import TYPE_CHECKING, Any, cast

from causal_nb.table import Table
from causal_nb.trace import Trace
from causal_nb.views.moments import About

if TYPE_CHECKING:
    from pathlib import Path

    from causal_nb.result import Result
    from causal_nb.views.player import Player
    from causal_nb.views.stills import Still


def plot_graph(graph: object, *, truth: object = None, title: str = "", like: object = None) -> "Still":
    """Draw a graph, a network, a result or (cause, effect) pairs, as a matplotlib figure.

    `truth` marks the extra, missing and reversed edges. `like` is a graph whose layout to borrow, so that two
    pictures can be compared.

    >>> plot_graph([("rain", "wet"), ("sprinkler", "wet")])
    <Picture: Graph(3 nodes, 2 arrows, 0 undirected edges)>
    """
    from causal_nb.views import stills

    return stills.plot_any(graph, truth=truth, title=title, like=like)


class ShowsRun:
    """For a result. Each method finds a moment of the run in the same way:

    - `step`: its number, as `why` and `trace.tests` give it; -1 is the last;
    - `view`: the last step that shows a "test", the "screen", a "neighbourhood", a "blanket", a "direction" or the
      "peeling";
    - `about`: a column or a pair, to look only at the steps about it.

    `truth` is the true graph or network, against which to mark each edge.
    """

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
        player.show(cast("Result", self), step, view=view, about=about, truth=truth)
        return player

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
        return stills.plot_result(cast("Result", self), step, title=title, **moment)

    def to_html(
        self, path: "str | PathLike[str]", include_rows: bool = False, *, truth: object = None, title: str = ""
    ) -> "Path":
        """Write one file that works offline: the player, the edges, the columns, the notes and the settings.

        It holds none of the table's rows, unless `include_rows` asks for them so that every test can be drawn.
        """
        from causal_nb.views.report import write_report

        return write_report(cast("Result", self), path, include_rows, truth, title)

    def _repr_html_(self) -> str:
        from causal_nb.views.report import summary_html

        return summary_html(cast("Result", self))


class ShowsStep:
    """For a single test or direction."""

    trace: Trace
    table: Table
    step: int

    def plot(self, include_rows: bool = False) -> Any:
        """A matplotlib figure of the evidence. Scatters are binned, unless `include_rows` asks for single rows.

        >>> from causal_nb import ci_test, datasets
        >>> ci_test(datasets.penguins(), "species", "island").plot().caption[:32]
        'species and island are dependent'
        """
        from causal_nb.views import stills

        return stills.plot_evidence(self.trace, self.table, self.step, include_rows)
