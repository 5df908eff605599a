"""This module gives the best settings as sentences, a table and a DataFrame, for the report and the command alike."""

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
_IN_NOTE = ("whole", "only_ends", "tie", "ignored_tie", "fixed_outside")  # a report has these remarks below the table


def settings_blocks(optimum: BestSettings, model: str, dataset: str, words: Words) -> Iterator[Block]:
    """Yield a report's section on the best settings. `model` is the name of the model that was searched."""
    goals = [words(f"settings.{goal.goal}", name=title(goal, words)) for goal in optimum.goals]
    method = [words("settings.method", model=model, goals=goals), *words.remarks(conditioned=optimum.conditions)]
    method += [words("settings.anywhere" if optimum.anywhere else "settings.near_rows"), words("settings.to_confirm")]
    yield Paragraph(words.join(method))
    yield settings_table(optimum, dataset, words)
    rows = [_best_row(row, optimum, words, with_inputs=False) for row in optimum.best_rows]
    yield Paragraph(
        words.join([*rows, *(_remark(each, words) for each in optimum.remarks if each.kind not in _IN_NOTE)])
    )


def sentences(optimum: BestSettings, words: Words) -> list[str]:
    """Word the best measured rows, how the settings compare with them, and what to beware of.

    It serves where there is no table.
    """
    rows = [_best_row(row, optimum, words, with_inputs=True) for row in optimum.best_rows]
    return [*rows, *(_remark(each, words) for each in optimum.remarks)]


def settings_table(optimum: BestSettings, dataset: str, words: Words) -> ReportTable:
    """Return the table of the best settings and the best measured rows.

    Each gets a column, since a data set may have more inputs than a page has room for columns.
    """
    settings, best_rows = optimum.settings, optimum.best_rows
    no_rows, no_settings = [""] * len(best_rows), [""] * len(settings)
    by_input = zip(optimum.inputs, *(each.inputs for each in settings), *(row.inputs for row in best_rows), strict=True)
    rows = [[_spelt(cell, words) for cell in cells] for cells in by_input]
    results = []
    for k, outcome in enumerate(optimum.outcomes):
        if outcome.kind == "input":
            continue
        name, estimates = title(outcome, words), [setting.estimates[k] for setting in settings]
        predicted = [*(each.predicted for each in estimates), *(row.predicted[k] for row in best_rows)]
        results.append([words("settings.predicted", name=name), *map(figure, predicted)])
        if optimum.level:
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
    conditions = [words(f"settings.condition.{each.kind}", **_facts(each, words)) for each in optimum.conditions]
    has_classes = any(each.kind == "class" for each in optimum.outcomes)
    notes = [
        *words.remarks(conditions=conditions),
        *(_remark(each, words) for each in optimum.remarks if each.kind in _IN_NOTE),
        *words.remarks(bounds=not has_classes and optimum.level, probability_bounds=has_classes and optimum.level),
        *words.remarks(distance=True),
    ]
    facts = {"goals": [title(goal, words) for goal in optimum.goals], "notes": notes}
    return words.table("trade_off" if optimum.goals[1:] else "settings", dataset, header, rows, facts, footer=results)


def settings_frame(optimum: BestSettings) -> pd.DataFrame:
    """Return a row for each setting: its inputs, and `predicted`, `low` and `high` for each outcome.

    If the search could go anywhere, the distance from the data follows.
    """
    inputs = pd.DataFrame([setting.inputs for setting in optimum.settings], columns=list(optimum.inputs))
    for name, values in inputs.select_dtypes("number").items():
        if (values == values.round()).all() and values.abs().max() < 1e15:
            inputs[name] = values.astype("int64")
    answers = {}
    for k, outcome in enumerate(optimum.outcomes):
        if outcome.kind == "input":
            continue
        name = f"probability {outcome.name}" if outcome.kind == "class" else outcome.name
        for end in ("predicted", "low", "high"):
            answers[f"{end} {name}"] = np.array([getattr(each.estimates[k], end) for each in optimum.settings], float)
    if optimum.anywhere:
        answers["distance from the data"] = np.array([setting.distance for setting in optimum.settings]).round(2)
    return pd.concat([inputs, pd.DataFrame(answers)], axis=1)


def settings_frames(study: Study) -> dict[str, pd.DataFrame]:
    """Return {"settings": all data sets' best settings as one frame}, or an empty dict if none has any."""
    by_dataset = {each.label: each.best.settings for each in study.tables if each.best and each.best.settings}
    if not by_dataset:
        return {}
    frames = pd.concat({label: settings_frame(each) for label, each in by_dataset.items()}, names=["dataset"])
    return {"settings": frames.reset_index("dataset", allow_duplicates=True)}


def title(outcome: Response, words: Words) -> str:
    """Return the name of an outcome as a report shows it. That of a class is worded as its probability."""
    name = words.name(outcome.name)
    return words("settings.probability", name=name) if outcome.kind == "class" else name


def _row_name(row: BestRow, words: Words) -> str:
    """Return a measured row's id, or else a phrase with its number."""
    return row.id or words("settings.row", number=row.number)


def _best_row(row: BestRow, optimum: BestSettings, words: Words, with_inputs: bool) -> str:
    """Return the sentence on a best measured row and its outcomes, and `with_inputs` also on its inputs' values."""
    results = [
        f"{title(outcome, words)} = {_told(outcome, measured, predicted, words)}"
        for outcome, measured, predicted in zip(optimum.outcomes, row.measured, row.predicted, strict=True)
        if outcome.kind != "input" or not (with_inputs or np.isnan(measured))
    ]
    kind = "of_all" if not row.meets_conditions else "meeting" if optimum.conditions else "plain"
    facts = {"goal": title(optimum.outcomes[row.goal], words), "row": _row_name(row, words), "results": results}
    inputs = zip(optimum.inputs, row.inputs, strict=True)
    known = [f"{words.name(name)} = {_spelt(value, words)}" for name, value in inputs if value is not None]
    has_several = sum(outcome.kind == "target" for outcome in optimum.outcomes) > 1
    remarks = words.remarks(row_inputs=with_inputs and known, complete_rows=has_several)
    return words.join([words(f"settings.best_row.{kind}", **facts), *remarks])


def _told(outcome: Response, measured: float, predicted: float, words: Words) -> str:
    """Format a measured row's value for a sentence, which must not pass a prediction off as measured."""
    value = _shown(outcome, measured, predicted, words)
    return words("settings.by_the_model", value=value) if outcome.kind == "class" else value


def _shown(outcome: Response, measured: float, predicted: float, words: Words) -> str:
    """Format a measured row's value of one outcome.

    A row has no measured probability, so a class gets the predicted one.
    """
    if outcome.kind == "input":
        return _spelt(measured, words)
    return figure(predicted if outcome.kind == "class" else measured)


def _remark(remark: Remark, words: Words) -> str:
    """Return a remark on the best settings as a sentence."""
    return words(f"settings.remark.{remark.kind}", **_facts(remark, words))


def _facts(remark: Remark, words: Words) -> dict[str, Any]:
    """Return the values that fill in the catalogue's entry for a remark or a condition."""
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
    """Return an input's value as text: a label's shown name, a number to seven digits, or nothing for None."""
    if value is None:
        return ""
    return words.category(value) if isinstance(value, str) else f"{value:.7g}"
