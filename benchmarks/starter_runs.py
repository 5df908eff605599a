"""Running the untouched starter on a table, as a user would: `init`, `run` and `predict`."""

import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

import pandas as pd
import yaml

from nnbench.cli import app


@dataclass(frozen=True)
class StarterRun:
    answers: pd.DataFrame  # the columns that `predict` adds
    algorithm: str  # of the best model
    scores: dict[str, float]  # its rows of models.csv
    split: dict


def run_starter(train, new, *predict_options, added_keys=None, run_options=()):
    """The target is the last column of both tables. `added_keys` are appended to the config."""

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
        task = "regression" if train.iloc[:, -1].dtype.kind in "fi" else "classification"
        nnbench("init", "t.csv", "--target", train.columns[-1], "--task", task)
        config = Path("configs/t.yaml")
        text = config.read_text(encoding="utf-8") + (yaml.safe_dump(added_keys) if added_keys else "")
        config.write_text(text, encoding="utf-8")
        nnbench("run", str(config), "--no-figures", "--jobs", "1", *run_options)
        nnbench("predict", "results/t/models/t.best.json", "new.csv", "-o", "out.csv", *predict_options)
        models = pd.read_csv("results/t/models.csv")
        return StarterRun(
            pd.read_csv("out.csv").iloc[:, new.shape[1] - 1 :],
            models["algorithm"][0],
            dict(zip(models["score"], models["value"], strict=True)),
            yaml.safe_load(text)["split"],
        )
