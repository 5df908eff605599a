"""A clock that stands still while code is compiled, so that a first run does not seem slower than the others."""

import time

_paused_seconds = 0.0


def now() -> float:
    """Return the seconds since an arbitrary start, without those that went into compiling."""
    return time.perf_counter() - _paused_seconds


def leave_out(seconds: float) -> None:
    """Make `now` ignore this many seconds from here on, such as those spent compiling."""
    global _paused_seconds
    _paused_seconds += seconds
