"""All the files of a study's report."""

import pandas as pd

from nnbench.analysis.methods import methods
from nnbench.analysis.results import Analysis
from nnbench.errors import Say
from nnbench.outputs import Outputs
from nnbench.report import markup, spreadsheets
from nnbench.report.figures import study_figures
from nnbench.report.page import page
from nnbench.report.tables import main_tables, pair_tables
from nnbench.report.wording import Words


def write_report(analysis: Analysis, outputs: Outputs, *, figures: bool, jobs: int | None, say: Say) -> None:
    frames, tables, paragraphs = analysis.tables(), main_tables(analysis), methods(analysis.study)
    for name, frame in (frames | {"curves": analysis.curves}).items():
        outputs.write(f"{name}.csv", spreadsheets.csv_file(frame))
    outputs.write("summary.md", markup.markdown_tables(tables))
    outputs.write("summary.tex", markup.latex_tables(tables))
    outputs.write("verdict.md", markup.markdown_verdict(analysis))
    sections = [*analysis.verdict, ("Audit", analysis.audit), ("Methods", paragraphs)]
    words = pd.DataFrame([(heading, line) for heading, lines in sections for line in lines], columns=["about", "text"])
    outputs.write("results.xlsx", spreadsheets.workbook(frames | {"verdict": words}))
    wording = Words(analysis.study.presentation.language, analysis.study.presentation.names)
    drawn = study_figures(analysis.study, analysis.ranking, wording, outputs, jobs=jobs, say=say, draw=figures)
    outputs.write("report.html", page(analysis, tables, list(pair_tables(analysis)), drawn, paragraphs))
