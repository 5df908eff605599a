"""A method is either a chain of optimizers, which spends a budget, or a reference model, which has none."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field

from nnbench.frozen import Frozen
from nnbench.network.options import LossOptions, NetworkOptions


class StageSpec(Frozen):
    name: str
    options: dict[str, Any] = {}  # every one, filled in
    share: float = 1.0
    restarts: bool | int = False
    iterations: int | None = None
    max_fail: int | None = None
    inside: "StageSpec | None" = None
    source: str | None = None  # the digest of its code
    built_in: bool = True
    interpreter: str | None = None  # Octave or Python, if it is a user's plain function


class Chain(Frozen):
    """Optimizers that run one after another."""

    stages: tuple[StageSpec, ...]
    restarts: bool | int = False


class FunctionChain(Chain):
    """A chain that minimises a function."""

    kind: Literal["chain"] = "chain"


class NetworkChain(Chain):
    """A chain that trains a network."""

    kind: Literal["network"] = "network"
    network: NetworkOptions
    structure_from: str | None = None  # the digest of the specification whose hidden units it takes

    @property
    def loss_options(self) -> LossOptions:
        """The part of the network's options that says what it minimises."""
        return self.network.loss_options


class ReferenceModel(Frozen):
    """A model other than a network, which is fitted on the same rows for comparison."""

    kind: Literal["reference"] = "reference"
    name: str
    loss_options: LossOptions


Learner = NetworkChain | ReferenceModel  # what can run on a table or a series
Method = Annotated[FunctionChain | NetworkChain | ReferenceModel, Field(discriminator="kind")]


def in_capitals(label: str) -> str:
    """Return a label as a paper writes it. The ending of a file's name, as in `gwo.m-bp`, keeps its small letters."""
    return re.sub(r"\.(M|PY)\b", lambda ending: ending[0].lower(), label.upper())
