"""This module runs jobs on a Dask cluster. Workers need no shared disk: supplies go out once, and records come back."""

import logging
import multiprocessing
import socket
import threading
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any
from uuid import uuid4

from nnbench.config import spec
from nnbench.errors import Say, UserError
from nnbench.optimizers import registry
from nnbench.plugins.digests import source_digest
from nnbench.study.plan import Job, Supplies
from nnbench.study.run import Runner
from nnbench.workers import Lost, Workers

try:
    import distributed
except ImportError:
    raise UserError('--scheduler needs Dask. In the nnbench folder, run: pip install ".[cluster]"') from None

_CONNECT_SECONDS = 5
_IN_FLIGHT = 5_000  # enough for a large cluster; more would only fill the scheduler's memory


class _SuppliesPlugin(distributed.WorkerPlugin):
    """A plugin that holds the supplies and runs jobs. The scheduler gives it to every worker, also to later ones.

    Runs go to a process of the worker's own, since a run in one of its threads could not be stopped.
    """

    def __init__(self, supplies: Supplies) -> None:
        self.supplies = supplies

    def setup(self, worker: Any) -> None:
        """Let the Dask worker have child processes, and prepare the one that will run the jobs."""
        multiprocessing.current_process().daemon = False  # else it may start no process
        self._process, self._turn = Workers(1, Runner, self.supplies), threading.Lock()

    def teardown(self, worker: Any) -> None:
        """Kill the child process that runs the jobs."""
        self._process.close()

    def run(self, job: Job) -> str | Lost:
        """Run a job in the child process, one at a time. Return its record as JSON, or `Lost` if that died."""
        with self._turn:
            [(_, result)] = self._process.map([job])
        return result


@contextmanager
def on_cluster(
    supplies: Supplies, address: str, say: Say
) -> Iterator[Callable[[list[Job]], Generator[tuple[Job, str | Lost], None, None]]]:
    """Connect to the scheduler at `address`, send the supplies, and yield a function that runs jobs there."""
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        # Dask's own deadline does not hold on every system when nothing listens, so a plain connection is tried first.
        socket.create_connection(distributed.comm.get_address_host_port(address), _CONNECT_SECONDS).close()
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise UserError(
            f"no Dask scheduler answers at {address}. Check the address (tcp://host:8786), and that it runs."
        ) from None
    name = f"nnbench-{uuid4().hex}"
    try:
        if not client.nthreads():
            say("the cluster has no workers yet; waiting for them")
        try:
            client.register_plugin(_SuppliesPlugin(supplies), name=name)
        except Exception as error:
            raise UserError(
                f"the cluster cannot take this study ({error!r}). Install this nnbench on all of it."
            ) from None
        yield lambda jobs: _map(client, name, jobs)
    finally:
        with suppress(Exception):  # the scheduler may be gone
            if client.status == "running":
                client.unregister_worker_plugin(name)
            client.close(timeout=_CONNECT_SECONDS)


def _map(client: Any, name: str, jobs: list[Job]) -> Generator[tuple[Job, str | Lost], None, None]:
    """Submit the jobs, a limited number at a time, and yield each with its result as it finishes."""
    waiting, running = iter(jobs), {}
    finished = distributed.as_completed(loop=client.loop)

    def submit(count: int) -> None:
        """Send up to `count` of the waiting jobs to the cluster."""
        for job in islice(waiting, count):
            future = client.submit(_execute, name, _Opaque(job), key=f"{name}-{job.key}")
            running[future.key] = job
            finished.add(future)

    try:
        submit(_IN_FLIGHT)
        for future in finished:
            job = running.pop(future.key)
            try:
                yield job, future.result()
            except distributed.KilledWorker:
                yield job, Lost("it killed several of the cluster's workers")
            future.release()
            submit(1)
    except (CancelledError, OSError, distributed.client.ClosedClientError):
        raise UserError("the scheduler is gone. Finished runs are kept; repeat the command to go on.") from None


class _Opaque:
    """A wrapper that hides a job from Dask, which would take a dataclass apart and look for futures in it."""

    def __init__(self, job: Job) -> None:
        self.job = job


def _execute(name: str, wrapped: _Opaque) -> str | Lost:
    """Run a job on a Dask worker through the plugin `name`, after checking versions. Return its JSON or `Lost`."""
    check_code(wrapped.job)
    plugin: Any = distributed.get_worker().plugins[name]
    return plugin.run(wrapped.job)


def check_code(job: Job) -> None:
    """Refuse a job planned with other code than this worker's. A record must come from the code that its key names."""
    stages = [each for stage in job.spec.stages for each in (stage, stage.inside) if each and each.built_in]
    if job.spec.engine != spec.ENGINE or any(s.source != source_digest(s.name, registry.find(s.name)) for s in stages):
        raise UserError("a worker of the cluster has another version of nnbench. Install the same one everywhere.")
