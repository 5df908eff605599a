"""Running what a plan still lacks, here, in workers or on a cluster, and storing each record as it comes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from nnbench import interrupts
from nnbench.errors import Say
from nnbench.study.plan import Job, Plan, Supplies
from nnbench.study.records import Record
from nnbench.study.run import Runner, one_thread
from nnbench.study.store import DamagedError, Store
from nnbench.workers import Lost, Workers, all_cores

Advance = Callable[[int, int], None]  # runs done, and runs to do in all
Backend = Callable[[list[Job]], Iterator[tuple[Job, str | Lost]]]  # gives each job's record as JSON, in any order


def missing_jobs(plan: Plan, store: Store, say: Say) -> list[Job]:
    """A failed run is tried again: its cause may have been the machine."""
    missing = []
    for job in plan.jobs:
        try:
            outcome = store.outcome(job.key)
        except DamagedError as damage:
            say(f"{damage}, and is run again")
            outcome = None
        if outcome is None or outcome.status != "ok":
            missing.append(job)
    return missing


def execute(plan: Plan, store: Store, jobs: int | None, scheduler: str | None, say: Say, advance: Advance) -> int:
    """Returns how many runs were trained. The store must be locked."""
    missing = missing_jobs(plan, store, say)
    if not missing:
        return 0
    done = 0

    def keep(job: Job, result: str | Lost) -> None:
        nonlocal done
        if isinstance(result, Lost):
            failure = Record(key=job.key, seed=job.seed, status="failed", stop="error", error=str(result))
            result = failure.model_dump_json()
        store.keep(job.key, result)
        done += 1
        advance(done, len(missing))

    advance(0, len(missing))
    lenders = {experiment.spec.digest: experiment for experiment in plan.experiments}
    with _backend(plan.supplies, jobs, scheduler, say) as backend:
        for job, result in backend([job for job in missing if not job.spec.lender]):
            keep(job, result)
        borrowers = []
        for job in missing:
            if job.spec.lender:
                lender = store.outcome(lenders[job.spec.lender].runs[job.seed])
                if lender and lender.status == "ok":
                    borrowers.append(replace(job, layers=tuple(lender.layers)))
                else:
                    keep(job, Lost("the run whose structure it takes has failed"))
        for job, result in backend(borrowers):
            keep(job, result)
    return done


@contextmanager
def _backend(supplies: Supplies, jobs: int | None, scheduler: str | None, say: Say) -> Iterator[Backend]:
    if scheduler:
        from nnbench.study.cluster import on_cluster

        with on_cluster(supplies, scheduler, say) as backend:
            yield backend
    elif (count := jobs or all_cores()) > 1:
        with Workers(count, Runner, supplies) as workers:
            yield workers.map
    else:
        runner = Runner(supplies)
        with one_thread(), interrupts.remembered():
            yield lambda waiting: ((job, runner(job)) for job in waiting)
