"""Hand a learner their own copy of the lessons."""

import shutil
from pathlib import Path

from causal_nb.errors import DataError

PACKAGE = Path(__file__).parent.parent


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
