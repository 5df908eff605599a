"""After `make reproduce`: the docs' headline findings hold, and a second call trains nothing."""

import subprocess
from pathlib import Path

import pandas as pd


def summary(study):
    return pd.read_csv(f"results/{study}/summary.csv").set_index(["algorithm", "dataset"]).sort_index()


def records():
    return {path: path.stat().st_mtime_ns for path in Path("results").glob("*/runs/*.json")}


table1, equal_cost = (summary(f"ning2008-{study}")["median"].droplevel(1) for study in ("table1", "equal-cost"))
assert table1.idxmin() == "ipso" and equal_cost.idxmax() == "ipso", (table1, equal_cost)
assert (summary("gsa-bp").loc["gsa-bp", "mean"] >= 0.92).all()

beyond = summary("beyond")
assert (beyond.loc["lm", "median"] < 1e-6).all()
assert (beyond.loc["lm-prune", "worst"] <= 0.001).all()
assert (beyond.loc["lm-prune", "hidden"] <= [3, 3, 12]).all()
assert pd.read_csv("results/field/ranks.csv")["algorithm"].iloc[-1] == "random"

before = records()
subprocess.run(["make", "reproduce"], check=True, capture_output=True)
assert records() == before
print(f"The findings hold, and a second call trained none of {len(before)} runs.")
