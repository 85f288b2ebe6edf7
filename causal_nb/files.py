"""Writing a file so that a failure never destroys the one before it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from causal_nb.errors import DataError


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """Yield a draft path beside `path`. Once the block has written it in full, it takes the place of `path`."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid4().hex}{target.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise DataError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()
