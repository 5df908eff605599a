"""What users wait for, in this checkout and in release 3.0.0, measured in turns. Takes job names to run fewer.

The further name `avx2` keeps both from using AVX-512.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

import numpy as np
import pandas as pd
from harness import NNBENCH, WITHOUT_AVX512, chosen, print_table, timed, write_table
from sklearn.datasets import make_classification

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "bbc1d2a"
PAPERS = [f"configs/ning2008-{name}.yaml" for name in ("table1", "fig3", "equal-cost", "equal-calls")]


def released():
    folder = ROOT / "benchmarks" / ".peers" / RELEASE
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not python.exists():
        venv.create(folder, with_pip=True)
        source, pins = f"git+{ROOT.as_uri()}@{RELEASE}", ROOT / "constraints.txt"
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--constraint", pins, source], check=True)
    return [python, "-m", "nnbench"]


def starter(command, folder, write, *options):
    write(folder / "t.csv")
    timed([*command, "init", "t.csv", "--target", "y", *options], folder)
    return [*command, "run", "configs/t.yaml"]


def write_classes(path):
    x, y = make_classification(400, 7, n_informative=5, n_classes=5, n_clusters_per_class=1, random_state=0)
    pd.DataFrame(x).add_prefix("x").assign(y=[f"fault {k}" for k in y]).to_csv(path, index=False)


def write_spectra(path):
    rng, place = np.random.default_rng(0), np.linspace(0, 1, 200)
    shares = rng.uniform(size=(70, 4))
    peaks = np.exp(-(((place - np.array([[0.2], [0.4], [0.55], [0.8]])) / 0.08) ** 2))
    spectra = pd.DataFrame(shares @ peaks + rng.normal(0, 0.01, (70, 200))).add_prefix("w")
    spectra.assign(y=shares[:, 1] + rng.normal(0, 0.02, 70)).to_csv(path, index=False)


def write_days(path):
    days, noise = np.arange(2000), np.random.default_rng(0).normal(size=(2, 2000))
    heat = 15 + 10 * np.sin(2 * np.pi * days / 365.25) + 2 * noise[0]
    load = 100 + np.abs(heat - 18) + 8 * (days % 7 < 5) + 3 * noise[1]
    pd.DataFrame({"date": pd.date_range("2001-01-01", periods=2000), "heat": heat, "y": load}).to_csv(path, index=False)


def tiny(command, folder):
    return timed(starter(command, folder, lambda path: write_table(path, 20, 3)), folder)[0]


def spectra(command, folder):
    return timed(starter(command, folder, write_spectra), folder)[0]


def series(command, folder):
    return timed(starter(command, folder, write_days, "--lags", "auto", "--horizon", "7", "--ahead", "heat"), folder)[0]


def papers(command, folder):
    """Each release's own configs of the studies that both have."""
    timed([*command, "init"], folder)
    return timed([*command, "run", *PAPERS, "configs/gsa-bp.yaml"], folder)[0]


def small(command, folder):
    return timed(starter(command, folder, lambda path: write_table(path, 103, 7)), folder)[0]


def large(command, folder):
    return timed(starter(command, folder, lambda path: write_table(path, 1000, 8)), folder)[0]


def classes(command, folder):
    return timed(starter(command, folder, write_classes), folder)[0]


def first(command, folder):
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
    try:
        return small(command, folder)
    finally:
        del os.environ["NUMBA_CACHE_DIR"]


def finished(command, folder):
    small(command, folder)
    return min(timed([*command, "run", "configs/t.yaml"], folder)[0] for _ in range(3))


JOBS = {
    "tiny": ("the starter on 20 rows", tiny),
    "small": ("the starter on 103 rows", small),
    "first": ("the same, as the very first run", first),
    "finished": ("the same, when it is finished already", finished),
    "large": ("the starter on 1,000 rows", large),
    "classes": ("the starter on 400 rows of 5 classes", classes),
    "spectra": ("the starter on 70 spectra of 200 columns", spectra),
    "series": ("the starter on 2,000 days at a horizon of 7", series),
    "papers": ("five studies of the two papers", papers),
}


def seconds(job, command):
    with tempfile.TemporaryDirectory() as scratch:
        return job(command, Path(scratch))


def measure(names):
    commands = released(), NNBENCH
    for command in commands:  # fills the caches of compiled code
        seconds(small, command)
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "c.yaml").write_text("{dataset: xor, algorithms: [ipso, basic-pso], seeds: 1}", "utf-8")
            timed([*command, "run", "c.yaml"], scratch)
    for title, job in map(JOBS.get, names):
        before, now = (seconds(job, command) for command in commands)
        yield title, f"{before:.1f}", f"{now:.1f}", f"{now / before:.2f}"


if __name__ == "__main__":
    asked = chosen([*JOBS, "avx2"], JOBS)
    if "avx2" in asked:
        os.environ.update(WITHOUT_AVX512)
    names = [name for name in asked if name in JOBS] or JOBS
    print_table(["on two cores, with figures", "3.0.0, s", "now, s", "ratio"], measure(names))
