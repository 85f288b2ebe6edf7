"""Writing a file so that nothing is lost: not an input, not a read-only file, and not the old one if we fail."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from causal_nb.errors import DataError

_inputs: set[Path] = set()


def full_path(path: str | os.PathLike) -> Path:
    """The file that a name leads to, past `~`, `..` and links."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def keep_safe(path: str | os.PathLike) -> Path:
    """Remember a table or a knowledge file that is being read. We write neither, so to replace one is always a slip."""
    _inputs.add(full_path(path))
    return Path(os.path.expanduser(path))


def check_writable(path: str | os.PathLike, inputs: Iterable[str | os.PathLike] = ()) -> None:
    """Refuse a file that could not or should not be written, without touching it."""
    with _draft(path, inputs) as draft:
        draft.touch()


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """Yield a draft path beside `path`. Once the block has written it in full, it takes the place of `path`."""
    target = full_path(path)
    with _draft(path) as draft:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    _inputs.discard(target)  # the input of this name had been deleted


@contextmanager
def _draft(path: str | os.PathLike, inputs: Iterable[str | os.PathLike] = ()) -> Iterator[Path]:
    target = full_path(path)
    draft = target.parent / f".{uuid4().hex}{Path(path).suffix}"
    try:
        if objection := _objection(target, [*_inputs, *map(full_path, inputs)]):
            raise DataError(f"Cannot write {path}: {objection}. Choose another name for the output.")
        yield draft
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if os.path.exists(draft):
            draft.unlink()


def _objection(target: Path, inputs: list[Path]) -> str:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return "" if target.parent.is_dir() else f"there is no folder {target.parent}"
    if any(os.path.exists(source) and target.samefile(source) for source in inputs):
        return "it is an input"
    if not target.is_file():
        return "it is a folder or a device, not a file"
    # A rename needs no right to the file that it replaces, and root has every right.
    return "" if mode & 0o222 and os.access(target, os.W_OK) else "it is read-only"
