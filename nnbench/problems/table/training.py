"""This module prepares a table's rows, trains on them and scores the result, for studies and estimators alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import floor, log10
from typing import Any

import numpy as np

from nnbench import clock
from nnbench.arrays import Floats, Indices
from nnbench.data import scores
from nnbench.data.dataset import Dataset
from nnbench.data.encoding import Encoding, Numeric, Preparing
from nnbench.data.scores import PARTS, Part, Tally
from nnbench.data.split import Rows
from nnbench.errors import UserError
from nnbench.network.loss import Loss
from nnbench.network.objective import NetworkObjective
from nnbench.network.options import LossOptions, NetworkOptions
from nnbench.problems.methods import Learner, NetworkChain, ReferenceModel
from nnbench.problems.model import as_stored
from nnbench.problems.predictions import MOST_KEPT, Estimates
from nnbench.problems.problem import Attempt, Prepared
from nnbench.problems.result import Result, Shares
from nnbench.problems.table.predictor import NetworkPredictor, Predictor
from nnbench.problems.table.reference_predictors import StoredPredictor
from nnbench.problems.table.references import BASELINES, REFERENCES, FittedReference
from nnbench.problems.table.spec import TableSpec, with_decisions
from nnbench.search.chain import SearchResult, minimise
from nnbench.table_files.column import Column


@dataclass(frozen=True)
class Answers:
    """A model's predictions for the rows of one part of the split."""

    outputs: Floats  # on the scale of the encoded targets
    estimates: Floats  # in the user's units, or the probability of each of the data's classes


Answerer = Callable[[Part], Answers]


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]  # by Score.key
    shares: Shares | None  # of the test scores
    predictions: dict[Part, Floats]  # for each row: its targets, or its class followed by the probabilities


