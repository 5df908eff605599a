"""One run: a pure function from a job to its record."""

import platform
import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import nnbench
from nnbench import interrupts
from nnbench.config.algorithms import build
from nnbench.config.spec import Spec
from nnbench.plugins.libraries import library_of
from nnbench.plugins.source import describe
from nnbench.problems.function.competitions import package_of
from nnbench.problems.function.entries import FunctionSpec
from nnbench.problems.function.entries import build as build_function
from nnbench.problems.function.objective import BoxObjective
from nnbench.problems.table.model import Model
from nnbench.problems.table.predictor import Predictor
from nnbench.search.chain import Found, Stage, minimise
from nnbench.study.plan import Job, Supplies
from nnbench.study.predictions import MOST_KEPT
from nnbench.study.records import Curve, Record
from nnbench.study.training import PreparedRows, PreparedSeries

_NOISE_STREAM = 3


class Runner:
    """Executes jobs. Jobs come in order of seed and data, so it keeps the last split for the next job."""

    def __init__(self, supplies: Supplies) -> None:
        self._supplies = supplies
        self._last: tuple[object, PreparedRows] | None = None

    def __call__(self, job: Job) -> str:
        """The record as JSON. Whatever goes wrong fails this run alone."""
        plugins = self._supplies.plugins
        try:
            with _shielded(job.seed) if _runs_foreign_code(job.spec) else nullcontext(), np.errstate(all="ignore"):
                stages = [build(stage, plugins) for stage in job.spec.stages]
                function = job.spec.function
                result = _on_function(job, function, stages) if function else self._on_table(job, stages)
        except (Exception, SystemExit) as error:
            result = {"status": "failed", "stop": "error", "error": describe(error, [p.file for p in plugins.values()])}
        interrupts.raise_if_asked()  # Numba and users' code can turn a KeyboardInterrupt into something else
        # A run may have failed because this machine lacks one of its packages.
        versions = _versions(*_other_packages(job.spec)) if result["status"] == "ok" else _versions()
        return Record(key=job.key, seed=job.seed, spec=job.spec, versions=versions, **result).model_dump_json()

    def prepared(self, job: Job) -> PreparedRows:
        spec, data = job.spec, self._supplies.datasets[job.spec.data.key]
        kind = PreparedSeries if data.series else PreparedRows
        if job.rows:
            return kind(data, spec, job.seed, job.rows)
        seed = job.seed if spec.split.depends_on_seed else None
        identity = spec.data.key, spec.split, seed, spec.preparing, spec.network.loss, spec.network.class_weights
        if self._last is None or self._last[0] != identity:
            self._last = None  # free the old rows before the new ones are made
            self._last = identity, kind(data, spec, job.seed)
        return self._last[1]

    def _on_table(self, job: Job, stages: list[Stage]) -> dict[str, Any]:
        rows, started = self.prepared(job), time.perf_counter()
        predictor: Predictor
        result: dict[str, Any]
        if job.spec.reference:
            predictor, facts = rows.fit_reference(job.spec.reference, job.seed)
            result, own_scores = {"status": "ok", "stop": "fitted", "facts": facts}, {}
        else:
            predictor, found = rows.train_network(job.spec, stages, job.seed, job.layers)
            model = Model((predictor,), rows.data.layout).to_dict()
            result = _account(found) | {"model": model, "inputs": predictor.network.inputs, "layers": predictor.hidden}
            own_scores = {"loss": found.error}
        seconds = time.perf_counter() - started
        assessment, small = rows.assess(predictor), rows.data.rows * rows.data.output_width <= MOST_KEPT
        return result | {
            "seconds": seconds,
            "rows": {part: len(members) for part, members in rows.rows.items()},
            "scores": assessment.scores | own_scores,
            "shares": assessment.shares,
            "negative": assessment.negative,
            "estimates": rows.packed(assessment) if small else None,
            "baselines": rows.baselines,
        }


def _runs_foreign_code(spec: Spec) -> bool:
    """That of a user or of another library."""
    if spec.function and spec.function.suite not in ("classic", "engineering"):
        return True
    return any(not stage.built_in for stage in spec.every_stage)


def _on_function(job: Job, spec: FunctionSpec, stages: list[Stage]) -> dict[str, Any]:
    function, noise = build_function(spec), np.random.default_rng([job.seed, _NOISE_STREAM])
    objective = BoxObjective(lambda x: function.values(x, noise), function.low, function.high, function.minimum or 0.0)
    started = time.perf_counter()
    found = minimise(objective, stages, job.spec.budget, job.seed, job.spec.restarts)
    point = objective.inside(found.point.weights)
    # Rounding can dip below a known minimum.
    least = -np.inf if function.minimum is None else 0.0
    found = replace(found, curve=[(step, spent, max(error, least)) for step, spent, error in found.curve])
    scores = {"loss": max(found.error, least), "value": found.point.loss}
    if (violations := function.violations(point[None])) is not None:
        scores["violation"] = float(violations[0])
    return _account(found) | {"seconds": time.perf_counter() - started, "scores": scores, "point": point.tolist()}


def _account(found: Found) -> dict[str, Any]:
    iteration, evaluations, loss = map(list, zip(*found.curve, strict=True))
    told = {name: value for name, value in vars(found).items() if name not in ("point", "error", "curve")}
    return told | {"status": "ok", "curve": Curve(iteration=iteration, evaluations=evaluations, loss=loss)}


@contextmanager
def _shielded(seed: int) -> Iterator[None]:
    """A user's code must repeat even if it draws from `np.random` or `random`, and leave the process as it was."""
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    try:
        with chdir(Path.cwd()):
            yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


def one_thread() -> AbstractContextManager[object]:
    """Threads gain nothing on small matrices, and would change the order of sums."""
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def _other_packages(spec: Spec) -> Iterator[str]:
    """The optional ones that the run used."""
    yield from (library.package for stage in spec.every_stage if (library := library_of(stage.name)))
    if spec.function and (package := package_of(spec.function.suite)):
        yield package


@cache
def _versions(*others: str) -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "scipy", "scikit-learn", "cmaes", *others)}
    return {"nnbench": nnbench.__version__, "python": platform.python_version(), **libraries}
