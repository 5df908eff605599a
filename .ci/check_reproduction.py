"""After `make reproduce studies`: the pages are the committed ones, the two commands of the README print Table 1 and
change nothing, the docs' findings hold, and a second call trains nothing."""

import subprocess
from pathlib import Path

import pandas as pd


def table(study, name="summary"):
    return pd.read_csv(f"results/studies/{study}/{name}.csv")


def records():
    return {path: path.stat().st_mtime_ns for path in Path("results").glob("papers/*/runs/*.json")}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


output(".venv/bin/nnbench", "run", "configs/ipso.yaml")
shown = output(".venv/bin/nnbench", "compare")
assert all(row in shown for row in ("BP (published)", "BPSO (published)", "IPSO (published)", "GSA-BP")), shown
changed = output("git", "status", "--porcelain", "--", "results")
assert not changed, changed + output("git", "diff", "--", "results/*.md")

beyond = table("beyond").set_index(["algorithm", "dataset"]).sort_index()
assert (beyond.loc["lm", "median"] < 1e-6).all()
assert (beyond.loc["lm-prune", "worst"] <= 0.001).all()
assert (beyond.loc["lm-prune", "hidden"] <= [3, 3, 12]).all()
assert table("field", "ranks")["algorithm"].iloc[-1] == "random"
assert (table("gwo2014", "claims")["verdict"] == "consistent").sum() > 6
assert set(table("centre-bias", "bias").query("ratio > 10")["algorithm"]) == {"gwo", "woa", "hho"}

before = records()
output("make", "reproduce")
assert records() == before
print("The findings hold, and a second call trained nothing.")
