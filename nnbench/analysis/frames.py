"""These functions build the descriptive tables: runs, curves, the summary, and scores beside the simple predictors."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nnbench.analysis.pooling import is_pooled, pooled_baseline, pooled_scores
from nnbench.arrays import Floats
from nnbench.data import scores as measures
from nnbench.data.scores import Measure, Part, Score
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.records import BestModel
from nnbench.study.results import ProblemResults, Study

STATISTICS = ("best", "worst", "mean", "variance", "median")
PREDICTORS = {"constant": "constant predictor", "linear": "linear predictor"}
OF_CLASSES = (measures.PRECISION, measures.RECALL, measures.F1)
SHOWN_PARTS: tuple[Part, ...] = ("train", "test")

_FIRST_SCORES = {
    "function": ("value",),
    "regression": ("train_rmse", "test_rmse", "test_mae", "test_r2", "test_mape"),
    "classification": ("train_accuracy", "test_accuracy", "test_f1"),
}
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
    "restarts",
    "seconds",
]


def runs_frame(study: Study) -> pd.DataFrame:
    """Return a row for each run, with its status, its cost and its scores."""
    rows = []
    for problem, entry in study.tried():
        for run in entry.runs:
            row = {"dataset": problem.label, "algorithm": entry.label, "seed": run.seed, "status": run.status}
            result: dict[str, Any] = {}
            if run.status == "ok":
                result = {"hidden": sum(run.layers) if run.layers else None, "seconds": round(run.seconds, 6)}
                result |= (
                    {"iterations": run.iterations, "evaluations": run.evaluations, "restarts": run.restarts}
                    if entry.stages
                    else {}
                )
                result |= {"violation": broken} if (broken := run.scores.get("violation")) else run.scores
            rows.append({**row, "stop": run.stop, **result, "error": run.error, "run": run.key})
    frame = pd.DataFrame(rows)
    tasks = {problem.spec.task for problem in study.problems}
    first = _RUN_COLUMNS + [score for task, scores in _FIRST_SCORES.items() if task in tasks for score in scores]
    last = ["error", "run"]
    frame = frame.reindex(columns=first + [name for name in frame if name not in first + last] + last)
    return frame.astype(dict.fromkeys(("hidden", "iterations", "evaluations", "restarts"), "Int64"))


def curves_frame(study: Study) -> pd.DataFrame:
    """Return a row for each point of each successful run's learning curve."""
    runs = [(problem.label, entry.label, run) for problem, entry in study.tried() for run in entry.ok]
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
    """Return the NumPy function that computes the named statistic.

    `sign` is −1 where a higher score is better. The variance is the sample's, as MATLAB's `var`.
    """
    best, worst = (np.min, np.max)[::sign]
    spreads = {"variance": partial(np.var, ddof=1), "sd": partial(np.std, ddof=1)}
    functions: dict[str, Any] = {"best": best, "worst": worst, "mean": np.mean, "median": np.median, **spreads}
    return functions[name]


def described(values: Floats, name: str, sign: int = 1) -> float:
    """Return the named statistic of the values, or NaN where there are too few values for it."""
    spread = name in ("variance", "sd")
    if len(values) <= spread:
        return np.nan
    return 0.0 if spread and not np.ptp(values) else float(statistic(name, sign)(values))  # else the mean's rounding


def published(problem: ProblemResults, entry: MethodRuns) -> dict[str, dict[str, str]]:
    """Return the published figures for the score that the summary shows, by their paper and then by their statistic."""
    by_paper: dict[str, dict[str, str]] = {}
    for figure in (each for each in entry.experiment.published if each.score in (None, problem.reported.key)):
        by_paper.setdefault(figure.paper, {})[figure.figure] = figure.text
    return by_paper


def shows_means(problem: ProblemResults) -> bool:
    """Return whether the main table has the means of several scores, and not the statistics of one as in a paper."""
    return problem.score.part == "test"


def summary_frame(study: Study) -> pd.DataFrame:
    """Return a row for each algorithm on each problem, with the statistics of its score and its median cost."""
    rows = []
    for problem in study.problems:
        for entry in problem.entries:
            score, searched = problem.reported, entry.ok if entry.stages else []
            values = entry.values(score.key)
            row: dict[str, Any] = {"dataset": problem.label, "algorithm": entry.label, "score": score.key}
            row |= {"runs": len(entry.runs), "failed": entry.failed}
            row |= {name: described(values, name, score.sign) for name in STATISTICS}
            row["hidden"] = median([sum(run.layers) for run in searched if run.layers])
            row["iterations"] = median([run.iterations for run in searched])
            row["evaluations"] = median([run.evaluations for run in searched])
            row["restarts"] = median([run.restarts for run in searched if run.restarts is not None])
            row["sd"] = described(values, "sd")
            row |= {"feasible": len(entry.scored)} if score == measures.FUNCTION_VALUE else {}
            if len(papers := list(published(problem, entry).values())) == 1:  # claims.csv tells several apart
                row |= {f"published_{name}": float(text) for name, text in papers[0].items()}
            correlations = [float(claim.text) for claim in entry.experiment.published if claim.score == "train_r"]
            rows.append(row | ({"published_r": correlations[0]} if len(correlations) == 1 else {}))
    return pd.DataFrame(rows)


