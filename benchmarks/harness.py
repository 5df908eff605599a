"""Timing whole processes, and the tables that the benchmarks train on."""

import json
import os
import shutil
import subprocess
import sys
import time
from itertools import chain
from pathlib import Path

import numpy as np

NNBENCH = [sys.executable, "-m", "nnbench"]
WITHOUT_AVX512 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}


def _one_thread():
    flags = os.environ.get("XLA_FLAGS", "") + " --xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
    return {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "XLA_FLAGS": flags.strip()}


def timed(command, folder, one_core=False):
    """Seconds and standard output."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    pin = one_core and hasattr(os, "sched_setaffinity")
    started = time.perf_counter()
    done = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=environment | (_one_thread() if one_core else {}),
        preexec_fn=(lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})) if pin else None,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return time.perf_counter() - started, done.stdout


def fresh_run(folder, config, *options, prefix=(), one_core=False):
    """`nnbench run` with no stored results, likewise. The config is a path or its content."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    return timed([*prefix, *NNBENCH, "run", _config_file(folder, config), *options], folder, one_core)


def warm_run(folder, config, unit):
    """The figures of warm.py."""
    command = [sys.executable, Path(__file__).resolve().with_name("warm.py"), _config_file(folder, config), unit]
    return json.loads(timed(command, folder, one_core=True)[1].splitlines()[-1])


def _config_file(folder, config):
    if isinstance(config, Path):
        return config
    (folder / "job.yaml").write_text(json.dumps(config), encoding="utf-8")
    return "job.yaml"


def chosen(parts, usual):
    """The names on the command line, or the usual ones."""
    if unknown := [name for name in sys.argv[1:] if name not in parts]:
        sys.exit(f"unknown: {', '.join(unknown)}. Choose from: {', '.join(parts)}.")
    return sys.argv[1:] or usual


def write_table(path, rows, inputs):
    """The paper's function for one input; else a noisy smooth function of several."""
    if inputs == 1:
        x = np.linspace(0, 0.1, rows)[:, None]
        y = np.sin(10 * np.pi * x[:, 0]) + np.sin(20 * np.pi * x[:, 0])
    else:
        rng = np.random.default_rng(0)
        x = rng.uniform(-1, 1, (rows, inputs))
        y = np.sin(x @ rng.normal(size=inputs) * 2 / inputs**0.5) + x[:, 0] * x[:, 1] + rng.normal(0, 0.1, rows)
    header = ",".join([*(f"x{k + 1}" for k in range(inputs)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.8g", ",", header=header, comments="")


def print_table(header, rows):
    """Each row as soon as it is measured."""
    for line in chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(line)} |", flush=True)
    print()
