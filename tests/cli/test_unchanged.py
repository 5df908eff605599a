"""A finished study answers from its stored screen only while nothing has changed."""

from pathlib import Path

import pytest

from nnbench import api
from tests.helpers import QUICK, SMALL, cli, records, write

ROWS = "x,y\n" + "".join(f"{k}.5,{k * k % 17}.1\n" for k in range(30))
CONFIG = SMALL | {"dataset": {"file": "t.csv", "target": "y"}}
CHANGES = {
    "nothing": lambda: None,
    "a key of the report": lambda: write("c.yaml", CONFIG | {"language": "zh"}),
    "a cell": lambda: write("t.csv", ROWS.replace("3.5,", "3.6,")),
    "a row's number": lambda: write("t.csv", ROWS.replace("x,y\n", "x,y\n\n")),
    "a record": lambda: write(path := records("results/c")[0], path.read_bytes().replace(b'"loss":0', b'"loss":1')),
    "a lost file": lambda: Path("results/c/summary.csv").unlink(),
    "an edited file": lambda: write("results/c/runs.csv", "mine"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_makes_the_report_anew(change, monkeypatch):
    write("t.csv", ROWS)
    first = cli("run", write("c.yaml", CONFIG), *QUICK)
    CHANGES[change]()
    calls, run_plan = [], api.run_plan
    monkeypatch.setattr(api, "run_plan", lambda *given: calls.append(given) or run_plan(*given))
    again = cli("run", "c.yaml", *QUICK)
    assert (again.code, bool(calls)) == (0, change != "nothing")
    assert again.out == first.out or change in ("a key of the report", "a cell")
