"""A predictor is what a run trains: a map from encoded inputs to outputs, with the encoding around it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.network.forward import predict, softmax
from nnbench.network.layout import Activation, Network
from nnbench.table_files.column import Column


@dataclass(frozen=True)
class Predictor(ABC):
    encoding: Encoding

    @abstractmethod
    def outputs(self, inputs: Floats) -> Floats:
        """Return the encoded targets for encoded inputs. For classes these are probabilities, or close to them."""

    @property
    def input_width(self) -> int:
        """The number of inputs after one-hot coding."""
        return sum(variable.width for variable in self.encoding.inputs)

    @property
    def output_width(self) -> int:
        """The number of outputs: one for each numeric target, or for each class."""
        return sum(variable.width for variable in self.encoding.targets)

    @property
    def size(self) -> int:
        """The rough number of operations that a prediction for one row takes."""
        return self.input_width

    def has_sound_numbers(self) -> bool:
        """Return whether its numbers are finite and fit its columns, as those of a damaged file may not."""
        return True

    def is_whole(self, fellow: "Predictor") -> bool:
        """Return whether it is sound, and has the columns of another member of its committee."""
        has_columns = bool(self.encoding.inputs and self.encoding.targets)
        return has_columns and self.encoding.columns == fellow.encoding.columns and self.has_sound_numbers()

    def estimates(self, columns: Sequence[Column], rows: Indices, labels: Sequence[str] | None) -> Floats:
        """Return the predictions (rows, targets) in the user's units, or the probabilities (rows, labels)."""
        inputs = self.encoding.encode_inputs(columns, rows)
        return self.encoding.decode(self.outputs(inputs), labels)


@dataclass(frozen=True)
class NetworkPredictor(Predictor):
    hidden: tuple[int, ...]
    activation: Activation
    weights: list[float] = field(repr=False)
    softmax: bool = False  # the outputs go through one, as after training on cross-entropy

    @property
    def network(self) -> Network:
        """The layout of the network: its layers' sizes and its activation, without weights."""
        return Network(self.input_width, self.hidden, self.output_width, self.activation)

    @property
    def size(self) -> int:
        """The number of weights, as a rough count of the operations that one prediction takes."""
        return len(self.weights)

    def outputs(self, inputs: Floats) -> Floats:
        """Return the network's outputs for encoded inputs, through a softmax if it was trained with one."""
        outputs = predict(self.network, np.array(self.weights), inputs)
        return softmax(outputs) if self.softmax else outputs

    def has_sound_numbers(self) -> bool:
        """Return whether its hidden layers are valid, and its weights finite and as many as the layout needs."""
        if not self.hidden or min(self.hidden) < 0:
            return False
        return len(self.weights) == self.network.dim and bool(np.isfinite(self.weights).all())
