"""The model as source code: its numbers, set into a template that holds the arithmetic."""

import json
import keyword
import re
import sys
from collections.abc import Callable
from importlib.resources import files
from textwrap import wrap
from typing import Any

import numpy as np

from nnbench.errors import UserError, listing
from nnbench.export.plain import Scaling, classes_of, gap_numbers, inputs_of, members_of, summary
from nnbench.problems.table.model import TableModel
from nnbench.tables.cells import any_number, spell

# Keywords of MATLAB and Octave, and MATLAB's operators, which are functions too.
_RESERVED = re.compile(
    r"break|case|catch|classdef|continue|do|else|elseif|for|function|global|if|otherwise|parfor|persistent|return"
    r"|spmd|switch|try|until|while|(end_)?unwind_protect(_cleanup)?|end_try_catch"
    r"|end(arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd|switch|while)?"
    r"|struct|table|true|false|cell|plus|minus|times|mtimes|power|transpose|and|or|not|eq|horzcat|vertcat"
)


def python_module(model: TableModel, name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UserError(f"Python cannot import a file named '{name}'. Use letters, digits and _, as in net.py.")
    if name == "numpy" or name in sys.stdlib_module_names:
        raise UserError(f"{name}.py would hide Python's own module of that name. Choose another, such as net.py.")
    lines = [f"# {line}" for line in (summary(model), *_columns(model, repr))]
    lines += ["INPUTS = [", *(f"    {each._asdict()!r}," for each in inputs_of(model)), "]"]
    lines += [f"TARGETS = {model.targets!r}", f"CLASSES = {classes_of(model)!r}"]
    lines += [f"GAP_NUMBERS = {gap_numbers(model)!r}", "# A row of a layer is a unit: its weights, then its bias."]
    lines += [f"# A row of inputs or targets holds: {', '.join(Scaling._fields)}.", "MEMBERS = ["]
    for member in members_of(model):
        lines += ["    {"]
        for key, value in member._asdict().items():
            lines += [f"        {key!r}: {_python(value, 8)},"]
        lines += ["    },"]
    before, _, after = re.split(r"# </?model>\n", _template("template.py"))
    return before + "\n".join([*lines, "]\n"]) + after


def matlab_function(model: TableModel, name: str) -> str:
    template = _template("template.m")
    if not re.fullmatch(r"[A-Za-z]\w{0,62}", name, re.ASCII):
        raise UserError(
            f"MATLAB cannot call a function named '{name}'. Start with a letter, and use at most 63 English letters, "
            "digits and _, as in net.m."
        )
    code = re.sub(r"<\w+>|(?<!\.)'[^'\n]*'|%.*", "", template)
    if _RESERVED.fullmatch(name) or name in re.findall(r"(?<![.\w])\w+", code):
        raise UserError(f"'{name}' is a word that the MATLAB code itself needs. Choose another name, such as net.m.")
    parts = {
        "name": name,
        "help": "\n".join(f"% {line}".rstrip() for line in _matlab_help(model, name)),
        "fields": ", ".join(map(_matlab, Scaling._fields)),
        "model": "\n".join(f"  {line}" for line in _matlab_model(model)),
    }
    return re.sub(r"<(\w+)>", lambda found: parts[found[1]], template)


def _template(name: str) -> str:
    return files("nnbench.export").joinpath(name).read_text(encoding="utf-8")


def _columns(model: TableModel, quoted: Callable[[str], str]) -> list[str]:
    lines = ["The columns of X, in this order:"]
    for k, each in enumerate(inputs_of(model), start=1):
        labels = f"one of {listing(map(quoted, each.labels))}" if each.labels else "not used"
        holds = labels if each.labelled else f"a number, trained from {each.low:g} to {each.high:g}"
        lines += [f"  {k}. {quoted(each.name)}: {holds}"]
    classes = f", as one of {listing(map(quoted, classes_of(model)))}" if model.encoding.classes else ""
    return [*lines, f"It predicts {', '.join(map(quoted, model.targets))}{classes}."]


def _python(value: Any, indent: int) -> str:
    """A table takes a line for each row."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not (isinstance(value, list) and value and isinstance(value[0], list | tuple | np.ndarray)):
        return repr(list(value) if isinstance(value, tuple) else value)
    return "[\n" + "".join(f"{' ' * (indent + 4)}{_python(row, indent + 4)},\n" for row in value) + " " * indent + "]"


def _matlab_help(model: TableModel, name: str) -> list[str]:
    if model.encoding.classes:
        call = f"[y, P, classes] = {name}(X) gives each row's class, and in P a column of probabilities for each class."
    else:
        call = f"y = {name}(X) gives a row for each row of X, and a column for each target."
    lines = [f"{name.upper()}  A trained model, written by nnbench. It needs no toolbox.", "", *wrap(call, 100)]
    lines += [summary(model), "", *_columns(model, json.dumps), ""]
    return lines + wrap(
        "X has a row for each sample, in the data's own units. It is a numeric matrix; a cell array, if some labels "
        "are text; or a table with these variable names. NaN or an empty cell is a missing value, and is filled as in "
        f"training. Call {name} without X to print the list of columns with Chinese and other letters spelt out.",
        100,
    )


def _matlab_model(model: TableModel) -> list[str]:
    classes = classes_of(model)
    numbers = [any_number(label) for label in classes]
    numbered = all(abs(value) < 1e15 and spell(value) == label for value, label in zip(numbers, classes, strict=True))
    lines = [
        f"stored.columns = {_matlab(_columns(model, repr))};",
        f"stored.classes = {_matlab(numbers if numbered else classes)};",
        f"stored.gap_numbers = {_matlab(gap_numbers(model))};",
    ]
    for k, each in enumerate(inputs_of(model), start=1):
        lines += [f"c.{key} = {_matlab(value)};" for key, value in each._asdict().items()]
        lines += [f"stored.inputs{{{k}}} = c;"]
    for k, member in enumerate(members_of(model), start=1):
        lines += [f"% Network {k}", "m = struct();"]
        for key, value in member._asdict().items():
            if key == "layers":
                lines += [f"m.layers{{{depth}}} = {_matlab(layer)};" for depth, layer in enumerate(value, start=1)]
            else:
                lines += [f"m.{key} = {_matlab(value)};"]
        lines += [f"stored.members{{{k}}} = m;"]
    return lines


def _matlab(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        if value.isascii() and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return f"from_utf8([{_row(list(value.encode()))}])"
    if isinstance(value, int | float):
        return spell(value).replace("nan", "NaN")
    if len(value) and isinstance(value[0], str):
        return "{" + ", ...\n    ".join(map(_matlab, value)) + "}"
    if np.ndim(value) == 1:
        return f"[{_row(value)}]"
    return "[" + ";\n    ".join(map(_row, value)) + "]" if len(value) else "zeros({}, {})".format(*value.shape)


def _row(numbers: Any) -> str:
    return " ...\n      ".join(wrap(", ".join(map(_matlab, numbers)), 110, break_on_hyphens=False))
