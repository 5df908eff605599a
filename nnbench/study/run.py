"""This module makes one run, as a pure function from a job to its record."""

import platform
import random
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import nnbench
from nnbench import files, interrupts, user_reads
from nnbench.config.algorithms import build
from nnbench.config.spec import Spec
from nnbench.plugins.libraries import library_of
from nnbench.plugins.source import describe
from nnbench.problems.problem import Attempt, Prepared
from nnbench.study.plan import Job, Supplies
from nnbench.study.records import Record
from nnbench.user_reads import Reads


class Runner:
    """A callable that executes jobs. They come in order of seed and problem, so it keeps the last prepared problem."""

    def __init__(self, supplies: Supplies) -> None:
        self._supplies = supplies
        self._last: tuple[Hashable, Prepared] | None = None

    def __call__(self, job: Job) -> str:
        """Run the job, and return its record as JSON. Whatever goes wrong fails this run alone."""
        spec, plugins = job.spec, self._supplies.plugins
        foreign = spec.runs_foreign_code
        about: dict[str, Any] = {"key": job.key, "seed": job.seed, "spec": spec}
        try:
            with _shielded(job.seed) if foreign else nullcontext(Reads()) as reads, np.errstate(all="ignore"):
                stages = [build(stage, plugins) for stage in spec.stages]
                result = self._prepared(job).run(Attempt(spec.method, spec.budget, stages, job.seed, job.layers))
            versions = _versions(*_other_packages(spec))
            for stage in spec.every_stage:
                if stage.source in plugins:
                    versions = versions | plugins[stage.source].versions()
            read = {files.way_between(Path.cwd(), path): digest for path, digest in reads.digests.items()}
            record = Record(**about, **dict(result), status="ok", versions=versions, files_read=read)
        except (Exception, SystemExit) as error:
            # The cause may be that this machine lacks one of the run's packages, so their versions are not asked for.
            cause = describe(error, [plugin.file for plugin in plugins.values()])
            record = Record(**about, status="failed", stop="error", error=cause, versions=_versions())
        interrupts.raise_if_asked()  # Numba and users' code can turn a KeyboardInterrupt into something else
        return record.model_dump_json()

    def _prepared(self, job: Job) -> Prepared:
        """Return the job's problem, ready to run. The last one is reused if it fits and the job has no own rows."""
        problem, method = job.spec.problem, job.spec.method
        data = self._supplies.datasets.get(problem.key)
        if job.rows:
            return problem.prepare(data, method, job.seed, job.rows)
        identity = problem.preparation(method, job.seed)
        if self._last is None or self._last[0] != identity:
            self._last = None  # free the old rows before the new ones are made
            self._last = identity, problem.prepare(data, method, job.seed)
        return self._last[1]


@contextmanager
def _shielded(seed: int) -> Iterator[Reads]:
    """Seed the global generators, record the files that are read, and restore generators and folder afterwards.

    A user's code must repeat even if it draws from `np.random` or `random`, and leave the process as it was.
    """
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    try:
        with user_reads.recording() as reads, chdir(Path.cwd()):
            yield reads
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


def one_thread() -> AbstractContextManager[object]:
    """Return a context that limits the numerical libraries to one thread.

    Threads gain nothing on small matrices, and would change the order of sums.
    """
    import scipy.linalg  # noqa: F401  # it has threads of its own, which the limit reaches only once they are loaded
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def _other_packages(spec: Spec) -> Iterator[str]:
    """Yield the names of the optional packages that a run of this specification uses."""
    yield from (library.package for stage in spec.every_stage if (library := library_of(stage.name)))
    yield from ("cmaes" for stage in spec.every_stage if stage.name == "cmaes")
    yield from spec.problem.packages


@cache
def _versions(*others: str) -> dict[str, str]:
    """Return the versions of nnbench, Python, NumPy, Numba, SciPy, scikit-learn and these packages, by name."""
    libraries = {name: version(name) for name in ("numpy", "numba", "scipy", "scikit-learn", *others)}
    return {"nnbench": nnbench.__version__, "python": platform.python_version(), **libraries}
