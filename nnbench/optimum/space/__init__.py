"""This package says which settings exist: each input's range and step, and the ties between inputs.

Start with `Space` below. `axes.py` works out the ranges and steps, and `ties.py` handles inputs that add up.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.ties import Tie, find_ties
from nnbench.errors import UserError, within
from nnbench.optimum.measured import Measured
from nnbench.optimum.options import SettingsOptions
from nnbench.optimum.question import place_of
from nnbench.optimum.space.axes import InputRange, axes_of, input_place
from nnbench.optimum.space.ties import balanced, solved


@dataclass(frozen=True, eq=False)
class Space:
    axes: tuple[InputRange, ...]
    sums: tuple[Tie, ...]  # the user's
    found_ties: tuple[Tie, ...]  # others that all rows keep
    ignored_ties: tuple[Tie, ...]  # the same, in a search that may go anywhere

    @classmethod
    def of(cls, measured: Measured, options: SettingsOptions) -> "Space":
        """Build the space from the inputs' ranges, the user's sums, and the ties that the table shows.

        With `anywhere`, the table's ties are ignored. A sum out of reach, or no free input, is refused.
        """
        axes = axes_of(measured, options)
        with within("sum"):
            sums = tuple(_tie(text, total, axes) for text, total in options.sum.items())
        others = tuple(_other_ties(measured, axes, sums))
        space = cls(axes, sums, (), others) if options.anywhere else cls(axes, sums, others, ())
        space._check_ties()
        if not space.free.size:
            raise UserError("every input is fixed, so there is nothing to search. Use `nnbench predict`.")
        return space

    @property
    def ties(self) -> tuple[Tie, ...]:
        """The sums that a setting must keep: the user's, and then those found in the table."""
        return self.sums + self.found_ties

    @property
    def labelled(self) -> Mask:
        """A mask of the inputs that hold labels."""
        return np.array([axis.labels is not None for axis in self.axes])

    @cached_property
    def low(self) -> Floats:
        """The lowest allowed value of each input."""
        return np.array([axis.low for axis in self.axes], float)

    @cached_property
    def high(self) -> Floats:
        """The highest allowed value of each input."""
        return np.array([axis.high for axis in self.axes], float)

    @cached_property
    def free(self) -> Indices:
        """The indices of the inputs that are not fixed to one value."""
        return np.flatnonzero(self.high > self.low)

    def nearest(self, points: Floats) -> Floats:
        """Move any points (points, inputs) to nearby settings that keep the ranges, steps and ties.

        `flaws` tells of those that cannot be mended.
        """
        points = balanced(points, self.ties, self.low, self.high)
        settings = np.column_stack([axis.rounded(values) for axis, values in zip(self.axes, points.T, strict=True)])
        for k, tie in self._dependent:  # these take up what rounding has done to the sums
            settings[:, k] = self.axes[k].rounded(settings[:, k] + tie.total - settings @ tie.signs)
        return settings

    def flaws(self, settings: Floats) -> Floats:
        """Return how far each result of `nearest` breaks a range or a tie, as a share of the ranges, or 0."""
        widths = np.where(self.high > self.low, self.high - self.low, 1.0)
        flaws = (np.abs(settings - settings.clip(self.low, self.high)) / widths).sum(axis=1)
        for tie in self.ties:
            size = np.abs(tie.signs) @ np.maximum(np.abs(self.low), np.abs(self.high)) or 1.0
            error = np.abs(settings @ tie.signs - tie.total) / size
            flaws += np.where(error > 1e-12, error, 0.0)
        return flaws

    def admits(self, rows: Floats) -> Mask:
        """Return which rows have the user's fixed values, lie in the user's ranges, and make the user's sums."""
        admitted = np.ones(len(rows), bool)
        for axis, values in zip(self.axes, rows.T, strict=True):
            if axis.wanted:
                admitted &= (values >= axis.wanted[0]) & (values <= axis.wanted[1])
        for tie in self.sums:
            terms = np.flatnonzero(tie.signs)
            sums = rows[:, terms].sum(axis=1)
            is_mixture = np.isclose(sums, tie.total, rtol=0.01).mean() > 0.5  # whose measured shares are rounded
            admitted &= np.isclose(sums, tie.total, rtol=0.01 if is_mixture else 1e-9)
        return admitted

    @cached_property
    def _dependent(self) -> list[tuple[int, Tie]]:
        """The inputs that the ties determine, each with its tie. Those with the finest steps are preferred."""
        finest_first = sorted(self.free.tolist(), key=lambda k: (self.axes[k].step, self.low[k] - self.high[k]))
        return solved(self.ties, finest_first)

    def _check_ties(self) -> None:
        """Refuse a tie whose total its inputs cannot reach within their ranges."""
        for tie in self.ties:
            least, most = np.sort([tie.signs * self.low, tie.signs * self.high], axis=0).sum(axis=1)
            if not least - 1e-12 * abs(least) <= tie.total <= most + 1e-12 * abs(most):
                raise UserError(
                    f"no setting has {tie.written([axis.name for axis in self.axes])}: within their ranges these "
                    f"inputs give {least:.6g} to {most:.6g}. Change `fix`, `range` or `sum`."
                )


def _tie(text: str, total: float, axes: Sequence[InputRange]) -> Tie:
    """Return the tie by which the inputs in a text such as `A,B,C` add up to `total`.

    Labels, a repeated input and a single input are refused.
    """
    signs = np.zeros(len(axes))
    for k in _listed(text, [axis.name for axis in axes]):
        if axes[k].labels:
            raise UserError(f"'{axes[k].name}' holds labels, which cannot be added.")
        if signs[k]:
            raise UserError(f"'{axes[k].name}' is listed twice. Keep one.")
        signs[k] = 1.0
    if signs.sum() < 2:
        raise UserError(f"'{text}' is one input. List several, as in A,B,C=100.")
    return Tie(signs, total)


def _listed(text: str, names: list[str]) -> Iterator[int]:
    """Yield the index of each input that the text names between commas or plus signs. A name may hold a comma."""
    pieces = re.split("[,，]" if re.search("[,，]", text) else r"\+", text)
    while pieces:
        counts = range(len(pieces), 0, -1)
        count = next((count for count in counts if place_of(",".join(pieces[:count]), names) is not None), 1)
        yield input_place(",".join(pieces[:count]).strip(), names)
        pieces = pieces[count:]


def _other_ties(measured: Measured, axes: Sequence[InputRange], given: Sequence[Tie]) -> Iterator[Tie]:
    """Yield the table's ties that do not follow from those given. Where only the total differs, the user's counts."""
    numeric = [k for k, axis in enumerate(axes) if not axis.labels]
    varying = [k for k in numeric if axes[k].known[1] > axes[k].known[0]]
    signs = [tie.signs[varying] for tie in given]
    for tie in find_ties(measured.inputs, numeric):
        if not signs or np.linalg.matrix_rank([*signs, tie.signs[varying]]) > np.linalg.matrix_rank(signs):
            signs.append(tie.signs[varying])
            yield tie
