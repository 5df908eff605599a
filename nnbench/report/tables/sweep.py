"""This module makes the table of a sweep: for each setting and method, the error by which one setting was chosen."""

from collections import defaultdict
from collections.abc import Iterator

from nnbench.analysis.sweep import has_failed_settings, mean_criteria, shown_criterion, varied_keys
from nnbench.report.document import ReportTable
from nnbench.report.numbers import figure
from nnbench.report.wording import Words
from nnbench.study.entry import MethodRuns
from nnbench.study.results import ProblemResults, Study

_MOST_SETTINGS = 40  # of more, only the chosen ones are listed


def sweep_table(study: Study, problem: ProblemResults, words: Words) -> Iterator[ReportTable]:
    """Yield the table of each swept setting's mean criterion, the chosen in bold, if a method was varied."""
    if not problem.families:
        return
    keys, means = varied_keys(problem, study), mean_criteria(problem)
    cells: dict[tuple[str, ...], dict[str, MethodRuns]] = defaultdict(dict)
    for family, settings in problem.families.items():
        for entry in settings:
            cells[tuple(entry.experiment.point.get(key, "") for key in keys)][family] = entry
    chosen = set(problem.chosen_with_result.values())
    if is_long := len(cells) > _MOST_SETTINGS:
        cells = {values: by_method for values, by_method in cells.items() if chosen & set(by_method.values())}
    rows: list[list[str]] = []
    bold = set()
    for values, by_method in cells.items():
        entries = [by_method.get(family) for family in problem.families]
        bold |= {(len(rows), len(keys) + k) for k, entry in enumerate(entries) if entry in chosen}
        rows.append([*map(words.value, values), *(figure(means[entry]) if entry else "" for entry in entries)])
    header = [*map(words.setting, keys), *map(words.label, problem.families)]
    facts = {
        "criterion": shown_criterion(problem),
        "keys": list(map(words.setting, keys)),
        "notes": words.remarks(only_chosen=is_long, failed_settings=has_failed_settings(problem)),
    }
    yield words.table("sweep", problem.label, header, rows, facts, labels=len(keys), bold=bold)
