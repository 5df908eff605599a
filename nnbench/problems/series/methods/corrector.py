"""A corrector is a network that predicts the errors of a forecast's linear part."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.table_files.column import Column, side_by_side


@dataclass(frozen=True)
class Corrector(NetworkPredictor):
    """A network with the linear part that it corrects. It maps that part's features to that part's errors."""

    linear: Autoregression = field(kw_only=True, repr=False)

    def estimates(self, columns: Sequence[Column], rows: Indices, labels: Sequence[str] | None) -> Floats:
        """Return the forecasts (rows, horizon) in the series' units: the linear part's, corrected by the network."""
        lagged = side_by_side(columns, rows)
        return self.linear.corrected(lagged, self.corrections(self.linear.features(lagged)))

    def corrections(self, features: Floats) -> Floats:
        """Return the errors (rows, horizon) that the network expects the linear part to make."""
        (gain, offset), (out_gain, out_offset) = self.encoding.lines
        outputs = self.outputs(features * gain + offset) - out_offset
        return np.divide(outputs, out_gain, out=np.zeros_like(outputs), where=out_gain != 0)


def joint_corrections(members: Sequence[Corrector], features: Floats) -> Floats:
    """Return the median of the members' corrections, as one network can swing far away where it saw no rows."""
    return np.median([member.corrections(features) for member in members], axis=0)
