"""Each row's true value and prediction, as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nnbench.config.spec import Cell
from nnbench.data.scores import PARTS
from nnbench.study.records import Predictions


def predictions_frame(runs: Sequence[tuple[Cell, int, Predictions]]) -> pd.DataFrame:
    """Several targets add the column `target`."""
    frames = []
    for cell, seed, found in runs:
        targets = cell.spec.data.targets
        for k, target in enumerate(targets):
            true, predicted = found.true[:, k], found.predicted[:, k]
            if found.labels is not None:
                true, predicted = found.labels[true.astype(int)], found.labels[predicted.astype(int)]
            columns = {"dataset": cell.dataset, "algorithm": cell.algorithm, "seed": seed, "row": found.row}
            columns |= {"part": np.array(PARTS)[found.part], "true": true, "predicted": predicted}
            frames.append(pd.DataFrame(columns | ({"target": target} if len(targets) > 1 else {})))
    return pd.concat(frames, ignore_index=True)
