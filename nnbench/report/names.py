"""This module lists the names that a report's files can have. They are checked before any run, so it imports little."""

from collections.abc import Iterable

from nnbench import files
from nnbench.report.figures import MODULES

TABLES = (
    "summary",
    "scores",
    "significance",
    "runs",
    "curves",
    "target",
    "significance_target",
    "claims",
    "sweep",
    "ranks",
    "bias",
    "designs",
    "models",
    "gaps",
    "columns",
    "importance",
    "predictions",
    "held_out",
    "settings",
)
DOCUMENTS = ("summary.md", "summary.tex", "verdict.md", "results.xlsx", "report.html", "report.docx")


def report_names(datasets: Iterable[str], formats: Iterable[str]) -> list[str]:
    """Return the relative path of every file that a report may write for these data sets and figure formats."""
    places = ["", *(f".{name}" for name in files.safe_names(list(datasets)).values())]
    figures = [
        f"figures/{kind}{place}.{suffix}" for suffix in {"png", *formats} for kind in MODULES for place in places
    ]
    return [*(f"{name}.csv" for name in TABLES), *DOCUMENTS, *figures]
