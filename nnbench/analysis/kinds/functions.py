"""This module groups benchmark functions into suites, measures the centre bias, and finds the best designs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nnbench.analysis import findings
from nnbench.analysis.findings import Concern, Finding
from nnbench.analysis.standing import best_rows
from nnbench.analysis.statistics.pairs import Pair
from nnbench.analysis.statistics.ranks import Ranking, largest_budget_first, losses_to_rank, rank
from nnbench.arrays import Floats
from nnbench.data.scores import TRAINING_LOSS
from nnbench.problems.function.spec import FunctionSpec
from nnbench.study.entry import MethodRuns
from nnbench.study.results import TUNED, ProblemResults

FunctionResults = ProblemResults[FunctionSpec]

BIASED = 10  # a ratio above this

_LEAST_ERROR = 1e-8
_STRONG_IN_LIBRARIES = ("cmaes", "jade", "shade", "jso")  # parts of their names


@dataclass(frozen=True)
class SuiteResults:
    """Functions that share a table and a Friedman test, with the algorithms that are compared there."""

    name: str
    functions: list[FunctionResults]
    labels: list[str]  # the proposed algorithm first
    is_ablation: bool  # the others are the proposed one with other options
    ranking: Ranking | None  # a shifted twin stands in for its original
    unshifted: Ranking | None  # without the twins, if there are any


class _Twins(NamedTuple):
    central: FunctionResults
    moved: FunctionResults


def suites(functions: Sequence[FunctionResults], pairs: Sequence[Pair]) -> list[SuiteResults]:
    """Group the functions into suites, and add one for the ablation if the proposed algorithm has variants.

    A suite that ran in several sizes or under several budgets counts as several.
    """
    results = []
    for members in _tables_of(functions):
        name = members[0].spec.suite
        rivals = [e.label for function in members for e in function.entries if not _is_variant(e, function)]
        if len({*rivals}) > 1 or not _variants(members):
            results.append(_suite(name, members, [*_proposed(members), *rivals], pairs, is_ablation=False))
    if variants := _variants(functions):  # one table over all suites
        members = [function for function in functions if _variants([function])]
        results.append(_suite("all", members, [*_proposed(members), *variants], pairs, is_ablation=True))
    return results


def swept_budget(function: FunctionResults) -> dict[str, str]:
    """Return the keys of the budget that a sweep has set for this function, with their values."""
    return {key: value for key, value in function.tried[0].experiment.point.items() if key.startswith("budget.")}


def _tables_of(functions: Sequence[FunctionResults]) -> list[list[FunctionResults]]:
    """Deal the functions into tables of one suite and budget. None holds a function twice, and sizes stay together."""

    def identity(function: FunctionResults) -> tuple[str, str, bool]:
        return function.spec.suite, function.spec.name, function.spec.shifted

    repeats = Counter(map(identity, functions))
    tables: list[list[FunctionResults]] = []
    for function in sorted(functions, key=lambda each: -repeats[identity(each)]):
        spec = function.spec
        alike = [t for t in tables if t[0].spec.suite == spec.suite and swept_budget(t[0]) == swept_budget(function)]
        free = [table for table in alike if identity(function) not in map(identity, table)]
        if free:
            min(free, key=lambda table: table[0].spec.dimensions != spec.dimensions).append(function)
        else:
            tables.append([function])
    ordered = [[function for function in functions if function in table] for table in tables]
    return sorted(ordered, key=lambda table: functions.index(table[0]))


def _proposed(functions: Sequence[FunctionResults]) -> list[str]:
    """Return a list of the proposed algorithm's label, or an empty list if there is none."""
    return [function.proposed.label for function in functions if function.proposed][:1]


def _variants(functions: Sequence[FunctionResults]) -> list[str]:
    """Return the labels of the proposed algorithm's variants, once for each function that they ran on."""
    return [e.label for function in functions for e in function.entries if _is_variant(e, function)]


def _is_variant(entry: MethodRuns, function: FunctionResults) -> bool:
    """Return whether the config names it as a variant of the proposed algorithm, or it runs the same code.

    A built-in method under its own name is a rival, even if the proposed algorithm only changes its options.
    """
    proposed = function.proposed
    if proposed and (named := function.judging.ablation.get(proposed.label.removesuffix(TUNED))) is not None:
        return entry.label.removesuffix(TUNED) in named

    def code(each: MethodRuns) -> list[tuple[str, str | None]]:
        """Return the name and the source digest of each of the entry's stages."""
        return [(stage.name, stage.source) for stage in each.spec.stages]

    is_other = proposed is not None and entry is not proposed
    has_own_label = entry.label.removesuffix(TUNED) != "-".join(entry.stages)
    return is_other and code(entry) == code(proposed or entry) and has_own_label


def _suite(
    name: str, members: list[FunctionResults], labels: list[str], pairs: Sequence[Pair], *, is_ablation: bool
) -> SuiteResults:
    """Return a suite with its ranking. Of twins the shifted one is ranked, and the originals get a second ranking."""
    twins = {function.spec.original for function in members if function.spec.shifted}
    moved = [function for function in members if function.spec.shifted or function.spec.original not in twins]
    unmoved = [function for function in members if not function.spec.shifted]
    unshifted = rank(unmoved, [], labels) if len(moved) < len(members) else None
    return SuiteResults(name, members, list(dict.fromkeys(labels)), is_ablation, rank(moved, pairs, labels), unshifted)


