"""Makes sure that Ctrl-C ends a study, even if the code that it interrupts catches the KeyboardInterrupt."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_GRACE_SECONDS = 2.0

_asked = threading.Event()
_swallowed: list[Callable[[], None]] = []  # what to do if a run goes on regardless


@contextmanager
def remembered() -> Iterator[None]:
    """Remember a Ctrl-C inside the block, and raise KeyboardInterrupt however the block then ends.

    This does nothing outside the main thread, or if the program has its own handler for Ctrl-C.
    """
    if (
        threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGINT) is not signal.default_int_handler
    ):
        yield
        return
    timers = [threading.Timer(_GRACE_SECONDS, action) for action in _swallowed]

    def interrupt(*_: object) -> None:
        """Note the first Ctrl-C, start the timers that end a stuck process, and raise KeyboardInterrupt."""
        if not _asked.is_set():
            _asked.set()
            for timer in timers:
                timer.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for timer in timers:
            timer.cancel()
        try:
            raise_if_asked()
        finally:
            _asked.clear()


def raise_if_asked() -> None:
    """Raise KeyboardInterrupt if Ctrl-C was pressed inside the current `remembered` block."""
    if _asked.is_set():
        raise KeyboardInterrupt


@contextmanager
def exit_if_swallowed(last_words: Callable[[], None]) -> Iterator[None]:
    """Call `last_words` and end the process if a `remembered` block goes on for two seconds after Ctrl-C.

    This is for the command line. A loop under a bare `except:` ends only with its process; every record is whole by
    then.
    """

    def leave() -> None:
        """Call `last_words`, and end the process at once with status 130."""
        last_words()
        os._exit(130)

    _swallowed.append(leave)
    try:
        yield
    finally:
        _swallowed.remove(leave)
