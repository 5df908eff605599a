"""What a finished study hands to its user besides scores: models, and the predictions for each row."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from nnbench import files
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Score
from nnbench.data.split import Rows
from nnbench.errors import Say, UserError
from nnbench.problems.model import Model
from nnbench.problems.table.committee import Member
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.problems.table.spec import TableSpec, learner
from nnbench.study.entry import Entry
from nnbench.study.plan import Job, Plan
from nnbench.study.records import BestModel, Outcome, Record
from nnbench.study.results import Problem, Study
from nnbench.study.run import Runner, one_thread
from nnbench.study.store import Store

MOST_MEMBERS = 30
STUCK = 3.0  # a run whose training loss is this many times the median is left out
OPTIMISM = 1.25  # see _chosen


def hand_over(plan: Plan, study: Study, store: Store, say: Say) -> tuple[dict[str, Model], dict[str, BestModel]]:
    """The models by file name, and the account of each data set's best one."""
    names, models, best = model_names(plan), {}, {}
    for problem in study.tables:
        for seed in problem.seeds_to_show[:1]:
            keep_predictions(plan, problem, problem.entries, seed)
        maker = _ModelMaker(plan, problem, store, say)
        networks = [entry for entry in problem.entries if entry.stages and entry.ok]
        for entry in networks:
            models[names[problem.label, entry.label]] = maker.single(entry)
        if networks:
            name = names[problem.label, None]
            with one_thread():
                models[name], best[problem.label] = maker.committee(*_chosen(problem, networks), name)
    return models, best


def model_names(plan: Plan) -> dict[tuple[str, str | None], str]:
    """By data set and algorithm; None stands for the best model."""
    experiments = [
        experiment for experiment in plan.experiments if experiment.spec.stages and experiment.dataset in plan.data
    ]
    datasets = files.safe_names([experiment.dataset for experiment in experiments])
    own_names = {
        experiment.algorithm: "best'" if experiment.algorithm == "best" else experiment.algorithm
        for experiment in experiments
    }
    algorithms = files.safe_names(["best", *own_names.values()])
    names: dict[tuple[str, str | None], str] = {}
    for experiment in experiments:
        own = algorithms[own_names[experiment.algorithm]]
        names[experiment.dataset, experiment.algorithm] = f"models/{datasets[experiment.dataset]}.{own}.json"
        names[experiment.dataset, None] = f"models/{datasets[experiment.dataset]}.best.json"
    return names


@dataclass(frozen=True)
class _ModelMaker:
    plan: Plan
    problem: Problem[TableSpec]
    store: Store
    say: Say

    @property
    def data(self) -> Dataset:
        return self.plan.data[self.problem.label].dataset

    def single(self, entry: Entry) -> Model:
        """The run that did best on validation rows, else on training rows; never on test rows."""
        criterion, data = self.problem.criterion, self.data
        most = max(run.rows["train"] for run in entry.ok)
        runs = [run for run in entry.ok if not self.problem.spec.by_time or run.rows["train"] == most]
        best = min(runs, key=lambda run: run.scores.get(criterion.key, np.inf))
        member = self._member(entry, best)
        origin = {"dataset": self.problem.label, "algorithm": entry.label, "seed": best.seed, "run": best.key}
        origin |= {"chosen_by": criterion.key, "scores": best.scores}
        if data.row_numbers is not None and not data.fixed_test:
            origin["test_rows"] = data.row_numbers[member.rows.test].tolist()
        return replace(self.problem.spec.single_model(data, member), origin=origin)

    def committee(self, entry: Entry, criterion: Score, file: str) -> tuple[Model, BestModel]:
        """Training rows choose the members. Test rows only score the result."""
        runs = entry.ok[:MOST_MEMBERS]
        usual = np.median([run.scores["loss"] for run in runs])
        members = [self._member(entry, run) for run in runs if run.scores["loss"] <= STUCK * usual]
        model, account = self.problem.spec.committee(
            self.data, members, self.problem.score, lambda seed, rows: self._refitted(entry, seed, rows)
        )
        origin = {"dataset": self.problem.label, "algorithm": entry.label, **model.origin}
        origin |= {"chosen_by": criterion.key, "scores": account.scores}
        chosen_by = "validation" if criterion.part == "validation" else "training"
        return replace(model, origin=origin), BestModel(
            **dict(account), file=file, algorithm=entry.label, chosen_by=chosen_by
        )

    def _member(self, entry: Entry, run: Outcome) -> Member:
        spec = self.problem.spec
        stopped_early = "validation" in run.rows and "effective_weights" not in run.facts
        return Member(
            spec.member(entry.record(run).model), run.seed, spec.split.rows(self.data, run.seed), stopped_early
        )

    def _refitted(self, entry: Entry, seed: int, rows: Rows) -> NetworkPredictor | None:
        """It is no run of the study, and is kept apart from those."""
        run = entry.run_of(seed)
        assert run
        path, record = self.store.folder / ".nnbench" / "refits" / self.store.record_path(run.key).name, None
        with suppress(UserError, ValueError):
            record = Record.model_validate_json(files.read_bytes(path))
        if not (record and record.model):
            layers = tuple(run.layers) if entry.spec.lender else None
            text = Runner(self.plan.supplies)(Job(run.key, entry.spec, seed, layers, rows))
            files.write(path, text)
            record = Record.model_validate_json(text)
        if not record.model:
            self.say(f"{self.problem.label}: {entry.label} failed on all rows under seed {seed}: {record.error}")
            return None
        return self.problem.spec.member(record.model)


def _chosen(problem: Problem[TableSpec], entries: Sequence[Entry]) -> tuple[Entry, Score]:
    """By the mean error on validation rows.

    Most runs keep the network that did best on those very rows, which flatters them. A method that ends in `br`
    does not, so another must beat it by the factor OPTIMISM. Without validation rows the closest fit is the most
    overfitted, so `br` is taken if it is there.
    """
    spec, score, part = problem.spec, problem.score, problem.criterion.part
    measure = score.measure if score.measure in (scores.ACCURACY, scores.BALANCED_ACCURACY) else None
    criterion = Score(part, measure or (scores.ACCURACY if spec.task == "classification" else scores.RMSE))
    if spec.has_unlike_targets:
        criterion = Score(part, scores.LOSS)

    def error(entry: Entry) -> tuple[bool, float, float]:
        runs = entry.ok
        mean = float(np.mean([run.scores.get(criterion.key, criterion.sign * np.inf) for run in runs]))
        unflattered = "effective_weights" in runs[0].facts
        handicap = 1.0 if unflattered or spec.data.whole else OPTIMISM if part == "validation" else np.inf
        size = 1.01 - mean if criterion.measure.higher_is_better else mean
        loss = float(np.median([run.scores.get(Score(part, scores.LOSS).key, np.inf) for run in runs]))
        return len(runs) < len(entry.runs) / 2, handicap * (size + 1e-300), loss

    return min(entries, key=error), criterion


def keep_predictions(plan: Plan, problem: Problem[TableSpec], entries: Iterable[Entry], seed: int) -> None:
    """Complete the records of that seed's runs."""
    data = plan.supplies.datasets[problem.spec.key]
    for entry in entries:
        if not (run := entry.run_of(seed)):
            continue
        source, record = entry.sources[run.key], entry.record(run)
        source.store.keep_truth(source.experiment, data)
        if record.estimates is None:
            method = learner(source.experiment.spec.method)
            with one_thread():
                estimates = problem.spec.prepare(data, method, seed).estimates_again(method, seed, record.model)
            record = record.model_copy(update={"estimates": estimates})
            files.write(source.store.record_path(run.key), record.model_dump_json())
