"""Reads a `published:` block, which holds a paper's figures for the config's algorithms."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations
from typing import Any

from pydantic import Field

from nnbench.config.schema import divide
from nnbench.config.spec import Experiment, PublishedFigure
from nnbench.data.builtin import BUILT_IN
from nnbench.data.encoding import Preparing
from nnbench.data.scores import SCORES
from nnbench.errors import UserError, suggest
from nnbench.options import Options
from nnbench.problems.table.spec import TableSpec
from nnbench.search.budget import Budget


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


class PublishedSetUp(Options):
    source: str | None = Field(None, description="the paper")
    dataset: str | None = Field(None, description="the data set or function that the figures are of")
    budget: dict[str, Any] | None = Field(None, description="the budget that they were reached with")
    score: str | None = Field(None, description="the score that they are of; the study's own if empty")

    def describes(self, experiment: Experiment) -> bool:
        """Return whether the experiment has the paper's data set and budget, as far as those are given."""
        paper, ours = self.budget and Budget.parse(self.budget, "published.budget"), experiment.spec.budget
        has_data = self.dataset is None or (self.dataset == experiment.family[0] and not self._is_altered(experiment))
        return has_data and not (paper and ours and paper != ours)

    def _is_altered(self, experiment: Experiment) -> bool:
        """Return whether a built-in data set has other options than its defaults, or its loss another scale."""
        origin, problem = experiment.origin, experiment.spec.problem
        if origin.kind != "built-in" or not isinstance(problem, TableSpec):
            return False
        is_rescaled = self.score == "loss" and problem.preparing != Preparing.parse({})
        return is_rescaled or origin.options != BUILT_IN[origin.name].parse({}).model_dump()


def with_claims(
    block: dict[str, Any], experiments: list[Experiment], score: str | None, not_run: Sequence[str] = ()
) -> tuple[list[Experiment], list[str]]:
    """Give each experiment its published figures. Also return a note if the study does not have the paper's set-up.

    With several data sets, they are the block's first level. The figures of the algorithms `not_run` are passed over.
    """
    general, nested = divide(block, PublishedSetUp, "published")
    paper = PublishedSetUp.parse(general, "published")
    if paper.score not in (None, *SCORES):
        raise UserError(f"published.score: there is no score '{paper.score}'. {suggest(str(paper.score), SCORES)}")
    by_dataset: dict[str, dict[str, Experiment]] = {}
    for experiment in filter(paper.describes, experiments):
        by_dataset.setdefault(experiment.dataset, {})[experiment.algorithm] = experiment
    if not any(each.spec.stages for by_algorithm in by_dataset.values() for each in by_algorithm.values()) and (
        paper.dataset or paper.budget
    ):
        set_up = filter(None, [paper.dataset, str(Budget.parse(paper.budget)) if paper.budget else None])
        return experiments, [
            f"the published figures are left out, as they are those of {' and '.join(set_up)}, unchanged"
        ]
    if len(by_dataset) == 1 and not nested.keys() <= by_dataset.keys():
        nested = {next(iter(by_dataset)): nested}
    claims = {}
    for dataset, algorithms in nested.items():
        if dataset not in by_dataset or not isinstance(algorithms, dict):
            raise UserError(
                f"published: '{dataset}' must be a data set with its algorithms. {suggest(dataset, by_dataset)}"
            )
        for label, given in algorithms.items():
            if label in not_run:
                continue
            if label not in by_dataset[dataset]:
                raise UserError(f"published: no algorithm is called '{label}'. {suggest(label, by_dataset[dataset])}")
            claims[dataset, label] = tuple(_claims(given, f"published.{label}", paper.score))
            for claim in claims[dataset, label]:
                _check(claim, by_dataset[dataset][label], score)
            _check_direction(claims[dataset, label], by_dataset[dataset][label], score)
    return [
        experiment.model_copy(update={"published": claims.get((experiment.dataset, experiment.algorithm), ())})
        for experiment in experiments
    ], []


def _claims(given: Any, place: str, score: str | None = None) -> Iterator[PublishedFigure]:
    """Yield the figures of one algorithm's entry.

    Figures stand directly for `score`, where None is the study's own, or under the name of another score. A bare number
    under such a name is one run's.
    """
    others = {key: given[key] for key in given if key in SCORES} if isinstance(given, dict) else {}
    direct = {key: value for key, value in given.items() if key not in others} if others else given
    PublishedFigures.parse(direct, place)
    for figure, value in direct.items():
        if value is not None:
            of, statistic = ("train_r", "median") if figure == "r" else (score, figure)
            yield PublishedFigure(score=of, figure=statistic, text=str(value).strip())
    for key, figures in others.items():
        yield from _claims(figures if isinstance(figures, dict) else {"run": figures}, f"{place}.{key}", key)


def _check_direction(claims: Sequence[PublishedFigure], experiment: Experiment, chosen: str | None) -> None:
    """Refuse figures that are out of order, such as a best run worse than the mean: they must be of another score."""
    ranks = {"best": 0, "mean": 1, "median": 1, "worst": 2}
    for better, worse in permutations([claim for claim in claims if claim.figure in ranks], 2):
        score = SCORES[better.score] if better.score else experiment.spec.problem.judged_by(chosen)
        is_ordered = better.score == worse.score and ranks[better.figure] < ranks[worse.figure]
        # The digits of a mean may be rounded past those of the best run.
        rounding = max(10.0 ** int(Decimal(each.text).as_tuple().exponent) for each in (better, worse))
        if is_ordered and score.sign * (float(better.text) - float(worse.text)) > rounding:
            raise UserError(
                f"published.{experiment.algorithm}: as {score.key}, the {better.figure} of {better.text} would be "
                f"worse than the {worse.figure} of {worse.text}. Say what the figures are of with `published.score` "
                "and `published.dataset`, or remove them."
            )


def _check(claim: PublishedFigure, experiment: Experiment, chosen: str | None) -> None:
    """Refuse a figure that the experiment cannot give, or a fraction that is written in percent."""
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
