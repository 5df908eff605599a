"""Preparing a table's rows, training on them and scoring the result: one path for studies and for the estimators."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.config.spec import Spec
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding
from nnbench.data.scores import PARTS, Part, Tally
from nnbench.errors import UserError
from nnbench.models.network.loss import Loss
from nnbench.models.predictor import NetworkPredictor, Predictor
from nnbench.models.references import BASELINES, REFERENCES
from nnbench.objectives.network import NetworkObjective
from nnbench.search.chain import Found, Stage, minimise
from nnbench.study.records import Predictions, Shares

_BASELINE_PARTS: tuple[Part, ...] = ("train", "test")


class PreparedRows:
    """A data set under one seed's split, encoded from the training rows alone, and scored by the spec's loss."""

    def __init__(self, data: Dataset, spec: Spec, seed: int) -> None:
        self.data, self._split = data, spec.split
        parts = zip(PARTS, spec.split.rows(data, seed), strict=True)
        self.rows: dict[Part, Indices] = {part: rows for part, rows in parts if len(rows)}
        self.encoding = Encoding.fit(data.inputs, data.targets, self.rows["train"], spec.preparing)
        self.encoded = {
            part: (self.encoding.encode_inputs(data.inputs, rows), self.encoding.encode_targets(data.targets, rows))
            for part, rows in self.rows.items()
        }
        self._labels = self.encoding.classes.labels if self.encoding.classes else ()
        self._loss = Loss.fit(spec.network, self.encoded["train"][1], self._labels)

    def train_network(
        self, spec: Spec, stages: Sequence[Stage], seed: int, layers: tuple[int, ...] | None = None
    ) -> tuple[NetworkPredictor, Found]:
        options = spec.network.model_copy(update={"hidden": layers}) if layers else spec.network
        objective = NetworkObjective(
            options, self.encoded["train"], self.encoded.get("validation"), self.encoding.scale, self._labels
        )
        found = minimise(objective, stages, spec.budget, seed, spec.restarts)
        active, live = objective.network.keeping(found.point.mask)
        weights = found.point.weights[live]
        if not np.isfinite(weights).all():
            raise UserError("the best network has infinite weights. Use smaller steps, or set `network.bounds`.")
        return NetworkPredictor(
            self.encoding, active.hidden, active.activation, weights.tolist(), options.softmax
        ), found

    def fit_reference(self, name: str, seed: int) -> tuple[Predictor, dict[str, float]]:
        rows, validation = self.encoded["train"], self.encoded.get("validation")
        return REFERENCES[name].fit(self.encoding, rows, validation, seed, self._loss.class_weights)

    def assess(
        self, predictor: Predictor, parts: Sequence[Part] = PARTS
    ) -> tuple[dict[str, float], Shares | None, int]:
        """Its scores, their shares on the test rows, and how many held-out predictions are wrongly negative."""
        found: dict[str, float] = {}
        shares, negative = None, 0
        for part in (part for part in parts if part in self.rows):
            outputs = predictor.outputs(self.encoded[part][0])
            estimates = self._decoded(outputs)
            tallies = self._tallies(part, outputs, estimates)
            for tally in tallies:
                found |= tally.scores(part)
            if part == "test" and parts == PARTS:
                shares = self._shares(tallies)
            if part != "train":
                negative += self.encoding.wrongly_negative(estimates)
        return found, shares, negative

    def predictions(self, predictor: Predictor) -> Predictions:
        data, labels = self.data, self.data.targets[0].labels
        rows = np.concatenate(list(self.rows.values()))
        parts = np.repeat([PARTS.index(part) for part in self.rows], [len(each) for each in self.rows.values()])
        estimates = np.vstack([self._decoded(predictor.outputs(inputs)) for inputs, _ in self.encoded.values()])
        order = np.lexsort((rows, data.time.values[rows])) if data.time and self._split.by_time else rows.argsort()
        rows, parts, estimates = rows[order], parts[order], estimates[order]
        single = len(data.inputs) == 1 and data.inputs[0].labels is None and not data.series
        return Predictions(
            data.numbers_of(rows),
            parts,
            data.truth(rows),
            estimates.argmax(axis=1)[:, None].astype(float) if labels else estimates,
            np.array(labels) if labels else None,
            estimates if labels else None,
            data.inputs[0].values[rows] if single else None,
            data.time.values[rows] if data.time and self._split.by_time else None,
        )

    @cached_property
    def baselines(self) -> dict[str, dict[str, float]]:
        """The scores of the constant and the linear predictor."""
        return {
            name: self.assess(
                baseline.fit(self.encoding, self.encoded["train"], None, 0, self._loss.class_weights)[0],
                _BASELINE_PARTS,
            )[0]
            for name, baseline in BASELINES.items()
        }

    def _decoded(self, outputs: Floats) -> Floats:
        """Over all the data's classes: one that no training row has can only be missed."""
        return self.encoding.decode(outputs, self.data.targets[0].labels)

    def _tallies(self, part: Part, outputs: Floats, estimates: Floats) -> list[Tally]:
        loss = scores.mean_tally(scores.LOSS, self._loss.of_rows(outputs, self.encoded[part][1]))
        return [loss, *tallies(self.data, self.rows[part], estimates)]

    def _shares(self, tallies: list[Tally]) -> Shares:
        blocks, which, sizes = self._test_blocks
        shares = {key: values for tally in tallies for key, values in tally.shares(which).items()}
        # Four digits say all that a variance needs, in a quarter of the space.
        short = {key: [float(f"{value:.4g}") for value in values.tolist()] for key, values in shares.items()}
        return Shares(blocks=blocks.tolist(), rows=sizes.tolist(), of_score=short)

    @cached_property
    def _test_blocks(self) -> tuple[Indices, Indices, Indices]:
        return np.unique(self._split.blocks(self.data)[self.rows["test"]], return_inverse=True, return_counts=True)


def tallies(data: Dataset, rows: Indices, estimates: Floats) -> list[Tally]:
    if labels := data.targets[0].labels:
        return scores.class_tallies(data.targets[0].values[rows].astype(int), estimates, labels)
    return [scores.number_tally(data.truth(rows), estimates, [column.name for column in data.targets])]
