"""Whether the untouched starter's claims hold: its error and its 90% interval, beside those on fresh rows.

    python benchmarks/claims.py [DRAWS [ROWS ...]]

Each table is drawn from crossed traits, and its columns have neutral names. Fresh rows are of the kind that the table's
structure asks for: new samples, new units, or the stretch that follows, which is a quarter as long as the table.
Wandering inputs are also followed for 1,000 rows, which is far more than a short log can tell of.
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


def _wandering(rng, rows, following):
    """Return paths that wander for so many rows, and then many ways in which they go on for `following` rows."""

    def walk(steps, start):
        return lfilter([0.1**0.5], [1, -(0.9**0.5)], steps, axis=0, zi=0.9**0.5 * start[None])[0]

    known = walk(rng.normal(size=(rows + 100, _INPUTS + 1)), np.zeros(_INPUTS + 1))[100:]
    ways = [walk(rng.normal(size=(following, _INPUTS + 1)), known[-1]) for _ in range(-(-_FRESH_ROWS // following))]
    return np.vstack([known, *ways])[: rows + _FRESH_ROWS]


def tables(traits, draw, following=None):
    """Return a table, and fresh rows. `following` is the length of a stretch that follows the table."""
    structure, rows = traits.structure, traits.rows
    rng = np.random.default_rng([draw, STRUCTURES.index(structure), rows, TARGETS.index(traits.target)])
    following = following or max(rows // 4, 5)
    count = rows + (following if structure == "drift" else _FRESH_ROWS)
    size = {"repeats": 3, "near copies": 3, "units": int(np.clip(rows // 15, 3, 25))}.get(structure, 1)
    unit = np.arange(count) // size
    x, unexplained = rng.normal(0, 0.6, (count, _INPUTS))[unit], rng.normal(0, 0.4, count)[unit]
    if structure in ("near copies", "units"):
        x = x + rng.normal(0, 0.01 if structure == "near copies" else 0.2, x.shape)
    if structure == "wandering":
        paths = _wandering(rng, rows, following)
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
    parts = {"": fresh} | ({"far ": tables(traits, draw, _FRESH_ROWS)[1]} if traits.structure == "wandering" else {})
    new = pd.concat(parts)
    # Fewer than nine held-out errors cannot give a level of 90%, and a rolling origin tests only the later rows.
    interval = ["--interval", "0.9"] if traits.rows >= 30 or traits.structure != "drift" else []
    sweep = {"sweep": {"network.hidden": [2, 6]}} if traits.sweep else None
    done = run(table, new, *(["--probabilities"] if traits.target == "classes" else interval), added_keys=sweep)
    answers, found = done.answers.set_axis(new.index), {}
    for name, rows in parts.items():
        claim, covered = _beside_truth(done.scores, answers.loc[name], rows["y"])
        found |= {f"{name}claim": claim, f"{name}covered": covered}
    return found


def _beside_truth(scores, answers, true):
    if "probability up" in answers:
        brier = 2 * ((answers["probability up"] - (true == "up")) ** 2).mean()
        return (scores["test_brier"] / brier) ** 0.5, np.nan
    predicted, *ends = answers.to_numpy().T
    claimed = scores.get("expected_rmse", scores["test_rmse"])
    return claimed / ((predicted - true) ** 2).mean() ** 0.5, true.between(*ends).mean() if ends else np.nan


def loses_random_split(table):
    """Return whether a table without a `split` gets any other than a random one."""
    from nnbench.study.plan import make_plan

    plan = make_plan({"dataset": {"frame": table, "target": "y"}, "algorithm": "bp"}, {})
    return plan.experiments[0].spec.problem.scope != "like_known_rows"


def main(draws=4, *sizes):
    from harness import print_table
    from starter_runs import run_starter

    from nnbench import UserError

    found, rng, sizes = [], np.random.default_rng(0), sizes or SIZES
    for draw, structure, rows, target in product(range(FIRST_DRAW, FIRST_DRAW + draws), STRUCTURES, sizes, TARGETS):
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
    for count, own in found[found["structure"] == "wandering"].groupby("rows"):
        figures = f"{own['far claim'].median():.2f}", f"{own['far covered'].mean():.0%}"
        rows.append([f"wandering for 1,000 rows after {count}", str(len(own)), *figures])
    print_table(["trait", "tables", "median claim over truth", "90% intervals cover"], rows)
    independent = product(range(FIRST_DRAW, FIRST_DRAW + 20), sizes, TARGETS)
    undated = [tables(Traits("independent", *rest), draw)[0] for draw, *rest in independent]
    dated = [table.assign(t=pd.date_range("2020-01-01", periods=len(table))) for table in undated]
    for kind, own in (("undated", undated), ("dated", dated)):
        print(f"{sum(map(loses_random_split, own))} of {len(own)} {kind} independent tables lose their random split.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
