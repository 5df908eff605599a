"""Optimizers as their authors wrote them: how many of a collection run, and what nnbench adds to Octave's own time.

python benchmarks/outside.py runs FOLDER [--option alpha=30 ...]
python benchmarks/outside.py speed FOLDER [--option alpha=30 ...] [--skip GOA ...] [--every 3] [--seeds 2]

FOLDER holds a collection of .m or .py files. An option goes to each function that has a parameter of that name.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from harness import fresh_run, print_table, timed

from nnbench.config.algorithms import AlgorithmReader, build
from nnbench.errors import UserError
from nnbench.plugins.outside import matlab
from nnbench.plugins.outside.arguments import Role
from nnbench.plugins.outside.optimizer import FunctionFile
from nnbench.plugins.reading import read_plugin
from nnbench.problems.function.objective import BoxObjective
from nnbench.search.budget import Budget
from nnbench.search.chain import minimise

RUNS_DIMENSIONS, SPEED_DIMENSIONS = 10, 30
OPTIMIZER_STREAM = 2  # of a run's seed; see search/chain.py


@dataclass
class Member:
    plugin: FunctionFile
    entry: dict

    def stages(self):
        reader = AlgorithmReader(Path())
        return [build(stage, reader.plugins) for stage in reader.read(self.entry).stages]


def collection(settings):
    options = dict(option.split("=") for option in settings.option)
    members = []
    for path in sorted(settings.folder.resolve().iterdir()):
        if path.suffix in (".m", ".py") and path.stem not in settings.skip:
            try:
                plugin = read_plugin(path.parent, path.name, {})
            except UserError as error:
                print(f"left out: {error}"[:120])
                continue
            own = {each.takes: options[each.takes] for each in plugin.options if each.takes in options}
            members.append(Member(plugin, {"file": str(path), "label": path.stem, **own}))
    return members[:: settings.every]


def runs(settings):
    """Twice on a shifted Rastrigin function, and once in a box whose sides differ."""
    budget = settings.iterations * 30
    rows, sound = [], 0
    members = collection(settings)
    for member in members:
        try:
            first, again, uneven = (trial(member, budget, widening) for widening in (0, 0, 1))
        except UserError as error:
            rows.append([member.plugin.file, "", "", "", str(error)[:150]])
            continue
        repeats = first.curve == again.curve
        sound += repeats and 0.9 * budget <= first.evaluations <= budget
        shares = [f"{run.evaluations / budget:.0%}" for run in (first, uneven)]
        rows.append([member.plugin.file, str(first.iterations), *shares, "" if repeats else "does not repeat"])
    print_table(["file", "iterations", "budget spent", "in an uneven box", "fault"], rows)
    print(f"{sound} of {len(members)} run, spend 90 to 100% of {budget:,} evaluations, and repeat under a seed.")


def trial(member, budget, widening):
    asked = []

    def rastrigin(points):
        asked.append(len(points))
        return ((points - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (points - 1))).sum(axis=1)

    objective = BoxObjective(rastrigin, np.full(RUNS_DIMENSIONS, -5.12), 5.12 + widening * np.arange(RUNS_DIMENSIONS))
    found = minimise(objective, member.stages(), Budget(evaluations=budget), seed=1)
    assert sum(asked) == found.evaluations
    return found


def speed(settings):
    """On the sphere function, which costs Octave next to nothing, so that all of nnbench's own work shows."""
    members = [member for member in collection(settings) if member.plugin.file.endswith(".m")]
    config = {
        "functions": {"name": "sphere", "dimensions": SPEED_DIMENSIONS, "shift": False},
        "algorithms": [member.entry for member in members],
        "budget": {"iterations": settings.iterations},
        "seeds": settings.seeds,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        script = write_script(folder, members, settings)
        alone = measured(lambda: timed([matlab.find_octave(), "--no-history", "--norc", script], folder, one_core=True))
        one = measured(lambda: fresh_run(folder, config, "--jobs", 1, "--no-figures", one_core=True))
        study = pd.read_csv(next(folder.glob("results/*/runs.csv")))
        two = measured(lambda: fresh_run(folder, config, "--jobs", 2, "--no-figures"))
        returned = pd.read_csv(folder / "alone.csv", names=["algorithm", "seed", "returned"])

    both = study.merge(returned, on=["algorithm", "seed"])
    both["same"] = np.isclose(both["loss"], both["returned"], rtol=1e-6, atol=0)
    print(f"{len(members)} files, {len(both)} runs, {study['evaluations'].sum():,} evaluations.")
    print(f"In {both['same'].sum()} runs nnbench's result is the score that the function returns in Octave alone.")
    # A function may not return the best point that it tried, and a sum's last bit may send a run another way.
    for word, differs in (("lower", both["loss"] < both["returned"]), ("higher", both["loss"] > both["returned"])):
        print(f"It is {word} for: {', '.join(both.loc[differs & ~both['same'], 'algorithm'].unique()) or 'none'}.")
    print_table(
        ["", "seconds", "times Octave alone", "seconds of CPU", "times Octave alone"],
        [
            alone.row("Octave alone, one core", alone),
            one.row("nnbench, one core", alone),
            two.row("nnbench, two cores", alone),
        ],
    )
    print(f"Two cores take {two.wall / one.wall:.2f} of the time of one. Load average: {psutil.getloadavg()[0]:.1f}.")


@dataclass
class Time:
    wall: float
    cpu: float

    def row(self, name, alone):
        return [
            name,
            f"{self.wall:.1f}",
            f"{self.wall / alone.wall:.2f}",
            f"{self.cpu:.1f}",
            f"{self.cpu / alone.cpu:.2f}",
        ]


def measured(action):
    """The CPU time is read from all descendants while they live, since the system forgets that of killed workers."""
    cpu, started = {}, time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(action)
        while wait([running], 0.2).not_done:
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    times = child.cpu_times()
                    cpu[child.pid] = times.user + times.system
        running.result()
    return Time(time.perf_counter() - started, sum(cpu.values()))


def write_script(folder, members, settings):
    """The same calls as nnbench makes, from the same states of the generators, with the objective in Octave."""
    lines = ["warning('off', 'all'); pkg load statistics;", "results = fopen('alone.csv', 'w');"]
    toolbox = Path(matlab.__file__).with_name("octave") / "toolbox"
    lines.append(f"addpath({matlab.literal(str(toolbox))}, '-end'); home = pwd;")
    for member in members:
        label, function = member.entry["label"], member.plugin.function
        for name, content in function.files(folder / label).items():
            file = folder / label / name.removeprefix("private/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        optimizer = member.stages()[0].optimizer
        values = {Role.POPULATION: optimizer.points_held(), Role.ITERATIONS: settings.iterations, Role.LOW: -100}
        values |= {Role.HIGH: 100, Role.DIMENSIONS: SPEED_DIMENSIONS, **optimizer.model_dump()}
        inputs = [
            "@(x) sum(x .^ 2)" if each.takes == Role.OBJECTIVE else matlab.literal(values[each.takes])
            for each in member.plugin.arguments
        ]
        lines.append(f"cd(fullfile(home, '{label}'));")
        for seed in range(settings.seeds):
            state = np.random.Generator(np.random.SFC64([seed, OPTIMIZER_STREAM])).integers(2**32)
            lines += [
                f"rand('state', [{state}; 1]); randn('state', [{state}; 2]);",
                f"score = {function.name}({', '.join(inputs)});",
                f"fprintf(results, '{label},{seed},%.17g\\n', score(1));",
            ]
    (folder / "alone.m").write_text("\n".join([*lines, "fclose(results);"]), encoding="utf-8")
    return "alone.m"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["runs", "speed"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--option", nargs="*", default=[], metavar="NAME=VALUE")
    parser.add_argument("--skip", nargs="*", default=[], metavar="NAME")
    parser.add_argument("--every", type=int, default=1, help="3 takes every third file, for a quicker measurement")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--iterations", type=int, default=50, help="of a run; for `runs`, 30 evaluations each")
    settings = parser.parse_args()
    {"runs": runs, "speed": speed}[settings.part](settings)


if __name__ == "__main__":
    main()
