"""Runs a study from its config to its report. The command line and Python programs both call this module."""

from __future__ import annotations

import logging
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnbench import files
from nnbench.errors import Say, UserError
from nnbench.outputs import Outputs
from nnbench.report.names import report_names
from nnbench.report.wording import Words
from nnbench.study import handover
from nnbench.study.execute import Advance, Backend, backend_for, execute
from nnbench.study.loading import load_study
from nnbench.study.plan import Plan, make_plan
from nnbench.study.records import Index
from nnbench.study.results import Study
from nnbench.study.store import DamagedError, Store

if TYPE_CHECKING:
    import pandas as pd

    from nnbench.report.report import Report


@dataclass(frozen=True)
class Results:
    """The results of a study, as `run` returns them.

    The DataFrames have the columns of the CSV files of the same names, which docs/results.md describes.

    Attributes:
        folder: The study's folder, which holds the report, the CSV files, the models and the stored runs.
        runs: A row for each run, with its status, its cost and its scores.
        curves: The least loss so far in the course of each run, by iteration and by evaluations.
        summary: A row for each algorithm on each problem, with statistics of the score that judges the study.
        scores: The mean, SD and median of every score, for each algorithm and for the simple predictors.
        significance: A row for each pair of algorithms that was tested, with the p-value and any winner.
        verdict: The report's conclusions, as sentences.
        audit: The report's concerns about the study, as sentences.
        trained: The number of runs that this call trained, because they were not stored yet.

    Example:
        >>> import nnbench
        >>> config = {"dataset": "iris", "algorithm": "lm", "budget": {"iterations": 5}}
        >>> results = nnbench.run(config, seeds=2, jobs=1, figures=False)
        >>> results.runs["status"].tolist()
        ['ok', 'ok']
        >>> len(results.predictions(seed=0, algorithm="lm"))
        150
    """

    folder: Path
    runs: pd.DataFrame
    curves: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    significance: pd.DataFrame
    verdict: list[str]
    audit: list[str]
    trained: int
    _plan: Plan = field(repr=False)
    _study: Study = field(repr=False)

    def predictions(self, seed: int, algorithm: str | None = None, dataset: str | None = None) -> pd.DataFrame:
        """Return each row's part of the split, true value and prediction under one seed, as in predictions.csv.

        Args:
            seed: The seed of the runs.
            algorithm: The label of one algorithm, or None for all.
            dataset: The label of one data set, or None for all.

        Raises:
            UserError: No finished run on a table matches.
        """
        from nnbench.analysis.predictions import predictions_frame

        predicted = []
        for problem in (problem for problem in self._study.tables if dataset in (None, problem.label)):
            entries = [entry for entry in problem.tried if algorithm in (None, entry.label)]
            handover.keep_predictions(self._plan, entries, seed)
            predicted += [
                (problem, method, seed, rows)
                for method in entries
                if (run := method.run_of(seed)) and (rows := method.predictions(run))
            ]
        if not predicted:
            raise UserError("no finished run on a table has this seed, algorithm and data set. See `runs`.")
        return predictions_frame(predicted)


def run(
    config: str | PathLike[str] | Mapping[str, Any],
    *,
    out: str | PathLike[str] = "results",
    seeds: int | None = None,
    jobs: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    figures: bool = True,
    name: str = "study",
) -> Results:
    """Run a study, write its report and models, and return its results, as the command `nnbench run` does.

    Runs that the study's folder already holds are not trained again. Notes go to the `nnbench` logger.

    Args:
        config: The path of a YAML config, or a dict with the same keys (see docs/config.md).
        out: The folder in which the study gets a folder of its own.
        seeds: The number of seeds, in place of the config's.
        jobs: The number of worker processes, or None for all cores. With 1, the runs are made in this process.
        overrides: Changes to the config by dotted keys, as in {"network.hidden": 5}.
        scheduler: The address of a Dask scheduler, to make the runs on its cluster.
        figures: Whether to draw the figures.
        name: The name of the study's folder if `config` is a dict. A file gives the folder its own name.

    Raises:
        UserError: The config or the data is bad, or a file cannot be written.

    Example:
        >>> import nnbench
        >>> config = {"dataset": "iris", "algorithms": ["lm", "pso"], "budget": {"iterations": 5}}
        >>> results = nnbench.run(config, name="demo", seeds=2, jobs=1, figures=False)
        >>> results.summary["algorithm"].tolist()
        ['lm', 'pso']
        >>> (results.folder / "report.html").is_file()
        True
    """
    if jobs is not None and jobs < 1:
        raise UserError(f"jobs is {jobs}, but should be at least 1, or None for all cores.")
    changes = {**(overrides or {}), **({} if seeds is None else {"seeds": seeds})}
    plan = make_plan(config if isinstance(config, Mapping) else Path(config), changes, name)
    say = logging.getLogger("nnbench").warning
    for note in notes_on(plan):
        say(note)
    folder = Path(out) / plan.name
    with backend_for(plan.supplies, jobs, scheduler, say) as backend:
        report, trained, _ = run_plan(plan, folder, backend, jobs, figures, say, lambda done, total: None)
    from nnbench.analysis.frames import curves_frame

    analysis = report.analysis
    return Results(
        folder,
        analysis.runs,
        curves_frame(analysis.study),
        analysis.summary,
        analysis.scores,
        analysis.significance,
        [f"{heading}: {line}" for heading, lines in report.verdicts for line in lines],
        report.audit,
        trained,
        plan,
        analysis.study,
    )


