"""How good the untouched starter's forecasts are: python benchmarks/forecasts.py [FOLDER of CSV files] [NAME ...]

A file's last column is its series. The last 15% of each series, and at least a year, is cut off before `init` and
`run` see it. The best model then forecasts those values one step ahead, and a year ahead from the cut. Its RMSE is set
against that of the last value, and of a least-squares autoregression on the same lags that is written here.
"""

import sys
import warnings
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import nnbench
from nnbench.cli.starters import write_starter
from nnbench.data.builtin import MackeyGlass

ORIGINS = 150


def made_up() -> dict[str, tuple[pd.DataFrame, int, int]]:
    """Each with its lags, and the steps that count as its year."""
    rng, t = np.random.default_rng(0), np.arange(240)
    months = pd.date_range("2000-01", periods=240, freq="MS").strftime("%Y-%m")
    season = np.sin(2 * np.pi * t / 12) + 0.5 * np.cos(4 * np.pi * t / 12)

    def noise(memory: float, count: int = 240) -> np.ndarray:
        return lfilter([1], [1, -memory], rng.standard_normal(count))

    monthly = {
        "trend": 50 + t + 3 * noise(0),
        "growth with season": 100 * np.exp(0.01 * t + 0.2 * season + 0.03 * noise(0.7)),
        "random walk": 100 + noise(1),
        "AR noise": 20 + noise(0.7),
    }
    hours = pd.date_range("2024-01-01", periods=4000, freq="h")
    warmth = 18 + 5 * np.sin(2 * np.pi * (hours.hour - 9) / 24) + 0.8 * noise(0.98, 4000)
    load = 500 + 60 * ((hours.hour > 7) & (hours.hour < 19) & (hours.day_of_week < 5)) + 1.5 * (warmth - 18) ** 2
    hourly = pd.DataFrame({"time": hours.astype(str), "warmth": warmth, "y": load + 4 * noise(0.7, 4000)})
    return {name: (pd.DataFrame({"month": months, "y": y}), 13, 12) for name, y in monthly.items()} | {
        "Mackey-Glass": (pd.DataFrame({"y": MackeyGlass.parse({}).load().targets[0].values}), 4, 14),
        "hourly load": (hourly, 24, 168),
    }


def measure(table: pd.DataFrame, lags: int, year: int) -> list[float]:
    target = table.columns[-1]
    y, cut = table[target].to_numpy(float), len(table) - max(round(0.15 * len(table)), year)
    with TemporaryDirectory() as folder, chdir(folder), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        table[:cut].to_csv("s.csv", index=False)
        write_starter(Path("s.csv"), {"target": [target], "lags": str(lags)})
        ahead = {"dataset.ahead": ["warmth"]} if "warmth" in table else {}
        nnbench.run("configs/s.yaml", figures=False, overrides=ahead)
        model = nnbench.load_model("results/s/models/s.best.json")

    def forecast(origin: int, steps: int) -> np.ndarray:
        known = table[origin - 2 * lags : origin + steps * bool(ahead)].astype({target: float})
        known.loc[origin:, target] = np.nan
        return model.forecast(known, steps).to_numpy()

    windows = np.column_stack([np.lib.stride_tricks.sliding_window_view(y[:-1], lags), np.ones(len(y) - lags)])
    slopes, path = np.linalg.lstsq(windows[: cut - lags], y[lags:cut])[0], y[:cut].tolist()
    for _ in range(year):
        path.append(np.append(path[-lags:], 1) @ slopes)
    origins = np.arange(cut, len(y))[:: -(-(len(y) - cut) // ORIGINS)]
    found = []
    for true, ours, others in (
        (y[origins], np.vstack([forecast(k, 1) for k in origins]), (y[origins - 1], windows[origins - lags] @ slopes)),
        (y[cut : cut + year], forecast(cut, year), (y[cut - 1], path[cut:])),
    ):
        best, last, linear = (np.sqrt(np.mean((true - said) ** 2)) for said in (ours[:, 0], *others))
        found += [best / last, best / linear, np.mean((ours[:, 1] <= true) & (true <= ours[:, 2]))]
    return [*found, model.members[0].linear.trust]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    real = {path.stem: pd.read_csv(path) for folder in sys.argv[1:2] for path in sorted(Path(folder).glob("*.csv"))}
    cases = {name: (table, 13, 365 if len(table) > 1000 else 12) for name, table in real.items()} | made_up()
    print("| series | a step: to last | to linear | in band | a year: to last | to linear | in band | trust |")
    for name in sys.argv[2:] or cases:
        print(
            f"| {name} | "
            + " | ".join(f"{figure:.2g}" if figure < 0.1 else f"{figure:.2f}" for figure in measure(*cases[name]))
            + " |",
            flush=True,
        )
