"""The model as a workbook of live formulas.

A sample is one row of the first sheet: its inputs, its predictions and, further right, a cell for each step between
them. So no formula grows with the model, none is an array formula, and a copy of a row is one more sample.
"""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import isnan
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from nnbench import limits
from nnbench.data.encoding import Numeric
from nnbench.export import weights
from nnbench.export.plain import Input, Member, classes_of, gap_numbers, inputs_of, members_of
from nnbench.export.weights import Cells, write_text
from nnbench.network.forward import signals
from nnbench.problems.table.model import TableModel
from nnbench.tables.column import Column

_FORMULAS, _MOST_ROWS = 100_000, 500  # rows are prepared up to either, so that the file opens quickly
_HEADER = 4  # its row, from 0
_ROW = "§"  # stands for the row's number in a formula
_ACTIVATIONS = {"tanh": "TANH({})", "logistic": "0.5+0.5*TANH(0.5*({}))", "relu": "MAX({},0)"}


@dataclass(frozen=True)
class Step:
    title: str
    formula: str
    example: Any  # its value in the example row, for viewers that do not calculate


class Steps:
    """The columns of working. Each is empty until its row is `ready`."""

    def __init__(self, first: int) -> None:
        self.first, self.all, self.ready = first, list[Step](), ""

    def add(self, title: str, formula: str, example: Any) -> str:
        self.all.append(Step(title, self.when_ready(formula), example))
        return _cell(self.first + len(self.all) - 1)

    def when_ready(self, formula: str) -> str:
        return f'IF({self.ready},{formula},"")' if self.ready else formula


