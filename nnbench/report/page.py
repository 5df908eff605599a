"""report.html: one file that needs no network."""

from base64 import b64encode
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from nnbench.analysis.results import Analysis
from nnbench.report.figures import Drawn
from nnbench.report.tables import Table


def page(analysis: Analysis, tables: list[Table], pairs: list[Table], figures: list[Drawn], methods: list[str]) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda content: b64encode(content).decode("ascii")
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    failures = analysis.runs[analysis.runs["status"] != "ok"].fillna({"error": ""})
    return template.render(
        analysis=analysis,
        tables=tables,
        pairs=pairs,
        figures=figures,
        methods=methods,
        failures=failures.groupby(["dataset", "algorithm", "error"], sort=False).size().items(),
        any_failed=len(failures) > 0,
    )
