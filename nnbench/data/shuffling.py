"""Shuffles one input at a time, which is the step that every permutation importance (Breiman 2001) shares."""

from collections.abc import Iterator, Sequence

from nnbench.arrays import Floats


def each_input_shuffled(inputs: Floats, others: Floats, widths: Sequence[int] | None = None) -> Iterator[Floats]:
    """Yield `inputs` (rows, columns) once for each input, with that input's columns taken from `others`.

    `widths` gives the number of columns of each input, which is 1 by default. One array is reused for speed, so a
    caller must be done with it before asking for the next.
    """
    shuffled, start = inputs.copy(), 0
    for width in widths or [1] * inputs.shape[1]:
        columns, start = slice(start, start + width), start + width
        shuffled[:, columns] = others[:, columns]
        yield shuffled
        shuffled[:, columns] = inputs[:, columns]