def workbook(model: TableModel, rows: int | None = None) -> bytes:
    """`rows` is the number of rows that hold formulas; by default it follows from the model's size."""
    limits.WORKBOOK_WEIGHTS.check(sum(len(member.weights) for member in model.members))
    inputs, members, classes = inputs_of(model), members_of(model), classes_of(model)
    given = [variable.fill for variable in model.encoding.inputs]
    example = [
        Column(each.name, np.array([each.fill])) if isinstance(each, Numeric) else Column.of_labels("", [each.fill])
        for each in model.encoding.inputs
    ]
    buffer = io.BytesIO()
    book = Workbook(buffer, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1)})  # equal models then give equal bytes
    sheet = book.add_worksheet("Predict")
    layers = weights.list_weights(book, model, inputs, members)
    scalings = weights.list_scalings(book, model, inputs, members)
    labels, gaps, numbers, class_cells = weights.list_labels(book, model, inputs)

    steps = Steps(len(inputs) + len(model.targets) + len(classes) + 2)
    no_value = numbers.at(0, -1, len(gap_numbers(model))) if gap_numbers(model) else ""
    values, remark = _read(steps, inputs, given, labels, gaps, no_value)
    answers = []
    for k, (member, stored) in enumerate(zip(members, model.members, strict=True)):
        passed = signals(stored.network, np.array(stored.weights), stored.encoding.encode_inputs(example, np.arange(1)))
        name, shown = f"network {k + 1}", [signal[0].tolist() for signal in passed]
        sources = [
            steps.add(f"{name}: {title}", _scaled(member, row, values, scalings[k]), shown[0][row])
            for row, title in enumerate(weights.input_names(member, inputs))
        ]
        outputs = _layers(steps, name, member, sources, layers[k], shown[1:])
        if classes:
            answers.append(_probabilities(steps, name, member, outputs, np.array(shown[-1]), len(classes)))
        else:
            answers.append([_restored(member, row, output, scalings[k]) for row, output in enumerate(outputs)])
    results = _results(steps, model, answers, example, class_cells)

    limits.SHEET_COLUMNS.check(steps.first + len(steps.all))
    rows = rows or min(_FORMULAS // len(steps.all), _MOST_ROWS)
    _write_inputs(book, sheet, inputs, given, labels, rows)
    _write_steps(book, sheet, len(inputs), [*results, remark], steps, rows)
    book.close()
    return buffer.getvalue()


def _cell(column: int) -> str:
    return f"${xl_col_to_name(column)}{_ROW}"


def _span(cells: Sequence[str]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def _read(
    steps: Steps, inputs: list[Input], given: list[Any], labels: list[Cells], gaps: list[Cells], no_value: str
) -> tuple[list[str], Step]:
    """Each input as a number or a label's code, or else the word missing or text; and a remark on the row."""
    steps.ready = used = steps.add("row is used", f"COUNTA({_cell(0)}:{_cell(len(inputs) - 1)})>0", True)
    values, doubts = [], []
    for k, each in enumerate(inputs):
        # EXACT, because MATCH and = ignore letter case, and MATCH takes * and ? for wildcards.
        cell, text = _cell(k), f"TRIM({_cell(k)})"
        absent = f'OR({text}="",SUMPRODUCT(--EXACT({text},{gaps[k].at(0, -1, len(each.gaps))}))>0'
        absent += f",IF(ISNUMBER({cell}),COUNTIF({no_value},{cell}),0)>0)" if no_value else ")"
        value, shown = f'IF(ISNUMBER({cell}),{cell},"text")', given[k]
        if each.labelled:
            value = _code(cell, labels[k], len(each.labels)) if each.labels else "0"
            shown = each.labels.index(shown) + 1 if each.labels else "missing"
        formula = f'IF(ISNA({cell}),"missing",IF({absent},"missing",{value}))'
        values.append(steps.add(f"read: {each.name}", formula, shown))
    for each, value in zip(inputs, values, strict=True):
        margin = (each.high - each.low) / 4
        far = f"OR({value}<{each.low - margin!r},{value}>{each.high + margin!r})".upper()
        test = f'IF({value}=0,"unseen","")' if each.labelled else f'IF({far},"far","")'
        shown = "missing" if each.labelled and not each.labels else ""
        doubts.append(steps.add(f"doubt: {each.name}", f"IF(ISNUMBER({value}),{test},{value})", shown))
    phrases = {
        "text": "Text stands where a number belongs. ",
        "missing": "A missing input was filled. ",
        "unseen": "Training never saw this label. ",
        "far": "An input is far out of range. ",
    }
    said = "&".join(f'IF(COUNTIF({_span(doubts)},"{word}")>0,"{phrase}","")' for word, phrase in phrases.items())
    # A pasted table that still has its target would put the true values where the predictions belong.
    said = f'IF(_xlfn.ISFORMULA({_cell(len(inputs))}),{said},"The prediction was overwritten. Undo that.")'
    remark = Step("remark", steps.when_ready(said), phrases["missing"] if None in given else "")
    steps.ready = ""
    steps.ready = steps.add("row is ready", f'AND({used},COUNTIF({_span(values)},"text")=0)', True)
    return values, remark


def _code(cell: str, labels: Cells, count: int) -> str:
    texts, codes, numbers, keys = (labels.at(0, column, count) for column in range(-1, 3))
    exact = f"SUMPRODUCT(EXACT({cell},{texts})*{codes})"
    trimmed = f"SUMPRODUCT(EXACT(TRIM({cell}),{texts})*{codes})"
    by_key = f'SUMPRODUCT(EXACT(LOWER(SUBSTITUTE({cell}," ","")),{keys})*{codes})'
    by_number = f"IFERROR(MATCH(VALUE({cell}),{numbers},0),0)"
    return f"IF({exact}>0,{exact},IF({trimmed}>0,{trimmed},IF({by_key}>0,{by_key},{by_number})))"


def _scaled(member: Member, row: int, values: list[str], table: Cells) -> str:
    scaling, at = member.inputs[row], table.scaling(row)
    value = f"IF(ISNUMBER({values[scaling.column - 1]}),{values[scaling.column - 1]},{at['fill']})"
    if scaling.label:
        value = f"IF({value}={scaling.label},1,0)"
    elif not isnan(scaling.power):
        value = f"MIN(MAX({value}+{at['shift']},{at['least']}),{at['most']})"
        value = f"POWER({value},{at['power']})" if scaling.power else f"LN({value})"
    return f"({value}-{at['origin']})*{at['gain']}+{at['base']}"


def _layers(
    steps: Steps, name: str, member: Member, sources: list[str], tables: list[Cells], shown: list[list[float]]
) -> list[str]:
    for depth, (table, examples) in enumerate(zip(tables, shown, strict=True), start=1):
        hidden, units = depth < len(tables), []
        for unit, example in enumerate(examples):
            total = table.at(unit, len(sources)) if hidden else table.at(len(sources), unit)
            if sources and not hidden:  # its weights stand in a column
                total = f"SUMPRODUCT(MMULT({_span(sources)},{table.at(0, unit, len(sources))}))+{total}"
            elif sources:
                total = f"SUMPRODUCT({_span(sources)},{table.at(unit, 0, 1, len(sources))})+{total}"
            title = f"{name}: h{depth}.{unit + 1}" if hidden else f"{name}: output {unit + 1}"
            units.append(steps.add(title, _ACTIVATIONS[member.activation].format(total) if hidden else total, example))
        sources = units
    return sources


def _restored(member: Member, row: int, output: str, table: Cells) -> str:
    power, at = member.targets[row].power, table.scaling(len(member.inputs) + row)
    value = f"({output}-{at['origin']})*{at['gain']}+{at['base']}"
    if isnan(power):
        return value
    value = f"MIN(MAX({value},{at['least']}),{at['most']})"
    value = f"POWER({value},1/{at['power']})" if power else f"EXP({value})"
    return f"MAX({value}-{at['shift']},0)"


def _probabilities(steps: Steps, name: str, member: Member, outputs: list[str], shown: Any, classes: int) -> list[str]:
    """A formula for each of the model's classes."""
    span, falling = _span(outputs), -np.sort(-shown)
    if member.softmax:
        powers = [
            steps.add(f"{name}: exp {k + 1}", f"EXP({output}-MAX({span}))", float(np.exp(shown[k] - falling[0])))
            for k, output in enumerate(outputs)
        ]
        formulas = [f"{power}/SUM({_span(powers)})" for power in powers]
    else:
        # With the k largest outputs kept, each must fall by this much for their sum to be 1.
        excesses: list[str] = []
        for k in range(1, len(outputs) + 1):
            before = f"{excesses[-1]}*{k - 1}" if excesses else "-1"
            excess = float((falling[:k].sum() - 1) / k)
            excesses.append(steps.add(f"{name}: excess {k}", f"({before}+LARGE({span},{k}))/{k}", excess))
        formulas = [f"MAX({output}-MAX({_span(excesses)}),0)" for output in outputs]
    by_place = dict(zip(member.classes, formulas, strict=True))
    return [by_place.get(place, "0") for place in range(1, classes + 1)]


def _results(
    steps: Steps, model: TableModel, answers: list[list[str]], example: list[Column], cells: Cells
) -> list[Step]:
    """The members' answers stand side by side, so that one range holds them."""
    classes, joint, results = classes_of(model), model.estimates(example)[0].tolist(), []
    shown = [member.estimates(example, np.arange(1), classes or None)[0].tolist() for member in model.members]
    for k, name in enumerate(classes or model.targets):
        span = _span([steps.add(f"network {m + 1}: {name}", own[k], shown[m][k]) for m, own in enumerate(answers)])
        title, function = ("probability", "AVERAGE") if classes else ("predicted", "MEDIAN")
        results.append(Step(f"{title} {name}", steps.when_ready(f"{function}({span})"), joint[k]))
    if classes:
        span = _span([_cell(len(model.inputs) + place) for place in (1, len(classes))])
        formula = steps.when_ready(f"INDEX({cells.at(0, -1, len(classes))},MATCH(MAX({span}),{span},0))")
        # XlsxWriter does not escape control characters in a formula's value.
        label = re.sub("[\x00-\x08\x0b-\x1f]", lambda found: f"_x{ord(found[0]):04X}_", classes[np.argmax(joint)])
        results.insert(0, Step(f"predicted {model.targets[0]}", formula, label))
    return results


def _write_inputs(
    book: Workbook, sheet: Any, inputs: list[Input], given: list[Any], labels: list[Cells], rows: int
) -> None:
    first, last = _HEADER + 1, _HEADER + rows
    sheet.write_string(0, 0, "Type or paste your inputs into the yellow cells. The first row is an example.")
    sheet.write_string(1, 0, f"Formulas reach down to row {last + 1}. For more, copy that whole row downwards.")
    head = book.add_format({"bold": True, "bottom": 1, "text_wrap": True, "align": "right"})
    hint = book.add_format({"font_color": "#666666", "font_size": 9, "text_wrap": True, "align": "right"})
    entry = {"bg_color": "#FFF9DB", "border": 1, "border_color": "#DDDDDD", "align": "right"}
    # As text, so that a label such as 1-2 or 007 stays what was typed.
    number, text = book.add_format(entry), book.add_format(entry | {"num_format": "@"})
    for k, each in enumerate(inputs):
        style = text if each.labelled else number
        sheet.write_string(_HEADER - 1, k, "a label" if each.labelled else f"{each.low:g} to {each.high:g}", hint)
        write_text(sheet, _HEADER, k, each.name, head)
        for row in range(first, last + 1):
            sheet.write_blank(row, k, None, style)
        if isinstance(given[k], str):
            write_text(sheet, first, k, given[k], style)
        else:
            sheet.write(first, k, given[k], style)
        if each.labels:
            choices = {"validate": "list", "source": "=" + labels[k].at(0, -1, len(each.labels)), "show_error": False}
            sheet.data_validation(first, k, last, k, choices)


def _write_steps(book: Workbook, sheet: Any, inputs: int, results: list[Step], steps: Steps, rows: int) -> None:
    head = {"bottom": 1, "text_wrap": True, "align": "right"}
    blue = {"bg_color": "#E8F1FB", "align": "right"}
    grey = {"font_color": "#777777"}
    answer = book.add_format(head | {"bold": True}), book.add_format(blue)
    share = answer[0], book.add_format(blue | {"num_format": "0.0000"})
    remark = book.add_format(head | {"bold": True, "align": "left", "indent": 1}), book.add_format({"indent": 1})
    working = book.add_format(head | grey), book.add_format(grey)
    styles = [share if step.title.startswith("probability") else answer for step in results[:-1]] + [remark]
    columns = [(inputs + k, step, styles[k]) for k, step in enumerate(results)]
    columns += [(steps.first + k, step, working) for k, step in enumerate(steps.all)]
    for column, step, (title_style, style) in columns:
        write_text(sheet, _HEADER, column, step.title, title_style)
        for row in range(_HEADER + 1, _HEADER + 1 + rows):
            value = step.example if row == _HEADER + 1 else ""
            sheet.write_formula(row, column, step.formula.replace(_ROW, str(row + 1)), style, value)
    sheet.write_string(_HEADER - 1, steps.first, "The working. Leave these columns as they are.", working[1])
    sheet.set_column(0, steps.first - 3, 17)
    sheet.set_column(steps.first - 2, steps.first - 2, 40)
    sheet.set_column(steps.first, steps.first + len(steps.all) - 1, 15)
    sheet.set_row(_HEADER, 32)
    sheet.freeze_panes(_HEADER + 1, 0)
    sheet.print_area(0, 0, _HEADER + rows, steps.first - 2)
    sheet.repeat_rows(_HEADER)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
