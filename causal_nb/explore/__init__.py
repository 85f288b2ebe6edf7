"""Notebook widgets that rerun as you change their controls. Each also shows a still, for readers with no kernel.

Where one takes a table it also takes a `Network`, which it samples, and whose graph it then uses as the truth.
"""

from causal_nb.explore.arrows import af, direction
from causal_nb.explore.explorer import Explorer
from causal_nb.explore.independence import ci_test, d_separation
from causal_nb.explore.runs import hidden_cause, neighbourhoods, side_by_side
from causal_nb.explore.workbench import upload

__all__ = [
    "Explorer",
    "af",
    "ci_test",
    "d_separation",
    "direction",
    "hidden_cause",
    "neighbourhoods",
    "side_by_side",
    "upload",
]
