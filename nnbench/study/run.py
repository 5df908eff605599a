"""One run: a pure function from a job to its record."""

import platform
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

import nnbench
from nnbench.arrays import Floats, Indices
from nnbench.data import baselines
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Numeric
from nnbench.data.scores import Scores, class_scores, confusion_matrix, regression_scores
from nnbench.models.model import Model
from nnbench.models.network.forward import predict
from nnbench.plugins.source import describe
from nnbench.search.keeper import SmallestKeeper
from nnbench.study.records import Curve, Record
from nnbench.study.setting import Job, Supplies
from nnbench.study.training import Trained, train

_SAMPLE_ROWS = 300  # kept in a record for the figures of one run
_MOST_CLASSES_DRAWN = 30


class Runner:
    """Executes jobs. Jobs come in order of data and seed, so it keeps the last split for the next job."""

    def __init__(self, supplies: Supplies) -> None:
        self._supplies = supplies
        self._last: tuple[object, _Problem] | None = None

    def __call__(self, job: Job) -> str:
        """The record as JSON. Whatever goes wrong fails this run alone."""
        data, plugins = self._supplies.datasets[job.setting.data], self._supplies.plugins
        try:
            result = self._run(job, data)
        except (Exception, SystemExit) as error:
            result = {
                "status": "failed",
                "stop": "error",
                "error": describe(error, [p.file for p in plugins.values()]),
            }
        spec = job.setting.described(data)
        return Record(key=job.key, seed=job.seed, spec=spec, versions=_versions(), **result).model_dump_json()

    def _run(self, job: Job, data: Dataset) -> dict[str, Any]:
        setting = job.setting
        identity = (
            setting.data,
            setting.split,
            setting.scale,
            job.seed if setting.split.depends_on_seed(data) else None,
        )
        if self._last is None or self._last[0] != identity:
            self._last = None  # free the old rows before the new ones are made
            self._last = identity, _Problem(data, job)
        problem = self._last[1]
        started = time.perf_counter()
        with _seeded_globals(job.seed if any(stage.source for stage in setting.stages) else None):
            stages = [stage.build(self._supplies.plugins) for stage in setting.stages]
            rows, validation = problem.encoded["train"], problem.encoded.get("validation")
            trained = train(stages, setting.restarts, setting.network, setting.budget, rows, validation, job.seed)
        seconds = time.perf_counter() - started
        with np.errstate(all="ignore"):
            return {"status": "ok", "seconds": seconds, **_account(trained), **problem.assess(trained)}


def _account(trained: Trained) -> dict[str, Any]:
    keeper = trained.keeper
    iteration, evaluations, loss = map(list, zip(*keeper.curve, strict=True))
    by_size = keeper.by_size if isinstance(keeper, SmallestKeeper) else {}
    return {
        "stop": trained.stop,
        "inputs": trained.network.inputs,
        "layers": list(trained.network.hidden),
        "iterations": trained.ledger.iterations,
        "evaluations": trained.ledger.evaluations,
        "reached": keeper.reached,
        "handovers": trained.handovers,
        "starved": trained.starved,
        "sizes": sorted((size, scored.error) for size, scored in by_size.items() if np.isfinite(scored.error)),
        "curve": Curve(iteration=iteration, evaluations=evaluations, loss=loss),
    }


