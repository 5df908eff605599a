"""Compiling does not count in a run's seconds."""

import time

from numba import njit

import nnbench.numerics.compiling  # noqa: F401 - it listens to the compiler
from nnbench import clock


def test_the_clock_leaves_out_a_compilation_and_nothing_else(monkeypatch):
    left_out = []
    monkeypatch.setattr(clock, "leave_out", left_out.append)
    double, started = njit(lambda x: 2 * x), time.perf_counter()
    double(1)
    assert 0 < sum(left_out) <= time.perf_counter() - started
    left_out.clear()
    double(2)
    assert left_out == []
