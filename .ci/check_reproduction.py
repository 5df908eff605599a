"""After `make reproduce studies`: the papers' tables are the committed ones, the docs' findings hold, and a second call
trains nothing."""

import subprocess
from pathlib import Path

import pandas as pd


def table(study, name="summary"):
    return pd.read_csv(f"results/{study}/{name}.csv")


def summary(study):
    return table(study).set_index(["algorithm", "dataset"]).sort_index()


def records():
    return {path: path.stat().st_mtime_ns for path in Path("results").glob("*/runs/*.json")}


papers = [f"results/{study}/summary.csv" for study in ("ipso", "pso", "bp", "ning2008-*", "gsa-bp")]
subprocess.run(["git", "diff", "--exit-code", "--", *papers], check=True)

table1, by_arithmetic, by_calls = (
    summary(f"ning2008-{study}")["median"].droplevel(1) for study in ("table1", "equal-cost", "equal-calls")
)
assert (table1.idxmin(), by_arithmetic.idxmax(), by_calls.idxmax()) == ("ipso", "pso", "ipso")
assert (summary("gsa-bp").loc["gsa-bp", "mean"][["iris", "wine", "breast-cancer"]] >= 0.92).all()

beyond = summary("beyond")
assert (beyond.loc["lm", "median"] < 1e-6).all()
assert (beyond.loc["lm-prune", "worst"] <= 0.001).all()
assert (beyond.loc["lm-prune", "hidden"] <= [3, 3, 12]).all()
assert table("field", "ranks")["algorithm"].iloc[-1] == "random"
assert (table("gwo2014", "claims")["verdict"] == "consistent").sum() > 6
assert set(table("centre-bias", "bias").query("ratio > 10")["algorithm"]) == {"gwo", "woa", "hho"}

before = records()
subprocess.run(["make", "reproduce"], check=True, capture_output=True)
assert records() == before
print("The findings hold, and a second call trained nothing.")
