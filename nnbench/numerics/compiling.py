"""Compiles loops with Numba and caches them. Importing this loads Numba, which a driver of workers never needs."""

from collections.abc import Callable
from inspect import getfile
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.core import event
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from nnbench import clock, files


class _Compilations(event.TimingListener):
    """Tells the clock of each stretch in which Numba compiles a function or loads it from the cache."""

    _reported = 0.0

    def on_end(self, ended: event.Event) -> None:
        """When the outermost compilation ends, tell the clock to leave out the seconds not yet reported."""
        super().on_end(ended)
        if self.done:
            clock.leave_out(self.duration - self._reported)
            self._reported = self.duration


event.register("numba:compiler_lock", _Compilations())

# Only how much is done at a time depends on this, never the order of a sum.
MANY_REGISTERS = "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features())  # type: ignore[attr-defined]

# These functions allocate nothing, so they can do without reference counts, which would cost more than they do.
# `njit` would compile each of them anew for every whole number that is written out in a call.
inlined: Any = register_jitable(error_model="numpy", forceinline=True, _nrt=False)
_COMPILED: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}  # no C code calls them

_SHARED = [
    (Path(__file__).parents[1] / f"{name}.py").read_text(encoding="utf-8")
    for name in ("numerics/compiling", "numerics/lanes", "network/lane_forward", "network/lane_loss")
]


def compiled(function: Callable[..., Any]) -> Any:
    """Return the function as Numba compiles it on its first call, with a cache on disk where one can be written.

    It may inline only functions of its own file and of the files in `_SHARED`, or the cache would miss an edit.
    """
    # Numba's cache notices edits to the function's file alone. It goes by the name, so that carries the others.
    function.__qualname__ += "_" + files.digest([*_SHARED, Path(getfile(function)).read_text(encoding="utf-8")])
    try:
        # Numba caches beside the file or, if that is read-only, in the user's cache folder.
        return njit(**_COMPILED, cache=True)(function)
    except RuntimeError:  # neither can be written
        return njit(**_COMPILED)(function)
