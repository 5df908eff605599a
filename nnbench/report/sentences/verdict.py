"""This module words the findings of a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from math import isinf

from nnbench.analysis import findings
from nnbench.analysis.claims import Judged
from nnbench.analysis.findings import Finding
from nnbench.data.scores import Score
from nnbench.report.numbers import compared_figure, figure, whole
from nnbench.report.sentences.audit import at_places
from nnbench.report.sentences.gaps import gap_line
from nnbench.report.wording import Words


def sentence(finding: Finding, words: Words) -> str:
    """Return a finding of any kind as one text, of one or more sentences."""
    return words.join(_sentences(finding, words))


def outcomes(words: Words, **rivals: Sequence[str]) -> str:
    """Join the clauses "better than …", "worse than …" and their like, for the outcomes that have any rival."""
    clauses = [words(f"outcome.{kind}", rivals=labels) for kind, labels in rivals.items() if labels]
    return (
        words.series([words.series(clauses[:-1], "clauses"), clauses[-1]], "last_clause")
        if clauses[1:]
        else "".join(clauses)
    )


def claimed_figure(name: str, score: Score | None, words: Words) -> str:
    """Return what a published figure is of, such as "variance of the training MSE"."""
    statistic = words(f"column.{name}")
    return words("text.claim", statistic=statistic, score=score) if score and name != "steps" else statistic


def _sentences(finding: Finding, words: Words) -> Iterator[str]:
    """Yield the catalogue's sentences for a finding, according to its kind."""

    def each(key: str, values: Mapping[str, object], separator: str = "comma") -> str:
        """Word each (label, value) by the entry `verdict.<key>`, and join them into one series."""
        return words.series((words(f"verdict.{key}", label=k, it=value) for k, value in values.items()), separator)

    match finding:
        case findings.NoResult():
            yield words("verdict.no_result")
        case findings.Unrivalled():
            yield words("verdict.unrivalled", **vars(finding))
        case findings.ReferenceHolds():
            yield words(f"verdict.reference.{finding.kind}", **vars(finding))
        case findings.Lead():
            yield from _lead(finding, words)
        case findings.Gap():
            yield gap_line(finding, words)
        case findings.Outcomes():
            rivals = {kind: labels for kind, labels in vars(finding).items() if kind != "algorithm"}
            yield words("verdict.outcomes", algorithm=finding.algorithm, outcomes=outcomes(words, **rivals))
        case findings.OtherWins():
            yield words("verdict.other_wins", wins=each("other_win", finding.beaten, "semicolon"))
        case findings.MoreSeeds():
            yield words("verdict.more_seeds", needed=finding.needed)
        case findings.Tuned():
            settings = {method: words.assignments(own) for method, own in finding.settings.items()}
            yield words("verdict.tuned", criterion=finding.criterion, settings=each("setting", settings, "semicolon"))
            yield from words.remarks(failed_settings=finding.has_failures)
        case findings.Reached():
            yield words("verdict.reached", counts=each("reached_by", finding.runs))
        case findings.Sooner():
            costs = [words("verdict.never") if isinf(cost) else whole(cost) for cost in finding.evaluations]
            yield words(f"verdict.{finding.outcome}", **vars(finding), costs=costs)
        case findings.Sizes():
            yield words("verdict.sizes", sizes=each("size", finding.units))
        case findings.WildRuns():
            yield words("verdict.wild_runs", algorithms=finding.algorithms)
        case findings.Starved():
            yield at_places(words("verdict.starved", algorithms=finding.algorithms), finding.places, words)
        case findings.Setbacks():
            counts = [each(kind, own, "semicolon") for kind, own in vars(finding).items() if own]
            yield words("verdict.setbacks", counts=words.series(counts, "semicolon"))
        case findings.Claims():
            if finding.consistent or finding.better or finding.worse:
                yield words("verdict.claims_from" if finding.source else "verdict.claims", **vars(finding))
            if finding.unjudged:
                yield words("verdict.unjudged_claims", count=finding.unjudged)
        case Judged():
            yield from _judged(finding, words)
        case findings.Ranks():
            yield from _ranks(finding, words)
        case findings.Unranked():
            yield words("verdict.unranked", algorithms=finding.algorithms)
        case findings.Tallies():
            yield words("verdict.tallies", **vars(finding), counts=each("tally", finding.against))
        case findings.LeaderAfterShift():
            kind = "falls" if finding.place > 1 else "shared" if finding.after[1:] else "survives"
            yield words(f"verdict.shift.{kind}", **vars(finding))
            if finding.without_variants:
                yield words("verdict.shift.without_variants")
        case findings.CentreBias():
            if finding.biased:
                yield words("verdict.biased", ratios=each("bias", finding.biased))
            if finding.doubtful:
                yield words("verdict.doubtful_bias", algorithms=finding.doubtful)
            if finding.unbiased:
                yield words("verdict.unbiased", algorithms=finding.unbiased)
            if finding.has_smaller_budgets:
                yield words("verdict.largest_budget")


