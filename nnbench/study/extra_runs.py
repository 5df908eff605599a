"""Extra runs train on other rows than their seed's. Only models need them, so they are cached apart."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np

from nnbench import files
from nnbench.data.dataset import Dataset
from nnbench.data.split import Rows, Split
from nnbench.errors import UserError
from nnbench.study.entry import MethodRuns
from nnbench.study.execute import Backend
from nnbench.study.plan import Job
from nnbench.study.records import Record
from nnbench.study.store import Store, read_record, sealed
from nnbench.workers import Lost

_INNER_FOLDS = (5, 3, 2)


@dataclass(frozen=True)
class ExtraRuns:
    store: Store
    backend: Backend

    def records(self, wanted: Sequence[tuple[MethodRuns, int, Rows]]) -> list[Record | None]:
        """Train each entry again under that seed on those rows. A run that fails gives None."""
        jobs = [_job(*each) for each in wanted]
        by_key = {job.key: self._stored(job) for job in jobs}
        if missing := list({job.key: job for job in jobs if not by_key[job.key]}.values()):
            with closing(self.backend(missing)) as results:
                for job, result in results:
                    if not isinstance(result, Lost):
                        files.write(self.store.extra_path(job.key), sealed(result))
                        by_key[job.key] = self._stored(job)
        return [by_key[job.key] for job in jobs]

    def _stored(self, job: Job) -> Record | None:
        """Return the job's cached record, or None if it is missing, damaged, failed or out of date."""
        with suppress(UserError):
            record = read_record(self.store.extra_path(job.key))
            return record if record and record.can_be_reused else None
        return None


def _job(entry: MethodRuns, seed: int, rows: Rows) -> Job:
    """Return the job that repeats the entry's run of this seed on other rows, under a key of its own."""
    run = entry.run_of(seed)
    assert run
    layers = tuple(run.layers) if entry.spec.lender else None
    return Job(
        files.digest([run.key, run.files_read, [part.tolist() for part in rows]]), entry.spec, seed, layers, rows
    )


def inner_folds(data: Dataset, split: Split) -> list[Rows]:
    """Return folds for cross-validation within the rows that no seed tests, or none if those rows are too few."""
    untested = np.setdiff1d(np.arange(data.rows), split.rows(data, 0).test)
    inner = data.only(untested)
    for count in _INNER_FOLDS:
        for validation in dict.fromkeys((split.validation, 0.0)):
            folds = split.model_copy(update={"test": 0.0, "folds": count, "validation": validation})
            with suppress(UserError):
                folds.check(inner)
                return [Rows(*(untested[part] for part in folds.rows(inner, fold))) for fold in range(count)]
    return []
