"""The workbook's sheets of constants. They are laid out for an appendix, and the formulas read these very cells."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs

from nnbench.errors import UserError
from nnbench.export.plain import Input, Member, Scaling, classes_of, gap_numbers, summary
from nnbench.problems.table.model import TableModel

_ACTIVATIONS = {"tanh": "tanh(s)", "logistic": "1 / (1 + exp(−s))", "relu": "max(s, 0)"}


@dataclass(frozen=True)
class Cells:
    """Where the numbers of a table stand, without its header and the names of its rows."""

    sheet: str
    top: int

    def at(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        row += self.top
        return f"{self.sheet}!{xl_range_abs(row, column + 1, row + rows - 1, column + columns)}"

    def scaling(self, row: int) -> dict[str, str]:
        return {field: self.at(row, k) for k, field in enumerate(Scaling._fields[2:])}


class Listing:
    """A sheet of three-line tables, one below another."""

    def __init__(self, book: Workbook, name: str, notes: Sequence[str], number_format: str = "General") -> None:
        self._sheet, self._row = book.add_worksheet(name), len(notes) + 1
        self._bold = book.add_format({"bold": True})
        self._head, self._body, self._foot = (
            [book.add_format({"align": side, "num_format": number_format} | rules) for side in ("left", "right")]
            for rules in ({"top": 2, "bottom": 1, "text_wrap": True}, {}, {"bottom": 2})
        )
        self._sheet.hide_gridlines(2)
        self._sheet.set_column(0, 0, 24)
        self._sheet.set_column(1, 255, 14)
        self._sheet.set_landscape()
        self._sheet.fit_to_pages(1, 0)
        for row, note in enumerate(notes):
            self._sheet.write_string(row, 0, note)

    def table(self, title: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> Cells:
        top = self._row + 2
        if rows:
            write_text(self._sheet, top - 2, 0, title, self._bold)
            for row, cells in enumerate([header, *rows]):
                styles = self._foot if row == len(rows) else self._body if row else self._head
                for k, cell in enumerate(cells):
                    if isinstance(cell, str):
                        write_text(self._sheet, top - 1 + row, k, cell, styles[k > 0])
                    else:
                        self._sheet.write(top - 1 + row, k, cell if cell == cell else None, styles[k > 0])
            self._row = top + len(rows) + 1
        return Cells(self._sheet.name, top)


def write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > 32_767:
        raise UserError(f"'{text[:20]}...' is longer than a cell of Excel can be. Export to .m or .py.")
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def input_names(member: Member, inputs: Sequence[Input]) -> list[str]:
    columns = [(inputs[each.column - 1], each.label) for each in member.inputs]
    return [f"{column.name} = {column.labels[label - 1]}" if label else column.name for column, label in columns]


def list_weights(book: Workbook, model: TableModel, inputs: list[Input], members: list[Member]) -> list[list[Cells]]:
    """For each member, where each layer stands."""
    notes = [
        summary(model),
        "A hidden unit is a row, and an output a column. Its sum s is its bias plus its weighted inputs.",
    ]
    notes += ["The first layer reads the scaled inputs; see the sheet Scaling. The cells hold more digits than shown."]
    listing, places = Listing(book, "Weights", notes, "0.000000"), []
    for number, member in enumerate(members, start=1):
        sources, layers = input_names(member, inputs), []
        for depth, layer in enumerate(member.layers, start=1):
            if depth < len(member.layers):
                title = f"hidden layer {depth}: each unit gives {_ACTIVATIONS[member.activation]}"
                units = [f"h{depth}.{unit + 1}" for unit in range(len(layer))]
                corner, across, down, numbers = "unit", [*sources, "bias"], units, layer
            else:
                ending = "go through a softmax" if member.softmax else "are moved to the nearest probabilities"
                title = f"output layer: the sums {ending if member.classes else 'are scaled back'}"
                units = [classes_of(model)[place - 1] for place in member.classes] or model.targets
                corner, across, down, numbers = "from", units, [*sources, "bias"], layer.T  # to fit a page
            rows = [[name, *weights] for name, weights in zip(down, numbers.tolist(), strict=True)]
            layers.append(listing.table(f"Network {number}, {title}", [corner, *across], rows))
            sources = units
        places.append(layers)
    return places


def list_scalings(book: Workbook, model: TableModel, inputs: list[Input], members: list[Member]) -> list[Cells]:
    """For each member a table of its inputs, and then of its numeric targets."""
    notes = [
        "Each row gives (value − origin) × gain + base. A missing input is first taken as fill.",
        "For a label, the value is 1 if the input has that label, and else 0. Its fill is a code of the sheet Labels.",
        "With a power, an input's value is (input + shift), held between least and most, to that power; 0 is the log.",
        "With a power, an output's result is held between least and most, the power is undone, and shift is taken off.",
    ]
    listing, places = Listing(book, "Scaling", notes), []
    for number, member in enumerate(members, start=1):
        names = input_names(member, inputs) + [f"output: {name}" for name in model.targets if member.targets]
        rows = [[name, *each[2:]] for name, each in zip(names, member.inputs + member.targets, strict=True)]
        places.append(listing.table(f"Network {number}", ["column", *Scaling._fields[2:]], rows))
    return places


def list_labels(
    book: Workbook, model: TableModel, inputs: list[Input]
) -> tuple[list[Cells], list[Cells], Cells, Cells]:
    """Where each input's labels stand, and its words for no value; the numbers for no value; and the classes."""
    listing = Listing(book, "Labels", ["An input matches a label as it is written, or else by its number or its key."])
    labels, gaps = [], dict[tuple[str, ...], Cells]()
    for each in inputs:
        keys = [label.replace(" ", "").lower() for label in each.labels]
        counts = Counter(keys)
        rows = [
            [label, code, value, key if counts[key] == 1 else None]
            for code, (label, value, key) in enumerate(zip(each.labels, each.values, keys, strict=True), start=1)
        ]
        labels.append(listing.table(f"Labels of {each.name}", ["label", "code", "number", "key"], rows))
    classes = listing.table("Classes", ["class"], [[label] for label in classes_of(model)])
    for each in inputs:
        if (words := tuple(each.gaps)) not in gaps:
            title = "Words for no value" + f" in {each.name}" * bool(gaps)
            gaps[words] = listing.table(title, ["word"], [[word] for word in words])
    numbers = listing.table("Numbers for no value", ["number"], [[value] for value in gap_numbers(model)])
    return labels, [gaps[tuple(each.gaps)] for each in inputs], numbers, classes
