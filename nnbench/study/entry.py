"""An entry holds one algorithm's stored runs on one problem."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.spec import Experiment, Spec
from nnbench.network.options import LossOptions, NetworkOptions
from nnbench.optimizers import registry
from nnbench.problems.methods import Chain, Learner, NetworkChain, ReferenceModel
from nnbench.problems.predictions import Predictions
from nnbench.search.budget import Budget
from nnbench.search.optimizer import Traits
from nnbench.study.records import Record, RecordSummary
from nnbench.study.store import Store


@dataclass(frozen=True)
class RunSource:
    """Where a run is stored, and what it was planned as."""

    store: Store
    experiment: Experiment


@dataclass(frozen=True, eq=False)
class MethodRuns:
    """One method's runs on one problem, in order of seed. They make one row of a table of results."""

    label: str
    experiment: Experiment
    runs: list[RecordSummary]
    sources: dict[str, RunSource]  # by run key

    @cached_property
    def ok(self) -> list[RecordSummary]:
        """The runs that finished without an error, including those that found no feasible design."""
        return [run for run in self.runs if run.status == "ok"]

    @cached_property
    def scored(self) -> list[RecordSummary]:
        """The successful runs, without those that found no feasible design, whose value is only a penalty."""
        return [run for run in self.ok if not run.scores.get("violation")]

    @property
    def failed(self) -> int:
        """The number of runs that failed."""
        return len(self.runs) - len(self.ok)

    @property
    def spec(self) -> Spec:
        return self.experiment.spec

    @property
    def budget(self) -> Budget:
        """The budget of each run. A reference model has none, and must not be asked."""
        assert self.spec.budget
        return self.spec.budget

    @property
    def network(self) -> NetworkOptions:
        """The options of the network. Only an entry that trains one may be asked."""
        assert isinstance(self.spec.method, NetworkChain)
        return self.spec.method.network

    @property
    def reference(self) -> str | None:
        """The name of its reference model, or None for a chain of optimizers."""
        return self.spec.method.name if isinstance(self.spec.method, ReferenceModel) else None

    @property
    def weighting(self) -> str:
        """How it weighs the classes, as a text to compare. The baselines in its runs decide between them likewise."""
        method = self.spec.method
        return (method.loss_options if isinstance(method, Learner) else LossOptions()).weighting

    @property
    def target(self) -> float | None:
        """The loss at which a run stops, or None if the budget sets none."""
        return self.spec.budget.target if self.spec.budget else None

    @property
    def stages(self) -> list[str]:
        """The names of its optimizers, in order. A reference model has none."""
        return [stage.name for stage in self.experiment.spec.stages]

    @property
    def traits(self) -> list[Traits]:
        """The traits of each stage's optimizer, in the order of the stages."""
        return [registry.described(stage).traits for stage in self.spec.stages]

    @property
    def regularises(self) -> bool:
        """Whether its last stage chooses the result without the validation rows. Those choose among several starts."""
        method = self.spec.method
        is_one_start = isinstance(method, Chain) and not (method.restarts or method.stages[-1].restarts)
        return is_one_start and self.traits[-1].regularises

    @property
    def starved(self) -> list[str]:
        """The stages that had hardly any steps in most runs."""
        counts = Counter(stage for run in self.ok for stage in set(run.starved))
        return sorted(stage for stage, runs in counts.items() if runs > len(self.ok) / 2)

    @property
    def without_last_stage(self) -> int:
        """The number of runs that met the target before their last stage began."""
        return sum(run.stop == "target" and len(run.stage_starts) < len(self.stages) - 1 for run in self.ok)

    def values(self, score: str) -> Floats:
        """Return this score's values in order of seed, for the `scored` runs that have it."""
        return np.array(list(self.by_seed(score).values()))

    def by_seed(self, score: str) -> dict[int, float]:
        """Map each seed to its value of this score, for the `scored` runs that have it."""
        return {run.seed: run.scores[score] for run in self.scored if score in run.scores}

    def run_of(self, seed: int) -> RecordSummary | None:
        """Return the run of this seed if it succeeded, and else None."""
        return next((run for run in self.ok if run.seed == seed), None)

    def record(self, run: RecordSummary) -> Record:
        """Read the run's full record from its store on disk."""
        return self.sources[run.key].store.record(run.key)

    def predictions(self, run: RecordSummary) -> Predictions | None:
        """Read the run's predictions beside the true values from its store, or None if they are not stored."""
        source = self.sources[run.key]
        return source.store.predictions(run.key, source.experiment)
