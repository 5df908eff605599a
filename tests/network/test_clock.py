"""Compiling does not count in a run's seconds."""

import time
from types import SimpleNamespace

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


def test_a_pause_is_left_out_once_although_a_compilation_within_it_is_left_out_too(monkeypatch):
    monkeypatch.setattr(clock, "_paused_seconds", 0.0)
    monkeypatch.setattr(clock, "time", SimpleNamespace(perf_counter=iter([0.0, 1.0, 11.0, 13.0]).__next__))
    started = clock.now()
    with clock.paused():
        clock.leave_out(4.0)
    assert clock.now() - started == 3.0
