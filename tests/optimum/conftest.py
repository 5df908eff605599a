"""Committees of known functions, so that the search is tested apart from any training."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from nnbench.data.encoding import Encoding, Preparing
from nnbench.problems.table.model import TableModel
from nnbench.table_files.column import Column
from nnbench.table_files.keys import Layout


@dataclass(frozen=True)
class Formula:
    """Stands in for a network."""

    encoding: Encoding
    function: object
    offset: float

    def estimates(self, columns, rows, labels):
        cells = {
            c.name: np.array(c.labels)[c.values[rows].astype(int)] if c.labels else c.values[rows] for c in columns
        }
        return np.atleast_2d(self.function(cells)).T + self.offset


@pytest.fixture
def committee():
    def make(table, function, targets=1, error=0.1):
        columns = [
            Column(name, values.to_numpy(float), position=k)
            if values.dtype.kind in "if"
            else Column.of_labels(name, list(values), k)
            for k, (name, values) in enumerate(table.items(), 1)
        ]
        encoding = Encoding.fit(columns[:-targets], columns[-targets:], np.arange(len(table)), Preparing())
        members = tuple(Formula(encoding, function, offset) for offset in error * np.array([-0.1, 0, 0.1]))
        layout = replace(Layout(), width=len(columns), targets=tuple(c.position for c in columns[-targets:]))
        return TableModel(members, layout, errors=(tuple(np.linspace(0, 2 * error, 99)),) * targets)

    return make
