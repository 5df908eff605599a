"""Training the best model's members again on all rows, since a split by time keeps the newest ones from them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from nnbench import files
from nnbench.config.spec import Cell
from nnbench.data.dataset import Dataset
from nnbench.data.split import Rows
from nnbench.errors import Say, UserError
from nnbench.problems.table.model import Model
from nnbench.problems.table.predictor import NetworkPredictor
from nnbench.study.plan import Job, Supplies
from nnbench.study.records import Outcome, Record
from nnbench.study.run import Runner
from nnbench.study.store import Store

_MEMBERS, _MEMBERS_IF_LONG, _LONG = 7, 3, 20_000
_STOPPING_SHARE, _STOPPING_STREAM = 0.15, 4


def refitted(
    data: Dataset, cell: Cell, runs: Sequence[Outcome], supplies: Supplies, store: Store, say: Say
) -> dict[int, NetworkPredictor]:
    """By seed. They are no runs of the study, and are kept apart from those."""
    found, runner = {}, Runner(supplies)
    for run in runs[: _MEMBERS if data.rows < _LONG else _MEMBERS_IF_LONG]:
        path, record = store.folder / ".nnbench" / "refits" / store.record_path(run.key).name, None
        with suppress(UserError, ValueError):
            record = Record.model_validate_json(files.read_bytes(path))
        if not (record and record.model):
            layers = tuple(run.layers) if cell.spec.structure_from else None
            text = runner(Job(run.key, cell.spec, run.seed, layers, _all_rows(data, run)))
            files.write(path, text)
            record = Record.model_validate_json(text)
        if record.model:
            found[run.seed] = Model.from_dict(record.model).members[0]
        else:
            say(f"{cell.dataset}: {cell.algorithm} failed on all rows under seed {run.seed}: {record.error}")
    return found


def _all_rows(data: Dataset, run: Outcome) -> Rows:
    """A method that is stopped by validation rows needs some again. Each member draws its own, from all times."""
    rows = np.arange(data.rows)
    if "validation" not in run.rows or "effective_weights" in run.facts:
        return Rows(rows, rows[:0], rows[:0])
    drawn = np.random.default_rng([run.seed, _STOPPING_STREAM]).permutation(rows)
    stopping, training = np.split(drawn, [max(1, round(_STOPPING_SHARE * data.rows))])
    return Rows(np.sort(training), np.sort(stopping), rows[:0])
