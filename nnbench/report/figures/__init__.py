"""A study's figures. The names are checked before any run, so this module imports little."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from nnbench.errors import Say
from nnbench.outputs import Outputs
from nnbench.report.document import Figure

if TYPE_CHECKING:
    from nnbench.analysis.ranks import Ranking
    from nnbench.report.wording import Words
    from nnbench.study.results import Study

KINDS = (
    *("convergence", "boxplot", "target", "size", "sweep"),
    *("fit", "samples", "errors", "regression", "confusion", "roc", "precision-recall"),
    *("series", "horizon", "forecast", "importance", "response"),
    *("function-convergence", "function-boxplot", "function-targets", "function-sweep", "critical-difference"),
)


@dataclass(frozen=True)
class Drawn:
    kind: str
    dataset: str | None  # none for a figure over all data sets or functions
    figure: Figure
    recipe: str  # a digest of all that decides the picture


def study_figures(
    study: "Study",
    ranking: "Ranking | None",
    words: "Words",
    outputs: Outputs,
    *,
    jobs: int | None,
    say: Say,
    draw: bool,
) -> list[Drawn]:
    """Write `figures/<kind>[.<dataset>].<suffix>`. Without `draw`, only keep the figures that are still true."""
    if not draw and not outputs.has_any("figures/*"):
        return []
    from nnbench.analysis.plots import plots
    from nnbench.report.figures.voice import Voice
    from nnbench.report.figures.writing import write_figures

    voice, style = Voice.of(study, words), study.presentation.figures
    return write_figures(plots(study, ranking), voice, style, outputs, jobs, say, draw=draw)
