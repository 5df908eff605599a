"""A clock that stands still while code is compiled or loaded, so that a first run does not seem slower than others."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_paused_seconds = 0.0


def now() -> float:
    """Return the seconds since an arbitrary start, without those that were left out."""
    return time.perf_counter() - _paused_seconds


def leave_out(seconds: float) -> None:
    """Make `now` ignore this many seconds from here on, such as those spent compiling."""
    global _paused_seconds
    _paused_seconds += seconds


@contextmanager
def paused() -> Iterator[None]:
    """Leave out the time of a block, such as the import of a library during a run."""
    started = now()
    yield
    leave_out(now() - started)
