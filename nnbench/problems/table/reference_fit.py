"""This module holds what every reference model is fitted on, and what its fit returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nnbench.arrays import Floats
from nnbench.data.encoding import Encoding
from nnbench.data.probabilities import nearest_probabilities
from nnbench.problems.table.predictor import Predictor
from nnbench.problems.table.reference_predictors import (
    StoredPredictor,
)

Rows = tuple[Floats, Floats]  # inputs and targets, encoded
Outputs = Callable[[Floats], Floats]


@dataclass(frozen=True)
class TrainingSet:
    """The encoded rows that a reference model is fitted on, with its name and seed."""

    name: str
    encoding: Encoding
    inputs: Floats
    targets: Floats
    validation: Rows | None
    seed: int

    @property
    def has_classes(self) -> bool:
        return self.encoding.classes is not None


@dataclass(frozen=True)
class FittedReference(Predictor):
    """A fitted reference model. Only the one that is handed over pays for being turned into plain numbers."""

    function: Outputs
    as_numbers: Callable[[], StoredPredictor]
    tuned: dict[str, float]

    def outputs(self, inputs: Floats) -> Floats:
        """Return the fitted model's outputs, with probabilities reweighted by any class weights of training."""
        outputs, classes = self.function(inputs).reshape(len(inputs), -1), self.encoding.classes
        if not (classes and classes.training_weights):
            return outputs
        # Weighing the probabilities is what training on weighted rows aims at, and works for every model.
        weighed = nearest_probabilities(outputs) * classes.training_weights
        return weighed / weighed.sum(axis=1, keepdims=True)

    def stored(self) -> StoredPredictor:
        """Return the same model as plain numbers. Its outputs are not weighed, so its encoding takes no weights out."""
        classes, encoding = self.encoding.classes, self.encoding
        if classes:
            encoding = replace(encoding, targets=(replace(classes, training_weights=()),))
        return replace(self.as_numbers(), encoding=encoding)
