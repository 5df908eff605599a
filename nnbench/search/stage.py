"""One stage of an algorithm."""

from dataclasses import dataclass

from nnbench.search.optimizer import Optimizer

PATIENCE = 50  # iterations without gain after which `restarts: true` gives a start up
FEW_STEPS = 5  # a stage whose evaluations pay for fewer is starved

Restarts = bool | int


@dataclass(frozen=True)
class Stage:
    name: str
    optimizer: Optimizer
    share: float = 1.0
    restarts: Restarts = False
