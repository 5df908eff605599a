"""This module makes the tables on benchmark functions: results and p-values by suite, best designs, and the bias."""

from collections.abc import Iterator, Sequence

import numpy as np

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.frames import median
from nnbench.analysis.kinds.functions import BIASED, FunctionResults, SuiteResults
from nnbench.analysis.standing import standing_over
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure, whole
from nnbench.report.tables.grid import ScoreGrid, mark
from nnbench.report.wording import Words

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


_MOST_VARIABLES = 12  # of a design that a table lists


def suite_table(
    analysis: Analysis, suite: SuiteResults, words: Words, statistics: Sequence[str] = ("best", "mean", "sd")
) -> ReportTable:
    """Return a suite's main table: these statistics of each algorithm on each function, with marks and ranks."""
    grid = ScoreGrid(analysis, suite.functions, suite.labels, words)
    rows: list[list[str]] = []
    bold = set()
    shown = ("mean", "sd") if suite.is_ablation and len(statistics) > 2 else statistics
    for function in suite.functions:
        for statistic in shown:
            cells = [_value(value, function, statistic) for value in grid.figures(function, statistic)]
            if statistic == "mean":
                cells = grid.told_apart(function, cells)
                bold |= grid.best(function, cells, len(rows))
                cells = grid.marked(function, cells)
            is_first = statistic == statistics[0] or (suite.is_ablation and statistic == "mean")
            rows.append([words.function(function) if is_first else "", words(f"column.{statistic}"), *cells])
        entries = grid.entries(function)
        if any(entry and len(entry.scored) < len(entry.runs) for entry in entries):
            counts = (f"{len(entry.scored)}/{len(entry.runs)}" if entry else "" for entry in entries)
            rows.append(["", words("column.feasible" if function.spec.constrained else "column.finished"), *counts])
    notes = grid.notes(suite.functions, suite.ranking) + words.remarks(
        ranks_of_means=suite.ranking,
        ties_below_target=suite.ranking
        and any(all(entry.target for entry in each.entries) for each in suite.functions),
        twins=suite.unshifted,
        against_means=[words.function(each) for each in suite.functions if _against_means(grid, each)],
    )
    facts = {"functions": _functions_of(suite, words), "proposed": grid.proposed, "notes": notes}
    shape = {
        "labels": 2,
        "bold": bold,
        "footer": [*grid.footer(suite.ranking, suite.unshifted), *_spent(grid, suite, words)],
    }
    header = [*words.columns("function", "figure"), *grid.header]
    return words.table(
        "ablation" if suite.is_ablation else "suite",
        None,
        header,
        rows,
        facts,
        repeated=1 if grid.proposed else 0,
        **shape,
    )


def p_values_table(analysis: Analysis, suite: SuiteResults, words: Words) -> Iterator[ReportTable]:
    """List the tests of the proposed algorithm, or else of the one with the best rank, against each other one."""
    if not suite.ranking:
        return
    focus, rows, has_failures = standing_over(suite.functions, suite.ranking).focus, [], False
    rivals = [label for label in suite.labels if label != focus]
    for function in suite.functions:
        against = {pair.rival(focus): pair for pair in analysis.pairs([function]) if pair.rival(focus) in rivals}
        has_failures |= any(pair.failed_first != pair.failed_second for pair in against.values())
        cells = (
            f"{figure(against[each].p_holm, 3)} {mark(against[each], focus)}" if each in against else ""
            for each in rivals
        )
        rows.append([words.function(function), *cells])
    notes = words.remarks(marks=focus, p_with_failures=has_failures)
    facts = {"functions": _functions_of(suite, words), "focus": focus, "notes": notes}
    facts["test"] = words("test.rank-sum" if analysis.study.judging.test == "rank-sum" else "test.wilcoxon")
    yield words.table("p_values", None, [words("column.function"), *map(words.label, rivals)], rows, facts)


