"""This module makes the tables that `nnbench reproduce` prints, and the pages that it writes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from nnbench.errors import Say
from nnbench.outputs import Outputs
from nnbench.report.document import ReportTable
from nnbench.report.report import Report
from nnbench.report.tables.summary import statistics_table
from nnbench.report.writers.markdown import grid
from nnbench.reproduction import lu2011, ning2008, readings
from nnbench.reproduction.claims import Claim
from nnbench.study.results import Study

CLAIMS_PAGE, READINGS_PAGE = "README.md", "readings.md"
FOLDER = "papers"  # holds each study's own report

# The page's name for a figure: the study that it is from, and its name there.
FIGURES = {
    "table1": (ning2008.TABLE_1, "convergence"),
    "fig3": (ning2008.FIG_3, "convergence"),
    "fig4": (ning2008.FIG_3, "fit"),
    "fig5": (ning2008.FIG_3, "regression"),
}
NAMES = [CLAIMS_PAGE, READINGS_PAGE, *(f"figures/{name}.png" for name in FIGURES)]

_CLAIMS_PAGE = """\
# What came of the two papers

`make reproduce` writes this page from its runs. [Reproduction](../docs/reproduction.md) explains our reading of each
paper, and [readings.md](readings.md) shows how much depends on that reading.

## Ning, Zhang and Tian 2008

{ning}

{ning_note}

The paper compares equal numbers of steps, and makes no claim about the following questions.

{further}

{further_note}

### Table 1

{table_caption}

{table}

{table_note}

![Convergence over 200 steps](figures/table1.png)

{table1}

### Fig. 3

![Convergence to the target](figures/fig3.png)

{fig3}

### Fig. 4

![The fitted curves](figures/fig4.png)

{fig4}

### Fig. 5

![Outputs against targets](figures/fig5.png)

{fig5}

## Lü and Wang 2011

{lu}

{lu_note}
"""
_READINGS_PAGE = """\
# Other readings of the two papers

`nnbench reproduce --readings` writes this page from its runs; `make studies` calls it. The papers leave many points
open. A reading gives each of them one value, and the studies cross all values that are listed below.

## Ning, Zhang and Tian 2008

{shares}

{note}

### Where IPSO beats both rivals

Each line counts the readings of Table 1 that have this value. Ours is the first value of each key.

{by_value}

## Lü and Wang 2011

