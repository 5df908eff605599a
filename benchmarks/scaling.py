"""Start-up, parallel speed-up, growth with the size of the job, memory, and reading large inputs."""

import json
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from harness import NNBENCH, print_table, timed, write_table

from nnbench.data.tables.keys import TableSource
from nnbench.data.tables.training_rows import load_table

ROOT = Path(__file__).resolve().parent.parent
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def fresh_run(folder, config, *options, prefix=()):
    shutil.rmtree(folder / "results", ignore_errors=True)
    if isinstance(config, dict):
        (folder / "job.yaml").write_text(json.dumps(config), encoding="utf-8")
        config = "job.yaml"
    return timed([*prefix, *NNBENCH, "run", config, *options], folder)


def swarm(file, seeds, steps, particles=25):
    algorithm = {"name": "pso", "particles": particles}
    return {
        "dataset": {"file": file, "target": "y"},
        "algorithm": algorithm,
        "seeds": seeds,
        "budget": {"iterations": steps},
    }


def start_up(folder):
    ipso = ROOT / "configs" / "ipso.yaml"
    yield "`nnbench --help`", f"{min(timed([*NNBENCH, '--help'], folder)[0] for _ in range(5)):.2f} s"
    bare = min(fresh_run(folder, ipso, "--no-figures")[0] for _ in range(3))
    whole = min(fresh_run(folder, ipso)[0] for _ in range(3))
    yield "`nnbench run configs/ipso.yaml`", f"{whole:.1f} s, of which figures {whole - bare:.1f} s"
    yield "the same again", f"{timed([*NNBENCH, 'run', ipso], folder)[0]:.1f} s"


def two_cores(folder):
    write_table(folder / "medium.csv", 2_000, 8)
    one, two = (fresh_run(folder, swarm("medium.csv", 150, 2_000), "--jobs", jobs)[0] for jobs in (1, 2))
    yield "a long study on one core and on two", f"{one:.0f} s and {two:.0f} s: {one / two:.2f}×"


def growth(folder):
    write_table(folder / "longer.csv", 20_000, 8)
    jobs = [
        ("medium.csv", 10, 2_000),
        ("longer.csv", 10, 2_000),
        ("medium.csv", 100, 2_000),
        ("medium.csv", 10, 20_000),
    ]
    base, *larger = (fresh_run(folder, swarm(*job), "--jobs", 1, "--no-figures")[0] for job in jobs)
    yield (
        "time for ten times the rows, seeds, steps",
        ", ".join(f"{seconds / base:.1f}×" for seconds in larger),
    )


def large_table(folder):
    write_table(folder / "large.csv", 200_000, 20)

    def best(read):
        return min((started := time.perf_counter(), read(), time.perf_counter() - started)[2] for _ in range(3))

    ours = best(lambda: load_table(TableSource.parse({"file": "large.csv", "target": "y"}), folder))
    yield (
        "reading 200,000 × 21 cells of CSV",
        f"{ours:.2f} s; `pandas.read_csv` {best(lambda: pd.read_csv(folder / 'large.csv')):.2f} s",
    )
    if sys.platform == "linux":
        for seeds in (2, 20):
            _, output = fresh_run(folder, swarm("large.csv", seeds, 3, 100), prefix=[sys.executable, "-c", PEAK])
            yield (
                f"largest process on that table, 100 particles, {seeds} seeds",
                f"{int(output.split()[-1]) / 1024:.0f} MB",
            )


def many_runs(folder):
    algorithms = [{"name": "pso", "label": f"pso-{k}", "particles": k + 2} for k in range(10)]
    config = {
        "dataset": "two-sines",
        "algorithms": algorithms,
        "seeds": 1000,
        "network": {"hidden": 5},
        "budget": {"iterations": 200},
    }
    fresh_run(folder, config, "--no-figures")
    yield "`nnbench compare` on 10,000 stored runs", f"{timed([*NNBENCH, 'compare'], folder)[0]:.1f} s"


if __name__ == "__main__":
    parts = [
        part
        for part in (start_up, two_cores, growth, large_table, many_runs)
        if part.__name__ in sys.argv or not sys.argv[1:]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["what", "measured"], [list(line) for part in parts for line in part(Path(scratch))])
