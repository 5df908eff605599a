"""Limited-memory BFGS."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


class LimitedMemoryBfgs(Optimizer):
    """SciPy's L-BFGS-B, without bounds.

    Byrd, Lu, Nocedal and Zhu 1995. SciPy's own limits are lifted, so that the budget ends the run.
    """

    name = "lbfgs"
    aliases = ("l-bfgs",)
    needs = ("gradient",)
    traits = replace(DESCENT, strong_on=("networks",))
    about = About(
        Text("limited-memory BFGS", "L-BFGS 算法"),
        short="L-BFGS",
        sources=(
            "Byrd R H, Lu P, Nocedal J, Zhu C. A limited memory algorithm for bound constrained optimization[J]. SIAM"
            " Journal on Scientific Computing, 1995, 16(5): 1190-1208.",
        ),
        symbols={"memory": "m"},
    )

    memory: int = Field(10, ge=1, le=1000, description="past steps that shape the curvature")
    gradient_tolerance: float = Field(1e-10, ge=0, description="training ends when no slope is steeper")

    def train(self, task: Task, rng: Generator) -> None:
        from scipy.optimize import minimize

        weights, steps = task.initial(1)[0], task.steps()
        next(steps)
        options = {
            "maxcor": self.memory,
            "gtol": self.gradient_tolerance,
            "ftol": 0,
            "maxiter": 2**62,
            "maxfun": 2**62,
        }
        minimize(
            task.gradient,
            weights,
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: next(steps),
            options=options,
        )
