"""Made-up problems that tell one story in a score that should be low, and in one that should be high."""

from dataclasses import replace

import numpy as np
import pytest

from nnbench.analysis.standing import standing_on
from nnbench.analysis.statistics.pairs import TO_TARGET, compare_pairs
from nnbench.analysis.verdict import verdict_on
from nnbench.config.schema import Judging
from nnbench.study.results import Study
from tests.analysis.made_up import made_up_problem

ERRORS = np.linspace(0.1, 0.2, 9)  # their mean and their median are 0.15

either_score = pytest.mark.parametrize("score", ["test_rmse", "test_accuracy"])
either_order = pytest.mark.parametrize("order", [1, -1])


def shown(error, score):
    """An error stands for itself as an RMSE, and for 1 − error as an accuracy."""
    return 1 - error if error is not None and score.endswith("accuracy") else error


def with_errors(errors, score="test_rmse", order=1, **options):
    scores = {label: [shown(each, score) for each in own] for label, own in list(errors.items())[::order]}
    return made_up_problem(scores, score, **options)


def judged_with(problem, **judging):
    return replace(problem, judging=Judging.parse({"score": problem.judging.score, **judging}))


def pairs_on(*problems):
    return compare_pairs(Study("made-up", list(problems)))


def verdict_of(problem):
    pairs = pairs_on(problem)
    return verdict_on(problem, standing_on(problem, [pair for pair in pairs if pair.score != TO_TARGET]), pairs)


def found(kind, problem):
    return [finding for finding in verdict_of(problem).findings if isinstance(finding, kind)]
