"""The `causal-nb` command."""

from causal_nb.cli.commands import main

__all__ = ["main"]
