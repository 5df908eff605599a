"""This module runs a plan's missing jobs, here, in workers or on a cluster, and stores each record at once."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache, partial

from nnbench import interrupts
from nnbench.errors import Say
from nnbench.study.plan import Job, Plan, Supplies
from nnbench.study.records import Record
from nnbench.study.run import Runner, one_thread
from nnbench.study.store import DamagedError, Store
from nnbench.workers import Lost, Workers, all_cores

Advance = Callable[[int, int], None]  # runs done, and runs to do in all
Results = Generator[tuple[Job, str | Lost], None, None]  # each job's record as JSON, in any order
Backend = Callable[[list[Job]], Results]


def missing_jobs(plan: Plan, store: Store, say: Say) -> list[Job]:
    """Return the jobs without a result to reuse. A failed run is tried again: its cause may have been the machine."""
    missing = []
    for job in plan.jobs:
        try:
            outcome = store.outcome(job.key)
        except DamagedError as damage:
            say(f"{damage}, and is run again")
            outcome = None
        if outcome is None or not outcome.can_be_reused:
            missing.append(job)
    # A lender that is trained again may find another structure.
    keys, lenders = {job.key for job in missing}, {(job.spec.digest, job.seed) for job in missing}
    return missing + [job for job in plan.jobs if (job.spec.lender, job.seed) in lenders and job.key not in keys]


def execute(plan: Plan, store: Store, backend: Backend, say: Say, advance: Advance) -> int:
    """Run and store the plan's missing jobs, and return how many there were. The store must be locked."""
    missing = missing_jobs(plan, store, say)
    if not missing:
        return 0
    done = 0

    def keep(job: Job, result: str | Lost) -> None:
        """Store a job's record, or a failure in place of a lost one, and report the progress."""
        nonlocal done
        if isinstance(result, Lost):
            failure = Record(key=job.key, seed=job.seed, status="failed", stop="error", error=str(result))
            result = failure.model_dump_json()
        store.keep(job.key, result)
        done += 1
        advance(done, len(missing))

    advance(0, len(missing))
    lenders = {experiment.spec.digest: experiment for experiment in plan.experiments}

    def run(jobs: list[Job]) -> None:
        """Run the jobs on the backend, and store each result as it arrives."""
        with closing(backend(jobs)) as results:
            for job, result in results:
                keep(job, result)

    run([job for job in missing if not job.spec.lender])
    borrowers = []
    for job in missing:
        if job.spec.lender:
            lender = store.outcome(lenders[job.spec.lender].runs[job.seed])
            if lender and lender.status == "ok":
                borrowers.append(replace(job, layers=tuple(lender.layers)))
            else:
                keep(job, Lost("the run whose structure it takes has failed"))
    run(borrowers)
    return done


@contextmanager
def backend_for(supplies: Supplies, jobs: int | None, scheduler: str | None, say: Say) -> Iterator[Backend]:
    """Yield a function that runs jobs on a cluster, in worker processes, or in this process.

    It starts its workers, or calls the cluster, only once it is given jobs. Several studies may share it.
    """
    with ExitStack() as stack:

        @cache
        def started() -> Backend:
            """Return the backend, which the first call starts: the cluster, worker processes, or this process."""
            if scheduler:
                from nnbench.study.cluster import on_cluster

                return stack.enter_context(on_cluster(supplies, scheduler, say))
            if (count := jobs or all_cores()) > 1:
                return partial(_in_workers, stack.enter_context(Workers(count, Runner, supplies)))
            return partial(_in_this_process, Runner(supplies))

        yield lambda waiting: started()(waiting)


def _in_workers(workers: Workers, waiting: list[Job]) -> Results:
    """Run the jobs in worker processes, with the reference models at the end of the list.

    Workers start at both ends of the list. So some load Numba for the networks while others load scikit-learn.
    """
    yield from workers.map(sorted(waiting, key=lambda job: not job.spec.stages))


def _in_this_process(runner: Runner, waiting: list[Job]) -> Results:
    """Run the jobs one by one on a single thread, and yield each with its record as JSON."""
    with one_thread(), interrupts.remembered():
        yield from ((job, runner(job)) for job in waiting)
