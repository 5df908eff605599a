"""CMA-ES."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from nnbench import clock, limits
from nnbench.search.optimizer import About, Optimizer, Text, Traits

if TYPE_CHECKING:
    from numpy.random import Generator

    from nnbench.search.task import Task


_MOST_FOR_FULL = 100  # above this, decomposing the matrix in every generation takes most of the time


class CovarianceMatrixAdaptation(Optimizer):
    """The covariance matrix adaptation evolution strategy, from the `cmaes` library.

    Hansen and Ostermeier 2001; the diagonal form is Ros and Hansen 2008. The first mean is the run's
    start. The library draws a sample again until it lies in the box, and clips it after 100 tries.
    """

    name = "cmaes"
    aliases = ("cma-es",)
    traits = Traits(strong_on=("functions",), keeps_to_box="if-bounded")
    about = About(
        Text("the covariance matrix adaptation evolution strategy", "协方差矩阵自适应进化策略"),
        short="CMA-ES",
        sources=(
            "Hansen N, Ostermeier A. Completely derandomized self-adaptation in evolution strategies[J]. Evolutionary"
            " Computation, 2001, 9(2): 159-195.",
            "Ros R, Hansen N. A simple modification in CMA-ES achieving linear time and space complexity[C]//Parallel"
            " Problem Solving from Nature X, 2008: 296-305.",
        ),
        symbols={"sigma": "σ", "population": "λ"},
    )

    sigma: float = Field(0.3, gt=0, description="first step size; on a function, as a share of the box's width")
    population: int | None = Field(None, ge=4, description="samples in a generation; 4 + 3 ln(dimensions) if empty")
    covariance: Literal["auto", "full", "diagonal"] = Field(
        "auto", description=f"auto is full up to {_MOST_FOR_FULL} dimensions"
    )

    def points_held(self) -> int:
        """Return the population, or 1 if the library is left to choose it."""
        return self.population or 1

    def check_size(self, dim: int) -> None:
        """Refuse too large a population and, if `covariance` is full, too many dimensions for its matrix."""
        super().check_size(dim)
        if self.covariance == "full":
            limits.MATRIX_WEIGHTS.check(dim)

    def train(self, task: Task, rng: Generator) -> None:
        with clock.paused():
            from cmaes import CMA, SepCMA

        full = self.covariance == "full" or (self.covariance == "auto" and task.dim <= _MOST_FOR_FULL)
        start = task.initial(1)[0]
        task.loss(start)
        low, high = (np.full(task.dim, end) for end in task.bounds)
        unit = np.ones(task.dim) if task.hidden else high - low
        strategy = (CMA if full or task.dim == 1 else SepCMA)(
            (start.clip(low, high) if task.bounded else start) / unit,
            self.sigma,
            bounds=np.column_stack([low / unit, high / unit]) if task.bounded else None,
            seed=int(rng.integers(2**32)),
            population_size=self.population,
        )
        for _ in task.steps():
            samples = np.array([strategy.ask() for _ in range(strategy.population_size)])
            strategy.tell(list(zip(samples, task.loss(samples * unit).tolist(), strict=True)))
            if strategy.should_stop():
                return