def bias_frame(functions: Sequence[FunctionResults]) -> pd.DataFrame:
    """Return how much worse each algorithm does when the optimum leaves the centre of the box (Kudela 2023).

    A ratio is the geometric mean over the functions of shifted over unshifted error. `ratio` takes the mean errors, and
    `median_ratio` the medians. A run ends at its target, so errors below that count as the target. A swept method
    has on both twins the setting that it chose on the original, or the ratio would be one of two settings.
    """

    def log_errors(entry: MethodRuns) -> Floats:
        errors = entry.values(TRAINING_LOSS.key).clip(min=max(_LEAST_ERROR, entry.target or 0))
        return np.log([errors.mean(), np.median(errors)])

    log_ratios = defaultdict(list)
    for central, moved in _largest(_twins(functions)):
        shifted = {entry.label: entry for entry in moved.tried}
        for entry in central.entries:
            before = central.chosen_setting(entry)
            if (after := shifted.get(before.label)) and before.scored and after.scored:
                log_ratios[entry.label].append(log_errors(after) - log_errors(before))
    rows = [(label, *np.exp(np.mean(own, axis=0)), len(own)) for label, own in log_ratios.items()]
    return pd.DataFrame(rows, columns=["algorithm", "ratio", "median_ratio", "functions"])


def _twins(functions: Sequence[FunctionResults]) -> list[_Twins]:
    """Return each function together with its shifted twin, for every budget under which both ran."""
    moved = {(each.spec.original, each.budget): each for each in functions if each.spec.shifted}
    central = {(each.spec.original, each.budget): each for each in functions if not each.spec.shifted}
    return [_Twins(each, moved[key]) for key, each in central.items() if key in moved]


def _largest(twins: list[_Twins]) -> list[_Twins]:
    """Return each function's twins under the largest budget. A bias can differ much from one budget to the next."""
    by_moved = {pair.moved: pair for pair in twins}
    largest: dict[object, _Twins] = {}
    for moved in largest_budget_first(list(by_moved)):
        largest.setdefault(moved.spec.original, by_moved[moved])
    return list(largest.values())


def centre_bias(bias: pd.DataFrame, functions: Sequence[FunctionResults]) -> Iterator[Finding]:
    """Yield a sole leader's place after the shift, and which algorithms are biased; nothing if `bias` is empty."""
    if bias.empty:
        return
    twins = _twins(functions)
    counted, variants = _largest(twins), _variants(functions)
    central, moved = [pair.central for pair in counted], [pair.moved for pair in counted]
    rivals = list(dict.fromkeys(e.label for each in central for e in each.entries if e.label not in variants))
    before, after = _mean_ranks(central, rivals), _mean_ranks(moved, rivals)
    leaders = best_rows(before, 1)
    if len(before) > 1 and len(leaders) == 1 and leaders[0] in after:
        place = 1 + sum(mean_rank < after[leaders[0]] for mean_rank in after.values())
        yield findings.LeaderAfterShift(leaders[0], best_rows(after, 1), place, bool(variants))
        if unranked := tuple(label for label in rivals if label not in before or label not in after):
            yield findings.Unranked(unranked)
    flagged, sure = bias["ratio"] > BIASED, bias["median_ratio"] > BIASED
    biased = bias[flagged & sure].sort_values("ratio", ascending=False)
    ratios = dict(zip(biased["algorithm"], biased["ratio"], strict=True))
    doubtful, unbiased = tuple(bias["algorithm"][flagged != sure]), tuple(bias["algorithm"][~(flagged | sure)])
    yield findings.CentreBias(ratios, doubtful, unbiased, has_smaller_budgets=len(counted) < len(twins))


def _mean_ranks(functions: list[FunctionResults], rivals: list[str]) -> dict[str, float]:
    """Return the mean rank of each rival that ran on all functions, or its figure if there is just one function."""
    if len(functions) == 1:
        return {label: loss for label, loss in losses_to_rank(functions[0]).items() if label in rivals}
    ranking = rank(functions, [], rivals)
    return ranking.mean_ranks if ranking else {}


def designs_frame(functions: Sequence[FunctionResults]) -> pd.DataFrame:
    """Return each algorithm's best point on each function. A feasible point is preferred to any other."""
    rows = []
    for function in functions:
        for entry in (entry for entry in function.entries if entry.ok):
            run = min(entry.ok, key=lambda run: (run.scores.get("violation", 0.0), run.scores["value"]))
            violation = run.scores.get("violation", 0.0)
            value = np.nan if violation else run.scores["value"]
            row = {"dataset": function.label, "algorithm": entry.label, "seed": run.seed}
            variables = {f"x{k}": x for k, x in enumerate(entry.record(run).point or (), start=1)}
            rows.append(row | {"value": value, "violation": violation} | variables)
    return pd.DataFrame(rows)


def concerns(function: FunctionResults) -> Iterator[Concern]:
    """Yield a concern if no algorithm on this function is a strong baseline."""
    entries = [entry for entry in function.entries if entry.ok]
    names = [entry.stages[0].lower() for entry in entries]
    strong = any("functions" in entry.traits[0].strong_on for entry in entries)
    if entries and not (strong or any(part in name for name in names for part in _STRONG_IN_LIBRARIES)):
        yield Concern("weak_functions")
