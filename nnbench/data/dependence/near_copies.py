"""Finds the samples that a table holds several times, with the same or nearly the same inputs."""

from dataclasses import replace
from math import prod

import numpy as np

from nnbench.arrays import Floats, Indices, Mask
from nnbench.data.dataset import Dataset
from nnbench.data.ties import ties_among
from nnbench.table_files.column import Column

NEAR_COPIES = "near copies"  # the value of `split.group` that keeps them together
_DESIGN_LEVELS = 6  # an input with more values is measured, and not set
_TOP_CODES_WITH_A_MIDDLE = (2, 4)  # of three and of five levels
_FEWEST_SAMPLES = 15  # fewer combinations of some inputs are the levels of a factor
_JUMP = 3  # a row's copies are this many times nearer to it than the next sample is
_MOST_COPIES, _PROBED_ROWS, _MOST_COLUMNS = 40, 200, 50


def with_near_copies(data: Dataset) -> Dataset:
    """Return the data set with a label for each sample. A separate test table has no say in the other rows' labels."""
    samples = samples_of(data.without_test_table())
    if data.fixed_test:
        samples = np.append(samples, 2 * data.rows + samples_of(data)[-data.fixed_test :])
    return replace(data, repeats=Column(NEAR_COPIES, samples.astype(float)))


def samples_of(data: Dataset) -> Indices:
    """Number the rows so that the copies of one sample share a number."""
    codes = [np.unique(column.values, return_inverse=True)[1] for column in data.inputs]
    settings = combinations_of(codes)
    if is_design(data):
        # Without any run at its centre, a design cannot show a curvature. So those runs are not held out together.
        factors = [code for column, code in zip(data.inputs, codes, strict=True) if not column.labels]
        if len(factors) > 1 and all(code.max() in _TOP_CODES_WITH_A_MIDDLE for code in factors):
            return combinations_of([settings, _at_centre(factors) * np.arange(1, data.rows + 1)])
        return settings
    distinct = np.unique(settings, return_index=True)[1]
    measured = sum(
        not column.labels and code.max() >= _DESIGN_LEVELS for column, code in zip(data.inputs, codes, strict=True)
    )
    near = _clusters(standard_scores(data, distinct), int(measured))[settings]
    # A few clusters, within which just one input varies, are the levels at which that input was set.
    are_levels = near.max() + 1 < _FEWEST_SAMPLES and sum(code.max() > near.max() for code in codes) == 1
    return _connected(settings if are_levels else near, _sharing_inputs(codes[:_MOST_COLUMNS]))


def is_design(data: Dataset) -> bool:
    """Return whether every input has only a few levels, as the factors of a planned experiment do."""
    return all(column.labels or len(np.unique(column.values)) <= _DESIGN_LEVELS for column in data.inputs)


def is_full_grid(data: Dataset) -> bool:
    """Return whether a design holds at least half of all possible settings, so that new rows will repeat them too.

    A centre point adds no level to the factors.
    """
    if not is_design(data):
        return False
    codes = [np.unique(column.values, return_inverse=True)[1] for column in data.inputs]
    following = {np.flatnonzero(tie.signs)[0] for tie in ties_among(data.inputs)}  # as a mixture's first share does
    free = [each for k, each in enumerate(codes) if k not in following]
    off_centre = ~_at_centre(free) if free else slice(None)
    return 2 * (int(combinations_of(codes).max()) + 1) >= prod(len(np.unique(each[off_centre])) for each in free)


def _at_centre(codes: list[Indices]) -> Mask:
    """Return which rows have the middle level of every factor that has one. If no factor has, no row is marked."""
    at_middle = [2 * each == each.max() for each in codes if each.max() in _TOP_CODES_WITH_A_MIDDLE]
    return np.all(at_middle, axis=0) if at_middle else np.zeros(len(codes[0]), bool)


def combinations_of(codes: list[Indices]) -> Indices:
    """Number the distinct combinations of some columns' codes, from 0."""
    joint = np.zeros(len(codes[0]), np.intp)
    for column in codes:
        if joint.max() == len(joint) - 1:
            break
        joint = np.unique(joint * (column.max() + 1) + column, return_inverse=True)[1]
    return joint


def standard_scores(data: Dataset, rows: Indices) -> Floats:
    """Return these rows' inputs with a mean of 0 and an SD of 1. Labels are coded one-hot, and gaps are filled."""
    from nnbench.data.encoding import Encoding, Preparing

    encoding = Encoding.fit(data.inputs, (), rows, Preparing.parse({"scale": "standard", "transform": "auto"}))
    return encoding.encode_inputs(data.inputs, rows)


def _clusters(points: Floats, dimensions: int) -> Indices:
    """Join points within a radius, if many of them have a sudden jump in the distances to their neighbours.

    `dimensions` counts the inputs that vary finely, since only those keep independent rows apart.
    """
    count, alone = len(points), np.arange(len(points))
    most = min(_MOST_COPIES, count // 4)
    if most < 2:
        return alone
    probes = points[:: -(-count // _PROBED_ROWS)]
    norms = (points**2).sum(axis=1)
    nearest = np.array([np.partition(norms - 2 * points @ probe + probe @ probe, most)[: most + 1] for probe in probes])
    distances = np.sqrt(np.sort(nearest)[:, 1:].clip(1e-12))  # the nearest point is the probe itself
    jumps = distances[:, 1:] / distances[:, :-1]
    has_copies = jumps.max(axis=1) >= _JUMP
    # Among independent points in d dimensions, the second neighbour is that much further away with this chance.
    by_chance = _JUMP ** -float(dimensions)
    if has_copies.mean() < 0.15 + 1.5 * by_chance:
        return alone

    from scipy.spatial import KDTree

    last_copy = jumps.shape[1] - 1 - (jumps >= _JUMP)[has_copies, ::-1].argmax(axis=1)
    inside, outside = (distances[has_copies][np.arange(len(last_copy)), last_copy + step] for step in (0, 1))
    radius = min(np.median(np.sqrt(inside * outside)), 2 * np.quantile(inside, 0.9))
    _, neighbours = KDTree(points).query(points, most, distance_upper_bound=radius)
    is_within_radius = neighbours < count
    return _components(
        np.broadcast_to(alone[:, None], is_within_radius.shape)[is_within_radius], neighbours[is_within_radius], count
    )


def _sharing_inputs(codes: list[Indices]) -> Indices:
    """Join rows in which several finely measured inputs repeat together, whatever the other inputs do."""
    count = len(codes[0])
    repeating = [column for column in codes if _DESIGN_LEVELS < column.max() + 1 <= 0.8 * count]
    for first in sorted(repeating, key=lambda column: -column.max())[:3]:
        # Beside an unrelated input, rows that are equal in the first one would nearly all differ.
        most = first.max() + 0.25 * (min(count, _DESIGN_LEVELS * first.max()) - first.max())
        repeating_together = [column for column in repeating if combinations_of([first, column]).max() <= most]
        if (
            len(repeating_together) > 1
            and (samples := combinations_of(repeating_together)).max() + 1 >= _FEWEST_SAMPLES
        ):
            return samples
    return np.arange(count)


def _connected(first: Indices, second: Indices) -> Indices:
    """Join rows that share a number in either numbering."""
    count = len(first)
    if second.max() == count - 1:
        return first
    return _components(first, count + second, 2 * count)[first]


def _components(starts: Indices, ends: Indices, count: int) -> Indices:
    """Number the connected components of a graph of `count` nodes, whose edges run from `starts` to `ends`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(starts)), (starts, ends)), (count, count)), directed=False)[1]
