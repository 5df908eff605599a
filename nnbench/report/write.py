"""All the files of a study's report."""

from functools import cache
from operator import add

import pandas as pd

from nnbench import files
from nnbench.analysis.predictions import predictions_frame, shown_runs
from nnbench.errors import Say
from nnbench.outputs import Outputs
from nnbench.report import spreadsheets
from nnbench.report.chapter import Chapter
from nnbench.report.document import Paragraph
from nnbench.report.figures import study_figures
from nnbench.report.writers.html import html
from nnbench.report.writers.latex import latex
from nnbench.report.writers.markdown import markdown
from nnbench.report.writers.word import word
from nnbench.study.results import Study

_MOST_CELLS = 200_000  # a larger sheet would take longer to write than the rest of the report


def write_report(chapter: Chapter, outputs: Outputs, *, figures: bool, jobs: int | None, say: Say) -> None:
    analysis, words = chapter.analysis, chapter.words
    study, frames = analysis.study, analysis.frames()
    if shown := shown_runs(study):
        frames["predictions"] = predictions_frame(shown)
    for name, frame in frames.items():
        outputs.write(f"{name}.csv", spreadsheets.csv_file(frame))
    recipe = files.digest([(p.label, e.label, [run.key for run in e.ok]) for p, e in study.entries()])
    if not outputs.keep_if_current("curves.csv", recipe):
        outputs.write("curves.csv", _curves_file(study), recipe)
    for name in [name for name, frame in frames.items() if frame.size > _MOST_CELLS]:
        frames[name] = pd.DataFrame({"note": [words("text.long_sheet", rows=len(frames[name]), name=name)]})
    prose = [block.text for block in chapter.methods.blocks if isinstance(block, Paragraph)]
    sections = [*chapter.verdicts, (words("heading.audit"), chapter.audit), (words("heading.methods"), prose)]
    text = pd.DataFrame([(heading, line) for heading, lines in sections for line in lines], columns=["about", "text"])
    outputs.write("results.xlsx", spreadsheets.workbook(frames | {"verdict": text}))
    outputs.write("summary.md", markdown(chapter.tables(), words.language))
    outputs.write("summary.tex", latex(chapter.tables(), words.language))
    outputs.write("verdict.md", markdown(chapter.findings(), words.language))
    chapter.drawn = drawn = study_figures(study, analysis.ranking, words, outputs, jobs=jobs, say=say, draw=figures)
    document = chapter.document(drawn)
    outputs.write("report.html", html(document))
    outputs.write("report.docx", word(document))


def _curves_file(study: Study) -> bytes:
    """Millions of rows, which pandas would take several times as long to write."""
    pieces = ["dataset,algorithm,seed,iteration,evaluations,loss\n"]
    for problem, entry in study.entries():
        labels = spreadsheets.csv_text(pd.DataFrame({"a": [problem.label], "b": [entry.label]})).partition("\n")[2][:-1]
        cost = cache("{},{},".format)  # most runs have their points at the same places
        for run in (run for run in entry.ok if run.curve.loss):
            start, curve = f"{labels},{run.seed},", run.curve
            points = map(add, map(cost, curve.iteration, curve.evaluations), map(cache(repr), curve.loss))
            pieces.append(start + f"\n{start}".join(points) + "\n")
    return spreadsheets.csv_bytes("".join(pieces))
