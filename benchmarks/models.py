"""How good the best model is: `init`, `run` and `predict` beside scikit-learn's models.

    python benchmarks/models.py FOLDER [published] [few] [classes] [intervals] [--splits N]

FOLDER holds concrete.csv, energy.csv and yacht.csv, whose last column is the target, and for each a file
NAME-test-rows.txt with a line of test rows, counted from 0, for each split of Hernández-Lobato and Adams 2015.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import NNBENCH, print_table, timed
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import accuracy_score, balanced_accuracy_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

PUBLISHED = {"concrete": 4.82, "energy": 0.54, "yacht": 0.67}  # Gal and Ghahramani's tuned dropout network


def best_model(train, new, *options):
    """What `predict` gives for the new rows."""
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "t.csv"), index=False)
        new.iloc[:, :-1].to_csv(Path(folder, "new.csv"), index=False)
        timed([*NNBENCH, "init", "t.csv", "--target", train.columns[-1]], folder)
        # The reference models take half of the time, and have no part in the best model.
        config = Path(folder, "configs/t.yaml")
        lines = config.read_text(encoding="utf-8").splitlines(keepends=True)
        config.write_text("".join(line for line in lines if "a reference" not in line), encoding="utf-8")
        timed([*NNBENCH, "run", config, "--no-figures"], folder)
        timed([*NNBENCH, "predict", "results/t/models/t.best.json", "new.csv", "-o", "out.csv", *options], folder)
        return pd.read_csv(Path(folder, "out.csv")).iloc[:, new.shape[1] - 1 :]


def rivals(inputs):
    kernel = ConstantKernel() * RBF(np.ones(inputs)) + WhiteKernel(0.1)
    return {
        "forest": RandomForestRegressor(300, random_state=0),
        "boosting": GradientBoostingRegressor(n_estimators=500, learning_rate=0.05, subsample=0.8, random_state=0),
        "Gaussian process": make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True)),
    }


def fitted(model, train, new):
    with warnings.catch_warnings(action="ignore"):
        return model.fit(train.iloc[:, :-1], train.iloc[:, -1]).predict(new.iloc[:, :-1])


def published(folder, splits):
    rows = []
    for name, figure in PUBLISHED.items():
        table, errors, covered = pd.read_csv(folder / f"{name}.csv"), [], []
        for line in (folder / f"{name}-test-rows.txt").read_text(encoding="utf-8").splitlines()[:splits]:
            new = table.iloc[[int(row) for row in line.replace(",", " ").split()]]
            answers = best_model(table.drop(new.index), new, "--interval", "0.9")
            said, low, high = answers.to_numpy().T
            errors.append(root_mean_squared_error(new.iloc[:, -1], said))
            covered.append(new.iloc[:, -1].between(low, high).mean())
        spread = np.std(errors, ddof=1) / len(errors) ** 0.5
        ours = [f"{np.mean(errors):.2f} ± {spread:.2f}", f"{np.mean(covered):.1%}"]
        rows.append([name, str(figure), *ours])
    print_table(["table", "published", "best model", "90% intervals cover"], rows)


def few(folder, splits):
    rows, ratios = [], []
    for name in PUBLISHED:
        table, errors, covered = pd.read_csv(folder / f"{name}.csv"), [], []
        for split in range(min(splits, 8)):
            train = table.sample(80, random_state=split)
            new = table.drop(train.index)
            said, low, high = best_model(train, new, "--interval", "0.9").to_numpy().T
            others = [fitted(model, train, new) for model in rivals(table.shape[1] - 1).values()]
            errors.append([root_mean_squared_error(new.iloc[:, -1], each) for each in (said, *others)])
            covered.append(new.iloc[:, -1].between(low, high).mean())
        means = np.mean(errors, axis=0)
        ratios.append(means[0] / means[1:].min())
        rows.append([name, *(f"{mean:.2f}" for mean in means), f"{ratios[-1]:.2f}", f"{np.mean(covered):.1%}"])
    rows.append(["geometric mean", "", "", "", "", f"{np.exp(np.log(ratios).mean()):.2f}", ""])
    print_table(["80 rows of", "best model", *rivals(1), "ratio to their best", "90% intervals cover"], rows)


def classes(folder, splits):
    kinds = {
        "skewed, 5 classes": ({"n_classes": 5, "n_clusters_per_class": 1}, 300, 1.5, accuracy_score),
        "2% positives": ({"weights": [0.98]}, 1500, 0, balanced_accuracy_score),
        "2% positives, skewed": ({"weights": [0.98]}, 1500, 1.5, balanced_accuracy_score),
    }
    rows = []
    for name, (options, count, skew, score) in kinds.items():
        found = []
        for draw in range(min(splits, 3)):
            x, y = make_classification(count + 10_000, 8, n_informative=5, flip_y=0.002, random_state=draw, **options)
            table = pd.DataFrame(np.exp(skew * x) if skew else x).add_prefix("x").assign(y=np.array([*"abcde"])[y])
            train, new = table[:count], table[count:]
            forest = RandomForestClassifier(300, class_weight="balanced_subsample", random_state=0)
            found.append([score(new["y"], said) for said in (best_model(train, new), fitted(forest, train, new))])
        rows.append([name, str(count), score.__name__[:-6].replace("_", " "), *(f"{x:.1%}" for x in np.mean(found, 0))])
    print_table(["made-up classes", "rows", "score", "best model", "forest"], rows)


def intervals(folder, splits):
    rows = []
    for count, noise in ((100, 0.1), (100, 3.0), (500, 1.0)):
        found = []
        for draw in range(min(splits, 3)):
            x, y = make_friedman1(count + 3000, noise=noise, random_state=draw)
            table = pd.DataFrame(x).add_prefix("x").assign(y=y)
            train, new = table[:count], table[count:]
            said, low, high = best_model(train, new, "--interval", "0.9").to_numpy().T
            others = [root_mean_squared_error(new["y"], fitted(model, train, new)) for model in rivals(10).values()]
            found.append([new["y"].between(low, high).mean(), root_mean_squared_error(new["y"], said), *others])
        covered, *errors = np.mean(found, axis=0)
        rows.append([f"{count} rows, noise {noise:g}", *(f"{error:.2f}" for error in errors), f"{covered:.1%}"])
    print_table(["Friedman's function", "best model", *rivals(1), "90% intervals cover"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, few, classes, intervals)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--splits", type=int, default=20)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.folder, arguments.splits)
