"""A model is scored by held-out predictions: one for each tested row, joined from the runs that did not see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.scores import Measure
from nnbench.data.split import Split
from nnbench.network.loss import Loss
from nnbench.network.options import LossOptions


@dataclass(frozen=True)
class HeldOut:
    rows: Indices  # of the data set, in rising order
    estimates: Floats  # (rows, kept targets), or for classes the probabilities (rows, classes)
    decided: Indices | None = None  # for classes: the one that each row is given

    @property
    def predictions(self) -> Floats:
        """The predicted targets of each row, or the index of its class followed by the probabilities."""
        return self.estimates if self.decided is None else np.column_stack([self.decided, self.estimates])


def joined(answers: Sequence[tuple[Indices, Floats]], weights: Sequence[Floats] = ()) -> HeldOut:
    """Join some runs' test rows and estimates as a committee does: by the mean of probabilities, or else the median.

    For classes, `weights` holds each run's `decision_weights`. A row is decided by their harmonic mean.
    """
    import pandas as pd

    rows, estimates = (np.concatenate(parts) for parts in zip(*answers, strict=True))
    by_row = pd.DataFrame(estimates).groupby(rows)
    if not weights:
        return HeldOut(np.unique(rows), by_row.median().to_numpy())
    probabilities = by_row.mean().to_numpy()
    shares = 1 / pd.DataFrame(np.repeat(weights, [len(tested) for tested, _ in answers], axis=0))
    weighed = probabilities / shares.groupby(rows).mean().fillna(1.0).to_numpy()
    return HeldOut(np.unique(rows), probabilities, weighed.argmax(axis=1))


def decision_weights(data: Dataset, training: Indices, options: LossOptions) -> Floats:
    """Return the factor by which a run weights each class's probability, or NaN for a class that it never saw."""
    classes, labels = data.targets[0].values[training], data.targets[0].labels or ()
    codes = np.unique(classes).astype(int)
    loss = Loss.fit(options, (classes[:, None] == codes).astype(float), [labels[code] for code in codes])
    weights = np.full(len(labels), np.nan)
    weights[codes] = 1.0 if loss.decision_weights is None else loss.decision_weights
    return weights


def scores_of_unlike_targets(data: Dataset, split: Split, held_out: HeldOut) -> dict[str, float]:
    """Return the test scores, by key, of predictions for several targets that each have their own unit."""
    truth, names = data.truth(held_out.rows), [target.name for target in data.targets]
    squares = (held_out.estimates - truth) ** 2
    with np.errstate(all="ignore"):  # one variance for each target, which gives the same NMSE as the rows' own
        common = squares.mean(axis=0) / (squares / nmse_variances(data, split, held_out.rows)).mean(axis=0)
    return scores.number_tally(truth, held_out.estimates, names, variances=common).scores("test")


def nmse_variances(data: Dataset, split: Split, rows: Indices) -> Floats:
    """Return the variances (rows, targets) for the NMSE.

    They are those of the fold's training rows. A random split gives each seed other training rows, so it takes the
    tested rows or, if those are fixed, the whole training table.
    """
    if not split.shuffle:
        return of_own_fold(data, split, lambda training: data.truth(training).var(axis=0))[rows]
    common = rows if split.moves_test_rows else np.arange(data.rows - data.fixed_test)
    return np.tile(data.truth(common).var(axis=0), (len(rows), 1))


def of_own_fold(data: Dataset, split: Split, figures_of: Callable[[Indices], Floats]) -> Floats:
    """Return for each row the figures of its fold's training rows. Untested rows get the latest fold's."""
    latest, *earlier = (split.rows(data, fold) for fold in range(split.folds or 1))
    figures = np.tile(figures_of(latest.train), (data.rows, 1))
    for rows in earlier:
        figures[rows.test] = figures_of(rows.train)
    return figures


def has_row_losses(measure: Measure) -> bool:
    """Return whether the measure follows from a mean over the rows."""
    of_classes = scores.BRIER, scores.ACCURACY, scores.BALANCED_ACCURACY
    return measure in (*of_classes, scores.RMSE, scores.MSE, scores.NMSE, scores.MAE, scores.MAPE)


def row_losses(data: Dataset, held_out: HeldOut, measure: Measure, variances: Floats) -> Floats:
    """Return a loss for each row, such that `score_from` of their mean is the score. `variances` scale the NMSE."""
    if held_out.decided is not None:
        true = data.targets[0].values[held_out.rows].astype(int)
        if measure == scores.BRIER:
            return ((held_out.estimates - np.eye(data.output_width)[true]) ** 2).sum(axis=1)
        weights = 1 / np.bincount(true)[true] if measure == scores.BALANCED_ACCURACY else np.ones(len(true))
        return (held_out.decided != true) * weights / weights.mean()
    truth = data.truth(held_out.rows)[:, data.kept_targets]
    errors = np.abs(held_out.estimates - truth)
    if measure == scores.NMSE:
        return (errors**2 / np.where(variances > 0, variances, np.inf)).mean(axis=1)
    if measure == scores.MAPE:
        return (errors / np.abs(truth)).mean(axis=1)
    return (errors if measure == scores.MAE else errors**2).mean(axis=1)


def score_from(mean_loss: float, measure: Measure) -> float:
    """Return the measure's value from the mean of its `row_losses`."""
    if measure == scores.RMSE:
        return float(np.sqrt(mean_loss))
    return float(1 - mean_loss if measure.higher_is_better else mean_loss)
