"""What the tests say, in sentences."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nnbench.analysis import sweep
from nnbench.analysis.measures import Measure, count, figure
from nnbench.analysis.paired import ALPHA
from nnbench.analysis.ranks import Ranking, leader, typical_losses
from nnbench.analysis.stored import Entry, Problem
from nnbench.errors import listing, plural

_MOST_PAIRS_SPELT_OUT = 3
_MOST_OTHER_WINS = 10


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def on_problem(
    problem: Problem,
    pairs: pd.DataFrame,
    speed: pd.DataFrame,
    target: pd.DataFrame,
    choices: list[sweep.Choice],
) -> list[str]:
    """The frames hold this problem's rows."""
    if not any(entry.ok for entry in problem.entries):
        return ["Every run failed; there is nothing to judge."]
    sentences = [_chosen(choice) for choice in choices]
    if len(problem.entries) == 1:
        entry = problem.entries[0]
        sentences.append(
            f"{entry.label} has a {_typical_title(problem)} of {_typical(problem, entry)} over "
            f"{plural(len(entry.ok), 'run')}. A verdict needs a second algorithm."
        )
    elif len(pairs) <= _MOST_PAIRS_SPELT_OUT:
        sentences += [_pair(problem, pair) for pair in pairs.itertuples()]
    else:
        sentences += _around_the_leader(problem, pairs)
    if len(pairs) and len(target) and problem.measure.name == "loss":
        sentences.append("Training errors below the target count as equal, since training may stop there.")
    sentences += _to_target(speed, target)
    return [*sentences, *_sizes(problem), *_setbacks(problem)]


def across_problems(ranking: Ranking) -> list[str]:
    frame, test = ranking.frame, ranking.test
    best, name = frame.iloc[0], "Friedman's test" if len(frame) > 2 else "sign test"
    level = frame.loc[frame["mean_rank"] == best.mean_rank, "algorithm"]
    has = f"{listing(level)} {'has' if len(level) == 1 else 'share'}"
    opening = f"Over {len(ranking.datasets)} data sets, {has} the best mean rank, {best.mean_rank:.2f}"
    behind = frame.loc[frame["mean_rank"] - best.mean_rank > test.critical_difference, "algorithm"]
    if test.p >= ALPHA:
        return [f"{opening}, but there is no evidence of a difference in rank ({name}, {p_value(test.p)})."]
    ahead = f"that is ahead of {listing(behind)}" if len(behind) else "no single pair is that far apart"
    return [
        f"{opening}. The ranks differ ({name}, {p_value(test.p)}); by Nemenyi's critical difference of "
        f"{test.critical_difference:.2f}, {ahead}."
    ]


def _typical_title(problem: Problem, by_mean: bool = False) -> str:
    return f"{'mean' if by_mean or problem.resampled else 'median'} {problem.measure.title}"


def _typical(problem: Problem, entry: Entry, by_mean: bool = False) -> str:
    values = entry.values(problem.measure.name)
    return figure(float((np.mean if by_mean or problem.resampled else np.median)(values)), 3) if len(values) else "none"


def _pair(problem: Problem, pair: Any) -> str:
    entries = {entry.label: entry for entry in problem.entries}
    first, second = (pair.second, pair.first) if pair.winner == pair.second else (pair.first, pair.second)
    if not pair.pairs:
        return f"{first} and {second} share no seed, so they cannot be compared."
    if pair.winner and pair.by_failures:
        failed = f"{entries[first].failed} failed runs against {entries[second].failed}"
        return f"{first} is better than {second}, as it fails less often: {failed} ({p_value(pair.p_holm)})."
    # Runs can differ in their tails alone; medians that tie or point the other way would only confuse.
    typical = typical_losses(problem)
    by_mean = bool(pair.winner) and typical[first] >= typical[second]
    both = [_typical(problem, entries[label], by_mean) for label in (first, second)]
    scores = f"{_typical_title(problem, by_mean)} {both[0]} against {both[1]}"
    if not pair.winner:
        return f"No evidence of a difference between {first} and {second}: {scores} ({p_value(pair.p_holm)})."
    if pair.tied > pair.pairs / 3 and not problem.resampled:  # the median difference may well be zero
        seeds = "wins on {} seeds, ties on {} and loses on {}".format(
            *(pair.won, pair.tied, pair.lost)[:: 1 if pair.winner == pair.first else -1]
        )
        return f"{first} is better than {second}: {scores}; it {seeds} ({p_value(pair.p_holm)})."
    gain = problem.measure.sign * (1 if pair.winner == pair.second else -1)
    low, high = sorted((gain * pair.low + 0.0, gain * pair.high + 0.0))
    interval = "" if np.isnan(low) else f"95% interval {figure(low, 2)} to {figure(high, 2)}, "
    by = figure(gain * pair.difference + 0.0, 2)
    return f"{first} is better than {second}: {scores}; seed by seed, by {by} ({interval}{p_value(pair.p_holm)})."


