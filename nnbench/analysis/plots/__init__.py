"""What each figure shows, as typed numbers. The report gives them words and draws them, and computes nothing."""

from typing import TYPE_CHECKING

from nnbench.analysis.plots import functions, model, progress, scores, split
from nnbench.analysis.plots.common import Plot
from nnbench.study.results import Study

if TYPE_CHECKING:
    from nnbench.analysis.ranks import Ranking


def plots(study: Study, ranking: "Ranking | None") -> list[Plot]:
    found = [
        plot
        for problem in study.tables
        for source in (progress.plots, scores.plots, split.plots, model.plots)
        for plot in source(problem)
    ]
    found += functions.plots(study.functions)
    found += scores.sweeps(study)
    return [*found, scores.ranks(ranking)] if ranking else found
