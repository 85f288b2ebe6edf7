"""The player as a notebook widget. Importing this loads anywidget."""

import asyncio
from collections.abc import Sequence
from typing import Any

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from causal_nb.graph.separation import Path
from causal_nb.metrics import graph_or_none
from causal_nb.threads import one_thread
from causal_nb.views.evidence import Evidence
from causal_nb.views.layout import lay_out
from causal_nb.views.moments import About, Shown, find_step, nodes_of
from causal_nb.views.payload import pack, script, source, styles, why_of
from causal_nb.views.report import answers_ahead
from causal_nb.views.scene import Scenes
from causal_nb.views.stills import Still, plot_evidence, plot_result, plot_step

WIDGET = "application/vnd.jupyter.widget-view+json"
PAUSE = 1  # seconds
# In JupyterLab, this hides the error that a widget leaves once its kernel is gone.
NOTICE = """<style>.jp-OutputArea-child:has(+ * .cnb-notice):not(:has(.jp-OutputArea-output > *)) { display: none }
</style><small class="cnb-notice">This is a still picture. Run the cell to get the live one.</small>"""


class WithStill:
    """A widget that is followed by a picture, for readers with no kernel. The live widget hides the picture."""

    _picture: DisplayHandle | None = None
    _redraw: asyncio.TimerHandle | None = None

    def still(self) -> Still:
        raise NotImplementedError

    def _ipython_display_(self: Any) -> None:
        self.add_class("cnb-with-still")
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({"text/plain": repr(self), WIDGET: view}, raw=True)
        display({"text/html": NOTICE}, raw=True)
        self._picture = self._picture or DisplayHandle()
        self._picture.display(self.still())

    def update_still(self) -> None:
        """So that a saved notebook shows the latest state. Drawing is slow, so it waits until the changes pause."""
        if self._redraw:
            self._redraw.cancel()
        if picture := self._picture:
            self._redraw = asyncio.get_event_loop().call_later(PAUSE, lambda: picture.update(self.still()))


class Player(WithStill, anywidget.AnyWidget):
    """Replays a run. `step` can be set, observed and linked. Explorers observe `clicked` and `said`.

    The run goes to the browser in messages and not as widget state, so a saved notebook holds none of it. Each
    message carries the number of its run, so that a late one cannot act on the next.
    """

    _esm = source("widget.js")
    step = traitlets.Int(0)
    clicked = traitlets.Unicode(None, allow_none=True)
    said = traitlets.Any()  # [a, b, "required" or "absent"]

    def __init__(self, mode: str = "full", include_rows: bool = False):
        """`mode` is "full", "edit" (edges can be settled), "graph" (no evidence), "click" (no timeline) or "chart"."""
        super().__init__(layout={"width": "100%", "min_width": "0"})
        self.mode, self.include_rows = mode, include_rows
        self._runs, self._opened, self._moved_by = 0, False, ""
        self.on_msg(self._answer)

    @one_thread
    def show(
        self,
        result: Shown,
        step: int | None = None,
        *,
        view: str | None = None,
        about: About = None,
        truth: object = None,
        like: object = None,
        paths: Sequence[Path] | None = None,
    ) -> None:
        """Replay this result from now on. `paths` are those between a tested pair, as d-separation judges them."""
        trace, asked = result.trace, find_step(result.trace, step, view, about if view else None)
        self._about = [] if view else nodes_of(trace, about)
        first = trace.steps(about=self._about)[:1].tolist() if self._about else []
        self.truth, self.like = graph_or_none(truth), graph_or_none(like)
        self.result, self._asked, self._paths, self._runs = result, asked, paths, self._runs + 1
        self._scenes, self._evidence = Scenes(result.explainer, self.truth, paths), Evidence(result.table, True)
        self._layout = lay_out(result.graph, self.like or self.truth, self._scenes.roomy)
        self._final = asked == len(trace) - 1 and view is None and self.mode in ("full", "edit", "graph")
        self.step = asked if asked is not None else first[0] if first else 0
        if self._opened:
            self.send({"id": "run"}, [self.packed()])

    @one_thread
    def still(self) -> Still:
        """The step that was asked for, or else the final graph."""
        trace, table = self.result.trace, self.result.table
        if self.mode == "chart":
            return plot_evidence(trace, table, self.step, self.include_rows)
        if self._asked is None or self._final:
            return plot_result(self.result, truth=self.truth, like=self.like)
        return plot_step(self._scenes, table, self._asked, self._layout, self.include_rows, paths=self._paths or ())

    def packed(self, standalone: bool = False) -> bytes:
        """`standalone` adds the answers that would otherwise be asked of the kernel, single rows included."""
        trace, start = self.result.trace, max(0, min(self.step, len(self.result.trace) - 1))
        ready = {step: self._charts(step) for step in self._scenes.basis[start : start + 1].tolist() if step >= 0}
        state = {
            "mode": self.mode,
            "run": self._runs,
            "start": None if self._final and start == self._asked else start,
            "about": [trace.index_of[node] for node in self._about],
            "paths": None if self._paths is None else [path._asdict() for path in self._paths],
        }
        ahead = answers_ahead(self.result, self._scenes, True) if standalone else {"charts": {}}
        return pack(self.result, self._scenes, self._layout, **state, **ahead | {"charts": ahead["charts"] | ready})

    def _charts(self, step: int) -> list:
        return self._evidence.charts(self.result.trace.event(step))

    @traitlets.observe("step")
    def _follow(self, _: object) -> None:
        if self._opened:
            self.send({"id": "step", "run": self._runs, "step": self.step, "view": self._moved_by})

    @one_thread
    def _answer(self, _: object, question: dict, buffers: list) -> None:
        want, reply = question.get("want"), {"id": question.get("id")}
        if want == "open":
            self._opened = True
            self.send(reply | {"answer": {"script": script("mount.js"), "css": styles()}}, [self.packed()])
        elif want in ("clicked", "said"):
            setattr(self, want, None)  # so that saying the same again is a change too
            setattr(self, want, question["value"])
        elif question.get("run") != self._runs:  # asked about a run that has since been replaced
            return
        elif want == "step":
            self._moved_by = question["view"]
            self.step, self._moved_by = question["step"], ""
        elif want == "charts":
            self.send(reply | {"answer": [self._charts(step) for step in question["steps"]]})
        elif want == "why":
            a, b = (self.result.trace.names[node] for node in question["pair"])
            self.send(reply | {"answer": why_of(self.result.explainer, a, b)})

    def __repr__(self) -> str:
        return f"<Player: {self.result.summary}>"
