"""These types hold what one run gives, whatever its problem."""

from typing import Any

from nnbench.frozen import Frozen
from nnbench.problems.predictions import Estimates
from nnbench.search.budget import Spent
from nnbench.search.chain import SearchResult, StageStart


class Curve(Frozen):
    """The convergence curve: the least training loss so far, by iteration and cost. The lists are of one length."""

    iteration: list[int] = []
    evaluations: list[int] = []
    loss: list[float] = []


class Shares(Frozen):
    """How much of each test score comes from each block of the test rows. The lists are of one length."""

    blocks: list[int]  # numbered alike in all runs on one split of one table
    rows: list[int]
    of_score: dict[str, list[float]]


class ResultSummary(Frozen):
    """The part of a result that tables and tests need, which is small enough to hold for every run."""

    stop: str
    inputs: int = 0  # of the network, after one-hot coding
    layers: list[int] = []
    iterations: int = 0
    evaluations: int = 0
    seconds: float = 0.0
    rows: dict[str, int] = {}  # of each part of the split
    scores: dict[str, float] = {}  # by Score.key
    shares: Shares | None = None  # none without test rows, nor in format 1
    baselines: dict[str, dict[str, float]] = {}  # the scores of the constant and the linear predictor
    reached: Spent | None = None  # when the target was met
    stage_starts: list[StageStart] = []  # of the stages after the first
    restarts: int | None = None  # fresh starts; formats 1 and 2 did not count them
    starved: list[str] = []  # stages that the budget cut off after hardly any steps
    sizes: list[tuple[int, float]] = []  # units and error, of a run that prunes
    own_start: bool = False  # its first stage drew starting points of its own
    powers: dict[str, float] | None = None  # of the transformed columns, 0 for a logarithm; None before format 4
    facts: dict[str, float] = {}  # what the method tells of its result, such as br's `effective_weights`
    curve: Curve = Curve()


class Result(ResultSummary):
    model: dict[str, Any] | None = None  # a trained network
    point: list[float] | None = None  # the best one of a function
    estimates: Estimates | None = None
    tested: Estimates | None = None  # on a table too large for those of all rows: the estimates for the test rows

    @classmethod
    def of_search(cls, search: SearchResult) -> "Result":
        """Return a result with a search's curve, cost and reason to stop. The problem adds the scores and the model."""
        iteration, evaluations, loss = map(list, zip(*search.curve, strict=True))
        return cls(
            stop=search.stop,
            iterations=search.iterations,
            evaluations=search.evaluations,
            reached=search.reached,
            stage_starts=search.stage_starts,
            restarts=search.restarts,
            starved=search.starved,
            sizes=search.sizes,
            own_start=search.own_start,
            facts=search.facts,
            curve=Curve(iteration=iteration, evaluations=evaluations, loss=loss),
        )
