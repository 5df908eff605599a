"""Start-up, parallel speed-up, growth with the size of the job, memory, and whole studies as users run them.

Takes the names of parts to run fewer. `long` stands for the two that take minutes, and are left out unless named.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import NNBENCH, chosen, fresh_run, print_table, timed, warm_run, write_table

from nnbench.data.reading.training_rows import load_table
from nnbench.table_files.keys import TableSource

ROOT = Path(__file__).resolve().parent.parent
TWO_CORES = ("--jobs", 2)
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def watched_run(folder, config, *options):
    """Seconds, and the peak memory of the largest process in words."""
    if sys.platform != "linux":
        return fresh_run(folder, config, *options)[0], "not measured"
    seconds, output = fresh_run(folder, config, *options, prefix=[sys.executable, "-c", PEAK])
    return seconds, f"{int(output.split()[-1]) / 1024:.0f} MB"


def report_alone(folder, config):
    """Seconds for all that follows the runs, such as tables and figures: the same command with only the runs stored."""
    for path in list(folder.glob("results/*/*")):
        if path.name not in ("runs", "study.json"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return timed([*NNBENCH, "run", config, *TWO_CORES], folder)[0]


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
    bare = min(fresh_run(folder, ipso, "--no-figures")[0] for _ in range(2))
    whole = min(fresh_run(folder, ipso)[0] for _ in range(2))
    yield "`nnbench run configs/ipso.yaml`", f"{whole:.1f} s, of which figures {whole - bare:.1f} s"
    yield "the same again", f"{timed([*NNBENCH, 'run', ipso], folder)[0]:.1f} s"


def two_cores(folder):
    write_table(folder / "medium.csv", 2_000, 8)
    one, two = (fresh_run(folder, swarm("medium.csv", 40, 2_000), "--no-figures", "--jobs", jobs)[0] for jobs in (1, 2))
    yield "a study on one core and on two", f"{one:.1f} s and {two:.1f} s: {one / two:.2f}×"


def growth(folder):
    """Without the start-up, which would flatter the ratios of so short a job."""
    write_table(folder / "medium.csv", 2_000, 8)
    write_table(folder / "longer.csv", 20_000, 8)
    jobs = [("medium.csv", 4, 400), ("longer.csv", 4, 400), ("medium.csv", 40, 400), ("medium.csv", 4, 4_000)]
    base, *larger = (warm_run(folder, swarm(*job), "evaluations")["seconds"] for job in jobs)
    yield "warm time for ten times the rows, seeds, steps", ", ".join(f"{seconds / base:.1f}×" for seconds in larger)


def large_table(folder):
    write_table(folder / "large.csv", 200_000, 20)

    def best(read):
        return min((started := time.perf_counter(), read(), time.perf_counter() - started)[2] for _ in range(3))

    ours = best(lambda: load_table(TableSource.parse({"file": "large.csv", "target": "y"}), folder))
    yield (
        "reading 200,000 × 21 cells of CSV",
        f"{ours:.2f} s; `pandas.read_csv` {best(lambda: pd.read_csv(folder / 'large.csv')):.2f} s",
    )
    for seeds in (2, 20):
        _, memory = watched_run(folder, swarm("large.csv", seeds, 3, 100), "--no-figures")
        yield f"largest process on that table, 100 particles, {seeds} seeds", memory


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


def starter(folder, rows=1_000, inputs=8):
    write_table(folder / "table.csv", rows, inputs)
    seconds = timed([*NNBENCH, "init", "table.csv", "--target", "y"], folder)[0]
    config = folder / "configs" / "table.yaml"
    running, memory = watched_run(folder, config, *TWO_CORES)
    yield f"the starter study on {rows:,} rows × {inputs} inputs: `init` and `run`", f"{seconds + running:.1f} s"
    yield "its largest process", memory
    yield "its report alone", f"{report_alone(folder, config):.1f} s"


def commands(folder):
    """With the best model of the starter study on 1,000 rows."""
    write_table(folder / "table.csv", 1_000, 8)
    write_table(folder / "long.csv", 100_000, 8)
    for words in (["init", "table.csv", "--target", "y"], ["run", "configs/table.yaml", "--set", "algorithms=[br]"]):
        timed([*NNBENCH, *words], folder)
    model = "results/table/models/table.best.json"
    for title, words in {
        "`predict`, 1,000 rows": ["predict", model, "table.csv", "--interval", 0.9],
        "`predict`, 100,000 rows": ["predict", model, "long.csv", "--interval", 0.9],
        "`optimize`": ["optimize", model, "table.csv", "--maximize", "y"],
        "`export` to MATLAB": ["export", model, "-o", "net.m"],
        "`export` to Excel": ["export", model, "-o", "net.xlsx"],
    }.items():
        yield title, f"{min(timed([*NNBENCH, *words], folder)[0] for _ in range(2)):.1f} s"


def forecasts(folder):
    timed([*NNBENCH, "init", ROOT / "examples" / "sales.csv", "--target", "Sales", "--lags", "auto"], folder)
    yield "the starter study on 144 months", f"{fresh_run(folder, folder / 'configs' / 'sales.yaml')[0]:.1f} s"
    words = ["forecast", "results/sales/models/sales.best.json", ROOT / "examples" / "sales.csv", "--steps", 12]
    yield "`forecast` from its model", f"{timed([*NNBENCH, *words], folder)[0]:.1f} s"


def sweeps(folder):
    def seconds(settings):
        config = {"dataset": "diabetes", "algorithms": ["bp", "rprop"], "seeds": 10, "budget": {"iterations": 20}}
        return fresh_run(folder, config | {"sweep": {"network.decay": [k / 1e4 for k in range(settings)]}})[0]

    yield "a sweep of 20 settings, and of 200", f"{seconds(20):.1f} s and {seconds(200):.1f} s"


def categories(folder):
    def seconds(labels):
        rng = np.random.default_rng(0)
        table = pd.DataFrame({"kind": [f"kind {k}" for k in rng.integers(labels, size=5_000)], "x": rng.random(5_000)})
        table.assign(y=table["x"] + rng.random(5_000)).to_csv(folder / "kinds.csv", index=False)
        config = {"dataset": {"file": "kinds.csv", "target": "y"}, "algorithm": "bp", "seeds": 10}
        return fresh_run(folder, config | {"budget": {"iterations": 100}})[0]

    yield "a study with 30 categories, and with 300", f"{seconds(30):.1f} s and {seconds(300):.1f} s"


def large_starter(folder):
    return starter(folder, 100_000, 20)


def classic_functions(folder):
    algorithms = ["pso", "de", "ga", "gwo", "woa", "ssa", "hho", "dbo", "abc", "random"]
    config = {"functions": "classic", "algorithms": algorithms, "seeds": 30, "budget": {"evaluations": 15_000}}
    seconds, memory = watched_run(folder, config, *TWO_CORES)
    runs = len(list(folder.glob("results/*/runs/*.json")))
    yield f"the classic 23 with shifts, 10 algorithms, 30 seeds: {runs:,} runs", f"{seconds:.0f} s"
    yield "its largest process", memory


USUAL = {
    part.__name__: [part]
    for part in (start_up, two_cores, growth, sweeps, categories, large_table, many_runs, starter, commands, forecasts)
}
LONG = {part.__name__: [part] for part in (large_starter, classic_functions)}
PARTS = USUAL | LONG | {"long": [large_starter, classic_functions]}


def measure(names):
    for part in (part for name in names for part in PARTS[name]):
        with tempfile.TemporaryDirectory() as scratch:
            yield from part(Path(scratch))


if __name__ == "__main__":
    print_table(["what", "measured"], measure(chosen(PARTS, USUAL)))
