"""nnbench against its peers, all measured in this one run, on one core, in float64. Takes job names to run fewer."""

import json
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from harness import NNBENCH, print_table, timed, write_table

HERE = Path(__file__).resolve().parent
REPEATS = 3  # each figure is the best of these

# Each peer gets its own environment: mealpy pins an old NumPy.
REQUIREMENTS = {
    "mealpy": "mealpy==3.0.3",
    "pyswarms": "pyswarms==1.3.0",
    "evosax": "evosax==0.3.2",
    "sklearn": "scikit-learn==1.9.1",
}
SWARM = {"name": "pso", "inertia": 0.729, "c1": 1.494, "c2": 1.494}
SWARM_PEERS = ("mealpy", "pyswarms", "evosax")
JOBS = {  # rows, inputs, hidden units, seeds, algorithm, peers
    "reference": (101, 1, 10, 30, SWARM, SWARM_PEERS),
    "699×9×10": (699, 9, 10, 30, SWARM, SWARM_PEERS),
    "10,000×8×16": (10_000, 8, 16, 3, SWARM, SWARM_PEERS),
    "208×60×20": (208, 60, 20, 30, SWARM, SWARM_PEERS),
    "L-BFGS": (699, 9, 10, 30, "lbfgs", ("sklearn",)),
}


def peer_python(peer):
    folder = HERE / ".peers" / peer
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / REQUIREMENTS[peer]).exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", REQUIREMENTS[peer]], check=True)
        (folder / REQUIREMENTS[peer]).touch()
    return python


def best_of(commands, folder):
    """The best rate and the best whole-process time, with the result that had that rate."""
    runs = [timed(command, folder, one_core=True) for command in commands]
    results = [json.loads(output.splitlines()[-1]) for _, output in runs]
    return max(results, key=lambda result: result["rate"]), min(seconds for seconds, _ in runs)


def whole_process(folder, *options):
    shutil.rmtree(folder / "results", ignore_errors=True)
    return timed([*NNBENCH, "run", "job.yaml", "--jobs", "1", *options], folder, one_core=True)[0]


def measure(job, folder):
    rows, inputs, hidden, seeds, algorithm, peers = JOBS[job]
    write_table(folder / "data.csv", rows, inputs)
    config = {
        "dataset": {"file": "data.csv", "target": "y"},
        "split": {"test": 0, "validation": 0},
        "algorithm": algorithm,
        "seeds": seeds,
        "network": {"hidden": hidden, **({"init": [0, 1]} if algorithm is SWARM else {})},
        "budget": {"iterations": 200},
    }
    if job == "reference":  # the same points as the peers read
        config["dataset"] = {"name": "two-sines", "points": rows}
        del config["split"]
    (folder / "job.yaml").write_text(json.dumps(config), encoding="utf-8")
    unit = "evaluations" if algorithm is SWARM else "iterations"
    ours, _ = best_of([[sys.executable, HERE / "warm.py", "job.yaml", unit]] * REPEATS, folder)
    seconds = min(whole_process(folder, "--no-figures") for _ in range(REPEATS))
    with_figures = min(whole_process(folder) for _ in range(REPEATS))
    lines = [
        [
            job,
            "nnbench",
            f"{ours['rate']:,.0f}",
            "",
            f"{seconds:.1f} ({with_figures:.1f})",
            "",
            f"{ours['loss']:.2g}",
        ]
    ]
    for peer in peers:
        command = [peer_python(peer), HERE / "peers" / f"with_{peer}.py", "data.csv", hidden, seeds]
        repeats = 1 if peer == "mealpy" and job != "reference" else REPEATS  # it is far behind, and slow to repeat
        theirs, their_seconds = best_of([command] * repeats + [[*command, "vmap"]] * (peer == "evosax"), folder)
        warm = [f"{theirs['rate']:,.0f}", f"{ours['rate'] / theirs['rate']:.1f}×"]
        lines.append(
            [
                "",
                peer,
                *warm,
                f"{their_seconds:.1f}",
                f"{their_seconds / seconds:.1f}×",
                f"{theirs['loss']:.2g}",
            ]
        )
    return lines + [["", "kernel alone", f"{ours['kernel']:,.0f}", "", "", "", ""]] * (algorithm is SWARM)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        table = [line for job in sys.argv[1:] or JOBS for line in measure(job, Path(scratch))]
    print_table(["job", "tool", "warm rate, per s", "nnbench is", "process, s", "nnbench is", "median MSE"], table)
