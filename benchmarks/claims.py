"""Whether the untouched starter's claims hold: its error and its 90% interval, beside those on fresh rows.

    python benchmarks/claims.py [DRAWS]

Each table is drawn from crossed traits, and its columns have neutral names. Fresh rows are of the kind that the table's
structure asks for: new samples, new units, or the stretch that follows.
"""

import sys
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.signal import lfilter

STRUCTURES = ("independent", "repeats", "near copies", "units", "wandering", "drift")
SIZES = (15, 30, 60, 150, 400, 1000)
TARGETS = ("numbers", "skewed", "classes")
FIRST_DRAW = 1_000  # earlier ones served to develop the method
_INPUTS, _FRESH_ROWS = 4, 1_000


@dataclass(frozen=True)
class Traits:
    structure: str
    rows: int
    target: str
    sweep: bool = False


def tables(traits, draw):
    """Return a table, and fresh rows."""
    structure, rows = traits.structure, traits.rows
    rng = np.random.default_rng([draw, STRUCTURES.index(structure), rows, TARGETS.index(traits.target)])
    count = rows + (max(rows // 4, 5) if structure == "drift" else _FRESH_ROWS)
    size = {"repeats": 3, "near copies": 3, "units": int(np.clip(rows // 15, 3, 25))}.get(structure, 1)
    unit = np.arange(count) // size
    x, unexplained = rng.normal(0, 0.6, (count, _INPUTS))[unit], rng.normal(0, 0.4, count)[unit]
    if structure in ("near copies", "units"):
        x = x + rng.normal(0, 0.01 if structure == "near copies" else 0.2, x.shape)
    if structure == "wandering":
        paths = lfilter([0.1**0.5], [1, -(0.9**0.5)], rng.normal(size=(count + 100, _INPUTS + 1)), axis=0)[100:]
        x, unexplained = 0.6 * paths[:, 1:], 0.4 * paths[:, 0]
    signal = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + 0.5 * x[:, 3] + unexplained + rng.normal(0, 0.1, count)
    table = pd.DataFrame(x.round(4), columns=[*"abcd"])
    if structure == "units":
        table.insert(0, "k", unit + 1)
    if structure == "drift":
        table.insert(0, "t", pd.date_range("2020-01-01", periods=count))
        signal = signal + rng.choice([-1.5, 1.5]) * (np.arange(count) / rows - 0.5)
    y = {"numbers": 10 + signal, "skewed": np.exp(signal), "classes": np.where(signal > 0, "up", "down")}
    table = table.assign(y=y[traits.target])
    return table[:rows], table[rows + -rows % size :]


def judged(traits, draw, run):
    """Return the claimed error over the true one, and the share of fresh rows within their intervals."""
    table, fresh = tables(traits, draw)
    sweep = {"sweep": {"network.hidden": [2, 6]}} if traits.sweep else None
    if traits.target == "classes":
        done = run(table, fresh, "--probabilities", added_keys=sweep)
        brier = 2 * ((done.answers["probability up"].to_numpy() - (fresh["y"] == "up")) ** 2).mean()
        return {"claim": (done.scores["test_brier"] / brier) ** 0.5, "covered": np.nan}
    # Fewer than nine held-out errors cannot give a level of 90%, and a rolling origin tests only the later rows.
    has_interval = traits.rows >= 30 or traits.structure != "drift"
    done = run(table, fresh, *(["--interval", "0.9"] if has_interval else []), added_keys=sweep)
    predicted, *ends = done.answers.to_numpy().T
    claimed = done.scores.get("expected_rmse", done.scores["test_rmse"])
    covered = fresh["y"].between(*ends).mean() if ends else np.nan
    return {"claim": claimed / ((predicted - fresh["y"]) ** 2).mean() ** 0.5, "covered": covered}


def loses_random_split(table):
    """Return whether a table without a `split` gets any other than a random one."""
    from nnbench.study.plan import make_plan

    plan = make_plan({"dataset": {"frame": table, "target": "y"}, "algorithm": "bp"}, {})
    return plan.experiments[0].spec.problem.scope != "like_known_rows"


def main(draws):
    from harness import print_table
    from starter_runs import run_starter

    from nnbench import UserError

    found, rng = [], np.random.default_rng(0)
    for draw, structure, rows, target in product(range(FIRST_DRAW, FIRST_DRAW + draws), STRUCTURES, SIZES, TARGETS):
        traits = Traits(structure, rows, target, sweep=bool(rng.random() < 0.3))
        try:
            found.append(vars(traits) | judged(traits, draw, run_starter))
        except UserError as refusal:
            print(f"{traits} stopped: {refusal}")
    found = pd.DataFrame(found)
    rows = [
        [f"{trait}: {value}", str(len(own)), f"{own['claim'].median():.2f}", f"{own['covered'].mean():.0%}"]
        for trait in ("structure", "rows", "target", "sweep")
        for value, own in found.groupby(trait, sort=False)
    ]
    print_table(["trait", "tables", "median claim over truth", "90% intervals cover"], rows)
    independent = product(range(FIRST_DRAW, FIRST_DRAW + 20), SIZES, TARGETS)
    lost = [loses_random_split(tables(Traits("independent", *rest), draw)[0]) for draw, *rest in independent]
    print(f"{sum(lost)} of {len(lost)} independent tables lose their random split.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2)
