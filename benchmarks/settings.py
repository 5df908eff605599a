"""How good the first setting of `nnbench optimize` is, on made-up tables whose truth is known.

    python benchmarks/settings.py FOLDER [numbers] [classes] [speed] [--draws N] [--tuning]

FOLDER keeps the trained models, so that a second call only searches. The studies are those that `init` writes, with
only `br` and `lm` left among the networks.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table, write_table
from known_functions import DESIGNS, HELD_OUT, TUNING, made_up
from scipy.special import expit

import nnbench
from nnbench.data.reading.training_rows import load_table
from nnbench.problems.table.starter import split_for, starter_for
from nnbench.table_files.keys import TableSource

# The model's file, and the options.
SEARCHES = {
    "`optimize`": ("best", {}),
    "`optimize --anywhere`": ("best", {"anywhere": True}),
    "usual: one `lm` network, whole box": ("lm", {"anywhere": True}),
}


def trained(folder, name, table, algorithms=("br", "lm")):
    """The folder of its models."""
    if not (kept := folder / name).exists():
        with tempfile.TemporaryDirectory() as scratch:
            table.to_csv(file := Path(scratch, "t.csv"), index=False)
            source = {"file": str(file), "target": "y"}
            data = load_table(TableSource.parse(source), Path()).data
            starter = starter_for(data)
            config = {
                "dataset": source | starter.preparing,
                "split": split_for(data, {}, starter.seeds),
                "algorithms": [*algorithms, *starter.references],
                "network": starter.network,
                "budget": {"evaluations": starter.evaluations},
                "seeds": starter.seeds,
            }
            shutil.copytree(nnbench.run(config, out=scratch, jobs=1, figures=False).folder / "models", kept)
    return kept


def first_setting(model, table, **options):
    return nnbench.optimize(model, table, count=1, **options).table


def judged(made, models, search):
    """The first setting's truth against that of the best row, in standard deviations of the function."""
    file, options = SEARCHES[search]
    inputs = list(made.table)[:-1]
    if "mixture" in made.name and options:  # the default finds this by itself
        options = options | {"sum": {",".join(inputs): 100}}
    setting = first_setting(models / f"t.{file}.json", made.table, maximize="y", **options)
    truth, of_best_row = made.truth(setting)[0], made.truth(made.table)[made.table["y"].argmax()]
    predicted, low, high = setting[["predicted y", "low y", "high y"]].to_numpy(float)[0]
    measurements = truth + made.noise * np.random.default_rng(0).normal(size=1000)
    return {
        "better": truth > of_best_row,
        "clearly": truth > of_best_row + 0.1 * made.spread,
        "gain": (truth - of_best_row) / made.spread,
        "promise": (predicted - truth) / made.spread,
        "covered": np.mean((low <= measurements) & (measurements <= high)) if file == "best" else np.nan,
        "truth covered": low <= truth <= high if file == "best" else np.nan,
        "width": (high - low) / made.spread,
    }


def summary(found):
    means = found.mean(numeric_only=True)
    shares = [f"{means[key]:.0%}" if means[key] >= 0 else "" for key in ("covered", "truth covered")]
    better = f"{found['better'].sum()} of {len(found)} ({means['better']:.0%})"
    return [better, f"{means['clearly']:.0%}", f"{means['gain']:.2f}", f"{means['promise']:.2f}", *shares]


def numbers(folder, functions, draws):
    found = []
    for function in functions:
        for design in DESIGNS:
            for draw in range(draws):
                made = made_up(function, design, draw)
                models = trained(folder, made.name, made.table)
                labels = {"function": function.__name__, "inputs": design}
                found += [labels | {"search": search} | judged(made, models, search) for search in SEARCHES]
    found = pd.DataFrame(found).astype({"truth covered": float})
    found.to_csv(folder / "numbers.csv", index=False)
    header = [
        "beats the best row",
        "by over 0.1",
        "gain",
        "promised too much",
        "covers a measurement",
        "covers the truth",
    ]
    by_design = found.groupby(["inputs", "search"], sort=False)
    print_table(["inputs", "search", *header], [[*key, *summary(group)] for key, group in by_design])
    default = found[found["search"] == next(iter(SEARCHES))]
    by_function = [*default.groupby("function", sort=False), ("all", default)]
    print_table(["function", *header], [[key, *summary(group)] for key, group in by_function])
    print(f"The median width of the intervals is {default['width'].median():.2f}.\n")


def classes(folder, functions, draws):
    """A row is good with a probability that rises with the function. The tables are those of 200 rows."""
    found = []
    for function in functions:
        for design in DESIGNS:
            made = made_up(function, design, 2)
            middle = np.quantile(made.truth(made.table), 0.8)

            def chance(settings, made=made, middle=middle):
                return expit(2 * (made.truth(settings) - middle) / made.spread)

            good = np.random.default_rng(0).random(len(made.table)) < chance(made.table)
            table = made.table.assign(y=np.where(good, "good", "bad"))
            models = trained(folder, f"{made.name}-classes", table, ["br"])
            setting = first_setting(models / "t.best.json", table, maximize="good")
            predicted, low, high = setting.iloc[0, -3:]
            truth = chance(setting)[0]
            found.append([good.mean(), predicted, truth, low <= truth <= high])
    means = [f"{mean:.0%}" for mean in np.mean(found, axis=0)]
    header = ["tables", "good rows", "predicted probability", "true probability", "covers the truth"]
    print_table(header, [[str(len(found)), *means]])


def speed(folder, functions, draws):
    write_table(folder / "long.csv", 1000, 8)
    model = trained(folder, "long", pd.read_csv(folder / "long.csv"), ["br"]) / "t.best.json"
    started = time.process_time()
    found = nnbench.optimize(model, folder / "long.csv", maximize="y")
    print(f"{len(found.table)} settings from 1,000 rows of 8 inputs: {time.process_time() - started:.1f} s\n")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (numbers, classes, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--draws", type=int, default=6)
    parser.add_argument("--tuning", action="store_true", help="use the functions that the search was tuned on")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts:
        parts[part](arguments.folder, TUNING if arguments.tuning else HELD_OUT, arguments.draws)