def notes_on(plan: Plan) -> list[str]:
    """Return the notes on how the data was read and split, what is doubtful, and what in the config has no effect."""
    notes = dict.fromkeys(
        (experiment.family[0], note)
        for experiment in plan.experiments
        for note in (*experiment.notes, *experiment.doubts)
    )
    return [*(f"{dataset}: {Words().note(note)}" for dataset, note in notes), *plan.warnings]


def check_folder(plan: Plan, folder: Path, say: Say) -> Outputs:
    """Return the `Outputs` through which the study writes into its folder.

    Refuse a folder that holds another config's results, or a file of the user's with a name that the study may write.
    """
    Store(folder).check_owner(plan.config_path)
    names = report_names({experiment.dataset: 0 for experiment in plan.experiments}, plan.presentation.figures.format)
    return Outputs(folder, say, [*names, *handover.model_names(plan).values()])


def run_plan(
    plan: Plan,
    folder: Path,
    backend: Backend,
    jobs: int | None,
    figures: bool,
    say: Say,
    advance: Advance,
) -> tuple[Report, int, bool]:
    """Train the plan's missing runs, and write the models and the report into `folder`.

    Return the report, the number of runs that were trained, and whether the report was written. It is not written if an
    algorithm failed in every run and the folder's earlier study has results that this one lacks.
    """
    check_folder(plan, folder, say)
    store, index = Store(folder), plan.index(folder)
    with store.locked():
        outputs = check_folder(plan, folder, say)  # again, as another process may have written until now
        # The last good study stands until this one is finished.
        if not (good := _good_experiments(store, _stored_index(store))):
            files.write(store.index_path, index.model_dump_json())

        def advance_and_prepare(done: int, total: int) -> None:
            """Report the progress, and import one of the report's slow modules while workers train."""
            if done and jobs != 1:  # while the workers train, this process has time to spare
                _load_a_part_of_the_report(figures)
            advance(done, total)

        trained = execute(plan, store, backend, say, advance_and_prepare)
        from nnbench.analysis.analyse import analyse
        from nnbench.report.report import Report
        from nnbench.report.write import write_report

        now_good = _good_experiments(store, index)
        if len(now_good) < len(index.experiments) and good - now_good:
            say(f"an algorithm failed in every run, so {folder} keeps the last good study, its report and its models")
            return Report(analyse(load_study(store, index))), trained, False
        handed = handover.hand_over(plan, load_study(store, index), store, backend, say)
        index = index.model_copy(update={"best": handed.best, "proposed": handed.proposed})
        files.write(store.index_path, index.model_dump_json())
        report = Report(analyse(load_study(store, index).with_held_out(handed.held_out)))
        for name, model in handed.models.items():
            outputs.write(name, model.to_json())
        write_report(report, outputs, figures=figures, jobs=jobs, say=say)
        outputs.finish(reassurance=" All runs are stored, and will not be trained again.")
    return report, trained, True


def _load_a_part_of_the_report(figures: bool) -> None:
    """Import one more of the report's slow modules. Only one, so that no worker waits long for its next job."""
    parts = ["pandas", "scipy.special", "nnbench.report.report", "docx", "nnbench.report.write"]
    parts += ["matplotlib", "nnbench.report.figures.drawing"] if figures else []
    if waiting := [part for part in parts if part not in sys.modules]:
        import_module(waiting[0])


def train_only(plan: Plan, folder: Path, backend: Backend, say: Say, advance: Advance) -> Study:
    """Train and store the plan's missing runs, and return the study. No report or model is written."""
    store, index = Store(folder), plan.index(folder)
    with store.locked():
        files.write(store.index_path, index.model_dump_json())
        execute(plan, store, backend, say, advance)
    return load_study(store, index)


def store_runs(plan: Plan, store: Store, backend: Backend, say: Say, advance: Advance) -> None:
    """Add the plan's runs to a study's folder, and leave its index, report and models as they are."""
    with store.locked():
        execute(plan, store, backend, say, advance)
        for problem in load_study(store, plan.index(store.folder)).tables:
            handover.keep_shown_predictions(plan, problem)


def _stored_index(store: Store) -> Index | None:
    """Return the folder's index, or None if it is missing or damaged."""
    with suppress(DamagedError):
        return store.index()
    return None


def _good_experiments(store: Store, index: Index | None) -> set[tuple[str, str]]:
    """Return the (data set, algorithm) pairs that have at least one successful run."""
    experiments = index.experiments if index else []
    return {
        (experiment.dataset, experiment.algorithm)
        for experiment in experiments
        if any(map(store.succeeded, experiment.runs.values()))
    }