def _lead(lead: findings.Lead, words: Words) -> Iterator[str]:
    """Yield the sentence on who has the best score and, if that is the linear predictor, on the best algorithm."""
    standing, leader = lead.standing, lead.standing.leaders[0]
    assert standing.score
    score = words.typical(standing.score, by_mean=standing.by_mean)
    kind = "complete" if standing.passed_over else lead.kind
    measure, decided = standing.score.measure, standing.decided
    values = {label: compared_figure(measure, value, decided) for label, value in standing.values.items()}
    yield words(f"verdict.lead.{kind}", leaders=standing.leaders, score=score, value=values[leader])
    if lead.kind == "linear_predictor":
        best = standing.algorithms[0]
        place = "alone" if lead.is_only_algorithm else "after_linear_predictor"
        yield words(f"verdict.lead.{place}", leaders=[best], score=score, value=values[best])


def _judged(claim: Judged, words: Words) -> Iterator[str]:
    """Yield the sentence that quotes a published figure, and the one that sets our runs against it."""
    what = claimed_figure(claim.figure, claim.score, words)
    yield words("verdict.published_in" if claim.paper else "verdict.published", what=what, **vars(claim))
    ours, low, high = (figure(value, claim.digits) for value in (claim.ours, claim.low, claim.high))
    if claim.reached is not None:
        statistic = words("column.median" if claim.figure == "run" else f"column.{claim.figure}")
        yield words("verdict.ours_by_count", reached=claim.reached, runs=claim.runs, statistic=statistic, ours=ours)
    elif isinf(claim.ours):
        yield words("verdict.ours_never")
    else:
        yield words("verdict.ours", ours=ours, low=low, high=high, agreement=words(f"agreement.{claim.verdict}"))


def _ranks(ranks: findings.Ranks, words: Words) -> Iterator[str]:
    """Yield the sentences on the best mean rank, on the test of the ranks, and on problems that stand for others."""
    standing, leader = ranks.standing, ranks.standing.leaders[0]
    kind = "shifted_functions" if ranks.shifted else "functions" if ranks.functions else "tables"
    problems = words(f"verdict.ranked.{kind}", count=ranks.problems)
    key = "verdict.shared_rank" if standing.leaders[1:] else "verdict.best_rank"
    yield words(key, problems=problems, leaders=standing.leaders, rank=standing.values[leader])
    test = words("verdict.friedman" if ranks.friedman else "verdict.sign_test", p=ranks.p)
    behind = standing.beaten_by(leader)
    outcome = "alike" if not ranks.differ else "ahead" if behind else "no_pair"
    yield words(f"verdict.ranks.{outcome}", test=test, distance=ranks.critical_difference, behind=behind)
    if ranks.standing_in:
        yield words("verdict.standing_in", problems=ranks.standing_in)
