"""Lays out a sample's row of cells, and writes the formulas that read its inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from nnbench.export.about import ModelDescription
from nnbench.export.plain import Input
from nnbench.export.workbook.constants import CODE, KEY, LABEL, NUMBER, Constants
from nnbench.export.workbook.listing import SheetRange

ROW = "§"  # stands for the row's number in a formula
_DOUBTS = ("text", "missing", "unseen", "far")


@dataclass(frozen=True)
class Cell:
    title: str
    formula: str
    example: Any  # its value in the example row, for viewers that do not calculate
    is_probability: bool = False


class Working:
    """The columns between a row's inputs and its answers. They stand to the right of both."""

    def __init__(self, first: int) -> None:
        """Start without cells. `first` is the index, from 0, of the sheet's first working column."""
        self.first = first
        self.cells: list[Cell] = []
        self.ready = ""  # the cell that says whether the row has inputs to work on

    def add(self, title: str, formula: str, example: Any) -> str:
        """Add a column with this formula, and return the address of its cell."""
        self.cells.append(Cell(title, self.when_ready(formula), example))
        return address(self.first + len(self.cells) - 1)

    def when_ready(self, formula: str) -> str:
        """Wrap a formula so that its cell stays empty unless the last condition of `wait_for` holds."""
        return f'IF({self.ready},{formula},"")' if self.ready else formula

    def wait_for(self, title: str, condition: str) -> None:
        """Add a cell with a condition. The cells that are added after it stay empty unless the condition holds."""
        self.ready = ""
        self.ready = self.add(title, condition, True)


def address(column: int) -> str:
    """Return the address of a column's cell in the sample's row, with ROW in place of the row's number."""
    return f"${xl_col_to_name(column)}{ROW}"


def span(cells: Sequence[str]) -> str:
    """Return the range that covers these cells, which must stand side by side."""
    return f"{cells[0]}:{cells[-1]}"


def read_inputs(
    working: Working, about: ModelDescription, constants: Constants, example: Sequence[Any]
) -> tuple[list[str], Cell]:
    """Add the cells that read the inputs. Return their addresses, and the cell with the remark on the row.

    Each holds its input as a number or a label's code, or else a word for what is wrong.
    """
    inputs, say = about.plain.inputs, about.say
    word = {doubt: say(f"word_{doubt}") for doubt in _DOUBTS}
    working.wait_for(say("row_used"), f"COUNTA({address(0)}:{address(len(inputs) - 1)})>0")
    values, doubts = [], []
    for k, (column, given) in enumerate(zip(inputs, example, strict=True)):
        cell = address(k)
        if column.labelled:
            value = _code(cell, constants.labels[k]) if column.labels else "0"
            shown = column.labels.index(given) + 1 if column.labels else word["missing"]
        else:
            value, shown = f'IF(ISNUMBER({cell}),{cell},"{word["text"]}")', given
        is_gap = _is_gap(cell, constants.gap_words[k], constants.gap_numbers)
        formula = f'IF(ISNA({cell}),"{word["missing"]}",IF({is_gap},"{word["missing"]}",{value}))'
        values.append(working.add(say("read", name=about.name(column.name)), formula, shown))
    for column, value, given in zip(inputs, values, example, strict=True):
        formula = f"IF(ISNUMBER({value}),{_doubt(value, column, word)},{value})"
        shown = word["missing"] if given is None else ""
        doubts.append(working.add(say("doubt", name=about.name(column.name)), formula, shown))
    phrases = {doubt: say(f"remark_{doubt}") + " " for doubt in _DOUBTS}
    remark_formula = "&".join(
        f'IF(COUNTIF({span(doubts)},"{word[doubt]}")>0,"{phrases[doubt]}","")' for doubt in _DOUBTS
    )
    # A pasted table that still has its target would put the true values where the predictions belong.
    remark_formula = f'IF(_xlfn.ISFORMULA({address(len(inputs))}),{remark_formula},"{say("remark_overwritten")}")'
    remark = Cell(say("remark"), working.when_ready(remark_formula), phrases["missing"] if None in example else "")
    working.wait_for(say("row_ready"), f'AND({working.ready},COUNTIF({span(values)},"{word["text"]}")=0)')
    return values, remark


# These use EXACT, because MATCH and = ignore letter case, and MATCH takes * and ? for wildcards.


def _is_gap(cell: str, words: SheetRange, numbers: SheetRange) -> str:
    """Return a formula that tests whether a cell is empty, or holds a word or number that means no value."""
    tests = [f'TRIM({cell})=""', f"SUMPRODUCT(--EXACT(TRIM({cell}),{words.column(0)}))>0"]
    if numbers.height:
        tests.append(f"IF(ISNUMBER({cell}),COUNTIF({numbers.column(0)},{cell}),0)>0")
    return f"OR({','.join(tests)})"


def _code(cell: str, labels: SheetRange) -> str:
    """Return a formula for the code of a cell's label, or 0: matched exactly, else trimmed, by key or by number."""
    texts, codes = labels.column(LABEL), labels.column(CODE)
    exact = f"SUMPRODUCT(EXACT({cell},{texts})*{codes})"
    trimmed = f"SUMPRODUCT(EXACT(TRIM({cell}),{texts})*{codes})"
    by_key = f'SUMPRODUCT(EXACT(LOWER(SUBSTITUTE({cell}," ","")),{labels.column(KEY)})*{codes})'
    by_number = f"IFERROR(MATCH(VALUE({cell}),{labels.column(NUMBER)},0),0)"
    return f"IF({exact}>0,{exact},IF({trimmed}>0,{trimmed},IF({by_key}>0,{by_key},{by_number})))"


def _doubt(value: str, column: Input, word: dict[str, str]) -> str:
    """Return a formula that gives the word for an unseen label or a far number, and else an empty text."""
    if column.labelled:
        return f'IF({value}=0,"{word["unseen"]}","")'
    far = f"OR({value}<{column.far_below!r},{value}>{column.far_above!r})".upper()
    return f'IF({far},"{word["far"]}","")'
