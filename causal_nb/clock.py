"""How a long computation is watched. Any loop may call `tick`, which shows progress and honours the time limit."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
_WATCHER: ContextVar[Callable[[], None]] = ContextVar("watcher", default=lambda: None)


def tick() -> None:
    """Call this between pieces of work, well within a second of each other. It may raise to end the call."""
    _WATCHER.get()()


def ticking(items: Iterable[Item]) -> Iterator[Item]:
    """The items, with a tick before each."""
    for item in items:
        _WATCHER.get()()
        yield item


@contextmanager
def watched(watcher: Callable[[], None]) -> Iterator[None]:
    """Within this block, and in this thread only, each tick calls the watcher."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)
