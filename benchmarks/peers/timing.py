"""How every peer's script is timed. Its first argument is the number of seeds, and it prints one line of JSON."""

import json
import sys
import time

import numpy as np

seeds = int(sys.argv[1])


def measure(run):
    """`run(seed)` returns its work done and its loss, or several losses. The first seed is the warm-up."""
    results = [run(0)]
    started = time.perf_counter()
    results += [run(seed) for seed in range(1, seeds)]
    report([work for work, _ in results[1:]], time.perf_counter() - started, [loss for _, loss in results])


def report(work, seconds, losses):
    """`work` has an entry for each seed that was timed."""
    figures = {"rate": sum(work) / seconds, "seconds_a_seed": seconds / len(work), "loss": float(np.median(losses))}
    print(json.dumps(figures))
