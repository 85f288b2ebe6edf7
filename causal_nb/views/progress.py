"""A line on standard error that says where a long run has got to."""

from time import monotonic
from typing import Any

from causal_nb.trace import Trace

PATIENCE, REFRESH = 2.0, 0.5  # seconds before it first appears, and between updates


class Progress:
    def __init__(self) -> None:
        self.due = monotonic() + PATIENCE
        self.bar: Any = None

    def __call__(self, trace: Trace, stage: int) -> None:
        if monotonic() < self.due:
            return
        from tqdm import tqdm

        self.due, title = monotonic() + REFRESH, trace.event(stage).title
        if self.bar is None:
            self.bar = tqdm(desc=title, initial=len(trace), leave=False, bar_format="{desc}: {n:,} steps [{elapsed}]")
        self.bar.n = len(trace)
        self.bar.set_description_str(title)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
