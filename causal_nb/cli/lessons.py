"""The command that hands a learner their own copy of the lessons, and opens it."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import click

from causal_nb.cli.options import PATH
from causal_nb.cli.output import say
from causal_nb.errors import DataError

PACKAGE = Path(__file__).parent.parent
START_PAGE = "00-start-here.ipynb"


@click.command(short_help="Open the lessons in JupyterLab.", context_settings={"ignore_unknown_options": True})
@click.option("--folder", type=PATH, default="causal-nb-lessons", show_default=True, help="Where your copies live.")
@click.option("--copy-only", is_flag=True, help="Copy the lessons, but do not start JupyterLab.")
@click.argument("jupyter_options", nargs=-1, type=click.UNPROCESSED)
def lab(folder: Path, copy_only: bool, jupyter_options: tuple[str, ...]) -> None:
    """Copy the lessons to a folder, never over a file of yours, and open JupyterLab where you left off.

    Other options, such as --no-browser, go to JupyterLab.
    """
    changed, page = copy_lessons(folder), START_PAGE
    say(f"The lessons are in {folder.resolve()}. Next time, run the same command to get back to them.", err=True)
    if changed:
        page = max(changed, key=lambda path: path.stat().st_mtime).name
        say(
            f"Your work there was kept. You last saved {page}: in it, choose Run → Run All Cells to bring its players "
            "back. To get a fresh copy of a lesson, rename yours.",
            err=True,
        )
    if copy_only:
        return
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{page}", *jupyter_options]
    os.chdir(folder)
    if os.name == "posix":  # in a container, root is often the only user, and JupyterLab would refuse to start
        os.execv(sys.executable, command + ["--allow-root"] * (os.geteuid() == 0))
    signal.signal(signal.SIGINT, lambda *_: None)  # JupyterLab answers Ctrl+C itself
    raise SystemExit(subprocess.call(command))


def copy_lessons(folder: Path) -> list[Path]:
    """Copy the notebooks that `folder` lacks, never over a file. Returns those there that differ from ours."""
    in_wheel, in_checkout = PACKAGE / "notebooks", PACKAGE.parent / "notebooks"
    changed = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for lesson in sorted((in_wheel if in_wheel.is_dir() else in_checkout).glob("*.ipynb")):
            copy = folder / lesson.name
            if not copy.exists():
                shutil.copyfile(lesson, copy)
            elif copy.read_bytes() != lesson.read_bytes():
                changed.append(copy)
    except OSError as error:
        raise DataError(f"Cannot copy the lessons to {folder}: {error.strerror}. Name another folder.") from None
    return changed
