"""One algorithm's stored runs on one problem."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.spec import Cell
from nnbench.study.predictions import Predictions
from nnbench.study.records import Outcome, Record
from nnbench.study.store import Store


@dataclass(frozen=True)
class Source:
    """Where a run is stored, and what it was planned as."""

    store: Store
    cell: Cell


@dataclass(frozen=True, eq=False)
class Entry:
    """A row of a table of results. The runs are in order of seed."""

    label: str
    cell: Cell
    runs: list[Outcome]
    sources: dict[str, Source]  # by run key

    @cached_property
    def ok(self) -> list[Outcome]:
        return [run for run in self.runs if run.status == "ok"]

    @cached_property
    def scored(self) -> list[Outcome]:
        """Without the runs that found no feasible design, whose value is only a penalty."""
        return [run for run in self.ok if not run.scores.get("violation")]

    @property
    def failed(self) -> int:
        return len(self.runs) - len(self.ok)

    @property
    def target(self) -> float | None:
        return self.cell.spec.budget.target

    @property
    def stages(self) -> list[str]:
        return [stage.name for stage in self.cell.spec.stages]

    @property
    def starved(self) -> list[str]:
        """The stages that had hardly any steps in most runs."""
        counts = Counter(stage for run in self.ok for stage in set(run.starved))
        return sorted(stage for stage, runs in counts.items() if runs > len(self.ok) / 2)

    def values(self, score: str) -> Floats:
        """Of the runs that have this score."""
        return np.array(list(self.by_seed(score).values()))

    def by_seed(self, score: str) -> dict[int, float]:
        return {run.seed: run.scores[score] for run in self.scored if score in run.scores}

    def run_of(self, seed: int) -> Outcome | None:
        """If it succeeded."""
        return next((run for run in self.ok if run.seed == seed), None)

    def record(self, run: Outcome) -> Record:
        return self.sources[run.key].store.record(run.key)

    def predictions(self, run: Outcome) -> Predictions | None:
        source = self.sources[run.key]
        return source.store.predictions(run.key, source.cell)
