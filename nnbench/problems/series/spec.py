"""A series problem is a table whose targets are the steps ahead, and which is only ever split by time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Preparing
from nnbench.data.scores import Measure, Score, Tally
from nnbench.data.split import Rows, Split
from nnbench.errors import UserError
from nnbench.notes import Note
from nnbench.problems.methods import Method
from nnbench.problems.model import Model, from_stored
from nnbench.problems.series.cutting import naive_error
from nnbench.problems.series.methods.corrector import Corrector
from nnbench.problems.series.references import FORECASTS
from nnbench.problems.series.rows import Series, SeriesRows
from nnbench.problems.table.data_spec import DataSpec
from nnbench.problems.table.held_out import HeldOut, joined, of_own_fold
from nnbench.problems.table.spec import TableSpec, learner

if TYPE_CHECKING:
    from nnbench.problems.assessment import ModelAssessment
    from nnbench.problems.series.training import PreparedSeries
    from nnbench.problems.table.committee import Evidence, Member, Refit


class SeriesSpec(TableSpec):
    NAMES_ONLY: ClassVar[dict[str, Any]] = TableSpec.NAMES_ONLY | {"series": {"target", "inputs"}}

    kind: Literal["series"] = "series"  # type: ignore[assignment]
    series: Series

    @classmethod
    def of(cls, data: Dataset, preparing: Preparing, split: Split) -> Self:
        """Return the specification for this series. Refuse a split that cannot work, or a log of an input."""
        rows, split = _rows(data), split.resolved(data)
        split.check(data)
        if isinstance(preparing.transform, tuple) and preparing.transform != (rows.series.target,):
            raise UserError(f"transform: a forecast can take the log only of its target, '{rows.series.target}'.")
        preparing.check(rows.timeline.columns)
        return cls(data=DataSpec.of(data), preparing=preparing, split=split, series=rows.series)

    @property
    def has_unlike_targets(self) -> bool:
        """Always False, since all steps ahead have the same unit."""
        return False

    @property
    def named_targets(self) -> tuple[str, ...]:
        """The name of the first step ahead alone, which stands for all of them in a report."""
        return self.data.targets[:1]

    @property
    def measures(self) -> list[Measure]:
        """The measures that the report shows for a table, with the MASE added after the MAE."""
        of_table = super().measures
        after_mae = of_table.index(scores.MAE) + 1
        return [*of_table[:after_mae], scores.MASE, *of_table[after_mae:]]

    @property
    def usual_references(self) -> list[str]:
        """The references that a study gets unasked: last-value, last-season if there is a season, and linear."""
        return ["last-value", *(["last-season"] if self.series.season else []), "linear"]

    def doubts(self, data: Dataset) -> list[Note]:
        """Return notes on columns in which a separate test table lies far outside the training range."""
        from nnbench.data.doubts import rows_out_of_range

        return list(rows_out_of_range(data))

    def check_reference(self, name: str, data: Dataset) -> None:
        """Refuse a reference that lacks its season or its package, or for which the data are too large."""
        if name in FORECASTS:
            FORECASTS[name].check(self.series)
        else:
            super().check_reference(name, data)

    def prepare(self, data: Dataset | None, method: Method, seed: int, rows: Rows | None = None) -> PreparedSeries:
        """Return the series split for this seed, or into the given `rows`, with its linear part fitted."""
        from nnbench.problems.series.training import PreparedSeries

        return PreparedSeries(self, _rows(data), learner(method).loss_options, seed, rows)

    def tallies(self, data: Dataset, rows: Indices, estimates: Floats, training: Indices) -> list[Tally]:
        """Return the tally of the regression scores for `rows`. The MASE's unit comes from the `training` rows."""
        return [scores.number_tally(data.truth(rows), estimates, self.data.targets, naive_error(_rows(data), training))]

    def member(self, stored: dict[str, Any] | None) -> Corrector:
        """Rebuild the network, with its linear part, that a run's record stores."""
        return from_stored(Corrector, stored)

    def single_model(self, data: Dataset, member: Member) -> Model:
        """Return one run's network and its linear part as a model that forecasts, without smoothers."""
        from nnbench.problems.series.handover import single_model

        return single_model(_rows(data), member)

    @property
    def stores_references(self) -> bool:
        """Always False, since a reference forecast cannot be handed over as a model."""
        return False

    def held_out_of_model(self, data: Dataset, members: Sequence[Member], of_runs: HeldOut) -> HeldOut:
        """Return the model's test forecasts, which combine the networks with the linear part and the smoothers."""
        from nnbench.problems.series.handover import combined_forecasts

        if not members[0].stored_network:
            return of_runs
        return joined(combined_forecasts(_rows(data), members))

    def held_out_scores(self, data: Dataset, held_out: HeldOut | None) -> dict[str, float]:
        """Return the test scores of the held-out forecasts by key, or none if there are no such forecasts.

        For the MASE, each row's error is divided by the naive error of its own fold.
        """
        if not held_out:
            return {}
        kept, truth = data.kept_targets, data.truth(held_out.rows)[:, data.kept_targets]
        scales = of_own_fold(
            data, self.split, lambda training: np.array([naive_error(_rows(data), training) or np.nan])
        )
        errors = np.abs(held_out.estimates - truth)
        mase = float((errors / scales[held_out.rows]).mean())
        unit = float(errors.mean()) / mase if mase > 0 else None
        names = [self.data.targets[k] for k in kept]
        return scores.number_tally(truth, held_out.estimates, names, unit).scores("test")

    def committee(
        self, data: Dataset, members: Sequence[Member], evidence: Evidence, judge: Score, refit: Refit
    ) -> tuple[Model, ModelAssessment]:
        """Return the model to forecast with, made of one algorithm's networks, and its assessment."""
        from nnbench.problems.series.handover import committee

        return committee(self, _rows(data), members, evidence, refit)


def _rows(data: Dataset | None) -> SeriesRows:
    """Return the data set as it is, after asserting that it holds the rows of a series."""
    assert isinstance(data, SeriesRows)
    return data
