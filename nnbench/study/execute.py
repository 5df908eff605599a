"""Running what a plan still lacks, and storing each record as it comes."""

from collections.abc import Callable
from dataclasses import replace

from nnbench import files
from nnbench.study.backends import Say, open_backend
from nnbench.study.plan import Plan
from nnbench.study.records import Index, Outcome, Record
from nnbench.study.setting import Job, run_key
from nnbench.study.store import DamagedError, Store
from nnbench.study.workers import Lost

Advance = Callable[[int, int], None]  # runs done, and runs to do in all


def missing_jobs(plan: Plan, store: Store, say: Say) -> list[Job]:
    """A failed run is tried again: its cause may have been the machine."""
    jobs = {key: Job(key, setting, seed) for cell, setting in plan.cells for seed, key in cell.runs.items()}
    missing = []
    for job in jobs.values():
        try:
            outcome = store.outcome(job.key)
        except DamagedError as damage:
            say(f"{damage}, and is run again")
            outcome = None
        if outcome is None or outcome.status != "ok":
            missing.append(job)
    # Seed by seed: an interrupted study still has pairs, the time left is honest, and workers reuse a split.
    return sorted(missing, key=lambda job: (job.seed, job.setting.data))


def execute(plan: Plan, store: Store, jobs: int | None, scheduler: str | None, say: Say, advance: Advance) -> int:
    """Returns how many runs were trained. The store must be locked."""
    store.check_owner(plan.config_path)
    missing = missing_jobs(plan, store, say)
    cells = [cell for cell, _ in plan.cells]
    index = Index(
        config=files.way_between(store.folder, plan.config_path) if plan.config_path else "",
        cells=cells,
        score=plan.score,
        sweep=plan.sweep,
        source=plan.source,
    )
    files.write(store.index_path, index.model_dump_json())
    if not missing:
        return 0
    done = 0

    def keep(job: Job, result: str | Lost) -> None:
        nonlocal done
        if isinstance(result, Lost):
            result = Record(
                key=job.key, seed=job.seed, status="failed", stop="error", error=str(result)
            ).model_dump_json()
        files.write(store.record_path(job.key), result)
        done += 1
        advance(done, len(missing))

    advance(0, len(missing))
    with open_backend(plan.supplies, jobs, scheduler, say) as backend:
        for job, result in backend([job for job in missing if not job.setting.structure_from]):
            keep(job, result)
        borrowers = []
        for job in missing:
            if job.setting.structure_from:
                lender: Outcome | None = store.outcome(run_key(job.setting.structure_from, job.seed))
                if lender and lender.status == "ok":
                    borrowers.append(replace(job, setting=job.setting.with_layers(lender.layers)))
                else:
                    keep(job, Lost("the run whose structure it takes has failed"))
        for job, result in backend(borrowers):
            keep(job, result)
    return done
