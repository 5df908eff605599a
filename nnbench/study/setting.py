"""All that decides a run's result but its seed, and the key that follows from it."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import nnbench
from nnbench import files
from nnbench.config.algorithms import StageSpec
from nnbench.config.schema import NetworkOptions
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Scale
from nnbench.data.split import Split
from nnbench.plugins.source import Plugin
from nnbench.search.budget import Budget
from nnbench.search.stage import Restarts

_MOST_NAMES = 30
_ENGINE_FILES = (
    "models/network/*.py",
    "search/*.py",
    "optimizers/*.py",
    "data/*.py",
    "study/training.py",
    "study/run.py",
)


@cache
def engine_version() -> str:
    """A digest of the code that trains and scores. Unlike a number, nobody can forget to raise it."""
    package = Path(nnbench.__file__).parent
    sources = [path.read_text(encoding="utf-8") for pattern in _ENGINE_FILES for path in package.glob(pattern)]
    return files.digest(sorted(sources))


def data_key(data: Dataset) -> str:
    """Contents and columns: a stored model must find its columns again."""
    columns = [(column.name, column.position) for column in (*data.inputs, *data.targets)]
    return files.digest([data.digest, columns, data.layout.width])


@dataclass(frozen=True)
class Setting:
    data: str
    scale: Scale
    split: Split
    network: NetworkOptions
    budget: Budget
    stages: tuple[StageSpec, ...]
    restarts: Restarts
    structure_from: str | None = None  # the digest of the setting whose hidden units it takes

    def described(self, data: Dataset) -> dict[str, Any]:
        return {
            "engine": engine_version(),
            "data": {
                "key": self.data,
                "contents": data.digest,
                "task": data.kind,
                "rows": data.rows,
                "inputs": len(data.inputs),
                "input_names": [column.name for column in data.inputs[:_MOST_NAMES]],
                "targets": [column.name for column in data.targets],
                "answers": data.target_digest,
                "whole": data.whole,
                "fixed_test": data.fixed_test,
            },
            "scale": list(self.scale),
            "split": self.split.resolved(data),
            "moving_test": self.split.moves_test_rows(data),
            "network": self.network.model_dump(mode="json", exclude={"hidden"} if self.structure_from else None),
            "structure_from": self.structure_from,
            "budget": self.budget.model_dump(),
            "stages": [vars(stage) for stage in self.stages],
            "restarts": self.restarts,
        }

    def with_layers(self, layers: list[int]) -> "Setting":
        # Not validated: a swarm may have switched every unit of a layer off.
        return replace(self, network=self.network.model_copy(update={"hidden": tuple(layers)}))


@dataclass(frozen=True)
class Job:
    key: str
    setting: Setting
    seed: int


@dataclass(frozen=True)
class Supplies:
    """What jobs refer to by digest. It travels to each worker once."""

    datasets: dict[str, Dataset]
    plugins: dict[str, Plugin]


def run_key(setting_digest: str, seed: int) -> str:
    return files.digest([setting_digest, seed])
