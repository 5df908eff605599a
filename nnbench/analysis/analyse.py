"""`analyse` gathers everything that is known about a study in one `Analysis`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from nnbench.analysis import frames, overall
from nnbench.analysis.audit import audit
from nnbench.analysis.claims import Judged, claims_frame, judge_claims
from nnbench.analysis.findings import Concern, Finding, Unranked, Unrivalled, Verdict
from nnbench.analysis.gaps import gaps_frame
from nnbench.analysis.kinds import functions
from nnbench.analysis.kinds.functions import SuiteResults
from nnbench.analysis.standing import Standing, standing_on, standing_over
from nnbench.analysis.statistics.pairs import TO_TARGET, Pair, compare_pairs, pairs_frame
from nnbench.analysis.statistics.ranks import Ranking, rank
from nnbench.analysis.sweep import sweep_frame
from nnbench.analysis.target import target_frame
from nnbench.analysis.verdict import verdict_on
from nnbench.study.results import ProblemResults, Study

_FUNCTIONS_SPELT_OUT = 2


@dataclass(frozen=True)
class Analysis:
    """A study with its tables of numbers, its tests, and the rankings, verdicts and audit that follow from them."""

    study: Study
    runs: pd.DataFrame
    summary: pd.DataFrame
    scores: pd.DataFrame
    target: pd.DataFrame
    bias: pd.DataFrame
    tests: list[Pair]  # of the score, and of the cost to reach the target
    claims: list[Judged]

    def pairs(self, problems: Sequence[ProblemResults]) -> list[Pair]:
        """Return the tests of the score on these problems, without the tests of the cost to reach a target."""
        labels = {problem.label for problem in problems}
        return [pair for pair in self.tests if pair.dataset in labels and pair.score != TO_TARGET]

    @cached_property
    def significance(self) -> pd.DataFrame:
        """The frame of significance.csv: a row for each tested pair, with its p-values and any winner."""
        return pairs_frame(self.pairs(self.study.problems))

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Return the standing on each problem, by the problem's label."""
        return {problem.label: standing_on(problem, self.pairs([problem])) for problem in self.study.problems}

    @cached_property
    def table_ranking(self) -> Ranking | None:
        """Return the mean ranks over the data sets, or None if fewer than two data sets or algorithms can be ranked."""
        return rank(self.study.tables, self.pairs(self.study.tables))

    @cached_property
    def suites(self) -> list[SuiteResults]:
        """The benchmark functions grouped into suites with their rankings, and any ablation last."""
        return functions.suites(self.study.functions, self.pairs(self.study.functions))

    @property
    def main_suites(self) -> list[SuiteResults]:
        """Return the suites without the ablation, unless that is the whole study."""
        return [suite for suite in self.suites if not suite.is_ablation] or self.suites

    @cached_property
    def designs(self) -> pd.DataFrame:
        """A frame of each algorithm's best point on each benchmark function."""
        return functions.designs_frame(self.study.functions)

    @property
    def rankings(self) -> list[Ranking]:
        """The rankings that exist: the one over the data sets, and then each suite's."""
        return [ranking for ranking in (self.table_ranking, *(suite.ranking for suite in self.suites)) if ranking]

    @cached_property
    def audit(self) -> list[Concern]:
        """The concerns that a referee would have about the study's fairness and evidence."""
        return audit(self.study, self.tests)

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Return the verdicts on single problems, over all data sets, on each suite, and on all functions.

        Functions get verdicts of their own only if they are few, or if their suite cannot be summed up.
        """
        study = self.study
        labels = {entry.label for problem in study.functions for entry in problem.entries}
        many = len(study.functions) > _FUNCTIONS_SPELT_OUT
        summed_up = {
            function for suite in self.suites if suite.ranking or len(labels) == 1 for function in suite.functions
        }
        single = [*study.tables, *(function for function in study.functions if not (many and function in summed_up))]
        verdicts = list(map(self._on_problem, single))
        if ranking := self.table_ranking:
            verdicts.append(self._over(study.tables, ranking))
        verdicts += [self._over(suite.functions, suite.ranking, suite) for suite in self.suites if suite.ranking]
        on_all: list[Finding] = [Unrivalled(min(labels), len(study.functions))] if many and len(labels) == 1 else []
        on_all += functions.centre_bias(self.bias, study.functions)
        on_all += self._remarks(study.functions) if many and summed_up else []
        return [verdict for verdict in (*verdicts, Verdict("functions", on_all)) if verdict.findings]

    def _on_problem(self, problem: ProblemResults) -> Verdict:
        """Return the verdict on one problem, with the findings on its published figures and failed runs."""
        tests = [pair for pair in self.tests if pair.dataset == problem.label]
        verdict = verdict_on(problem, self.standings[problem.label], tests)
        return replace(verdict, findings=[*verdict.findings, *self._remarks([problem])])

    def _over(self, problems: Sequence[ProblemResults], ranking: Ranking, suite: SuiteResults | None = None) -> Verdict:
        """Return the verdict over several data sets, or over the functions of `suite`."""
        standing = standing_over(problems, ranking)
        shifted = bool(suite) and any(problem.spec.shifted for problem in problems)
        ranks = overall.ranks(ranking, standing, functions=bool(suite), shifted=shifted)
        unranked = [Unranked(ranking.unranked)] if ranking.unranked else []
        findings = [ranks, *unranked, *overall.tallies(standing, self.pairs(problems))]
        return Verdict("suite" if suite else "tables", findings, suite=suite, standing=standing)

    def _remarks(self, problems: Sequence[ProblemResults]) -> Iterator[Finding]:
        """Yield the findings on published figures, and on failed, infeasible and starved runs."""
        labels = {problem.label for problem in problems}
        yield from overall.claims([claim for claim in self.claims if claim.dataset in labels], self.study.source)
        yield from overall.setbacks(problems)

    def frames(self) -> dict[str, pd.DataFrame]:
        """Return the tables of numbers by file name. All but the first four are left out if they have no rows."""
        always = {"summary": self.summary, "scores": self.scores, "significance": self.significance, "runs": self.runs}
        ranks = [self.table_ranking.frame.assign(over="datasets")] if self.table_ranking else []
        ranks += [
            suite.ranking.frame.assign(over="functions", suite=suite.name, ablation=suite.is_ablation)
            for suite in self.suites
            if suite.ranking
        ]
        others = {
            "target": self.target,
            "significance_target": pairs_frame(pair for pair in self.tests if pair.score == TO_TARGET),
            "claims": claims_frame(self.claims),
            "sweep": sweep_frame(self.study),
            "ranks": pd.concat(ranks) if ranks else pd.DataFrame(),
            "bias": self.bias,
            "gaps": gaps_frame(self.verdicts),
            "columns": frames.columns_frame(self.study),
            "designs": self.designs,
            "models": frames.models_frame(self.study),
            "importance": frames.importance_frame(self.study),
        }
        return always | {name: frame for name, frame in others.items() if len(frame)}


def analyse(study: Study) -> Analysis:
    """Return the study's analysis: its frames of numbers, its pairwise tests, and its judged published figures."""
    return Analysis(
        study,
        runs=frames.runs_frame(study),
        summary=frames.summary_frame(study),
        scores=frames.scores_frame(study),
        target=target_frame(study),
        bias=functions.bias_frame(study.functions),
        tests=compare_pairs(study),
        claims=judge_claims(study),
    )
