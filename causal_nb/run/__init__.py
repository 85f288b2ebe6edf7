"""The only door from an algorithm to the data: it asks, caches, records and applies knowledge."""

from causal_nb.run.asking import Answer, Run

__all__ = ["Answer", "Run"]
