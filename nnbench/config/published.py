"""A `published:` block: a paper's figures for the config's algorithms."""

from typing import Any

from pydantic import Field

from nnbench.errors import UserError, suggest
from nnbench.options import Options
from nnbench.study.records import Cell


class Figures(Options):
    best: float | None = Field(None, description="of the study's score")
    worst: float | None = Field(None, description="of the study's score")
    mean: float | None = Field(None, description="of the study's score")
    median: float | None = Field(None, description="of the study's score")
    variance: float | None = Field(None, ge=0, description="of the study's score")
    steps: float | None = Field(None, gt=0, description="iterations to the target; against our median")
    r: float | None = Field(None, ge=-1, le=1, description="correlation on the training rows; against our median")


def attach(block: dict[str, Any], cells: list[Cell], score: str | None) -> str | None:
    """Give each cell its figures, and return the source. With several data sets, they are the first level."""
    by_dataset: dict[str, dict[str, Cell]] = {}
    for cell in cells:
        by_dataset.setdefault(cell.dataset, {})[cell.algorithm] = cell
    nested = {key: value for key, value in block.items() if key != "source"}
    if len(by_dataset) == 1 and not nested.keys() <= by_dataset.keys():
        nested = {cells[0].dataset: nested}
    for dataset, algorithms in nested.items():
        if dataset not in by_dataset or not isinstance(algorithms, dict):
            raise UserError(
                f"published: '{dataset}' must be a data set with its algorithms. {suggest(dataset, by_dataset)}"
            )
        for label, given in algorithms.items():
            if label not in by_dataset[dataset]:
                raise UserError(f"published: no algorithm is called '{label}'. {suggest(label, by_dataset[dataset])}")
            cell = by_dataset[dataset][label]
            Figures.parse(given, f"published.{label}")
            cell.published = {name: str(figure).strip() for name, figure in given.items() if figure is not None}
            _check_fractions(cell, score)
            if "steps" in cell.published and not cell.spec["budget"]["target"]:
                raise UserError(f"published.{label}.steps needs a target. Add one to `budget`.")
            if "r" in cell.published and cell.spec["data"]["task"] != "regression":
                raise UserError(f"published.{label}.r needs a numeric target. Remove it.")
    return str(block["source"]) if block.get("source") else None


def _check_fractions(cell: Cell, score: str | None) -> None:
    data = cell.spec["data"]
    by_accuracy = score is None and data["task"] == "classification" and not data["whole"]
    if by_accuracy or score in ("test_accuracy", "test_f1", "test_r2", "test_mape"):
        for name, figure in cell.published.items():
            if name != "steps" and float(figure) > 1:
                raise UserError(
                    f"published.{cell.algorithm}.{name} is {figure}, but this score is a fraction. Write 0.95 for 95%."
                )
