"""Causal discovery that explains every edge and replays its reasoning. Start with `discover`."""

from importlib import import_module
from types import ModuleType

from causal_nb import datasets
from causal_nb.analysis.bootstrap import bootstrap
from causal_nb.analysis.check import check
from causal_nb.analysis.effect import Effect, adjustment_sets, effect
from causal_nb.analysis.sweep import sweep
from causal_nb.api import af, cln_mb, discover, fci, markov_blanket, methods, pc, plot_graph
from causal_nb.errors import DataError, Stop
from causal_nb.events import Event, Kind, Reason, Stage
from causal_nb.graph import Graph, equivalence_class, moral_graph
from causal_nb.knowledge import Knowledge
from causal_nb.metrics import compare
from causal_nb.questions import ci_test, direction
from causal_nb.result import Result, load
from causal_nb.run import Around, Run
from causal_nb.stats.independence.oracle import Oracle

__version__ = "0.2.0"
__all__ = [
    "Around",
    "DataError",
    "Effect",
    "Event",
    "Graph",
    "Kind",
    "Knowledge",
    "Oracle",
    "Reason",
    "Result",
    "Run",
    "Stage",
    "Stop",
    "adjustment_sets",
    "af",
    "bootstrap",
    "check",
    "ci_test",
    "cln_mb",
    "compare",
    "datasets",
    "direction",
    "discover",
    "effect",
    "equivalence_class",
    "fci",
    "load",
    "markov_blanket",
    "methods",
    "moral_graph",
    "pc",
    "plot_graph",
    "sweep",
]


def __getattr__(name: str) -> ModuleType:
    """The explorers load widget libraries, so they are imported only when someone asks."""
    if name == "explore":
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
