"""The choices that are made among finished runs. Every table, sentence, figure and model takes them from here."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.scores import Score
from nnbench.study.entry import Entry


def seeds_by_typicality(entries: Sequence[Entry], score: Score) -> list[int]:
    """The seeds for a figure of single runs, the fittest first: that on which the methods lie nearest their medians.

    A run's distance from its method's median is counted in ranks, so that one method's wide scatter cannot rule. A
    seed on which more methods finished always comes first. Under a rolling origin, only the latest fold takes part.
    """
    runs = [run for entry in entries for run in entry.ok]
    if runs and entries[0].spec.problem.by_time:
        most = max(run.rows["train"] for run in runs)
        runs = [run for run in runs if run.rows["train"] == most]
    seeds = sorted({run.seed for run in runs})
    values = _by_seed(entries, score, seeds)
    known = ~np.isnan(values)
    distances = np.zeros(len(seeds))
    for own, has_score in zip(values, known, strict=True):
        rising = np.sort(own[has_score])
        below, above = rising.searchsorted(own[has_score]), len(rising) - rising.searchsorted(own[has_score], "right")
        distances[has_score] += ((below - above) / len(rising)) ** 2
    return [seeds[k] for k in np.lexsort((distances, -known.sum(axis=0)))]


def _by_seed(entries: Sequence[Entry], score: Score, seeds: Sequence[int]) -> Floats:
    """(entries, seeds), with NaN where a run has no score."""
    known = [entry.by_seed(score.key) for entry in entries]
    return np.array([[own.get(seed, np.nan) for seed in seeds] for own in known]).reshape(len(entries), len(seeds))
