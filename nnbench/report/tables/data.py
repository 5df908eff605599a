"""This module makes the tables that describe the problems: a data set's columns, and a suite's functions."""

from collections.abc import Iterator, Sequence

from nnbench.analysis.kinds.functions import FunctionResults
from nnbench.analysis.kinds.tables import TableResults
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure
from nnbench.report.wording import Words


def columns_table(problem: TableResults, words: Words) -> Iterator[ReportTable]:
    """Yield the table of a data set's columns: role, labels, range, mean, SD and missing values."""
    rows = []
    for column in problem.columns:
        shown = words.name if column.is_target else words.category
        labels = [f"{shown(label)} ({rows:,})" for label, rows in column.labels.items()]
        kind = words.series([*labels, "…"] if column.label_count > len(labels) else labels) or words("text.number")
        figures = [f"{value:.6g}" if value is not None else "" for value in (column.low, column.high)]
        figures += [figure(column.mean), figure(column.sd), f"{column.missing:,}"]
        rows.append(
            [words.name(column.name), words("text.target" if column.is_target else "text.input"), kind, *figures]
        )
    if rows:
        header = words.columns("variable", "role", "kind", "minimum", "maximum", "mean", "sd", "missing")
        has_gaps = any(column.missing for column in problem.columns)
        kept = [k for k in range(len(header) - (not has_gaps)) if any(row[k] for row in rows)]
        header, *rows = ([row[k] for k in kept] for row in (header, *rows))
        yield words.table("columns", problem.label, header, rows, labels=3)


def functions_table(functions: Sequence[FunctionResults], words: Words) -> Iterator[ReportTable]:
    """List each function once. A shifted twin has the size, the range and the minimum of its original."""
    listed = {each.spec.original: each for each in functions[::-1]}
    rows = []
    for function in (each for each in functions if each in listed.values()):
        spec = function.spec
        box = (
            f"[{spec.low[0]:g}, {spec.high[0]:g}]"
            if len({*spec.low}) == len({*spec.high}) == 1
            else words("text.varies")
        )
        rows.append(
            [words.function(function), str(spec.dimensions), box, "" if spec.minimum is None else f"{spec.minimum:.7g}"]
        )
    if rows:
        yield words.table("problems", None, words.columns("function", "dimensions", "range", "least"), rows)
