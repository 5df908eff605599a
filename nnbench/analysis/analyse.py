"""Everything that is known about a study, in one object."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nnbench.analysis import frames, overall
from nnbench.analysis.audit import Concern, audit
from nnbench.analysis.bias import bias_frame
from nnbench.analysis.claims import Judged, claims_frame, judge_claims
from nnbench.analysis.findings import Finding, Unrivalled, Verdict
from nnbench.analysis.ranks import Ranking, rank
from nnbench.analysis.significance import TO_TARGET, Pair, compare_pairs, pairs_frame
from nnbench.analysis.sweep import entry_named, sweep_frame
from nnbench.analysis.target import target_frame
from nnbench.analysis.verdict import on_problem
from nnbench.study.results import Problem, Study

_FUNCTIONS_SPELT_OUT = 2


@dataclass(frozen=True)
class Analysis:
    study: Study
    runs: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    target: pd.DataFrame
    bias: pd.DataFrame
    tests: list[Pair]  # of the score, and of the cost to reach the target
    claims: list[Judged]

    def pairs(self, problems: list[Problem]) -> list[Pair]:
        """The tests of the score."""
        labels = {problem.label for problem in problems}
        return [pair for pair in self.tests if pair.dataset in labels and pair.score != TO_TARGET]

    @cached_property
    def significance(self) -> pd.DataFrame:
        return pairs_frame(self.pairs(self.study.problems))

    @cached_property
    def table_ranking(self) -> Ranking | None:
        return rank(self.study.tables, self.pairs(self.study.tables))

    @cached_property
    def function_ranking(self) -> Ranking | None:
        return rank(self.study.functions, self.pairs(self.study.functions))

    @property
    def ranking(self) -> Ranking | None:
        """The one that rests on more problems."""
        return max(
            filter(None, (self.table_ranking, self.function_ranking)), key=lambda r: len(r.datasets), default=None
        )

    @cached_property
    def audit(self) -> list[Concern]:
        return audit(self.study, self.tests)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        study = self.study
        labels = {entry.label for problem in study.functions for entry in problem.entries}
        few = len(study.functions) <= _FUNCTIONS_SPELT_OUT or (len(labels) > 1 and not self.function_ranking)
        found = [Verdict("problem", list(self._on(p)), p.label) for p in (*study.tables, *study.functions * few)]
        on_functions = [*self._across(study.functions, self.function_ranking)]
        on_functions += [Unrivalled(label, len(study.functions)) for label in labels if len(labels) == 1 and not few]
        on_functions += overall.centre_bias(self.bias, study.functions)
        on_functions += () if few else self._remarks(study.functions)
        found += [Verdict("tables", list(self._across(study.tables, self.table_ranking)))]
        return [verdict for verdict in (*found, Verdict("functions", on_functions)) if verdict.findings]

    def _on(self, problem: Problem) -> Iterator[Finding]:
        yield from on_problem(problem, [p for p in self.tests if p.dataset == problem.label], self.study.judging)
        yield from self._remarks([problem])

    def _across(self, problems: list[Problem], ranking: Ranking | None) -> Iterator[Finding]:
        if ranking:
            yield from overall.ranks(ranking, problems)
            proposed = all(entry_named(problem, self.study.judging.proposed) for problem in problems)
            ranked = set(ranking.frame["algorithm"])
            pairs = [
                pair for pair in self.pairs(problems) if pair.second in ranked and (proposed or pair.first in ranked)
            ]
            yield from overall.tallies(pairs, None if proposed else ranking.frame["algorithm"][0])

    def _remarks(self, problems: list[Problem]) -> Iterator[Finding]:
        labels = {problem.label for problem in problems}
        yield from overall.claims([claim for claim in self.claims if claim.dataset in labels], self.study.source)
        yield from overall.setbacks(problems)

    def frames(self) -> dict[str, pd.DataFrame]:
        """By file name. Those after the first four exist only where the study gives them rows."""
        always = {"summary": self.summary, "scores": self.scores, "significance": self.significance, "runs": self.runs}
        rankings = {"datasets": self.table_ranking, "functions": self.function_ranking}
        ranks = [ranking.frame.assign(over=over) for over, ranking in rankings.items() if ranking]
        others = {
            "target": self.target,
            "significance_target": pairs_frame(pair for pair in self.tests if pair.score == TO_TARGET),
            "claims": claims_frame(self.claims),
            "sweep": sweep_frame(self.study),
            "ranks": pd.concat(ranks) if ranks else pd.DataFrame(),
            "bias": self.bias,
        }
        return always | {name: frame for name, frame in others.items() if len(frame)}


def analyse(study: Study) -> Analysis:
    tables = frames.runs_frame(study), frames.summary_frame(study), frames.scores_frame(study), target_frame(study)
    return Analysis(study, *tables, bias_frame(study.functions), compare_pairs(study), judge_claims(study))
