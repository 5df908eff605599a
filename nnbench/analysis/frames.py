"""The descriptive tables: runs, curves, the summary, and all scores beside the simple predictors."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from nnbench.analysis.stored import Problem, Study
from nnbench.arrays import Floats
from nnbench.study.records import Outcome

STATISTICS = ("best", "worst", "mean", "variance", "median")
SHOWN_SCORES = {
    "regression": ("train_rmse", "test_rmse", "test_mae", "test_r2", "test_mape"),
    "classification": ("train_accuracy", "test_accuracy", "test_f1"),
}
POOLED = "test_pooled_rmse"
PREDICTORS = {"constant": "constant predictor", "linear": "linear predictor"}

_RUN_COLUMNS = [
    "dataset",
    "algorithm",
    "seed",
    "status",
    "stop",
    "loss",
    "hidden",
    "iterations",
    "evaluations",
    "seconds",
]


def runs_frame(study: Study) -> pd.DataFrame:
    rows = []
    for problem, entry in study.entries():
        for run in entry.runs:
            row = {"dataset": problem.label, "algorithm": entry.label, "seed": run.seed, "status": run.status}
            cost = {
                "iterations": run.iterations,
                "evaluations": run.evaluations,
                "seconds": round(run.seconds, 6),
            }
            result = {"hidden": sum(run.layers), **cost, **run.scores} if run.status == "ok" else {}
            rows.append({**row, "stop": run.stop, **result, "error": run.error, "run": run.key})
    frame = pd.DataFrame(rows)
    tasks = {problem.task for problem in study.problems}
    first = _RUN_COLUMNS + [score for task, scores in SHOWN_SCORES.items() if task in tasks for score in scores]
    last = ["error", "run"]
    frame = frame.reindex(columns=first + [name for name in frame if name not in first + last] + last)
    return frame.astype(dict.fromkeys(("hidden", "iterations", "evaluations"), "Int64"))


def curves_frame(study: Study) -> pd.DataFrame:
    runs = [(problem.label, entry.label, run) for problem, entry in study.entries() for run in entry.ok]
    owner = np.repeat(np.arange(len(runs)), [len(run.curve.loss) for _, _, run in runs])
    columns: dict[str, Any] = {
        "dataset": pd.Categorical([dataset for dataset, _, _ in runs])[owner],
        "algorithm": pd.Categorical([algorithm for _, algorithm, _ in runs])[owner],
        "seed": np.array([run.seed for _, _, run in runs], dtype=int)[owner],
    }
    for name in ("iteration", "evaluations", "loss"):
        columns[name] = np.concatenate([getattr(run.curve, name) for _, _, run in runs] or [[]])
    return pd.DataFrame(columns)


def statistic(name: str, sign: int) -> Callable[..., Any]:
    """`sign` is −1 where a higher score is better. The variance is the sample's, as MATLAB's `var`."""
    best, worst = (np.min, np.max)[::sign]
    functions: dict[str, Any] = {"best": best, "worst": worst, "mean": np.mean, "median": np.median}
    return functions.get(name) or (lambda values, axis=-1: np.var(values, axis=axis, ddof=1))


def summary_frame(study: Study) -> pd.DataFrame:
    rows = []
    for problem, entry in study.entries():
        values, sign = entry.values(problem.measure.name), problem.measure.sign
        row: dict[str, Any] = {
            "dataset": problem.label,
            "algorithm": entry.label,
            "score": problem.measure.name,
        }
        row |= {"runs": len(entry.runs), "failed": entry.failed}
        row |= {
            name: statistic(name, sign)(values) if len(values) > (name == "variance") else np.nan for name in STATISTICS
        }
        row["hidden"] = median([sum(run.layers) for run in entry.ok])
        row["iterations"] = median([run.iterations for run in entry.ok])
        row["evaluations"] = median([run.evaluations for run in entry.ok])
        rows.append(row | {f"published_{name}": float(text) for name, text in entry.published.items()})
    return pd.DataFrame(rows)


def scores_frame(study: Study) -> pd.DataFrame:
    """A row for each score of each algorithm and predictor. A score that some run lacks has no mean."""
    rows = []
    for problem in study.problems:
        splits = [run for _, run in sorted({run.seed: run for entry in problem.entries for run in entry.ok}.items())]
        sources = [(entry.label, False, entry.ok, [run.scores for run in entry.ok]) for entry in problem.entries]
        sources += [
            (title, True, splits, [run.baselines.get(name, {}) for run in splits]) for name, title in PREDICTORS.items()
        ]
        for score, (label, predictor, runs, scores) in product(score_names(problem), sources):
            if len(values := _score_values(runs, scores, score)):
                spread = values.std(ddof=1) if len(values) > 1 else np.nan
                rows.append((problem.label, label, predictor, score, values.mean(), spread, np.median(values)))
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "predictor", "score", "mean", "sd", "median"])


def _score_values(runs: list[Outcome], scores: list[dict[str, float]], name: str) -> Floats:
    """One value a run, or one over all the folds' test rows. None if some run lacks the score."""
    own = name.replace(POOLED, "test_rmse", 1) if name.startswith(POOLED) else name
    values = np.array([each[own] for each in scores] if all(own in each for each in scores) else [])
    if own == name or not len(values):
        return values
    return np.sqrt([np.average(values**2, weights=[run.rows["test"] for run in runs])])


def shown_scores(problem: Problem) -> list[str]:
    scores = list(SHOWN_SCORES[problem.task])
    if problem.task == "regression" and problem.spec.split.folds:
        scores.insert(2, POOLED)
    return [score for score in scores if not (problem.single_test_rows and score == "test_rmse")]


def score_names(problem: Problem) -> list[str]:
    targets = problem.spec.data.targets
    suffixes = ["", *(f"[{name}]" for name in targets)] if len(targets) > 1 else [""]
    return [score + suffix for suffix in suffixes for score in shown_scores(problem)]


def median(values: Floats | list[Any]) -> float:
    return float(np.median(values)) if len(values) else np.nan
