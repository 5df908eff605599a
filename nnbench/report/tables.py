"""The tables that people read, as text cells that any format can lay out."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from nnbench.analysis.frames import STATISTICS, score_names, shown_scores
from nnbench.analysis.measures import Measure, count, figure
from nnbench.analysis.ranks import leader
from nnbench.analysis.results import Analysis
from nnbench.analysis.stored import Problem
from nnbench.analysis.verdict import p_value

WORSE = "†"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # this many columns on the left hold words; the others hold numbers
    bold: set[tuple[int, int]] = field(default_factory=set)
    note: str = ""


def main_tables(analysis: Analysis) -> list[Table]:
    """For the terminal and the paper."""
    tables = []
    for problem in analysis.study.problems:
        tables += [_summary(analysis, problem), *_scores(analysis, problem)]
        tables += [*_target(analysis, problem), *_claims(analysis, problem)]
    return [*tables, *_ranks(analysis)]


def pair_tables(analysis: Analysis) -> Iterator[Table]:
    for frame in (analysis.significance, analysis.speed):
        for dataset, pairs in frame.groupby("dataset", sort=False):
            what = "evaluations to the target" if frame is analysis.speed else Measure(pairs["score"].iloc[0]).title
            rows = [
                [
                    pair.first,
                    pair.second,
                    pair.winner + " (fails less)" * pair.by_failures if pair.winner else "no evidence",
                ]
                + [
                    figure(value, 3)
                    for value in (pair.p, pair.p_holm, pair.effect, pair.difference, pair.low, pair.high)
                ]
                for pair in pairs.itertuples()
            ]
            header = ["first", "second", "better", "p", "p (Holm)", "A12", "difference", "95% from", "to"]
            width = 6 if frame is analysis.speed else len(header)
            note = "A12 is the chance that a run of the first beats one of the second. Differences: first − second."
            title = f"{dataset}: pairs by {what} ({pairs['test'].iloc[0]})"
            yield Table(title, header[:width], [row[:width] for row in rows], labels=3, note=note)


def _of(frame: pd.DataFrame, problem: Problem) -> pd.DataFrame:
    return frame[frame["dataset"] == problem.label]


def _summary(analysis: Analysis, problem: Problem) -> Table:
    summary, best = _of(analysis.summary, problem), leader(problem).label
    won = _of(analysis.significance, problem).query("winner == @best")
    worse = (set(won["first"]) | set(won["second"])) - {best}
    whole = summary[summary["failed"] == 0]  # a mean over the runs that happened to succeed is no record
    lowest = {name: name == "variance" or not problem.measure.higher_is_better for name in STATISTICS}
    records = {name: figure(whole[name].min() if lowest[name] else whole[name].max()) for name in STATISTICS}
    failures = bool(summary["failed"].any())
    rows: list[list[str]] = []
    bold = set()
    for entry, row in zip(problem.entries, summary.itertuples(), strict=True):
        cells = [figure(getattr(row, name)) for name in STATISTICS]
        if len(summary) > 1 and not row.failed:
            bold |= {(len(rows), k + 1) for k, name in enumerate(STATISTICS) if cells[k] and cells[k] == records[name]}
        cost = [
            count(row.hidden),
            count(round(row.evaluations, 0)),
            *([f"{row.failed}/{row.runs}"] * failures),
        ]
        rows.append([entry.label + f" {WORSE}" * (entry.label in worse), *cells, *cost])
        if entry.published.keys() & set(STATISTICS):
            published = [entry.published.get(name, "") for name in STATISTICS]
            rows.append([f"{entry.label} (published)", *published, *[""] * len(cost)])
    runs = " to ".join(map(str, sorted({summary["runs"].min(), summary["runs"].max()})))
    notes = ["Units and evaluations are medians."]
    notes += [f"{WORSE} Significantly worse than {best}."] * bool(worse)
    notes += ["Figures are of the runs that did not fail."] * failures
    notes += [f"Published: {analysis.study.source}."] * bool(analysis.study.source and len(rows) > len(summary))
    header = ["algorithm", *STATISTICS, "units", "evaluations", *["failed"] * failures]
    return Table(
        f"{problem.label}: {problem.measure.title}, {runs} runs",
        header,
        rows,
        bold=bold,
        note=" ".join(notes),
    )


def _scores(analysis: Analysis, problem: Problem) -> Iterator[Table]:
    """One table, or one for each of several targets."""
    scores, names, size = _of(analysis.scores, problem), score_names(problem), len(shown_scores(problem))
    targets = problem.spec.data.targets
    for target, start in zip(targets, range(size if len(targets) > 1 else 0, len(names), size), strict=True):
        shown = [name for name in names[start : start + size] if name in set(scores["score"])]
        rows = []
        for (_, label), own in scores.groupby(["predictor", "algorithm"], sort=False):
            means = dict(zip(own["score"], own["mean"], strict=True))
            rows.append([str(label), *(_score(name, means.get(name)) for name in shown)])
        if shown:
            title = f"{problem.label}: mean scores" + f" for {target}" * (len(targets) > 1)
            yield Table(title, ["algorithm", *(Measure(name.partition("[")[0]).title for name in shown)], rows)


def _score(name: str, value: float | None) -> str:
    return f"{figure(100 * value, 3)}%" if name.startswith("test_mape") and value is not None else figure(value)


def _target(analysis: Analysis, problem: Problem) -> Iterator[Table]:
    rows = [
        [row.algorithm, f"{row.target:g}", f"{row.reached}/{row.runs}"]
        + [count(round(value, 0)) for value in (row.median_steps, row.median_evaluations, row.ert)]
        for row in _of(analysis.target, problem).itertuples()
    ]
    if rows:
        header = ["algorithm", "target", "reached", "median steps", "median evaluations", "ERT"]
        note = "Runs that miss the target count as infinite in the medians. ERT: all evaluations spent, per success."
        yield Table(f"{problem.label}: time to target", header, rows, note=note)


def _claims(analysis: Analysis, problem: Problem) -> Iterator[Table]:
    rows = [
        [row.algorithm, row.figure, row.verdict, row.published]
        + [(count if row.figure == "steps" else figure)(value) for value in (row.ours, row.low, row.high)]
        for row in _of(analysis.claims, problem).itertuples()
    ]
    if rows:
        header = ["algorithm", "figure", "ours is", "published", "ours", "95% from", "to"]
        yield Table(f"{problem.label}: published figures against a bootstrap interval of ours", header, rows, labels=3)


def _ranks(analysis: Analysis) -> Iterator[Table]:
    if ranking := analysis.ranking:
        rows = [
            [row.algorithm, f"{row.mean_rank:.2f}", str(row.wins), str(row.ties), str(row.losses)]
            for row in ranking.frame.itertuples()
        ]
        note = (
            f"Friedman's statistic {ranking.test.statistic:.2f}, {p_value(ranking.test.p)}. Wins and losses are "
            "significant pairwise differences on one data set; a tie is no evidence of one."
        )
        header = ["algorithm", "mean rank", "wins", "ties", "losses"]
        yield Table(f"Ranks over {len(ranking.datasets)} data sets", header, rows, note=note)