def _lead(problem: Problem, best: Entry) -> str:
    title, value = _typical_title(problem), _typical(problem, best)
    if sweep.chosen_on_validation(problem):
        return f"{best.label} has the best validation error, with a {title} of {value}."
    typical = typical_losses(problem)
    level = [label for label in typical if typical[label] == typical[best.label] and label != best.label]
    if not level:
        return f"{best.label} has the best {title}: {value}."
    value = "within the target" if typical[best.label] == best.target else value
    return f"{best.label} shares the best {title}, {value}, with {listing(level, most=8)}."


def _around_the_leader(problem: Problem, pairs: pd.DataFrame) -> list[str]:
    best = leader(problem)
    own = pairs[(pairs["first"] == best.label) | (pairs["second"] == best.label)]
    rivals = own["first"].where(own["first"] != best.label, own["second"])
    sentences = [_lead(problem, best)]
    for which, opening in (
        (own["winner"] == best.label, "It is better than"),
        (own["winner"] == rivals, "It is worse than"),
        (own["winner"] == "", "No evidence of a difference between it and"),
    ):
        if which.any():
            sentences[0] += f" {opening} {listing(rivals[which], most=25)}."
    if len(won := own[(own["winner"] == best.label) & ~own["by_failures"]]):
        sentences.append("Its narrowest win: " + _pair(problem, min(won.itertuples(), key=lambda p: abs(p.difference))))
    others = pairs.drop(own.index)
    decided = others[others["winner"] != ""]
    if len(decided) > _MOST_OTHER_WINS:
        sentences.append(f"Of the other {len(others)} pairs, {len(decided)} differ; see significance.csv.")
        return sentences
    for winner, wins in decided.groupby("winner", sort=False):
        sentences.append(
            f"{winner} is better than {listing(wins['first'].where(wins['first'] != winner, wins['second']))}."
        )
    return sentences


def _to_target(speed: pd.DataFrame, target: pd.DataFrame) -> list[str]:
    if target.empty:
        return []
    reached = listing((f"{row.algorithm} in {row.reached} of {row.runs} runs" for row in target.itertuples()), most=8)
    sentences = [f"The target is reached by {reached}."]
    cost = {
        row.algorithm: count(round(row.ert)) if np.isfinite(row.ert) else "no success" for row in target.itertuples()
    }
    for pair in speed.itertuples() if len(speed) <= _MOST_PAIRS_SPELT_OUT else []:
        first, second = (pair.second, pair.first) if pair.winner == pair.second else (pair.first, pair.second)
        claim = (
            f"{first} gets there at less cost than {second}"
            if pair.winner
            else (f"No evidence of a difference in cost to the target between {first} and {second}")
        )
        sentences.append(
            f"{claim}: expected evaluations {cost[first]} against {cost[second]} ({p_value(pair.p_holm)})."
        )
    return sentences


def _sizes(problem: Problem) -> list[str]:
    """Where an algorithm picks the size, that is half of its result."""
    kept = {entry.label: [sum(run.layers) for run in entry.ok] for entry in problem.entries if entry.ok}
    given = {entry.label: sum(entry.cell.spec.network.hidden) for entry in problem.entries}
    picked = [
        f"{label} keeps {count(float(np.median(units)))} of {given[label]}"
        for label, units in kept.items()
        if min(units) < given[label]
    ]
    return [f"Hidden units, in the median: {listing(picked, most=8)}."] if picked else []


def _setbacks(problem: Problem) -> Iterator[str]:
    for entry in problem.entries:
        if entry.failed:
            yield f"{entry.label} failed in {entry.failed} of {len(entry.runs)} runs; a failure loses its seed."
    if starved := [entry.label for entry in problem.entries if entry.starved]:
        yield f"The budget starved {listing(starved, most=8)}: those scores say little about the method."


def _chosen(choice: sweep.Choice) -> str:
    criterion = sweep.criterion(choice.problem)
    sentence = (
        f"Of the settings of {choice.family}, {choice.entry.label} has the least mean {Measure(criterion).title}."
    )
    if choice.problem.measure.name == "loss":
        return sentence
    return (
        f"{sentence} When each seed chooses for itself by that error, the mean {choice.problem.measure.title} is "
        f"{figure(choice.honest_score, 3)}: the figure to report for a tuned {choice.family}."
    )
