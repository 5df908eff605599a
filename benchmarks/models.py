"""How good the best model is: `init`, `run` and `predict` beside other models.

    python benchmarks/models.py FOLDER [published] [few] [classes] [coverage] [calibration] [--splits N]

For `published` and `few`, FOLDER holds concrete.csv, energy.csv and yacht.csv, whose last column is the target, and for
each a file NAME-test-rows.txt with a line of test rows, counted from 0, for each split of Hernández-Lobato and Adams
2015. For `classes` it holds any CSV files whose last column is a class, and CatBoost must be installed.
"""

import argparse
import re
import tempfile
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from harness import print_table
from scipy.special import expit
from scipy.stats import gmean, sem
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.metrics import balanced_accuracy_score, root_mean_squared_error
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from nnbench.cli import app

PUBLISHED = {"concrete": 4.82, "energy": 0.54, "yacht": 0.67}  # Gal and Ghahramani's tuned dropout network


def best_model(train, new, *options, only=None):
    """What `predict` gives for the new rows. `only` names the one algorithm of the starter to keep."""

    def is_kept(line):
        # The reference models take half of the time, and have no part in the best model.
        return "a reference" not in line and not (only and re.match(r"  - (?!" + only + r"\b).*(#|-lm|-bp)", line))

    def nnbench(*words):
        app(list(words), standalone_mode=False)

    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        redirect_stdout(StringIO()),
        redirect_stderr(StringIO()),
    ):
        train.to_csv("t.csv", index=False)
        new.iloc[:, :-1].to_csv("new.csv", index=False)
        nnbench("init", "t.csv", "--target", train.columns[-1])
        config = Path("configs/t.yaml")
        lines = config.read_text(encoding="utf-8").splitlines(keepends=True)
        config.write_text("".join(filter(is_kept, lines)), encoding="utf-8")
        nnbench("run", str(config), "--no-figures", "--jobs", "1")
        nnbench("predict", "results/t/models/t.best.json", "new.csv", "-o", "out.csv", *options)
        return pd.read_csv("out.csv").iloc[:, new.shape[1] - 1 :]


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
    from catboost import CatBoostClassifier

    rows, ratios = [], []
    for path in sorted(folder.glob("*.csv")):
        table, scores = pd.read_csv(path), []
        labels = table.iloc[:, -1]
        for kept, left in islice(StratifiedKFold(3, shuffle=True, random_state=0).split(table, labels), splits):
            train, new = table.iloc[kept], table.iloc[left]
            said = [best_model(train, new, "--probabilities", only=only).iloc[:, 1:] for only in (None, "br")]
            categories = list(train.iloc[:, :-1].select_dtypes(exclude="number"))
            cat = CatBoostClassifier(cat_features=categories, verbose=False, thread_count=1, allow_writing_files=False)
            said.append(cat.fit(train.iloc[:, :-1], train.iloc[:, -1]).predict_proba(new.iloc[:, :-1]))
            true = new.iloc[:, -1].to_numpy(str)[:, None] == np.unique(labels.to_numpy(str))
            scores.append([((np.asarray(each) - true) ** 2).sum(axis=1).mean() for each in said])
        roots = np.sqrt(np.mean(scores, axis=0))
        ratios.append(roots / roots[-1])
        rows.append([path.stem, f"{len(table):,}", *(f"{root:.3f}" for root in roots)])
    rows.append(["geometric mean of the ratio to CatBoost", "", *(f"{x:.3f}" for x in gmean(ratios))])
    print_table(["table", "rows", "best model", "`br` alone", "CatBoost"], rows)


def _numbers(kind, rng, rows=120, new_rows=600):
    """A training table, and new rows: other samples, other subjects, or the next tenth of the time."""
    repeats = {"repeated": 3, "grouped": 5}.get(kind, 1)
    count = rows + (rows // 10 if kind == "drifting" else new_rows)
    unit = np.arange(count) // repeats
    x, own = rng.uniform(-1, 1, (count, 4))[unit], rng.normal(0, 0.3, count)[unit]
    if kind == "grouped":
        x = x + rng.normal(0, 0.1, x.shape)
    y = 10 + np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + own + rng.normal(0, 0.05, count)
    table = pd.DataFrame(x).add_prefix("x")
    if kind == "grouped":
        table.insert(0, "subject_id", [f"S{k}" for k in unit])
    if kind == "drifting":
        table.insert(0, "date", pd.date_range("2020-01-01", periods=count))
        y = y + rng.choice([-2, 2]) * np.arange(count) / rows
    table = table.assign(y=y)
    return table[:rows], table[rows:]


def _rare_class(rng, rows=600, new_rows=5000):
    x = rng.normal(size=(rows + new_rows, 4))
    is_sick = rng.random(len(x)) < expit(1.5 * x[:, 0] + x[:, 1] * x[:, 2] - 4)
    table = pd.DataFrame(x).add_prefix("x").assign(y=np.where(is_sick, "sick", "well"))
    return table[:rows], table[rows:]


def coverage(folder, splits):
    rows = []
    for kind in ("independent", "repeated", "grouped", "drifting"):
        covered = []
        for draw in range(splits):
            train, new = _numbers(kind, np.random.default_rng(draw))
            _, low, high = best_model(train, new, "--interval", "0.9").to_numpy().T
            covered.append(new["y"].between(low, high).mean())
        rows.append([kind, f"{np.mean(covered):.1%} ± {sem(covered):.1%}", f"{min(covered):.0%}"])
    print_table(["rows", "90% intervals cover", "in the worst table"], rows)


def calibration(folder, splits):
    found = []
    for draw in range(splits):
        train, new = _rare_class(np.random.default_rng(draw))
        decided, sick, _ = best_model(train, new, "--probabilities").to_numpy().T
        found.append(
            pd.DataFrame(
                {"said": sick.astype(float), "true": new["y"].to_numpy() == "sick", "called": decided == "sick"}
            )
        )
    every = pd.concat(found)
    bands = every.groupby(pd.cut(every["said"], [0, 0.02, 0.05, 0.1, 0.3, 1], include_lowest=True), observed=True)
    rows = [
        [f"up to {band.right:.0%}", f"{own['said'].mean():.1%}", f"{own['true'].mean():.1%}"] for band, own in bands
    ]
    rows.append(["all", f"{every['said'].mean():.1%}", f"{every['true'].mean():.1%}"])
    print_table(["rows with a probability of", "mean probability", "true rate"], rows)
    print(f"Balanced accuracy of the decisions: {balanced_accuracy_score(every['true'], every['called']):.1%}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, few, classes, coverage, calibration)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=parts)
    parser.add_argument("--splits", type=int, default=20)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.folder, arguments.splits)
