"""What a run trains: something that maps encoded inputs to outputs, and the encoding around it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.encoding import Encoding
from nnbench.network.forward import predict, softmax
from nnbench.network.layout import Activation, Network
from nnbench.tables.column import Column


@dataclass(frozen=True)
class Predictor(ABC):
    encoding: Encoding

    @abstractmethod
    def outputs(self, inputs: Floats) -> Floats:
        """From encoded inputs to encoded targets. For classes these are probabilities, or close to them."""

    def estimates(self, columns: Sequence[Column], rows: Indices, labels: Sequence[str] | None) -> Floats:
        """(rows, targets) in the user's units, or the probabilities (rows, labels)."""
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
        widths = [sum(v.width for v in variables) for variables in (self.encoding.inputs, self.encoding.targets)]
        return Network(widths[0], self.hidden, widths[1], self.activation)

    def outputs(self, inputs: Floats) -> Floats:
        outputs = predict(self.network, np.array(self.weights), inputs)
        return softmax(outputs) if self.softmax else outputs

    def is_whole(self, fellow: "NetworkPredictor") -> bool:
        """Do the weights fit the network, and the columns those of another member of its committee?"""
        if not (self.encoding.inputs and self.encoding.targets and self.hidden and min(self.hidden) >= 0):
            return False
        alike = self.encoding.columns == fellow.encoding.columns
        return alike and len(self.weights) == self.network.dim and bool(np.isfinite(self.weights).all())