Our copy of the paper gives no start and no box. Both sides of each comparison have the same start and the same descent.
The first line is our reading, which takes [the defaults](../docs/config.md#the-start-and-the-box).

### GSA-BP against BP on the test rows of five data sets

{on_test_rows}

### Runs that solve parity, GSA-BP against BP

{on_minima}

A bold cell has a significant difference, in either direction.
"""


def claims_tables(reports: Mapping[str, Report]) -> tuple[ReportTable, ReportTable, ReportTable]:
    """Return the first paper's claims, our further questions about it, and the second paper's claims."""
    studies = {name: report.analysis for name, report in reports.items()}
    ning = _claims_table(
        "Ning, Zhang and Tian 2008",
        ning2008.claims(studies),
        "Mean MSE of 30 runs after 200 steps; steps are medians. We chose a reading that favours the paper. "
        '"As printed" takes eqs. 2 and 5 by the letter; an MSE is that of the scaled data.',
    )
    further = ReportTable(
        "Beyond that paper",
        ["question", "ours", "answer"],
        list(ning2008.further_questions(studies)),
        labels=3,
        note="Mean MSE at the cost of 200 steps of IPSO. A flip is its trial of switching one hidden unit.",
    )
    lu = ReportTable(
        "Lü and Wang 2011",
        ["claim, with the descent on both sides", "ours", "verdict"],
        [[each.text, each.ours, each.verdict] for each in lu2011.claims({k: v.study for k, v in studies.items()})],
        labels=3,
        note="Our copy lacks the paper's experiment, so we chose the problems: five data sets, and for the claim about "
        "local minima the parity of 2 to 4 bits. Both sides have the same cost. The verdicts on parity "
        "change with the start and the box; see readings.md.",
    )
    return ning, further, lu


def _claims_table(paper: str, claims: Iterable[Claim], note: str) -> ReportTable:
    """Return a table with each claim's text, published figure, our figure and verdict, under the paper's name."""
    rows = [[claim.text, claim.published, claim.ours, claim.verdict] for claim in claims]
    return ReportTable(paper, ["claim", "published", "ours", "verdict"], rows, labels=4, note=note)


def write_claims(reports: Mapping[str, Report], out: Path, say: Say) -> None:
    """Write the page of both papers' claims, and its figures, into `out`."""
    outputs, captions = Outputs(out, say, NAMES), {}
    for name, (study, kind) in FIGURES.items():
        drawn = next(each for each in reports[study].content.drawn if each.page.plot.kind == kind)
        figure = drawn.figure(replace(reports[study].words, names_datasets=False))
        captions[name] = f"{figure.caption}. {figure.note}"
        if not outputs.keep_if_current(f"figures/{name}.png", drawn.recipe):
            outputs.write(f"figures/{name}.png", drawn.png, drawn.recipe)
    report, (ning, further, lu) = reports[ning2008.TABLE_1], claims_tables(reports)
    table = statistics_table(report.analysis, report.analysis.study.tables[0], report.words)
    page = _CLAIMS_PAGE.format(
        ning=grid(ning),
        ning_note=ning.note,
        further=grid(further),
        further_note=further.note,
        table_caption="The MSE after 200 steps, over 30 runs.",
        table=grid(table),
        table_note=table.note,
        lu=grid(lu),
        lu_note=lu.note,
        **captions,
    )
    outputs.write(CLAIMS_PAGE, page)
    outputs.finish(clear_others=False)


def readings_table(studies: Mapping[str, Study]) -> ReportTable:
    """Return the table that counts the readings of the first paper in which each claim holds."""
    rows = []
    for name, tests in readings.CLAIMS.items():
        every = list(readings.readings_of(studies[name]))
        for text, test in tests.items():
            rows.append([text, "yes" if test(every[0]) else "no", *_share(map(test, every))])
    note = (
        "One method beats another if a paired test of that pair alone is significant at the 5% level. "
        "BP and BPSO have five units here."
    )
    header = ["claim", "on our reading", "readings", "share"]
    return ReportTable("The readings in which each claim holds", header, rows, labels=2, note=note)


def write_readings(studies: Mapping[str, Study], out: Path, say: Say) -> None:
    """Write the page on other readings of both papers into `out`."""
    study, shares = studies[readings.OF_TABLE_1], readings_table(studies)
    every, test = list(readings.readings_of(study)), readings.CLAIMS[readings.OF_TABLE_1]["IPSO beats both"]
    rows = [
        [key, value, *_share(test(reading) for reading in every if reading.values[key] == value)]
        for key, values in study.sweep.items()
        for value in values
    ]
    by_value = ReportTable("", ["open point", "value", "readings", "share"], rows, labels=2)
    outputs = Outputs(out, say, NAMES)
    page = _READINGS_PAGE.format(
        shares=grid(shares),
        note=shares.note,
        by_value=grid(by_value),
        on_test_rows=grid(_by_start_and_box(studies[lu2011.READINGS], lu2011.on_test_rows)),
        on_minima=grid(_by_start_and_box(studies[lu2011.READINGS], lu2011.on_minima)),
    )
    outputs.write(READINGS_PAGE, page)
    outputs.finish(clear_others=False)


def _by_start_and_box(study: Study, judge: Callable[[Study, lu2011.Match, Mapping[str, str]], Claim]) -> ReportTable:
    """Return a table of the second paper's matches under each start and box, with significant results in bold."""
    points = readings.points_of(study)
    by_point = [[judge(study, match, point) for match in lu2011.MATCHES] for point in points]
    return ReportTable(
        "",
        ["start", "box", *(match.title for match in lu2011.MATCHES)],
        [[*point.values(), *(claim.ours for claim in claims)] for point, claims in zip(points, by_point, strict=True)],
        labels=2,
        bold=frozenset(
            (row, 2 + k)
            for row, claims in enumerate(by_point)
            for k, claim in enumerate(claims)
            if claim.verdict != "no evidence"
        ),
    )


def _share(outcomes: Iterable[bool]) -> list[str]:
    """Return two cells that say how many of the outcomes are true, such as "3 of 4" and "75%"."""
    held = list(outcomes)
    return [f"{sum(held)} of {len(held)}", f"{sum(held) / len(held):.0%}"]
