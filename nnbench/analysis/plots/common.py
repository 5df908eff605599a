"""What the numbers of several figures have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnbench.arrays import Floats, Indices
from nnbench.data.scores import LOSS, Score
from nnbench.problems.function.function import INFEASIBLE
from nnbench.problems.function.spec import FunctionSpec
from nnbench.problems.table.spec import learner
from nnbench.study.entry import Entry
from nnbench.study.results import Problem

MOST_LINES = 12  # in one panel, and also panels of one algorithm each

_HUGE = 1e300


@dataclass(frozen=True)
class Plot:
    kind: str
    dataset: str | None
    numbers: Any
    among: tuple[int, int] | None = None  # if only the best algorithms are shown: how many, and of how many


@dataclass(frozen=True)
class Quantity:
    """What an axis measures."""

    score: Score
    loss: str | None = None  # what a loss is: mse, cross-entropy, or for a function its error or its value

    @classmethod
    def of(cls, score: Score, entries: Iterable[Entry]) -> "Quantity":
        losses = {_loss(entry) for entry in entries}
        return cls(score, losses.pop() if score.measure == LOSS and len(losses) == 1 else None)


@dataclass(frozen=True)
class Spread:
    """The runs' quartiles at each x. NaN where one is not finite."""

    x: Floats
    low: Floats
    median: Floats
    high: Floats

    @classmethod
    def of(cls, x: ArrayLike, runs: Floats) -> "Spread":
        """From (runs, len(x))."""
        return cls(np.asarray(x, float), *_quartiles(runs))

    @classmethod
    def of_groups(cls, groups: dict[int, Any]) -> "Spread":
        """From the values at each x, which may differ in number."""
        x = sorted(groups)
        return cls(np.array(x, float), *np.array([_quartiles(groups[at]) for at in x]).T)


@dataclass(frozen=True)
class Box:
    """Tukey's: a whisker ends at the last value within 1.5 box lengths of the box."""

    values: Floats
    quartiles: Floats
    whiskers: tuple[float, float]

    @classmethod
    def of(cls, values: Floats) -> "Box":
        low, _, high = quartiles = np.quantile(values, [0.25, 0.5, 0.75])
        near = values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]
        return cls(values, quartiles, (float(near.min(initial=low)), float(near.max(initial=high))))

    @property
    def outliers(self) -> Floats:
        return self.values[(self.values < self.whiskers[0]) | (self.values > self.whiskers[1])]


def _quartiles(runs: Floats) -> Floats:
    # Interpolating beside an infinite value would spoil a quartile that is finite.
    found = np.quantile(np.minimum(runs, _HUGE), [0.25, 0.5, 0.75], axis=0)
    return np.where(found > _HUGE / 10, np.nan, found)


def tidy(losses: Floats, entry: Entry) -> Floats:
    """Of a function: infinite for an infeasible design, and 0 for an error that its suite counts as none."""
    if not isinstance(spec := entry.spec.problem, FunctionSpec):
        return losses
    if spec.constrained:
        losses = np.where(losses > INFEASIBLE / 2, np.inf, losses)
    return losses if spec.minimum is None else np.where(losses < spec.tolerance, 0.0, losses)


def _loss(entry: Entry) -> str:
    spec = entry.spec
    if isinstance(spec.problem, FunctionSpec):
        return "value" if spec.problem.minimum is None else "error"
    return learner(spec.method).loss_options.loss


def best_few(problem: Problem, entries: Sequence[Entry], most: int) -> tuple[list[Entry], tuple[int, int] | None]:
    """Those with the best median score, in the config's order; and `Plot.among`."""
    if len(entries) <= most:
        return list(entries), None

    def typical(entry: Entry) -> float:
        values = entry.values(problem.score.key)
        return problem.score.sign * float(np.median(values)) if len(values) else np.inf

    best = sorted(entries, key=typical)[:most]
    return [entry for entry in entries if entry in best], (most, len(entries))


def losses_at(entry: Entry, unit: str, x: Floats) -> Floats:
    """Each run's least loss after x of `iteration` or `evaluations`, (runs, len(x)). Infinite before its start."""
    curves = [run.curve for run in entry.ok if run.curve.loss]
    return np.array([np.array([np.inf, *c.loss])[np.searchsorted(getattr(c, unit), x, "right")] for c in curves])


def with_curves(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.reference and any(run.curve.loss for run in entry.ok)]


def span(entries: Iterable[Entry], unit: str) -> tuple[list[int], int]:
    """Where each of their curves starts, and where the last one ends."""
    places = [getattr(run.curve, unit) for entry in entries for run in entry.ok if run.curve.loss]
    return [at[0] for at in places], max(at[-1] for at in places)


def evenly(indices: Indices, most: int) -> Indices:
    return indices[np.linspace(0, len(indices) - 1, min(most, len(indices))).round().astype(int)]
