"""nnbench against its peers, all measured in this one run, on one core, in float64. Takes job names to run fewer.

`avx2` in their place runs the swarm jobs beside evosax, the fastest peer, and keeps both from using AVX-512.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from dataclasses import dataclass, replace
from pathlib import Path

from harness import WITHOUT_AVX512, chosen, fresh_run, print_table, timed, warm_run, write_table

HERE = Path(__file__).resolve().parent

# Each peer gets its own environment: mealpy pins an old NumPy.
REQUIREMENTS = {
    "mealpy": "mealpy==3.0.3",
    "pyswarms": "pyswarms==1.3.0",
    "evosax": "evosax==0.3.2",
    "sklearn": "scikit-learn==1.9.1",
    "scipy": "scipy==1.17.1",
}
SWARM = {"name": "pso", "inertia": 0.729, "c1": 1.494, "c2": 1.494}


@dataclass(frozen=True)
class Job:
    shape: tuple[int, int, int] | None  # rows, inputs and hidden units; None for Rastrigin's function
    algorithms: list
    peers: dict[str, int]  # the seeds that each runs; with fewer than the job's it runs once, and its time is scaled
    seeds: int = 30
    unit: str = "evaluations"  # what the rate counts
    rounds: int = 2  # each figure is the best of these


JOBS = {
    "reference": Job((101, 1, 10), [SWARM], {"mealpy": 4, "pyswarms": 30, "evosax": 30}, rounds=3),
    "699x9x10": Job((699, 9, 10), [SWARM], {"mealpy": 3, "pyswarms": 6, "evosax": 30}),
    "10000x8x16": Job((10_000, 8, 16), [SWARM], {"mealpy": 2, "pyswarms": 2, "evosax": 3}, seeds=3),
    "208x60x20": Job((208, 60, 20), [SWARM], {"mealpy": 3, "pyswarms": 6, "evosax": 30}),
    "lbfgs": Job((699, 9, 10), ["lbfgs"], {"sklearn": 30}, unit="iterations"),
    "lm-101x1x10": Job((101, 1, 10), ["lm"], {"scipy": 30}, unit="iterations"),
    "lm-699x9x10": Job((699, 9, 10), ["lm"], {"scipy": 3}, unit="iterations"),
    "functions": Job(None, ["pso", "de", "gwo", "woa"], {"mealpy": 2}),
}
HEADER = ["job", "tool", "warm rate, per s", "nnbench is", "process, s", "nnbench is", "median loss", "note"]


def peer_python(peer):
    folder = HERE / ".peers" / peer
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / REQUIREMENTS[peer]).exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", REQUIREMENTS[peer]], check=True)
        (folder / REQUIREMENTS[peer]).touch()
    return python


def prepare(job, folder):
    """Writes the table that the peers read, and returns nnbench's config."""
    config = {"algorithms": job.algorithms, "seeds": job.seeds}
    if not job.shape:
        return config | {"functions": {"name": "rastrigin", "shift": False}, "budget": {"evaluations": 15_000}}
    rows, inputs, hidden = job.shape
    write_table(folder / "data.csv", rows, inputs)
    config["network"] = {"hidden": hidden, **({"init": [0, 1]} if SWARM in job.algorithms else {})}
    config["budget"] = {"iterations": 200}
    if inputs == 1:  # the same points as the peers read
        return config | {"dataset": {"name": "two-sines", "points": rows}}
    return config | {"dataset": {"file": "data.csv", "target": "y"}, "split": {"test": 0, "validation": 0}}


def our_round(job, config, folder):
    bare, whole = (
        fresh_run(folder, config, "--jobs", 1, figures, one_core=True)[0] for figures in ("--no-figures", "--figures")
    )
    return warm_run(folder, config, job.unit) | {"process": bare, "with_figures": whole}


def peer_round(job, peer, folder, *options):
    script = f"with_{peer}.py" if job.shape else f"with_{peer}_functions.py"
    network = ["data.csv", job.shape[2]] if job.shape else []
    command = [peer_python(peer), HERE / "peers" / script, job.peers[peer], *network, *options]
    seconds, output = timed(command, folder, one_core=True)
    result = json.loads(output.splitlines()[-1])
    return result | {"process": seconds + (job.seeds - job.peers[peer]) * result["seconds_a_seed"]}


def best_of(rounds):
    return max(rounds, key=lambda each: each["rate"]) | {"process": min(each["process"] for each in rounds)}


def measure(name, folder):
    job = JOBS[name]
    config, our_rounds, peer_rounds = prepare(job, folder), [], {peer: [] for peer in job.peers}
    for round_ in range(job.rounds):  # the tools take turns, so that a slow minute is not one tool's alone
        our_rounds.append(our_round(job, config, folder))
        for peer, seeds in job.peers.items():
            if seeds == job.seeds or not round_:
                peer_rounds[peer].append(peer_round(job, peer, folder))
    if "evosax" in job.peers:
        peer_rounds["evosax"].append(peer_round(job, "evosax", folder, "vmap"))

    ours = best_of(our_rounds)
    note = f"figures add {min(each['with_figures'] for each in our_rounds) - ours['process']:.1f} s"
    if SWARM in job.algorithms:
        note += f"; {ours['rate'] / max(each['kernel'] for each in our_rounds):.0%} of the kernel's rate"
    yield [name, "nnbench", f"{ours['rate']:,.0f}", "", f"{ours['process']:.1f}", "", f"{ours['loss']:.2g}", note]
    for peer, seeds in job.peers.items():
        theirs = best_of(peer_rounds[peer])
        warm = f"{theirs['rate']:,.0f}", f"{ours['rate'] / theirs['rate']:.2f}×"
        process = f"{theirs['process']:.1f}", f"{theirs['process'] / ours['process']:.1f}×"
        note = f"ran {seeds} seeds; time scaled to {job.seeds}" if seeds < job.seeds else ""
        yield ["", peer, *warm, *process, f"{theirs['loss']:.2g}", note]


if __name__ == "__main__":
    names = chosen([*JOBS, "avx2"], JOBS)
    if names == ["avx2"]:
        os.environ.update(WITHOUT_AVX512)
        JOBS = {name: replace(job, peers={"evosax": job.seeds}) for name, job in JOBS.items() if "evosax" in job.peers}
        names = list(JOBS)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(HEADER, (line for name in names for line in measure(name, Path(scratch))))
