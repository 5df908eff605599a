"""Compiles an optimizer's loops over weights when it first needs them. NumPy's calls would cost more than the sums."""

from collections.abc import Callable
from functools import cache
from typing import Any

from nnbench import clock


@cache
def compiled(loop: Callable[..., Any]) -> Any:
    """Return the loop as Numba compiles it, once for each loop. Numba is imported only now."""
    with clock.paused():
        from nnbench.numerics import compiling  # a driver of workers never needs Numba

    return compiling.compiled(loop)
