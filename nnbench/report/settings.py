"""The best settings in words and as a table, for the report and for the command alike."""

from collections.abc import Iterator
from typing import Any

from nnbench.report.document import Block, Paragraph, ReportTable
from nnbench.report.numbers import figure
from nnbench.report.wording import Words
from nnbench.settings.result import BestRow, BestSettings, Outcome, Remark, Value

_SIGNS = {"<=": "≤", ">=": "≥"}
_ESTIMATED = ("better", "lucky_row", "nothing_better", "weak_model")  # the remarks whose numbers are the model's


def settings_blocks(found: BestSettings, dataset: str, words: Words) -> Iterator[Block]:
    yield Paragraph(method(found, words))
    yield settings_table(found, dataset, words)
    yield Paragraph(words.join(sentences(found, words)))


def method(found: BestSettings, words: Words) -> str:
    goals = [words("settings.goal", goal=goal.goal, kind=goal.kind, name=title(goal, words)) for goal in found.goals]
    conditions = [words(f"settings_condition.{each.kind}", **_facts(each, words)) for each in found.conditions]
    return words("settings.method", goals=goals, conditions=conditions, anywhere=found.anywhere)


def sentences(found: BestSettings, words: Words) -> list[str]:
    """The best measured rows, how the settings compare with them, and what to beware of."""
    remarks = [words(f"settings_remark.{each.kind}", **_facts(each, words)) for each in found.remarks]
    return [*(_best_row(row, found, words) for row in found.best_rows), *remarks]


def settings_table(found: BestSettings, dataset: str, words: Words) -> ReportTable:
    """A column for each setting, since a table may have more inputs than a page has room for columns."""
    settings, best_rows = found.settings, found.best_rows
    no_rows, no_settings = [""] * len(best_rows), [""] * len(settings)
    by_input = zip(found.inputs, *(each.inputs for each in settings), *(row.inputs for row in best_rows), strict=True)
    rows = [[_spelt(cell, words) for cell in cells] for cells in by_input]
    results = []
    for k, outcome in enumerate(found.outcomes):
        if outcome.kind == "input":
            continue
        name, estimates = title(outcome, words), [setting.estimates[k] for setting in settings]
        predicted = [*(each.predicted for each in estimates), *(row.predicted[k] for row in best_rows)]
        results.append([words("settings.predicted", name=name), *map(figure, predicted)])
        if found.level:
            results.append([words("settings.low"), *(figure(each.low) for each in estimates), *no_rows])
            results.append([words("settings.high"), *(figure(each.high) for each in estimates), *no_rows])
        if outcome.kind == "target":
            measured = (figure(row.measured[k]) for row in best_rows)
            results.append([words("settings.measured", name=name), *no_settings, *measured])
    results.append([words("settings.distance"), *(f"{each.distance:.2f}" for each in settings), *no_rows])
    header = [
        words("settings.variable"),
        *(words("settings.setting", number=number) for number in range(1, len(settings) + 1)),
        *(words("settings.row", number=row.number) for row in best_rows),
    ]
    goals = [title(goal, words) for goal in found.goals]
    caption = words("settings.caption", goals=goals, trade_off=len(goals) > 1, dataset=dataset)
    note = words("settings.note", level=found.level, classes=any(each.kind == "class" for each in found.outcomes))
    return ReportTable(caption, header, rows, note=note, footer=results)


def title(outcome: Outcome, words: Words) -> str:
    name = words.label(outcome.name)
    return words("settings.probability", name=name) if outcome.kind == "class" else name


def _best_row(row: BestRow, found: BestSettings, words: Words) -> str:
    results = [
        f"{title(outcome, words)} = {figure(predicted if outcome.kind == 'class' else measured)}"
        for outcome, measured, predicted in zip(found.outcomes, row.measured, row.predicted, strict=True)
        if outcome.kind != "input"
    ]
    inputs = zip(found.inputs, row.inputs, strict=True)
    return words(
        "settings.best_row",
        meets=row.meets_conditions,
        conditioned=bool(found.conditions),
        by=title(found.outcomes[row.goal], words) if len(found.goals) > 1 else "",
        number=row.number,
        results=results,
        inputs=[f"{words.label(name)} = {_spelt(value, words)}" for name, value in inputs if value is not None],
    )


def _facts(remark: Remark, words: Words) -> dict[str, Any]:
    names = [_SIGNS.get(name) or words.label(name) for name in remark.names]
    signed = list(zip(names, remark.values, strict=False))
    terms = " ".join(f"{'+' if sign > 0 else '−'} {name}" for name, sign in signed).removeprefix("+ ")
    values = [figure(value) if remark.kind in _ESTIMATED else _spelt(value, words) for value in remark.values]
    return {
        "names": names,
        "values": values,
        "settings": remark.settings,
        "count": len(remark.settings or names),
        "equation": f"{terms} = {values[-1]}" if values else "",
        "lowest": [name for name, end in signed if end < 0],
        "highest": [name for name, end in signed if end > 0],
    }


def _spelt(value: Value, words: Words) -> str:
    if value is None:
        return ""
    return words.label(value) if isinstance(value, str) else f"{value:.7g}"
