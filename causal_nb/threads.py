"""One BLAS thread inside our calls. Our matrices are small, so more threads spend their time waiting for each other."""

from contextlib import ContextDecorator
from functools import cached_property
from threading import Lock

import scipy.linalg  # noqa: F401  (scipy has a BLAS of its own, which must be loaded before the look-up)
from threadpoolctl import ThreadpoolController


class OneThread(ContextDecorator):
    """Calls may nest or overlap. The first one in sets the limit, and the last one out restores the user's setting."""

    def __init__(self) -> None:
        self._lock, self._calls = Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:
        """Finding them takes milliseconds, so it is done once."""
        return ThreadpoolController().select(user_api="blas")

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._limit = self._libraries.limit(limits=1)
            self._calls += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._calls -= 1
            if not self._calls:
                self._limit.restore_original_limits()


one_thread = OneThread()  # a decorator, or the subject of a `with`
