"""This module makes the tables of the time to target, and of published figures against ours."""

from collections.abc import Iterator, Sequence

from nnbench.analysis.analyse import Analysis
from nnbench.analysis.claims import Judged
from nnbench.data import scores
from nnbench.report.document import ReportTable
from nnbench.report.numbers import count, figure, whole
from nnbench.report.sentences.verdict import claimed_figure
from nnbench.report.wording import Words
from nnbench.study.results import ProblemResults


def target_table(analysis: Analysis, problems: Sequence[ProblemResults], words: Words) -> Iterator[ReportTable]:
    """Yield the table of how many runs reached the target loss and at what cost, if any has a target."""
    rows = [
        [words.name(row.dataset), words.label(row.algorithm), f"{row.target:g}", f"{row.reached}/{row.runs}"]
        + [whole(value).replace("inf", "∞") for value in (row.median_steps, row.median_evaluations, row.ert)]
        for row in analysis.target[analysis.target["dataset"].isin([each.label for each in problems])].itertuples()
    ]
    header = words.columns("function", "algorithm", "target", "reached", "median_steps", "median_evaluations", "ert")
    yield from _by_problem("target", problems, header, rows, 2, words)


def claims_table(analysis: Analysis, problems: Sequence[ProblemResults], words: Words) -> Iterator[ReportTable]:
    """Yield the table of the published figures beside ours, with the agreement, if these problems have any."""
    claims = [claim for claim in analysis.claims if any(claim.dataset == problem.label for problem in problems)]
    rows = [
        [
            words.name(claim.dataset),
            _algorithm(claim, words),
            claimed_figure(claim.figure, None if claim.score == scores.FUNCTION_VALUE else claim.score, words),
            words(f"agreement.{claim.verdict.replace(' ', '_')}"),
            claim.published,
            *(
                count(x) if claim.figure == "steps" else figure(x, claim.digits)
                for x in (claim.ours, claim.low, claim.high)
            ),
            "" if claim.reached is None else f"{claim.reached}/{claim.runs}",
        ]
        for claim in claims
    ]
    header = words.columns("function", "algorithm", "figure", "ours_is", "published", "ours", "low", "high", "reached")
    figures, of_one_run = {claim.figure for claim in claims}, {"best", "worst", "run"}
    notes = words.remarks(
        bootstrap=figures - of_one_run,
        one_run=figures & of_one_run,
        single_run="run" in figures,
        best="best" in figures,
    )
    yield from _by_problem("claims", problems, header, rows, 4, words, notes=notes)


def _algorithm(claim: Judged, words: Words) -> str:
    """Return the name of a published figure's algorithm, with its paper where the figures come from several."""
    if claim.paper:
        return words("text.published_in", label=claim.algorithm, paper=claim.paper)
    return words.label(claim.algorithm)


def _by_problem(
    name: str,
    problems: Sequence[ProblemResults],
    header: list[str],
    rows: list[list[str]],
    labels: int,
    words: Words,
    **facts: object,
) -> Iterator[ReportTable]:
    """Yield a table whose first column names the problem, without its empty columns, unless it has no rows.

    With one problem, its name moves from the first column to the caption.
    """
    if rows:
        dataset, first = (problems[0].label, 1) if len(problems) == 1 else (None, 0)
        kept = [k for k in range(first, len(header)) if any(row[k] for row in rows)]
        header, *rows = ([row[k] for k in kept] for row in (header, *rows))
        yield words.table(
            name, dataset, header, rows, facts, labels=labels - first, place="chapter" if dataset else "appendix"
        )
