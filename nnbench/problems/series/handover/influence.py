"""This module measures which lags and other inputs matter to a forecast."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.data.shuffling import each_input_shuffled
from nnbench.problems.assessment import Influence
from nnbench.problems.series.methods.corrector import Corrector
from nnbench.problems.series.rows import SeriesRows
from nnbench.problems.table.influence import ranked_influences
from nnbench.problems.table.model import TableModel
from nnbench.table_files.column import side_by_side


def influences(
    data: SeriesRows, networks: Sequence[Corrector], unseen: Sequence[tuple[Corrector, Indices]]
) -> list[Influence]:
    """Return the inputs' permutation importances, the most important first.

    `unseen` pairs each network with rows that it was not trained on.
    """
    ranked = ranked_influences(data, TableModel(tuple(networks)), unseen, partial(_rises, data))
    # The response to a step's number would tell nobody anything.
    steps = {column.name for column in data.inputs[data.series.taps.shape[1] :]}
    return [each.model_copy(update={"grid": [], "response": []}) if each.name in steps else each for each in ranked]


def _rises(data: SeriesRows, member: Corrector, rows: Indices, rng: np.random.Generator) -> Floats:
    """Return for each input how much the RMSE rises when its values are shuffled among these rows.

    Only held-out rows are used, since a value from years before would only show that the level has moved.
    """
    linear, inputs, truth = member.linear, side_by_side(data.inputs, rows), data.truth(rows)
    others = rng.permutation(inputs)

    def error(lagged: Floats) -> float:
        return float(
            np.sqrt(((linear.corrected(lagged, member.corrections(linear.features(lagged))) - truth) ** 2).mean())
        )

    return np.array([error(shuffled) for shuffled in each_input_shuffled(inputs, others)]) - error(inputs)
