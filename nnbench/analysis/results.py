"""Everything that is known about a study, in one object."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nnbench.analysis import frames, sweep, verdict
from nnbench.analysis.audit import audit
from nnbench.analysis.claims import claims_frame
from nnbench.analysis.ranks import Ranking, rank
from nnbench.analysis.significance import significance_frames
from nnbench.analysis.stored import Study
from nnbench.analysis.target import target_frame

ACROSS = "Across data sets"


@dataclass(frozen=True)
class Analysis:
    study: Study
    runs: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    significance: pd.DataFrame
    speed: pd.DataFrame
    target: pd.DataFrame
    claims: pd.DataFrame
    sweep: pd.DataFrame
    ranking: Ranking | None
    verdict: list[tuple[str, list[str]]]  # a heading and its sentences
    audit: list[str]

    @cached_property
    def curves(self) -> pd.DataFrame:
        return frames.curves_frame(self.study)

    def tables(self) -> dict[str, pd.DataFrame]:
        """By file name. The last five exist only where the study gives them rows."""
        always = {
            "summary": self.summary,
            "scores": self.scores,
            "significance": self.significance,
            "runs": self.runs,
        }
        ranks = self.ranking.frame if self.ranking else pd.DataFrame()
        others = {
            "target": self.target,
            "significance_target": self.speed,
            "claims": self.claims,
            "sweep": self.sweep,
            "ranks": ranks,
        }
        return always | {name: frame for name, frame in others.items() if len(frame)}


def analyse(study: Study) -> Analysis:
    significance, speed = significance_frames(study)
    target, choices, ranking = target_frame(study), sweep.choices(study), rank(study, significance)
    sentences = []
    for problem in study.problems:
        own = [frame[frame["dataset"] == problem.label] for frame in (significance, speed, target)]
        chosen = [choice for choice in choices if choice.problem is problem]
        sentences.append((problem.label, verdict.on_problem(problem, own[0], own[1], own[2], chosen)))
    if ranking:
        sentences.append((ACROSS, verdict.across_problems(ranking)))
    return Analysis(
        study,
        frames.runs_frame(study),
        frames.summary_frame(study),
        frames.scores_frame(study),
        significance,
        speed,
        target,
        claims_frame(study),
        sweep.sweep_frame(study, choices),
        ranking,
        sentences,
        audit(study, len(significance) + len(speed)),
    )