class _Problem:
    """A data set under one split: encoded from the training rows, and able to score outputs."""

    def __init__(self, data: Dataset, job: Job) -> None:
        self.data = data
        self.rows = {part: rows for part, rows in job.setting.split.rows(data, job.seed)._asdict().items() if len(rows)}
        self.encoding = encoding = Encoding.fit(data.inputs, data.targets, self.rows["train"], job.setting.scale)
        self.encoded = {
            part: (encoding.encode_inputs(data.inputs, rows), encoding.encode_targets(data.targets, rows))
            for part, rows in self.rows.items()
        }
        self.shown = "test" if "test" in self.rows else "train"

    def assess(self, trained: Trained) -> dict[str, Any]:
        outputs = {part: predict(trained.network, trained.weights, rows[0]) for part, rows in self.encoded.items()}
        scores = {name: value for part in outputs for name, value in self._scores(part, outputs[part]).items()}
        del scores["train_loss"]
        network = trained.network
        model = Model(
            self.encoding, network.hidden, network.activation, trained.weights.tolist(), self.data.layout.width
        )
        return {
            "rows": {part: len(rows) for part, rows in self.rows.items()},
            "scores": {"loss": trained.loss, **scores},
            "baselines": self._baselines,
            "model": model.to_dict(),
            "sample": self._sample(outputs[self.shown]),
        }

    @cached_property
    def _baselines(self) -> dict[str, Scores]:
        inputs, targets = self.encoded["train"]
        parts = list(dict.fromkeys(["train", self.shown]))
        new = np.vstack([self.encoded[part][0] for part in parts])
        outputs = {
            "constant": baselines.constant_outputs(targets, len(new)),
            "linear": baselines.linear_outputs(inputs, targets, new, classes=self.encoding.classes is not None),
        }
        found: dict[str, Scores] = {name: {} for name in outputs}
        for name, scores in found.items():
            for part, rows in zip(parts, np.split(outputs[name], [len(inputs)]), strict=False):
                scores |= self._scores(part, rows)
            scores["loss"] = scores.pop("train_loss")
        return found

    def _scores(self, part: str, outputs: Floats) -> Scores:
        if self.encoding.classes:
            scores = class_scores(self._confusion(part, outputs))
        else:
            names = [column.name for column in self.data.targets]
            scores = regression_scores(self._truth(part), self.encoding.decode_numbers(outputs), names)
        if np.isfinite(loss := float(((outputs - self.encoded[part][1]) ** 2).mean())):
            scores["loss"] = loss
        return {f"{part}_{name}": value for name, value in scores.items()}

    def _truth(self, part: str) -> Floats:
        return np.column_stack([column.values[self.rows[part]] for column in self.data.targets])

    def _confusion(self, part: str, outputs: Floats) -> Indices:
        """Over all the data's classes: one that no training row has can only be missed."""
        assert self.encoding.classes
        labels = self.data.targets[0].labels or ()
        code_of_output = np.array([labels.index(label) for label in self.encoding.classes.labels])
        return confusion_matrix(
            self._truth(part)[:, 0].astype(int), code_of_output[outputs.argmax(axis=1)], len(labels)
        )

    def _sample(self, outputs: Floats) -> dict[str, Any]:
        if labels := self.data.targets[0].labels:
            if len(labels) > _MOST_CLASSES_DRAWN:
                return {}
            return {
                "part": self.shown,
                "labels": labels,
                "confusion": self._confusion(self.shown, outputs).tolist(),
            }
        some = _some(len(outputs))
        sample = {
            "part": self.shown,
            "target": self._truth(self.shown)[some].T.tolist(),
            "output": self.encoding.decode_numbers(outputs[some]).T.tolist(),
        }
        if len(self.data.inputs) == len(self.data.targets) == 1 and isinstance(self.encoding.inputs[0], Numeric):
            rows = self.rows["train"][_some(len(self.rows["train"]))]
            sample |= {
                "x": self.data.inputs[0].values[rows].tolist(),
                "y": self.data.targets[0].values[rows].tolist(),
            }
        return sample


def _some(rows: int) -> slice:
    return slice(None, None, -(-rows // _SAMPLE_ROWS))


@contextmanager
def _seeded_globals(seed: int | None) -> Iterator[None]:
    """A user's optimizer that draws from `np.random` or `random` must repeat too."""
    if seed is None:
        yield
        return
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


@cache
def _versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "scipy", "scikit-learn", "cmaes")}
    return {"nnbench": nnbench.__version__, "python": platform.python_version(), **libraries}
