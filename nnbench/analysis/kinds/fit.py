"""This module finds networks that underfit, that overfit, or that do not beat the simplest predictors."""

from collections.abc import Iterator
from dataclasses import replace
from math import isclose

from nnbench.analysis.findings import Concern
from nnbench.analysis.frames import described, shows_means
from nnbench.analysis.standing import LINEAR_PREDICTOR, best_rows
from nnbench.data.scores import Part
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

OVERFITTING_RATIO, OVERFITTING_POINTS = 1.5, 0.05  # between the test and the training score
_CLEARLY_WORSE = 0.2  # as a share of a reference's error
_NEGLIGIBLE = 0.05  # of the constant predictor's error


def concerns(problem: ProblemResults, networks: list[MethodRuns]) -> Iterator[Concern]:
    """Yield the concerns about the networks' fit. They compare the means that the main table shows, if it has any."""
    if not shows_means(problem):
        return
    underfitting: list[MethodRuns] = []
    for reference in best_rows(_references(problem, "test"), 1)[:1]:
        underfitting = _underfitting(problem, networks, reference)
        yield from _concern("underfitting", problem, underfitting, reference)
    # Later rows may be harder than earlier ones, so under a split by time a gap shows no overfitting.
    if not problem.spec.by_time:
        kind = "overfitting_in_points" if problem.reported.measure.higher_is_better else "overfitting"
        yield from _concern(kind, problem, [e for e in networks if e not in underfitting and _overfits(problem, e)])
    yield from _concern("no_gain", problem, [entry for entry in networks if _gains_nothing(problem, entry, "linear")])
    if all(_gains_nothing(problem, entry, "constant") for entry in problem.entries if entry.ok):
        yield Concern("nothing_learnt", score=problem.reported)


def _underfitting(problem: ProblemResults, networks: list[MethodRuns], reference: str) -> list[MethodRuns]:
    """Return the networks that are clearly worse on both parts than the reference is on its worse part.

    What a reference reaches on both parts is neither noise nor the luck of easy test rows.
    """
    reached = max(_references(problem, "test")[reference], _references(problem, "train")[reference])
    margin = OVERFITTING_POINTS if problem.reported.measure.higher_is_better else _CLEARLY_WORSE * reached
    alike = [entry for entry in networks if _weigh_alike(problem, entry, reference)]
    return [e for e in alike if min(_mean(problem, e, "train"), _mean(problem, e, "test")) > reached + margin]


def _overfits(problem: ProblemResults, entry: MethodRuns) -> bool:
    """Return whether the test score is much worse than the training score, beyond what the split alone causes.

    The constant predictor cannot overfit, so its gap is that of the split.
    """
    training, constant = _mean(problem, entry, "train"), _baseline(problem, "constant", "test")
    gap = _mean(problem, entry, "test") - training - max(0, constant - _baseline(problem, "constant", "train"))
    if problem.reported.measure.higher_is_better:
        return gap > OVERFITTING_POINTS
    return gap > max((OVERFITTING_RATIO - 1) * training, _NEGLIGIBLE * constant)


def _gains_nothing(problem: ProblemResults, entry: MethodRuns, baseline: str) -> bool:
    """Return whether the named predictor, with the same class weights and on the entry's own seeds, does as well."""
    own, other = _mean(problem, entry, "test"), _baseline(problem, baseline, "test", entry)
    return _weigh_alike(problem, entry, LINEAR_PREDICTOR) and (own > other or isclose(own, other))


def _weigh_alike(problem: ProblemResults, entry: MethodRuns, reference: str) -> bool:
    """Return whether both weigh the classes alike. Otherwise their scores differ by the weights, and not by the fit."""
    if reference == LINEAR_PREDICTOR:
        return problem.settings_of(entry)[0] in problem.like_baselines
    both = (each for each in problem.entries if each.label in (entry.label, reference))
    return len({frozenset(setting.weighting for setting in problem.settings_of(each)) for each in both}) == 1


def _mean(problem: ProblemResults, entry: MethodRuns, part: Part) -> float:
    """Return the entry's mean score on this part of the rows, signed so that lower is better."""
    score = replace(problem.reported, part=part)
    return score.sign * described(entry.values(score.key), "mean")


def _baseline(problem: ProblemResults, name: str, part: Part, entry: MethodRuns | None = None) -> float:
    """Return the same for the constant or the linear predictor, over all seeds or those of the entry."""
    score = replace(problem.reported, part=part)
    return score.sign * described(problem.baseline(name, score.key, entry), "mean")


def _references(problem: ProblemResults, part: Part) -> dict[str, float]:
    """Return the same for each reference model by label. The linear predictor always counts among them."""
    listed = {entry.label: _mean(problem, entry, part) for entry in problem.entries if entry.ok and entry.reference}
    has_linear = any(entry.reference == "linear" for entry in problem.entries)
    return listed if has_linear else {LINEAR_PREDICTOR: _baseline(problem, "linear", part)} | listed


def _concern(kind: str, problem: ProblemResults, entries: list[MethodRuns], *names: str) -> Iterator[Concern]:
    """Yield one concern about these algorithms, unless there are none."""
    if entries:
        yield Concern(kind, {entry.label: 0.0 for entry in entries}, names, score=problem.reported)
