"""This module measures how far a setting is from the rows that were measured."""

import numpy as np

from nnbench.arrays import Floats
from nnbench.network.forward import row_blocks
from nnbench.optimum.measured import Measured

# In no direction are the rows taken to be thinner than this share of a range, by which a setting's rounding moves it.
_LEAST_SPREAD = 3e-4
_USUAL = 0.95  # the share of rows whose nearest neighbour is within a distance of 1
_SAMPLED_ROWS = 1_000


class Nearness:
    """Mahalanobis' distance to the nearest row, in units of the rows' own distances to each other.

    Where inputs are linked, the rows lie in a thin sheet, and a short step out of the sheet is a long way.
    """

    def __init__(self, measured: Measured) -> None:
        """Whiten the distinct rows, and take as the unit the distance within which 95% have a neighbour."""
        self._measured = measured
        rows = self._coordinates(np.unique(measured.filled, axis=0))  # repeats say nothing about the gaps
        self._centre = rows.mean(axis=0)
        self._ranges = np.where(np.ptp(rows, axis=0) > 0, np.ptp(rows, axis=0), 1.0)
        scaled = (rows - self._centre) / self._ranges
        variances, directions = np.linalg.eigh(scaled.T @ scaled / len(rows))
        self._whitening = directions / np.sqrt(np.maximum(variances, _LEAST_SPREAD**2))
        self._rows = scaled @ self._whitening
        self._squares = (self._rows**2).sum(axis=1)
        sampled = self._rows[:: -(-len(rows) // _SAMPLED_ROWS)]
        self._unit = float(np.quantile(self._to_neighbour(sampled, rank=min(1, len(rows) - 1)), _USUAL)) or 1.0

    def distances(self, settings: Floats) -> Floats:
        """Return each setting's distance to the nearest row. Of the rows, 95% have a neighbour within 1."""
        # Rounded, so that a point of a regular grid is at 1 and not just beyond it.
        return (self._to_neighbour(self._whitened(settings), rank=0) / self._unit).round(5)

    def distances_from(self, setting: Floats, others: Floats) -> Floats:
        """Return the distances from one setting (1, inputs) to each of the others, in the unit of `distances`."""
        return np.linalg.norm(self._whitened(others) - self._whitened(setting), axis=1) / self._unit

    def _whitened(self, settings: Floats) -> Floats:
        """Return the settings in coordinates in which the Euclidean distance is Mahalanobis' distance."""
        return (self._coordinates(settings) - self._centre) / self._ranges @ self._whitening

    def _coordinates(self, settings: Floats) -> Floats:
        """Return the settings as a network would see them: skewed inputs transformed, and a column for each label."""
        pairs = zip(self._measured.transformed(settings).T, self._measured.labels, strict=True)
        columns = [values[:, None] == np.arange(len(labels)) if labels else values for values, labels in pairs]
        return np.column_stack(columns).astype(float)

    def _to_neighbour(self, points: Floats, rank: int) -> Floats:
        """Return each point's distance to the nearest row for rank 0, and to the second nearest for rank 1."""
        squares = (points**2).sum(axis=1)
        for block in row_blocks(len(points), len(self._rows)):
            rest = self._squares - 2 * points[block] @ self._rows.T
            squares[block] += np.partition(rest, rank, axis=1)[:, rank] if rank else rest.min(axis=1)
        return np.sqrt(np.maximum(squares, 0.0))
