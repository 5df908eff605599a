"""A `published:` block: a paper's figures for the config's algorithms."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from nnbench.config.spec import Claim, Experiment
from nnbench.data.scores import SCORES
from nnbench.errors import UserError, suggest
from nnbench.options import Options


class PublishedFigures(Options):
    best: float | None = Field(None, description="of the runs' scores")
    worst: float | None = Field(None, description="of the runs' scores")
    mean: float | None = Field(None, description="of the runs' scores")
    median: float | None = Field(None, description="of the runs' scores")
    variance: float | None = Field(None, ge=0, description="of the runs' scores")
    sd: float | None = Field(None, ge=0, description="their standard deviation")
    run: float | None = Field(None, description="the score of the one run that the paper shows")
    steps: float | None = Field(None, gt=0, description="iterations to the target; against our median")
    r: float | None = Field(None, ge=-1, le=1, description="correlation on the training rows; against our median")


def with_claims(block: dict[str, Any], experiments: list[Experiment], score: str | None) -> list[Experiment]:
    """With several data sets, they are the block's first level."""
    by_dataset: dict[str, dict[str, Experiment]] = {}
    for experiment in experiments:
        by_dataset.setdefault(experiment.dataset, {})[experiment.algorithm] = experiment
    nested = {key: value for key, value in block.items() if key != "source"}
    if len(by_dataset) == 1 and not nested.keys() <= by_dataset.keys():
        nested = {experiments[0].dataset: nested}
    claims = {}
    for dataset, algorithms in nested.items():
        if dataset not in by_dataset or not isinstance(algorithms, dict):
            raise UserError(
                f"published: '{dataset}' must be a data set with its algorithms. {suggest(dataset, by_dataset)}"
            )
        for label, given in algorithms.items():
            if label not in by_dataset[dataset]:
                raise UserError(f"published: no algorithm is called '{label}'. {suggest(label, by_dataset[dataset])}")
            claims[dataset, label] = tuple(_claims(given, f"published.{label}"))
            for claim in claims[dataset, label]:
                _check(claim, by_dataset[dataset][label], score)
    return [
        experiment.model_copy(update={"published": claims.get((experiment.dataset, experiment.algorithm), ())})
        for experiment in experiments
    ]


def _claims(given: Any, place: str, score: str | None = None) -> Iterator[Claim]:
    """Figures stand directly for the study's score, or under the name of another; a bare number there is one run's."""
    others = {key: given[key] for key in given if key in SCORES} if isinstance(given, dict) and not score else {}
    own = {key: value for key, value in given.items() if key not in others} if others else given
    PublishedFigures.parse(own, place)
    for figure, value in own.items():
        if value is not None:
            of, statistic = ("train_r", "median") if figure == "r" else (score, figure)
            yield Claim(score=of, figure=statistic, text=str(value).strip())
    for key, figures in others.items():
        yield from _claims(figures if isinstance(figures, dict) else {"run": figures}, f"{place}.{key}", key)


def _check(claim: Claim, experiment: Experiment, chosen: str | None) -> None:
    place, spec = f"published.{experiment.algorithm}", experiment.spec
    if claim.figure == "steps":
        if not (spec.budget and spec.budget.target):
            raise UserError(f"{place}.steps needs a target. Add one to `budget`.")
        return
    score = SCORES[claim.score] if claim.score else spec.problem.judged_by(chosen)
    if score.measure.task not in (None, spec.problem.task):
        raise UserError(f"{place}: {score.key} is not a score of {spec.problem.task}. Remove it.")
    if score.part == "test" and not spec.problem.has_test_rows:
        raise UserError(f"{place}: there are no test rows to give {score.key}. Remove it.")
    if score.measure.fraction and float(claim.text) > 1:
        raise UserError(f"{place}.{claim.figure} is {claim.text}, but this score is a fraction. Write 0.95 for 95%.")
