"""Limited-memory BFGS."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from typing import TYPE_CHECKING

from pydantic import Field

from nnbench.search.optimizer import DESCENT, About, Optimizer, Text

if TYPE_CHECKING:
    from numpy.random import Generator
    from scipy.optimize import OptimizeResult

    from nnbench.search.task import Task

_WINDOW = 50  # steps


class LimitedMemoryBfgs(Optimizer):
    """SciPy's L-BFGS-B, without bounds.

    Byrd, Lu, Nocedal and Zhu 1995. SciPy's own limits are lifted, so that the budget ends a run that still gains.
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
    loss_tolerance: float = Field(
        1e-4, ge=0, description=f"training ends when {_WINDOW} steps lower the loss by less than this share"
    )

    def train(self, task: Task, rng: Generator) -> None:
        from scipy.optimize import minimize

        weights, steps = task.initial(1)[0], task.steps()
        next(steps)
        recent: deque[float] = deque(maxlen=_WINDOW + 1)

        def after_step(intermediate_result: OptimizeResult) -> None:
            recent.append(intermediate_result.fun)
            if len(recent) > _WINDOW and recent[0] - recent[-1] < self.loss_tolerance * abs(recent[-1]):
                raise StopIteration  # SciPy's signal to end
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
            callback=after_step,
            options=options,
        )
