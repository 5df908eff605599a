"""`write_report` writes all the files of a study's report."""

from dataclasses import replace
from functools import cache
from operator import add

import pandas as pd

from nnbench import files
from nnbench.analysis.predictions import held_out_frame, predictions_frame, shown_runs
from nnbench.errors import Say
from nnbench.outputs import Outputs
from nnbench.report import spreadsheets
from nnbench.report.document import Paragraph, walk
from nnbench.report.figures.writing import write_figures
from nnbench.report.report import Report
from nnbench.report.settings import settings_frames
from nnbench.report.writers.html import html
from nnbench.report.writers.latex import latex
from nnbench.report.writers.markdown import markdown
from nnbench.report.writers.word import word
from nnbench.study.results import Study

_MOST_CELLS = 200_000  # a larger sheet would take longer to write than the rest of the report


def write_report(report: Report, outputs: Outputs, *, figures: bool, jobs: int | None, say: Say) -> None:
    """Draw the figures, and queue them with the CSV files, workbook and documents until `outputs.finish`."""
    analysis, words = report.analysis, report.words
    study, frames = analysis.study, analysis.frames() | settings_frames(analysis.study)
    if shown := shown_runs(study):
        frames["predictions"] = predictions_frame(shown)
    if any(problem.held_out for problem in study.tables):
        frames["held_out"] = held_out_frame(study)
    for name, frame in frames.items():
        outputs.write(f"{name}.csv", spreadsheets.csv_file(frame))
    recipe = files.digest([(p.label, e.label, [(run.key, run.files_read) for run in e.ok]) for p, e in study.tried()])
    if not outputs.keep_if_current("curves.csv", recipe):
        outputs.write("curves.csv", _curves_file(study), recipe)
    for name in [name for name, frame in frames.items() if frame.size > _MOST_CELLS]:
        frames[name] = pd.DataFrame({"note": [words("text.long_sheet", rows=len(frames[name]), name=name)]})
    report.content = replace(
        report.content, drawn=write_figures(analysis, words, outputs, jobs=jobs, say=say, draw=figures)
    )
    _write_documents(report, frames, outputs)


def _write_documents(report: Report, frames: dict[str, pd.DataFrame], outputs: Outputs) -> None:
    """Queue the workbook of these frames, and the report as Markdown, LaTeX, HTML and Word."""
    page, tables, words = report.page(), report.tables(), report.words
    methods = [each for each in page.sections if each.heading in (words("heading.data"), words("heading.methods"))]
    prose = [block.text for block, _ in walk(methods) if isinstance(block, Paragraph)]
    sections = [*report.verdicts, (words("heading.audit"), report.audit), (words("heading.methods"), prose)]
    text = pd.DataFrame([(heading, line) for heading, lines in sections for line in lines], columns=["about", "text"])
    outputs.write("results.xlsx", spreadsheets.workbook(frames | {"verdict": text}))
    outputs.write("summary.md", markdown(tables, words.language))
    outputs.write("summary.tex", latex(tables, words.language))
    outputs.write("verdict.md", markdown(report.findings(), words.language))
    outputs.write("report.html", html(page))
    outputs.write("report.docx", word(report.chapter()))


def _curves_file(study: Study) -> bytes:
    """Return curves.csv. It can have millions of rows, which pandas would take several times as long to write."""
    pieces = ["dataset,algorithm,seed,iteration,evaluations,loss\n"]
    for problem, entry in study.tried():
        labels = spreadsheets.csv_text(pd.DataFrame({"a": [problem.label], "b": [entry.label]})).partition("\n")[2][:-1]
        cost = cache("{},{},".format)  # most runs have their points at the same places
        for run in (run for run in entry.ok if run.curve.loss):
            start, curve = f"{labels},{run.seed},", run.curve
            points = map(add, map(cost, curve.iteration, curve.evaluations), map(cache(repr), curve.loss))
            pieces.append(start + f"\n{start}".join(points) + "\n")
    return spreadsheets.csv_bytes("".join(pieces))
