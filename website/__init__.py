"""Builds the static website: Sphinx makes its pages, and JupyterLite runs its lessons in the reader's browser."""

from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parent
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
