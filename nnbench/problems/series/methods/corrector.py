"""A network that corrects a forecast's linear part."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnbench.arrays import Floats, Indices
from nnbench.problems.series.methods.autoregression import Autoregression
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.table_files.column import Column, side_by_side


@dataclass(frozen=True)
class Corrector(NetworkPredictor):
    """Its encoding and its outputs are those of the linear part's features and errors."""

    linear: Autoregression = field(kw_only=True, repr=False)

    def estimates(self, columns: Sequence[Column], rows: Indices, labels: Sequence[str] | None) -> Floats:
        lagged = side_by_side(columns, rows)
        return self.linear.corrected(lagged, self.corrections(self.linear.features(lagged)))

    def corrections(self, features: Floats) -> Floats:
        """(rows, horizon): what it expects the linear part's errors to be."""
        (gain, offset), (out_gain, out_offset) = self.encoding.lines
        outputs = self.outputs(features * gain + offset) - out_offset
        return np.divide(outputs, out_gain, out=np.zeros_like(outputs), where=out_gain != 0)


def joint_corrections(members: Sequence[Corrector], features: Floats) -> Floats:
    """The median, as one network can swing far away where it saw no rows."""
    return np.median([member.corrections(features) for member in members], axis=0)
