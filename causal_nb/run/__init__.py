"""The only door from an algorithm to the data: it asks, caches, records and applies knowledge."""

from causal_nb.run.run import Answer, Run
from causal_nb.run.subsets import Around

__all__ = ["Answer", "Around", "Run"]