def _functions_of(suite: SuiteResults, words: Words) -> str:
    """Return the phrase that names a suite's functions, with their dimensions if all have the same."""
    sizes = {function.spec.dimensions for function in suite.functions}
    name = words.suite(suite.name)
    return words("text.in_dimensions", functions=name, size=sizes.pop()) if len(sizes) == 1 else name


def designs_tables(analysis: Analysis, suite: SuiteResults, words: Words) -> Iterator[ReportTable]:
    """Yield a table of each algorithm's best point for each function whose variables mean something.

    Those are the engineering designs and the user's own functions.
    """
    if suite.is_ablation or suite.name not in ("engineering", "file"):
        return
    for function in suite.functions:
        designs = analysis.designs[analysis.designs["dataset"] == function.label] if len(analysis.designs) else None
        variables = [f"x{k}" for k in range(1, function.spec.dimensions + 1)]
        if designs is None or designs.empty or len(variables) > _MOST_VARIABLES:
            continue
        designs = designs[designs["algorithm"].isin(suite.labels)]
        values = [words("text.infeasible") if np.isnan(value) else f"{value:.7g}" for value in designs["value"]]
        rows = [
            [words.label(label), *(f"{x:.6g}" for x in point), value]
            for label, point, value in zip(designs["algorithm"], designs[variables].to_numpy(), values, strict=True)
        ]
        bold = {(r, len(variables) + 1) for r, value in enumerate(values) if value == f"{designs['value'].min():.7g}"}
        header = [
            words("column.algorithm"),
            *(name.translate(_SUBSCRIPTS) for name in variables),
            words("measure.value"),
        ]
        yield words.table("designs", None, header, rows, {"function": words.function(function)}, bold=bold)


def bias_table(analysis: Analysis, words: Words) -> Iterator[ReportTable]:
    """Yield the table of how much each algorithm's error grows when the optimum is shifted, if that was measured."""
    rows = [
        [words.label(row.algorithm), figure(row.ratio, 3), figure(row.median_ratio, 3), str(row.functions)]
        for row in analysis.bias.itertuples()
    ]
    if rows:
        header = words.columns("algorithm", "ratio", "median_ratio", "functions")
        notes = words.remarks(setting_of_original=any(each.families for each in analysis.study.functions))
        yield words.table("bias", None, header, rows, {"limit": BIASED, "notes": notes})


def _spent(grid: ScoreGrid, suite: SuiteResults, words: Words) -> list[list[str]]:
    """Return a row of each algorithm's median evaluations under a budget of iterations, and else no row.

    Only the functions on which all algorithms ran count, since the others may have other budgets.
    """
    shared = [function for function in suite.functions if all(grid.entries(function))]
    if not any(function.budget and function.budget.iterations for function in shared):
        return []
    by_algorithm = zip(*map(grid.entries, shared), strict=True)
    spent = (median([run.evaluations for entry in entries for run in entry.ok]) for entries in by_algorithm)
    return [[words("column.evaluations"), words("column.median"), *map(whole, spent)]]


def _against_means(grid: ScoreGrid, function: FunctionResults) -> bool:
    """Return whether some mark calls the algorithm with the higher mean value the better one."""
    means, marks = grid.figures(function, "mean"), [grid.mark(function, label) for label in grid.labels]
    return any(
        (mark == "+" and mean < means[0]) or (mark == "−" and mean > means[0])
        for mean, mark in zip(means, marks, strict=True)
    )


def _value(value: float, function: FunctionResults, statistic: str) -> str:
    """Format a statistic of a function's values, with more digits if it has constraints or a non-zero minimum."""
    # Near a minimum that is not 0, the first digits are the same for all.
    digits = 3 if statistic == "sd" else 7 if function.spec.constrained else 6 if function.spec.minimum else 3
    if 10 ** max(digits, 5) <= abs(value) < np.inf:
        return f"{value:.2e}".replace("e+0", "e").replace("e+", "e")
    return f"{value:.{digits}g}" if digits > 3 and 1e-3 <= abs(value) < 10**digits else figure(value, min(digits, 4))
