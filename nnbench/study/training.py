"""Preparing a table's rows, training on them and scoring the result: one path for studies and for the estimators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.config.spec import Spec
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Preparing
from nnbench.data.scores import PARTS, Part, Tally
from nnbench.data.split import Rows
from nnbench.errors import UserError
from nnbench.network.loss import Loss
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import NetworkOptions
from nnbench.problems.series.autoregression import Autoregression
from nnbench.problems.series.cutting import naive, naive_error
from nnbench.problems.table.predictor import NetworkPredictor, Predictor
from nnbench.problems.table.references import BASELINES, REFERENCES
from nnbench.search.chain import Found, Stage, minimise
from nnbench.study.predictions import Estimates
from nnbench.study.records import Shares
from nnbench.tables.column import Column, side_by_side

_BASELINE_PARTS: tuple[Part, ...] = ("train", "test")


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]  # by Score.key
    shares: Shares | None  # of the test scores
    negative: int  # held-out predictions that are wrongly negative
    said: dict[Part, Floats]  # for each row: its targets, or its class followed by the probabilities


class PreparedRows:
    """A data set under one seed's split, encoded from the training rows alone, and scored by the spec's loss."""

    def __init__(self, data: Dataset, spec: Spec, seed: int, given: Rows | None = None) -> None:
        self.data, self._split = data, spec.split
        self._linear: Autoregression | None = None
        self._last_objective: NetworkObjective | None = None
        parts = zip(PARTS, given or spec.split.rows(data, seed), strict=True)
        self.rows: dict[Part, Indices] = {part: rows for part, rows in parts if len(rows)}
        inputs, targets, preparing = self._to_learn(spec, given is not None)
        self.encoding = Encoding.fit(inputs, targets, self.rows["train"], preparing)
        self.encoded = {
            part: (self.encoding.encode_inputs(inputs, rows), self.encoding.encode_targets(targets, rows))
            for part, rows in self.rows.items()
        }
        self._labels = self.encoding.classes.labels if self.encoding.classes else ()
        self._loss = Loss.fit(spec.network, self.encoded["train"][1], self._labels)

    def train_network(
        self, spec: Spec, stages: Sequence[Stage], seed: int, layers: tuple[int, ...] | None = None
    ) -> tuple[NetworkPredictor, Found]:
        options = spec.network.model_copy(update={"hidden": layers}) if layers else spec.network
        objective = self._objective_for(options)
        found = minimise(objective, stages, spec.budget, seed, spec.restarts)
        active, live = objective.network.keeping(found.point.mask)
        weights = found.point.weights[live]
        if not np.isfinite(weights).all():
            raise UserError("the best network has infinite weights. Use smaller steps, or set `network.bounds`.")
        return NetworkPredictor(
            self.encoding, active.hidden, active.activation, weights.tolist(), options.softmax, linear=self._linear
        ), found

    def fit_reference(self, name: str, seed: int) -> tuple[Predictor, dict[str, float]]:
        self._last_objective = None  # a reference model needs the memory
        rows, validation = self.encoded["train"], self.encoded.get("validation")
        return REFERENCES[name].fit(self.encoding, rows, validation, seed, self._loss.class_weights)

    def assess(self, predictor: Predictor, parts: Sequence[Part] = PARTS) -> Assessment:
        found: dict[str, float] = {}
        said: dict[Part, Floats] = {}
        shares, negative = None, 0
        for part in (part for part in parts if part in self.rows):
            outputs, estimates = self._answers(predictor, part)
            tallies = self._tallies(part, outputs, estimates)
            for tally in tallies:
                found |= tally.scores(part)
            if part == "test" and parts == PARTS:
                shares = self._shares(tallies)
            if part != "train" and not self._linear:
                negative += self.encoding.wrongly_negative(estimates)
            said[part] = np.column_stack([estimates.argmax(axis=1), estimates]) if self._labels else estimates
        return Assessment(found, shares, negative, said)

    def packed(self, assessment: Assessment) -> Estimates:
        return Estimates.of(self.data.rows, self.rows, assessment.said)

    @cached_property
    def baselines(self) -> dict[str, dict[str, float]]:
        """The scores of the constant and the linear predictor. Beside a known function they would say nothing."""
        if self.data.whole:
            return {}
        return {
            name: self.assess(
                baseline.fit(self.encoding, self.encoded["train"], None, 0, self._loss.class_weights)[0],
                _BASELINE_PARTS,
            ).scores
            for name, baseline in BASELINES.items()
        }

    def _objective_for(self, options: NetworkOptions) -> NetworkObjective:
        """The last one is kept, since the next run mostly trains the same network on these rows."""
        if self._last_objective is None or self._last_objective.options != options:
            self._last_objective = None  # free its packed rows before the new ones are made
            self._last_objective = NetworkObjective(
                options, self.encoded["train"], self.encoded.get("validation"), self.encoding.scale, self._labels
            )
        return self._last_objective

    def _to_learn(self, spec: Spec, final: bool) -> tuple[Sequence[Column], Sequence[Column], Preparing]:
        """The inputs and targets, and how they are to be encoded. `final` says that no score depends on it."""
        return self.data.inputs, self.data.targets, spec.preparing

    def _answers(self, predictor: Predictor, part: Part) -> tuple[Floats, Floats]:
        """Its outputs, and its estimates over all the data's classes: one that training lacks can only be missed."""
        outputs = predictor.outputs(self.encoded[part][0])
        return outputs, self.encoding.decode(outputs, self.data.targets[0].labels)

    def _tallies(self, part: Part, outputs: Floats, estimates: Floats) -> list[Tally]:
        loss = scores.mean_tally(scores.LOSS, self._loss.of_rows(outputs, self.encoded[part][1]))
        return [loss, *tallies(self.data, self.rows[part], estimates, self.rows["train"])]

    def _shares(self, tallies: list[Tally]) -> Shares:
        blocks, which, sizes = self._test_blocks
        shares = {key: values for tally in tallies for key, values in tally.shares(which).items()}
        short = {key: _shortened(values) for key, values in shares.items()}
        return Shares(blocks=blocks.tolist(), rows=sizes.tolist(), of_score=short)

    @cached_property
    def _test_blocks(self) -> tuple[Indices, Indices, Indices]:
        return np.unique(self._split.blocks(self.data)[self.rows["test"]], return_inverse=True, return_counts=True)


