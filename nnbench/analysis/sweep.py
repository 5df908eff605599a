"""These functions describe the settings that a sweep has tried, with the error by which one was chosen."""

import pandas as pd

from nnbench.analysis.standing import compared_score
from nnbench.data.scores import Score
from nnbench.study import choice
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study


def mean_criteria(problem: ProblemResults) -> dict[MethodRuns, float]:
    """Return the mean criterion of each setting, and of each method that was not varied."""
    varied = [entry for settings in problem.families.values() for entry in settings]
    groups = [*problem.families.values(), *([entry] for entry in problem.tried if entry not in varied)]
    return {
        entry: float(mean)
        for group in groups
        for entry, mean in zip(group, choice.mean_scores(group, problem.criterion), strict=True)
    }


def shown_criterion(problem: ProblemResults) -> Score:
    """Return the criterion as a report names it. A function's loss is its error or its value, and no network's."""
    return compared_score(problem) if problem.spec.task == "function" else problem.criterion


def has_failed_settings(problem: ProblemResults) -> bool:
    """Return whether some runs of a swept setting have no result, and so count as the worst in its mean."""
    return any(len(entry.scored) < len(entry.runs) for settings in problem.families.values() for entry in settings)


def varied_keys(problem: ProblemResults, study: Study) -> list[str]:
    """Return the swept keys in which the settings on this problem differ."""
    points = [entry.experiment.point for settings in problem.families.values() for entry in settings]
    return [key for key in study.sweep if len({point[key] for point in points if key in point}) > 1]


def foreign_keys(study: Study) -> frozenset[str]:
    """Return the swept keys that set an option of a user's or a library's optimizer. `population` is nnbench's own."""
    return frozenset(
        key
        for _, entry in study.tried()
        for stage in entry.spec.every_stage
        for key in entry.experiment.point
        if not stage.built_in and key.rpartition(".")[2] in stage.options.keys() - {"population"}
    )


def setting_of(problem: ProblemResults, entry: MethodRuns) -> dict[str, str]:
    """Return the swept values in which one setting differs from others of its method."""
    points = [setting.experiment.point for setting in problem.families[entry.experiment.family[1]]]
    return {
        key: value for key, value in entry.experiment.point.items() if any(point.get(key) != value for point in points)
    }


def sweep_frame(study: Study) -> pd.DataFrame:
    """Return a row for each setting on each problem, or no rows if the study has no sweep."""
    if not study.sweep:
        return pd.DataFrame([])
    rows = []
    for problem in study.problems:
        means, chosen = mean_criteria(problem), set(problem.chosen_with_result.values())
        for entry in problem.tried:
            values = pd.Series(entry.values(problem.reported.key))
            rows.append(
                {"dataset": problem.label, "algorithm": entry.label}
                | {key: entry.experiment.point.get(key, "") for key in study.sweep}
                | {"criterion": problem.criterion.key, "criterion_mean": means[entry]}
                | {"chosen": entry in chosen, "score": problem.reported.key}
                | {"mean": values.mean(), "median": values.median()}
            )
    return pd.DataFrame(rows)
