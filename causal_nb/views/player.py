"""The player as a notebook widget. Importing this loads anywidget."""

from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython.display import display

from causal_nb.metrics import graph_of
from causal_nb.views.evidence import charts, grounds
from causal_nb.views.layout import lay_out
from causal_nb.views.moments import About, find_step, nodes_of
from causal_nb.views.payload import pack, script, source, styles, why_of
from causal_nb.views.stills import Still, plot_evidence, plot_step

if TYPE_CHECKING:
    from causal_nb.result import Result

WIDGET = "application/vnd.jupyter.widget-view+json"


class WithStill:
    """A widget that is followed by a picture, for readers with no kernel. The live widget hides the picture."""

    def still(self) -> Still:
        raise NotImplementedError

    def _ipython_display_(self: Any) -> None:
        self.add_class("cnb-with-still")
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"text/plain": repr(self), WIDGET: view}, raw=True)
        data, metadata = self.still()._repr_mimebundle_()
        display(data, metadata=metadata, raw=True)


class Player(WithStill, anywidget.AnyWidget):
    """Replays a run. `step` can be set, observed and linked; `clicked` serves the d-separation explorer.

    The run goes to the browser in messages and not as widget state, so a saved notebook holds none of it.
    """

    _esm = source("widget.js")
    step = traitlets.Int(0).tag(sync=True)
    clicked = traitlets.Unicode(None, allow_none=True)

    def __init__(self, mode: str = "full", include_rows: bool = False):
        """`mode` is "full", "graph" (no evidence), "click" (no timeline), or "chart" (no graph either)."""
        super().__init__(layout={"width": "100%", "min_width": "0"})
        self.mode, self.include_rows = mode, include_rows
        self._runs, self._opened = 0, False
        self.on_msg(self._answer)

    def show(
        self,
        result: "Result",
        step: int | None = None,
        *,
        view: str | None = None,
        about: About = None,
        truth: object = None,
        like: object = None,
        paths: list[dict] | None = None,
    ) -> None:
        """Replay this result from now on. `paths` are those between a tested pair, as d-separation judges them."""
        asked = find_step(result.trace, step, view, about if view else None)
        self._about = [] if view else [result.trace.index_of[node] for node in nodes_of(result.trace, about)]
        first = result.trace.steps(about=nodes_of(result.trace, about))[:1].tolist() if self._about else []
        self.truth, self.like = (None if graph is None else graph_of(graph) for graph in (truth, like))
        self.result, self._asked, self._paths, self._runs = result, asked, paths, self._runs + 1
        self._layout = lay_out(result.graph, self.like or self.truth)
        self.step = asked if asked is not None else first[0] if first else 0
        if self._opened:
            self.send({"id": "run"}, [self.packed()])

    def still(self) -> Still:
        """The step that was asked for, or else the final graph."""
        trace, table = self.result.trace, self.result.table
        if self.mode == "chart":
            return plot_evidence(trace, table, self.step, self.include_rows)
        if self._asked is None or (self.mode == "full" and self._asked == len(trace) - 1):
            return self.result.plot(truth=self.truth, like=self.like)
        return plot_step(trace, table, self._asked, self._layout, self.truth, self.include_rows, paths=self._paths)

    def packed(self) -> bytes:
        result, start = self.result, max(0, min(self.step, len(self.result.trace) - 1))
        basis = grounds(result.trace, start) if len(result.trace) else None
        ready = {basis.step: charts(result.table, basis, True)} if basis else {}
        state = {"mode": self.mode, "start": start, "about": self._about, "charts": ready, "run": self._runs}
        return pack(result, self._layout, self.truth, paths=self._paths, **state)

    def _answer(self, _: object, question: dict, buffers: list) -> None:
        result, want = self.result, question.get("want")
        if want == "open":
            self._opened = True
            self.send(
                {"id": question["id"], "answer": {"script": script("mount.js"), "css": styles()}}, [self.packed()]
            )
        elif want == "click":
            self.clicked = None  # so that a second click on one node is a change too
            self.clicked = question["name"]
        elif question.get("run") != self._runs:  # asked about a run that has since been replaced
            return
        elif want == "charts":
            found = [charts(result.table, result.trace.event(step), True) for step in question["steps"]]
            self.send({"id": question["id"], "answer": found})
        elif want == "why":
            a, b = (result.trace.names[node] for node in question["pair"])
            self.send({"id": question["id"], "answer": why_of(result.explainer, a, b)})

    def __repr__(self) -> str:
        return f"<Player: {self.result.summary}>"