@dataclass(frozen=True)
class _Plain(Predictor):
    """A forecast that learns no corrections."""

    forecasts: Callable[[Indices], Floats]

    def outputs(self, inputs: Floats) -> Floats:
        raise NotImplementedError


class PreparedSeries(PreparedRows):
    """Networks and reference models alike learn the errors of a linear part, which is fitted first."""

    _linear: Autoregression

    def fit_reference(self, name: str, seed: int) -> tuple[Predictor, dict[str, float]]:
        data, series = self.data, self.data.series
        assert series
        plain: dict[str, Callable[[Indices], Floats]] = {
            "constant": lambda rows: np.tile(data.truth(self.rows["train"]).mean(axis=0), (len(rows), 1)),
            "last-value": lambda rows: naive(data, rows, None),
            "last-season": lambda rows: naive(data, rows, series.season),
            "linear": lambda rows: self._linear.corrected(side_by_side(data.inputs, rows), 0.0),
        }
        return (_Plain(self.encoding, plain[name]), {}) if name in plain else super().fit_reference(name, seed)

    @cached_property
    def baselines(self) -> dict[str, dict[str, float]]:
        return {name: self.assess(self.fit_reference(name, 0)[0], _BASELINE_PARTS).scores for name in BASELINES}

    def _to_learn(self, spec: Spec, final: bool) -> tuple[Sequence[Column], Sequence[Column], Preparing]:
        data, transform = self.data, spec.preparing.transform
        assert data.series
        lagged, truth = side_by_side(data.inputs, np.arange(data.rows)), data.truth(np.arange(data.rows))
        fitted = slice(None) if final else self.rows["train"]
        log = None if transform == "auto" else transform != "none"
        self._linear = Autoregression.fit(data.series, lagged[fitted], truth[fitted], log)
        features, errors = self._linear.features(lagged), self._linear.errors(lagged, truth)
        return (
            [Column(f"feature {k}", values) for k, values in enumerate(features.T, 1)],
            [Column(target.name, values) for target, values in zip(data.targets, errors.T, strict=True)],
            spec.preparing.model_copy(update={"transform": "none"}),
        )

    def _answers(self, predictor: Predictor, part: Part) -> tuple[Floats, Floats]:
        lagged = side_by_side(self.data.inputs, self.rows[part])
        if isinstance(predictor, _Plain):
            estimates, (gain, offset) = predictor.forecasts(self.rows[part]), self.encoding.lines[1]
            return self._linear.errors(lagged, estimates) * gain + offset, estimates
        outputs, corrections = super()._answers(predictor, part)
        return outputs, self._linear.corrected(lagged, corrections)


def _shortened(shares: Floats) -> list[float]:
    """Six digits of the largest share say all that a variance needs, in half of the space."""
    scale = 10.0 ** (5 - max(floor(log10(np.abs(shares).max() or 1)), -300))
    return (np.rint(shares * scale) / scale).tolist()


def tallies(data: Dataset, rows: Indices, estimates: Floats, training: Indices) -> list[Tally]:
    if labels := data.targets[0].labels:
        return scores.class_tallies(data.targets[0].values[rows].astype(int), estimates, labels)
    names = [column.name for column in data.targets]
    return [scores.number_tally(data.truth(rows), estimates, names, naive_error(data, training))]
