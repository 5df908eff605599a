"""This module chooses among the finished runs and settings of a method, and the seed that figures show."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.scores import Score
from nnbench.study.entry import MethodRuns
from nnbench.study.records import RecordSummary


def best(candidates: Sequence[MethodRuns], criterion: Score) -> MethodRuns:
    """Return the candidate with the least mean error. A candidate that failed in most runs comes last."""
    return candidates[_least(_errors(candidates, criterion))]


def best_for_each_seed(candidates: Sequence[MethodRuns], criterion: Score, judge: Score) -> dict[int, MethodRuns]:
    """Choose a candidate for each seed without seeing the score that judges that seed, so that the score stays honest.

    A seed chooses on its own validation rows, since those of the other seeds are its test rows. Where the criterion is
    the judging score itself, as on a function, it takes what did best on the other seeds.
    """
    seeds = _seeds(candidates)
    errors, by_others = _errors(candidates, criterion), criterion == judge and len(seeds) > 1
    return {
        seed: candidates[_least(np.delete(errors, k, axis=1) if by_others else errors[:, [k]])]
        for k, seed in enumerate(seeds)
    }


def best_run(entry: MethodRuns, criterion: Score) -> RecordSummary:
    """Return the entry's best run by the criterion. Under a rolling origin, only the latest fold takes part."""
    worst = criterion.sign * np.inf
    return min(_of_latest_fold([entry]), key=lambda run: criterion.sign * run.scores.get(criterion.key, worst))


def mean_scores(candidates: Sequence[MethodRuns], criterion: Score) -> Floats:
    """Return each candidate's mean score over the seeds, as `best` compares them. A failed run counts as the worst."""
    return criterion.sign * _means(_errors(candidates, criterion))


def seeds_by_typicality(entries: Sequence[MethodRuns], score: Score) -> list[int]:
    """Return the seeds for a figure of single runs, first the one on which the methods lie nearest their medians.

    A run's distance from its method's median is counted in ranks, so that one method's wide scatter cannot rule. A seed
    on which more methods finished always comes first. Under a rolling origin, only the latest fold takes part.
    """
    seeds = sorted({run.seed for run in _of_latest_fold(entries)})
    values = _by_seed(entries, score, seeds)
    known = ~np.isnan(values)
    distances = np.zeros(len(seeds))
    for scores, has_score in zip(values, known, strict=True):
        rising = np.sort(scores[has_score])
        below, above = (
            rising.searchsorted(scores[has_score]),
            len(rising) - rising.searchsorted(scores[has_score], "right"),
        )
        distances[has_score] += ((below - above) / len(rising)) ** 2
    return [seeds[k] for k in np.lexsort((distances, -known.sum(axis=0)))]


def _of_latest_fold(entries: Sequence[MethodRuns]) -> list[RecordSummary]:
    """Return the successful runs. Under a split by time, return only those that trained on the most rows."""
    runs = [run for entry in entries for run in entry.ok]
    if not (runs and entries[0].spec.problem.by_time):
        return runs
    most = max(run.rows["train"] for run in runs)
    return [run for run in runs if run.rows["train"] == most]


def _errors(candidates: Sequence[MethodRuns], criterion: Score) -> Floats:
    """Return the scores (candidates, seeds), signed so that lower is better, with NaN where a run has none."""
    return criterion.sign * _by_seed(candidates, criterion, _seeds(candidates))


def _least(errors: Floats) -> int:
    """Return the row of the errors (candidates, seeds) with the least mean. One that is mostly NaN comes last."""
    return int(np.lexsort((_means(errors), np.isnan(errors).mean(axis=1) > 0.5))[0])


def _means(errors: Floats) -> Floats:
    """Return each row's mean of the errors (candidates, seeds). NaN, a failed run, counts as the worst of them all."""
    known = errors[~np.isnan(errors)]
    return np.where(np.isnan(errors), known.max() if len(known) else np.inf, errors).mean(axis=1)


def _seeds(candidates: Sequence[MethodRuns]) -> list[int]:
    """Return every seed that any candidate ran under, in rising order."""
    return sorted({run.seed for entry in candidates for run in entry.runs})


def _by_seed(entries: Sequence[MethodRuns], score: Score, seeds: Sequence[int]) -> Floats:
    """Return the scores (entries, seeds), with NaN where a run has none."""
    known = [entry.by_seed(score.key) for entry in entries]
    return np.array([[scores.get(seed, np.nan) for seed in seeds] for scores in known]).reshape(
        len(entries), len(seeds)
    )
