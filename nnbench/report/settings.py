"""The best settings in words, as a report's table and as a DataFrame, for the report and for the command alike."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nnbench.optimum.result import BestRow, BestSettings, Remark, Response, Value
from nnbench.report.document import Block, Paragraph, ReportTable
from nnbench.report.numbers import figure
from nnbench.report.wording import Words
from nnbench.study.results import Study

_SIGNS = {"<=": "≤", ">=": "≥"}
_ESTIMATED = ("better", "lucky_row", "nothing_better", "weak_model")  # the remarks whose numbers are the model's
_IN_NOTE = ("whole", "tie", "ignored_tie", "fixed_outside")  # a report has these remarks below the table


def settings_blocks(found: BestSettings, model: str, dataset: str, words: Words) -> Iterator[Block]:
    """`model` is the name of the model that was searched."""
    goals = [words(f"settings.{goal.goal}", name=title(goal, words)) for goal in found.goals]
    method = [words("settings.method", model=model, goals=goals), *words.remarks(conditioned=found.conditions)]
    method += [words("settings.anywhere" if found.anywhere else "settings.near_rows"), words("settings.to_confirm")]
    yield Paragraph(words.join(method))
    yield settings_table(found, dataset, words)
    rows = [_best_row(row, found, words, with_inputs=False) for row in found.best_rows]
    yield Paragraph(words.join([*rows, *(_remark(each, words) for each in found.remarks if each.kind not in _IN_NOTE)]))


def sentences(found: BestSettings, words: Words) -> list[str]:
    """Where there is no table: the best measured rows, how the settings compare with them, and what to beware of."""
    rows = [_best_row(row, found, words, with_inputs=True) for row in found.best_rows]
    return [*rows, *(_remark(each, words) for each in found.remarks)]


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
        *(_row_name(row, words) for row in best_rows),
    ]
    conditions = [words(f"settings.condition.{each.kind}", **_facts(each, words)) for each in found.conditions]
    has_classes = any(each.kind == "class" for each in found.outcomes)
    notes = [
        *words.remarks(conditions=conditions),
        *(_remark(each, words) for each in found.remarks if each.kind in _IN_NOTE),
        *words.remarks(bounds=not has_classes and found.level, probability_bounds=has_classes and found.level),
        *words.remarks(distance=True),
    ]
    facts = {"goals": [title(goal, words) for goal in found.goals], "notes": notes}
    return words.table("trade_off" if found.goals[1:] else "settings", dataset, header, rows, facts, footer=results)


def settings_frame(found: BestSettings) -> pd.DataFrame:
    """The inputs; `predicted`, `low` and `high` for each outcome; and the distance, if the search went anywhere."""
    inputs = pd.DataFrame([setting.inputs for setting in found.settings], columns=list(found.inputs))
    for name, values in inputs.select_dtypes("number").items():
        if (values == values.round()).all() and values.abs().max() < 1e15:
            inputs[name] = values.astype("int64")
    answers = {}
    for k, outcome in enumerate(found.outcomes):
        name = f"probability {outcome.name}" if outcome.kind == "class" else outcome.name
        for end in () if outcome.kind == "input" else ("predicted", "low", "high"):
            answers[f"{end} {name}"] = np.array([getattr(each.estimates[k], end) for each in found.settings], float)
    if found.anywhere:
        answers["distance from the data"] = np.array([setting.distance for setting in found.settings]).round(2)
    return pd.concat([inputs, pd.DataFrame(answers)], axis=1)


def settings_frames(study: Study) -> dict[str, pd.DataFrame]:
    """By file name: the settings of all data sets, if the config asks for any."""
    found = {each.label: each.best.settings for each in study.tables if each.best and each.best.settings}
    if not found:
        return {}
    frames = pd.concat({label: settings_frame(each) for label, each in found.items()}, names=["dataset"])
    return {"settings": frames.reset_index("dataset", allow_duplicates=True)}


def title(outcome: Response, words: Words) -> str:
    name = words.name(outcome.name)
    return words("settings.probability", name=name) if outcome.kind == "class" else name


def _row_name(row: BestRow, words: Words) -> str:
    return row.id or words("settings.row", number=row.number)


def _best_row(row: BestRow, found: BestSettings, words: Words, with_inputs: bool) -> str:
    results = [
        f"{title(outcome, words)} = {_shown(outcome, measured, predicted, words)}"
        for outcome, measured, predicted in zip(found.outcomes, row.measured, row.predicted, strict=True)
        if outcome.kind != "input" or not with_inputs
    ]
    kind = "of_all" if not row.meets_conditions else "meeting" if found.conditions else "plain"
    facts = {"goal": title(found.outcomes[row.goal], words), "row": _row_name(row, words), "results": results}
    inputs = zip(found.inputs, row.inputs, strict=True)
    known = [f"{words.name(name)} = {_spelt(value, words)}" for name, value in inputs if value is not None]
    return words.join([words(f"settings.best_row.{kind}", **facts), *words.remarks(row_inputs=with_inputs and known)])


def _shown(outcome: Response, measured: float, predicted: float, words: Words) -> str:
    """A row's value as the table has it. A row has no measured probability."""
    if outcome.kind == "input":
        return _spelt(measured, words)
    return figure(predicted if outcome.kind == "class" else measured)


def _remark(remark: Remark, words: Words) -> str:
    return words(f"settings.remark.{remark.kind}", **_facts(remark, words))


def _facts(remark: Remark, words: Words) -> dict[str, Any]:
    names = [_SIGNS.get(name) or words.name(name) for name in remark.names]
    signed = list(zip(names, remark.values, strict=False))
    terms = " ".join(f"{'+' if sign > 0 else '−'} {name}" for name, sign in signed).removeprefix("+ ")
    values = [figure(value) if remark.kind in _ESTIMATED else _spelt(value, words) for value in remark.values]
    return {
        "names": names,
        "values": values,
        "settings": remark.settings,
        "count": len(remark.settings or names),
        "equation": f"{terms} = {values[-1]}" if values else "",
        "ends": [words("settings.lowest" if end < 0 else "settings.highest", name=name) for name, end in signed],
    }


def _spelt(value: Value, words: Words) -> str:
    if value is None:
        return ""
    return words.name(value) if isinstance(value, str) else f"{value:.7g}"
