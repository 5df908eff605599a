"""Runs work in processes on this machine. Each has its own pool, so that a death is pinned on one piece of work."""

import gc
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Self

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)

_function: Callable[[Any], Any]  # in a worker: what it applies to each item


class Lost(Exception):
    """Stands in place of the result of an item on which a worker died twice, or ran out of time."""


@dataclass
class _Worker:
    pool: Any
    pending: deque[tuple[Future[Any], Any, int]] = field(default_factory=deque)  # future, item, deaths so far


class Workers:
    """Up to `count` processes that apply a function to items. Each builds the function once, as `make(*arguments)`."""

    def __init__(self, count: int, make: Callable[..., Callable[[Any], Any]], *arguments: Any) -> None:
        self._count, self._recipe = count, (make, arguments)
        self._workers: list[_Worker] = []
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the workers. Another thread may call this, and a running `map` then ends with an error."""
        self._closed = True
        for worker in self._workers:
            worker.pool.shutdown(kill_workers=True)

    def map(self, items: Iterable[Any], timeout: float | None = None) -> Iterator[tuple[Any, Any]]:
        """Yield each item with its result, as they finish. Raise TimeoutError if none finishes in `timeout` seconds.

        An item on which a worker dies is tried once more, and then gets a `Lost` as its result. Every second worker
        takes its items from the end, so that unlike work meets as few workers as possible.
        """
        from loky import BrokenProcessPool

        queue = deque((item, 0) for item in items)
        while len(self._workers) < min(self._count, len(queue)):
            self._workers.append(self._start())
        last_news = time.monotonic()
        while queue or any(worker.pending for worker in self._workers):
            self._hand_out(queue)
            # A short wait, because on Windows Ctrl-C does not interrupt one.
            wait([worker.pending[0][0] for worker in self._workers if worker.pending], 0.5, FIRST_COMPLETED)
            for index, worker in enumerate(self._workers):
                while worker.pending and worker.pending[0][0].done():
                    future, item, deaths = worker.pending.popleft()
                    last_news = time.monotonic()
                    if not isinstance(future.exception(), BrokenProcessPool):
                        yield item, future.result()
                        continue
                    queue.extendleft((waiting, count) for _, waiting, count in worker.pending)
                    worker.pending.clear()
                    worker.pool.shutdown(kill_workers=True)
                    self._workers[index] = self._start()
                    if deaths:
                        yield (
                            item,
                            Lost("its worker process died twice (out of memory, or a crash in the optimizer)"),
                        )
                    else:
                        queue.appendleft((item, 1))
            if timeout and time.monotonic() - last_news > timeout:
                raise TimeoutError

    def _hand_out(self, queue: deque[tuple[Any, int]]) -> None:
        """Give each worker up to two items, so that it never idles; but only one near the end, for balance."""
        from loky import BrokenProcessPool

        for depth in (1, 2):
            for number, worker in enumerate(self._workers):
                if len(worker.pending) < depth and len(queue) > (depth - 1) * len(self._workers):
                    item, deaths = queue.pop() if number % 2 else queue.popleft()
                    try:
                        future = worker.pool.submit(_apply, item)
                    except BrokenProcessPool as error:
                        future = Future()
                        future.set_exception(error)
                    worker.pending.append((future, item, deaths))

    def _start(self) -> _Worker:
        """Start and return a worker process, which builds the function. Raise Lost if the workers were closed."""
        from loky import ProcessPoolExecutor

        if self._closed:
            raise Lost("the workers were closed")
        # loky restarts a worker whose memory has grown; the initializer then sets it up again.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        with _interrupts_held():
            pool = ProcessPoolExecutor(1, initializer=_set_up, initargs=(os.getpid(), *self._recipe), env=ONE_THREAD)
            pool.submit(int)  # starts the process
        return _Worker(pool)


def all_cores() -> int:
    """Return the number of CPU cores that this process may use."""
    from loky import cpu_count

    return int(cpu_count())


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Block Ctrl-C inside the block. A child inherits that, and so prints no traceback while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    import multiprocessing.resource_tracker

    import loky.backend.resource_tracker

    # loky needs both, and starting either would release the signal.
    multiprocessing.resource_tracker.ensure_running()
    loky.backend.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up(driver: int, make: Callable[..., Callable[[Any], Any]], arguments: tuple[Any, ...]) -> None:
    """Prepare a new worker: ignore Ctrl-C, end with the process whose id is `driver`, and build the function."""
    global _function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the driver decides what Ctrl-C does
    threading.Thread(target=_exit_with, args=(driver,), daemon=True).start()
    gc.set_threshold(100_000)  # makes the imports faster
    _function = make(*arguments)


def _exit_with(driver: int) -> None:
    """End this worker when the driver process ends, since a driver that is killed cannot stop its workers."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(driver)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.3)
    os._exit(1)


def _apply(item: Any) -> Any:
    """Return the result of this worker process's function for one item."""
    return _function(item)
