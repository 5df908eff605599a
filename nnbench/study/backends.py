"""Where jobs are executed. A back end turns jobs into (job, record as JSON or `Lost`), in any order."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from nnbench.study.setting import Job, Supplies
from nnbench.study.workers import Lost, Workers, all_cores

Backend = Callable[[list[Job]], Iterator[tuple[Job, str | Lost]]]
Say = Callable[[str], None]


def open_backend(
    supplies: Supplies, jobs: int | None, scheduler: str | None, say: Say
) -> AbstractContextManager[Backend]:
    if scheduler:
        from nnbench.study.cluster import on_cluster

        return on_cluster(supplies, scheduler, say)
    count = jobs or all_cores()
    return _in_this_process(supplies) if count == 1 else _in_workers(supplies, count)


def make_runner(supplies: Supplies) -> Callable[[Job], str]:
    # Imported here, so that a driver whose workers do the training never loads Numba.
    from nnbench.study.run import Runner

    return Runner(supplies)


def one_thread() -> AbstractContextManager[object]:
    """Threads gain nothing on small matrices, and would change the order of sums."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


@contextmanager
def _in_this_process(supplies: Supplies) -> Iterator[Backend]:
    runner = make_runner(supplies)
    with one_thread():
        yield lambda jobs: ((job, runner(job)) for job in jobs)


@contextmanager
def _in_workers(supplies: Supplies, count: int) -> Iterator[Backend]:
    with Workers(count, make_runner, supplies) as workers:
        yield workers.map