def shown_measures(problem: ProblemResults[TableSpec]) -> list[Measure]:
    """Return the measures that tables show: the problem's usual ones, and the one that judges unless it is the loss."""
    judge = problem.score.measure
    return list(dict.fromkeys([*problem.spec.measures, *([] if judge == measures.LOSS else [judge])]))


def _scores_of(problem: ProblemResults) -> list[Score]:
    """Return the scores that scores.csv lists for a problem."""
    if not isinstance(problem.spec, TableSpec):
        return [measures.FUNCTION_VALUE, measures.TRAINING_LOSS]
    data = problem.spec.data
    targets = [None, *data.targets] if len(data.targets) > 1 and not data.classes else [None]
    listed = [Score(part, m, of) for of, part, m in product(targets, SHOWN_PARTS, shown_measures(problem))]
    listed += [Score("test", m, of) for of, m in product(data.classes, OF_CLASSES)]
    return [s for s in listed if not (problem.spec.single_test_rows and (s.part, s.measure) == ("test", measures.RMSE))]


class _Scores(NamedTuple):
    """The scores of one algorithm or simple predictor, run by run and pooled."""

    label: str
    is_predictor: bool
    of_runs: list[dict[str, float]]
    pooled: dict[str, float]


def scores_frame(study: Study) -> pd.DataFrame:
    """Return a row for each score of each algorithm and predictor. A score that some run lacks has no mean."""
    rows = []
    for problem in study.problems:
        splits = problem.splits
        sources = [
            _Scores(e.label, False, [run.scores for run in e.scored], pooled_scores(problem, e))
            for e in problem.entries
        ]
        sources += [
            _Scores(title, True, [run.baselines.get(name, {}) for run in splits], pooled_baseline(problem, name))
            for name, title in PREDICTORS.items()
        ]
        for score, source in product(_scores_of(problem), sources):
            if is_pooled(problem, score):
                values = np.array([source.pooled[score.key]] if score.key in source.pooled else [])
            else:
                values = np.array([each[score.key] for each in source.of_runs if score.key in each])
                # A rare class is missing from some seeds' test rows, which says nothing about the algorithm.
                if len(values) < len(source.of_runs) and not (score.measure in OF_CLASSES and score.of is not None):
                    continue
            if len(values):
                figures = (described(values, name) for name in ("mean", "sd", "median"))
                rows.append((problem.label, source.label, source.is_predictor, score.key, *figures))
    return pd.DataFrame(rows, columns=["dataset", "algorithm", "predictor", "score", "mean", "sd", "median"])


def models_frame(study: Study) -> pd.DataFrame:
    """Return the scores of each committee on rows that it was not trained on."""
    rows = [
        (problem.label, model.file, model.algorithm, model.members_in_file, model.rows, score, value, model.held_out_as)
        for problem in study.tables
        for model in problem.models
        for score, value in _figures_of(model).items()
        if value is not None
    ]
    columns = ["dataset", "model", "algorithm", "members", "rows", "score", "value", "held_out"]
    return pd.DataFrame(rows, columns=columns)


def _figures_of(model: BestModel) -> dict[str, float | None]:
    """Return a model's figures by their names in models.csv: scores, expected, choice, trust and smoothing."""
    expected = {key.replace("test_", "expected_", 1): value for key, value in model.expected.items()}
    measure = str(model.chosen_on).removeprefix("test_")
    compared = {f"choice_{measure}[{label}]": value for label, value in model.errors.items()}
    return {**model.scores, **expected, **compared, "trust": model.trust, "smoothing": model.smoothing}


def columns_frame(study: Study) -> pd.DataFrame:
    """Return a row that describes each column of each data set."""
    rows = [
        {"dataset": problem.label} | column.model_dump(exclude={"labels"})
        for problem in study.tables
        for column in problem.columns
    ]
    return pd.DataFrame(rows)


def importance_frame(study: Study) -> pd.DataFrame:
    """Return a row for the importance of each input to each model."""
    rows = [
        (problem.label, model.file, each.name, model.influence_score, each.importance, each.spread)
        for problem in study.tables
        for model in problem.models
        for each in model.influences
    ]
    return pd.DataFrame(rows, columns=["dataset", "model", "input", "score", "importance", "sd"])


def median(values: Floats | list[Any]) -> float:
    """Return the median, or NaN if there are no values."""
    return float(np.median(values)) if len(values) else np.nan
