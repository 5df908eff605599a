"""This module makes one run on a series. Networks and a table's reference models learn the errors of a linear part."""

from collections.abc import Sequence

import numpy as np

from nnbench.arrays import Floats
from nnbench.data.encoding import Preparing
from nnbench.data.scores import Part
from nnbench.problems.problem import Attempt
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.series.methods.corrector import Corrector
from nnbench.problems.series.references import FORECASTS, REPLACEMENTS
from nnbench.problems.series.rows import SeriesRows
from nnbench.problems.table.training import Answerer, Answers, PreparedTable
from nnbench.search.chain import SearchResult
from nnbench.table_files.column import Column, side_by_side


class PreparedSeries(PreparedTable):
    data: SeriesRows

    def train_network(self, attempt: Attempt) -> tuple[Corrector, SearchResult]:
        """Train a network on the linear part's errors, and return it with that part, and the search's result."""
        network, search = super().train_network(attempt)
        return Corrector(
            network.encoding, network.hidden, network.activation, network.weights, linear=self._linear
        ), search

    def fit_reference(self, name: str, seed: int) -> tuple[Answerer, dict[str, float]]:
        """Fit a reference forecast, or else a table's reference model on the linear part's errors.

        Return a function that predicts a part's rows, and the settings that were tuned.
        """
        if not (reference := (FORECASTS | REPLACEMENTS).get(name)):
            return super().fit_reference(name, seed)
        forecasts, (gain, offset) = reference.fit(self.data, self.rows["train"], self._linear), self.encoding.lines[1]

        def answer(part: Part) -> Answers:
            estimates = forecasts(self.rows[part])
            return Answers(self._linear.errors(self._lagged(part), estimates) * gain + offset, estimates)

        return answer, {}

    def _baseline(self, name: str) -> Answerer:
        """Fit the baseline of this name as a reference forecast, and return its function that predicts a part."""
        return self.fit_reference(name, 0)[0]

    def _to_learn(self, *, final: bool) -> tuple[Sequence[Column], Sequence[Column], Preparing]:
        """Fit the linear part, and return its features as the inputs and its errors as the targets."""
        data, transform = self.data, self.spec.preparing.transform
        lagged, truth = side_by_side(data.inputs, np.arange(data.rows)), data.truth(np.arange(data.rows))
        fitted = slice(None) if final else self.rows["train"]
        log = None if transform == "auto" else transform != "none"
        self._linear = Autoregression.fit(data.series, lagged[fitted], truth[fitted], log)
        features, errors = self._linear.features(lagged), self._linear.errors(lagged, truth)
        return (
            [Column(f"feature {k}", values) for k, values in enumerate(features.T, 1)],
            [Column(target.name, values) for target, values in zip(data.targets, errors.T, strict=True)],
            self.spec.preparing.model_copy(update={"transform": "none"}),
        )

    def _decoded(self, outputs: Floats, part: Part) -> Floats:
        """Return a part's forecasts in the series' units: the linear part's, corrected by these outputs."""
        return self._linear.corrected(self._lagged(part), super()._decoded(outputs, part))

    def _powers(self) -> dict[str, float]:
        """Return the power 0 under the target's name if its logarithm is taken, and else an empty dict."""
        return {self.data.series.target: 0.0} if self._linear.least is not None else {}

    def _lagged(self, part: Part) -> Floats:
        """Return the unscaled lagged inputs of that part of the split, as (rows, inputs)."""
        return side_by_side(self.data.inputs, self.rows[part])
