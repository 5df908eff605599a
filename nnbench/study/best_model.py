"""This module chooses the best model by its held-out errors, and estimates how much that choice flatters them."""

from dataclasses import dataclass, field

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Measure, Score
from nnbench.problems.table.held_out import HeldOut, nmse_variances, row_losses, score_from
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults

_RESAMPLES, _MOST_BLOCKS = 400, 1_000
_STANDARD_ERRORS, _MOST_EXCESS = 2.0, 1.0  # a lead within both is luck; the second is a share of the mean loss


@dataclass(frozen=True)
class ModelChoice:
    """The method whose model is handed over. The other fields are empty if no held-out predictions chose it."""

    entry: MethodRuns
    chosen_on: str | None = None  # the key of a score
    errors: dict[str, float] = field(default_factory=dict)  # each method's value of that score
    expected: dict[str, float] = field(default_factory=dict)  # the judging score, allowing for the choice
    inflation: float = 1.0  # the factor by which the choice makes the errors look too small


def choose_model(
    problem: ProblemResults[TableSpec], data: Dataset, held_out: dict[MethodRuns, HeldOut], methods: list[MethodRuns]
) -> ModelChoice:
    """Choose the best of the `methods` by its held-out losses, and estimate its score on new rows.

    All entries in `held_out` predict the same rows, and could have been chosen in its place.
    """
    spec, rows = problem.spec, held_out[methods[0]].rows
    variances = nmse_variances(data, spec.split, rows)
    candidates = list(dict.fromkeys([*methods, *(entry for entry in held_out if problem.can_hand_over(entry))]))
    blocks = spec.split.blocks(data)[rows] if spec.split.group else np.arange(len(rows)) % _MOST_BLOCKS
    criterion, judge = (spec.by_rows(score).measure for score in (problem.criterion_of_models, problem.score))

    def losses(measure: Measure) -> Floats:
        """Return the held-out losses under this measure, of shape (candidates, rows)."""
        return np.array([row_losses(data, held_out[entry], measure, variances) for entry in candidates])

    favourites = [k for k, entry in enumerate(methods) if entry.regularises or entry.reference == "quadratic"]
    chosen = choose(losses(criterion)[: len(methods)], blocks, favourites)

    def to_expect(measure: Measure) -> float:
        """Return the chosen method's mean held-out loss, plus the optimism that comes from choosing it."""
        return losses(measure)[chosen].mean() + optimism(losses(criterion), losses(measure), blocks, favourites, chosen)

    has_chosen_on_test_rows = spec.split.moves_test_rows and len(candidates) > 1
    measured = losses(spec.common_measure)[chosen].mean()
    return ModelChoice(
        methods[chosen],
        chosen_on=Score("test", criterion).key,
        errors={
            entry.label: score_from(row_losses(data, predictions, criterion, variances).mean(), criterion)
            for entry, predictions in held_out.items()
            if entry in map(problem.chosen_setting, problem.entries)
        },
        expected={Score("test", judge).key: score_from(to_expect(judge), judge)} if has_chosen_on_test_rows else {},
        inflation=float(np.sqrt(to_expect(spec.common_measure) / measured)) if measured else 1.0,
    )


def choose(losses: Floats, blocks: Indices, favourites: list[int]) -> int:
    """Return the candidate with the least mean loss, from `losses` (candidates, rows).

    On few rows a lead is often luck, so the best of the `favourites` stays unless it is clearly behind. Rows that
    belong together share a number in `blocks`.
    """
    sums = _by_block(losses, blocks)
    return int(_choices(sums, np.ones((1, sums.shape[1])), favourites)[0])


def optimism(losses: Floats, judged: Floats, blocks: Indices, favourites: list[int], chosen: int) -> float:
    """Return by how much the mean of the chosen row of `judged` is too low, because `losses` chose it among others.

    The choice is repeated on resampled blocks, and scored on the blocks that were not drawn (Tsamardinos, Greasidou
    and Borboudakis 2018). A rival that fails wildly on one block would blow that up, although it says nothing of the
    chosen row. So the result is at most the luck that the best of so many can have: √(2 ln k) standard errors.
    """
    sums, judged_sums = _by_block(losses, blocks), _by_block(judged, blocks)
    rows = np.unique(blocks, return_counts=True)[1]
    drawn = np.random.default_rng(0).multinomial(len(rows), np.full(len(rows), 1 / len(rows)), _RESAMPLES)
    excess = (judged_sums[_choices(sums, drawn, favourites)] - judged_sums[chosen]) * (drawn == 0)
    deviations = judged_sums[chosen] - rows * judged[chosen].mean()
    standard_error = np.sqrt((deviations**2).sum() * len(rows) / max(len(rows) - 1, 1)) / rows.sum()
    most = np.sqrt(2 * np.log(len(losses))) * standard_error
    return float(np.clip(excess.sum() / max((rows * (drawn == 0)).sum(), 1), 0.0, most))


def _by_block(losses: Floats, blocks: Indices) -> Floats:
    """Sum the losses (candidates, rows) within each block, giving (candidates, blocks)."""
    numbers = np.unique(blocks, return_inverse=True)[1]
    return np.array([np.bincount(numbers, of_candidate) for of_candidate in losses])


def _choices(sums: Floats, weights: Floats | Indices, favourites: list[int]) -> Indices:
    """Return the index of the chosen candidate for each row of `weights` (resamples, blocks)."""
    totals = weights @ sums.T
    leaders = totals.argmin(axis=1)
    if not favourites:
        return leaders
    standards = np.array(favourites)[totals[:, favourites].argmin(axis=1)]
    gaps, count = sums[standards] - sums[leaders], sums.shape[1]
    excess = (weights * gaps).sum(axis=1)
    error = np.sqrt((weights * (gaps - excess[:, None] / count) ** 2).sum(axis=1) * count / max(count - 1, 1))
    is_luck = excess <= np.minimum(_STANDARD_ERRORS * error, _MOST_EXCESS * totals.min(axis=1))
    return np.where(is_luck, standards, leaders)
