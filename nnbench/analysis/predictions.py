"""Each row's true value and prediction, as a table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nnbench.data.scores import PARTS
from nnbench.problems.predictions import Predictions
from nnbench.problems.table.spec import TableSpec
from nnbench.study.entry import Entry
from nnbench.study.results import Problem, Study


def predictions_frame(runs: Sequence[tuple[Problem[TableSpec], Entry, int, Predictions]]) -> pd.DataFrame:
    """Several targets add the column `target`."""
    frames = []
    for problem, entry, seed, found in runs:
        targets = problem.spec.data.targets
        for k, target in enumerate(targets if found.targets is None else [targets[k] for k in found.targets]):
            true, predicted = found.true[:, k], found.predicted[:, k]
            if found.labels is not None:
                true, predicted = found.labels[true.astype(int)], found.labels[predicted.astype(int)]
            columns = {
                "dataset": problem.label,
                "algorithm": entry.label,
                "seed": seed,
                "row": found.row[:, k],
            }
            columns |= {"part": np.array(PARTS)[found.part], "true": true, "predicted": predicted}
            frames.append(pd.DataFrame(columns | ({"target": target} if len(targets) > 1 else {})))
    return pd.concat(frames, ignore_index=True)


def shown_runs(study: Study) -> list[tuple[Problem[TableSpec], Entry, int, Predictions]]:
    """Of each table's one split that the figures show."""
    return [
        (problem, entry, problem.shown.seed, problem.shown.predictions[entry.label])
        for problem, entry in study.entries()
        if problem.shown
        and entry.label in problem.shown.predictions
        and np.isfinite(problem.shown.predictions[entry.label].predicted).all()
    ]
