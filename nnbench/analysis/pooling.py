"""Pooled scores take the test rows of all runs together. They serve where one run's test rows are too few."""

from functools import lru_cache

import numpy as np

from nnbench.arrays import Indices
from nnbench.data import scores
from nnbench.data.scores import Score
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.records import RecordSummary
from nnbench.study.results import ProblemResults


def is_pooled(problem: ProblemResults, score: Score) -> bool:
    """Return whether the report gives this score once for all runs, and not as a mean over them."""
    if not isinstance(problem.spec, TableSpec) or score.part != "test":
        return False
    return score.measure in (scores.POOLED_RMSE, *problem.spec.pooled_measures)


def pooled_scores(problem: ProblemResults, entry: MethodRuns) -> dict[str, float]:
    """Return an algorithm's pooled scores by their keys."""
    if not isinstance(problem.spec, TableSpec):
        return {}
    if problem.spec.task == "regression":
        return _pooled_regression_scores(problem, entry, entry.scored, [run.scores for run in entry.scored])
    tested = _test_rows(entry) if problem.spec.pooled_measures else []
    if not tested or any(predictions.probabilities is None for predictions, _ in tested):
        return {}
    true = np.concatenate([predictions.true[rows, 0] for predictions, rows in tested]).astype(int)
    decided = np.concatenate([predictions.predicted[rows, 0] for predictions, rows in tested]).astype(int)
    probabilities = np.vstack([np.asarray(predictions.probabilities)[rows] for predictions, rows in tested])
    tallies = scores.class_tallies(true, decided, probabilities, list(problem.spec.data.classes))
    return {key: value for tally in tallies for key, value in tally.scores("test").items()}


def pooled_baseline(problem: ProblemResults, name: str) -> dict[str, float]:
    """Return the pooled scores of the constant or the linear predictor. Their decisions on classes are not stored."""
    if problem.spec.task != "regression":
        return {}
    fullest = max(problem.entries, key=lambda entry: len(entry.scored))
    runs = [run for run in problem.splits if fullest.run_of(run.seed)]
    return _pooled_regression_scores(problem, fullest, runs, [run.baselines.get(name, {}) for run in runs])


def _pooled_regression_scores(
    problem: ProblemResults[TableSpec], entry: MethodRuns, runs: list[RecordSummary], of_runs: list[dict[str, float]]
) -> dict[str, float]:
    """Return the pooled RMSE and R², from each run's RMSE. The runs have the test rows of `entry`."""
    targets, pooled = problem.spec.data.targets, {}
    variances = _variances(problem, _first_with_seeds_of(problem, entry)) if problem.spec.pooled_measures else {}
    for target in [None, *targets] if len(targets) > 1 else [None]:
        key = Score("test", scores.RMSE, target).key
        if not runs or any(key not in run_scores for run_scores in of_runs):
            continue
        mse = np.average([run_scores[key] ** 2 for run_scores in of_runs], weights=[run.rows["test"] for run in runs])
        pooled[Score("test", scores.POOLED_RMSE, target).key] = float(np.sqrt(mse))
        if variance := variances.get(target if len(targets) > 1 else targets[0]):
            pooled[Score("test", scores.R2, target).key] = float(1 - mse / variance)
    each_r2 = [pooled.get(Score("test", scores.R2, target).key) for target in targets]
    if None not in each_r2:
        pooled[Score("test", scores.R2).key] = float(np.mean(np.array(each_r2)))
    return pooled


def _first_with_seeds_of(problem: ProblemResults, entry: MethodRuns) -> MethodRuns:
    """Return the first method that has just this entry's seeds, so that their test rows are read only once."""
    seeds = [run.seed for run in entry.scored]
    return next((other for other in problem.entries if [run.seed for run in other.scored] == seeds), entry)


def _variances(problem: ProblemResults[TableSpec], entry: MethodRuns) -> dict[str | None, float]:
    """Return each target's variance over the test rows of all the entry's seeds."""
    tested = _test_rows(entry)
    if not tested or tested[0][0].targets is not None:
        return {}
    true = np.vstack([predictions.true[rows] for predictions, rows in tested])
    return dict(zip(problem.spec.data.targets, true.var(axis=0).tolist(), strict=True))


@lru_cache(maxsize=1)  # every method of a problem asks for the same variances
def _test_rows(entry: MethodRuns) -> list[tuple[Predictions, Indices]]:
    """Return each run's predictions with the places of its test rows, or nothing unless all runs have stored them."""
    stored = [each for run in entry.scored if (each := entry.predictions(run))]
    return [(each, each.of_part("test")) for each in stored] if len(stored) == len(entry.scored) else []