class PreparedTable(Prepared):
    """A data set under one seed's split, encoded from the training rows alone."""

    def __init__(self, spec: TableSpec, data: Dataset, loss: LossOptions, seed: int, given: Rows | None = None) -> None:
        """Split and encode the data. The `given` rows, if any, take the place of the seed's split."""
        self.spec, self.data = spec, data
        self._last_objective: NetworkObjective | None = None
        parts = zip(PARTS, given or spec.split.rows(data, seed), strict=True)
        self.rows: dict[Part, Indices] = {part: rows for part, rows in parts if len(rows)}
        inputs, targets, preparing = self._to_learn(final=given is not None and not len(given.test))
        self.encoding = Encoding.fit(inputs, targets, self.rows["train"], preparing)
        self.encoded = {
            part: (self.encoding.encode_inputs(inputs, rows), self.encoding.encode_targets(targets, rows))
            for part, rows in self.rows.items()
        }
        self._labels = self.encoding.classes.labels if self.encoding.classes else ()
        self._loss = Loss.fit(loss, self.encoded["train"][1], self._labels)
        self.encoding = self.encoding.with_class_weights(self._loss.class_weights, self._loss.decision_weights)

    def run(self, attempt: Attempt) -> Result:
        """Train a network or fit a reference model, and return the result with its scores and predictions.

        Of a large table, only the test rows' predictions are kept.
        """
        started = clock.now()
        if isinstance(attempt.method, ReferenceModel):
            answerer, facts = self.fit_reference(attempt.method.name, attempt.seed)
            result = Result(stop="fitted", facts=facts)
        else:
            predictor, search = self.train_network(attempt)
            answerer, network = self.answerer(predictor), predictor.network
            trained = {"model": as_stored(predictor), "inputs": network.inputs, "layers": list(network.hidden)}
            result = Result.of_search(search).model_copy(update=trained | {"scores": {"loss": search.error}})
        seconds, assessment = clock.now() - started, self.assess(answerer)
        is_small = self.data.rows * self.data.output_width <= MOST_KEPT
        scored = {
            "seconds": seconds,
            "rows": {part: len(members) for part, members in self.rows.items()},
            "scores": assessment.scores | result.scores,
            "shares": assessment.shares,
            "estimates": self.packed(assessment) if is_small else None,
            "tested": self.packed(assessment, ["test"]) if not is_small and "test" in self.rows else None,
            "baselines": self.baselines,
            "powers": self._powers(),
        }
        return result.model_copy(update=scored)

    def train_network(self, attempt: Attempt) -> tuple[NetworkPredictor, SearchResult]:
        """Train a network, and return the best one without its pruned units, together with the search's result."""
        method = attempt.method
        assert isinstance(method, NetworkChain) and attempt.budget
        options = method.network.model_copy(update={"hidden": attempt.layers}) if attempt.layers else method.network
        objective = self._objective_for(options)
        search = minimise(objective, attempt.stages, attempt.budget, attempt.seed, method.restarts)
        active, live = objective.network.keeping(search.point.mask)
        weights = search.point.weights[live]
        if not np.isfinite(weights).all():
            raise UserError("the best network has infinite weights. Use smaller steps, or set `network.bounds`.")
        return NetworkPredictor(
            self.encoding, active.hidden, active.activation, weights.tolist(), options.softmax
        ), search

    def fit_reference(self, name: str, seed: int) -> tuple[Answerer, dict[str, float]]:
        """Fit a reference model. Return a function that predicts a part's rows, and the settings that it tuned."""
        fitted = self._fitted(name, seed)
        return self.answerer(fitted), fitted.tuned

    def reference_predictor(self, name: str, seed: int) -> StoredPredictor:
        """Fit a reference model, and return it as plain numbers."""
        return self._fitted(name, seed).stored()

    def _fitted(self, name: str, seed: int) -> FittedReference:
        """Fit the reference model or baseline of this name, after dropping the kept objective to free memory."""
        self._last_objective = None  # a reference model needs the memory
        rows, validation = self.encoded["train"], self.encoded.get("validation")
        return (BASELINES | REFERENCES)[name].fit(name, self.encoding, rows, validation, seed)

    def answerer(self, predictor: Predictor) -> Answerer:
        """Return a function that gives the predictor's answers for a part of the split."""

        def answer(part: Part) -> Answers:
            outputs = predictor.outputs(self.encoded[part][0])
            return Answers(outputs, self._decoded(outputs, part))

        return answer

    def estimates_again(self, method: Learner, seed: int, model: dict[str, Any] | None) -> Estimates:
        """Recompute a finished run's predictions from its stored `model`.

        A reference model is not stored, so it is fitted again.
        """
        if isinstance(method, ReferenceModel):
            return self.packed(self.assess(self.fit_reference(method.name, seed)[0]))
        return self.packed(self.assess(self.answerer(self.spec.member(model))))

    def assess(self, answerer: Answerer, parts: Sequence[Part] = PARTS, *, with_shares: bool = True) -> Assessment:
        """Predict and score the rows of these parts of the split. Only a test between methods needs the shares."""
        by_key: dict[str, float] = {}
        predictions: dict[Part, Floats] = {}
        shares = None
        for part in (part for part in parts if part in self.rows):
            answers = answerer(part)
            whole = with_decisions(self.data, self.encoding, answers.estimates)
            predictions[part] = whole if self._labels else whole[:, self.data.kept_targets]
            tallies = [
                scores.mean_tally(scores.LOSS, self._loss.of_rows(answers.outputs, self.encoded[part][1])),
                *self.spec.tallies(self.data, self.rows[part], whole, self.rows["train"]),
            ]
            for tally in tallies:
                by_key |= tally.scores(part)
            if part == "test" and parts == PARTS and with_shares:
                shares = self._shares(tallies)
        return Assessment(by_key, shares, predictions)

    def packed(self, assessment: Assessment, parts: Sequence[Part] = PARTS) -> Estimates:
        """Return the predictions for these parts in the form that a record stores."""
        rows = {part: members for part, members in self.rows.items() if part in parts}
        return Estimates.of(self.data.rows, rows, assessment.predictions)

    @cached_property
    def baselines(self) -> dict[str, dict[str, float]]:
        """The scores of the constant and the linear predictor. Beside a known function they would say nothing."""
        if self.data.whole:
            return {}
        return {name: self.assess(self._baseline(name), with_shares=False).scores for name in BASELINES}

    def _baseline(self, name: str) -> Answerer:
        """Fit the constant or the linear baseline. Unlike a reference model, it never sees the validation rows."""
        inputs, targets = self.encoded["train"]
        if name == "constant" and not self._labels:  # the mean is that of the values, and not of their logarithms
            rows = self.rows["train"]
            means = [replace(each, values=np.full(len(rows), each.values[rows].mean())) for each in self.data.targets]
            targets = self.encoding.encode_targets(means, np.arange(len(rows)))
        return self.answerer(BASELINES[name].fit(name, self.encoding, (inputs, targets), None, 0))

    def _objective_for(self, options: NetworkOptions) -> NetworkObjective:
        """Return the objective of this network on the training rows.

        The last one is kept, since the next run mostly trains the same network on these rows.
        """
        if self._last_objective is None or self._last_objective.options != options:
            self._last_objective = None  # free its packed rows before the new ones are made
            rows, validation, repeats = self.encoded["train"], self.encoded.get("validation"), self.data.overlap + 1
            self._last_objective = NetworkObjective(
                options, rows, validation, self.encoding.scale, self._labels, repeats
            )
        return self._last_objective

    def _to_learn(self, *, final: bool) -> tuple[Sequence[Column], Sequence[Column], Preparing]:
        """Return the inputs and targets, and how to encode them. `final` says that no score depends on this fit."""
        return self.data.inputs, self.data.targets, self.spec.preparing

    def _powers(self) -> dict[str, float]:
        """Return the power of each transformed column by its name. 0 stands for the logarithm."""
        numbers = [column for column in (*self.encoding.inputs, *self.encoding.targets) if isinstance(column, Numeric)]
        return {column.name: column.power for column in numbers if column.power is not None}

    def _decoded(self, outputs: Floats, part: Part) -> Floats:
        """Return outputs in the user's units, or as probabilities of all the data's classes.

        A class that training lacks can only be missed.
        """
        return self.encoding.decode(outputs, self.data.targets[0].labels)

    def _shares(self, tallies: list[Tally]) -> Shares:
        """Return each block of test rows with its size and its rounded influence on each score that can judge."""
        blocks, which, sizes = self._test_blocks
        shares = {key: values for tally in tallies for key, values in tally.shares(which).items()}
        short = {key: _shortened(values) for key, values in shares.items()}
        return Shares(blocks=blocks.tolist(), rows=sizes.tolist(), of_score=short)

    @cached_property
    def _test_blocks(self) -> tuple[Indices, Indices, Indices]:
        """The blocks that hold test rows, each test row's index among them, and each one's count of test rows."""
        return np.unique(self.spec.split.blocks(self.data)[self.rows["test"]], return_inverse=True, return_counts=True)


def _shortened(shares: Floats) -> list[float]:
    """Round the shares to six digits of the largest. That is all that a variance needs, in half of the space."""
    scale = 10.0 ** (5 - max(floor(log10(np.abs(shares).max() or 1)), -300))
    return (np.rint(shares * scale) / scale).tolist()
