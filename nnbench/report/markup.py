"""Tables and verdicts as Markdown and LaTeX."""

from nnbench.analysis.results import Analysis
from nnbench.report import escape
from nnbench.report.tables import Table

_LATEX_PREAMBLE = (
    "% Put \\usepackage{booktabs} in the preamble and \\input this file.\n"
    "% For Chinese labels add \\usepackage{ctex} and compile with XeLaTeX.\n"
)


def markdown_table(table: Table) -> str:
    lines = [
        [escape.markdown(cell) for cell in table.header],
        ["---"] * table.labels + ["--:"] * (len(table.header) - table.labels),
    ]
    for r, row in enumerate(table.rows):
        cells = [escape.markdown(cell) for cell in row]
        lines.append([f"**{cell}**" if (r, k) in table.bold else cell for k, cell in enumerate(cells)])
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"### {escape.markdown(table.title)}\n\n{body}" + (
        f"\n{escape.markdown(table.note)}\n" if table.note else ""
    )


def markdown_tables(tables: list[Table]) -> str:
    return "\n".join(map(markdown_table, tables))


def markdown_verdict(analysis: Analysis) -> str:
    sections = [*analysis.verdict, ("Audit", analysis.audit), ("Notes", analysis.study.notes)]
    return "\n".join(
        f"### {escape.markdown(heading)}\n\n" + "".join(f"- {escape.markdown(line)}\n" for line in lines)
        for heading, lines in sections
        if lines
    )


def latex_tables(tables: list[Table]) -> str:
    return "\n".join([_LATEX_PREAMBLE, *map(_latex_table, tables)])


def _latex_table(table: Table) -> str:
    rows = []
    for r, row in enumerate(table.rows):
        cells = [escape.latex(cell) if k < table.labels else _latex_number(cell) for k, cell in enumerate(row)]
        cells = [rf"\textbf{{\boldmath {cell}}}" if (r, k) in table.bold else cell for k, cell in enumerate(cells)]
        rows.append(" & ".join(cells) + r" \\")
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{escape.latex(f'{table.title}. {table.note}'.strip())}}}",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(table.header) - table.labels)}}}",
        r"\toprule",
        " & ".join(map(escape.latex, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_number(cell: str) -> str:
    """As 1.5e−4: with powers of ten, a summary would be wider than the page."""
    return escape.latex(cell).replace("inf", r"$\infty$").replace("-", "$-$")
