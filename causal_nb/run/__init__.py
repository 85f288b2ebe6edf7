"""An algorithm's only way to the data: it asks, caches, records and applies knowledge."""

from causal_nb.run.cache import Answer
from causal_nb.run.ci_tests import CITests
from causal_nb.run.run import Run
from causal_nb.run.subsets import Around

__all__ = ["Answer", "Around", "CITests", "Run"]
