"""Reading the lessons, and getting at their variables without a kernel."""

import ast
from contextlib import chdir, redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from causal_nb.exercises import Lesson

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
LESSONS = {int(path.name[:2]): path for path in sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))}
EXERCISES = [(number, name) for number in LESSONS for name in Lesson(number).exercises]


def cells(number, kind=None):
    return [cell for cell in nbformat.read(LESSONS[number], 4).cells if kind in (None, cell.cell_type)]


@cache
def variables(number):
    """What a lesson has defined by its end. Lines that only show something are passed over."""
    tree, known = ast.parse("\n".join(cell.source for cell in cells(number, "code"))), {}
    tree.body = [line for line in tree.body if not isinstance(line, ast.Expr)]
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(None):
        exec(compile(tree, str(LESSONS[number]), "exec"), known)
    return known
