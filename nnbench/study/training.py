"""Training one network on encoded rows."""

from dataclasses import dataclass

import numpy as np

from nnbench.arrays import Floats
from nnbench.config.schema import NetworkOptions
from nnbench.errors import UserError
from nnbench.models.network.evaluator import Evaluator
from nnbench.models.network.layout import Network
from nnbench.optimizers.prune import Prune
from nnbench.search.budget import Budget, Ledger
from nnbench.search.chain import Chain
from nnbench.search.keeper import Keeper, SmallestKeeper
from nnbench.search.stage import Restarts, Stage
from nnbench.search.task import Training

_START_STREAM, _OPTIMIZER_STREAM = 1, 2  # the split draws from stream 0

Rows = tuple[Floats, Floats]  # inputs and targets


@dataclass(frozen=True)
class Trained:
    network: Network  # of the active units alone
    weights: Floats
    loss: float
    stop: str
    ledger: Ledger
    keeper: Keeper
    handovers: list[tuple[str, int, int]]
    starved: list[str]


def train(
    stages: list[Stage],
    restarts: Restarts,
    options: NetworkOptions,
    budget: Budget,
    rows: Rows,
    validation: Rows | None,
    seed: int,
) -> Trained:
    network = Network(rows[0].shape[1], options.hidden, rows[1].shape[1], options.activation)
    ledger = Ledger(budget)
    validate = Evaluator(network, *validation).loss if validation and len(validation[0]) else None
    pruning = [stage.optimizer for stage in stages if isinstance(stage.optimizer, Prune)]
    if pruning:
        keeper: Keeper = SmallestKeeper(ledger, budget.target, validate, pruning[-1].tolerance)
    else:
        keeper = Keeper(ledger, budget.target, validate)
    start_rng = np.random.default_rng([seed, _START_STREAM])
    training = Training(Evaluator(network, *rows), ledger, keeper, options.init, start_rng, options.bounds)
    # SFC64 is the fastest of NumPy's generators, and drawing is a third of a swarm's own work.
    chain = Chain(stages, restarts, training, np.random.Generator(np.random.SFC64([seed, _OPTIMIZER_STREAM])))
    with np.errstate(all="ignore"):  # overflow is an ordinary event in a search, and gives the worst loss
        stop = chain.run()
    keeper.checkpoint(milestone=True)
    kept = keeper.kept()
    if kept is None and ledger.evaluations:
        raise UserError("no network had a finite loss. Use smaller starting weights, bounds or steps.")
    if kept is None:
        raise UserError(
            "the optimizer returned without evaluating a network. Call task.loss in `train`."
            if stop == "converged"
            else "the budget does not pay for one request. Raise it."
        )
    weights, mask, loss = kept.candidate
    active, live = network.keeping(mask)
    if not np.isfinite(weights[live]).all():
        raise UserError("the best network has infinite weights. Use smaller steps, or set `network.bounds`.")
    return Trained(active, weights[live], loss, stop, ledger, keeper, chain.handovers, chain.starved)
