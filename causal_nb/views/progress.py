"""A line that says where a long run has got to. Only a terminal or a notebook shows it, and it leaves no mark."""

import sys
from shutil import get_terminal_size
from time import monotonic
from typing import Any

from causal_nb.trace import Trace

PATIENCE, REFRESH = 2.0, 0.5  # seconds before it first appears, and between updates
# An output cannot be deleted, and JupyterLab keeps a band for an empty one.
GONE = """<style class="cnb-gone">.jp-OutputArea-child:has(.cnb-gone),
.jp-Cell-outputWrapper:has(.cnb-gone):not(:has(.jp-OutputArea-child ~ .jp-OutputArea-child)) { display: none }
</style>"""


class Progress:
    def __init__(self, wanted: bool = True):
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self.in_notebook = hasattr(shell, "kernel")
        self.visible = wanted and (self.in_notebook or bool(sys.stderr and sys.stderr.isatty()))
        self.started = monotonic()
        self.due = self.started + PATIENCE
        self.line = ""
        self.output: Any = None

    def steps(self, trace: Trace, stage: int) -> None:
        if monotonic() >= self.due:
            self.show(f"{trace.event(stage).title}: {len(trace):,} steps")

    def show(self, text: str) -> None:
        if self.visible and (now := monotonic()) >= self.due:
            self.due = now + REFRESH
            self._draw(f"{text}, {now - self.started:.0f} s")

    def close(self) -> None:
        if self.line:
            self._draw("")

    def _draw(self, line: str) -> None:
        if self.in_notebook:
            from IPython.display import display

            # An output can be emptied again, whereas a notebook keeps a pink band for whatever went to stderr.
            self.output = self.output or display(display_id=True)
            self.output.update({"text/plain": line} if line else {"text/html": GONE}, raw=True)
        else:
            line = line[: get_terminal_size().columns - 1]
            print(f"\r{line:<{len(self.line)}}\r", end="", file=sys.stderr, flush=True)
        self.line = line
