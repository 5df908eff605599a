"""Writes a model as a MATLAB function, by setting its numbers and steps into template.m.

The code is plain ASCII, so that it runs alike under every code page. Only the help at its top is in UTF-8.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import numpy as np

from nnbench.data.steps import Steps
from nnbench.errors import UserError
from nnbench.export.about import ModelDescription
from nnbench.export.formulas import MATLAB, name_of
from nnbench.export.plain import PlainMember, PlainModel
from nnbench.problems.table.model import TableModel
from nnbench.table_files.cells import any_number, spell

# Keywords of MATLAB and Octave, and MATLAB's operators, which are functions too.
_RESERVED = re.compile(
    r"break|case|catch|classdef|continue|do|else|elseif|for|function|global|if|otherwise|parfor|persistent|return"
    r"|spmd|switch|try|until|while|(end_)?unwind_protect(_cleanup)?|end_try_catch"
    r"|end(arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd|switch|while)?"
    r"|struct|table|true|false|cell|plus|minus|times|mtimes|rdivide|power|transpose|and|or|not|eq|horzcat|vertcat"
)
_MESSAGES = ("missing", "unseen", "far", "no_number", "no_variable", "shape", "as_text", "several", "infinite")


def matlab_function(model: TableModel, name: str) -> str:
    """Return the source of a stand-alone MATLAB function `name` that predicts as the model does."""
    about = ModelDescription.of(model)
    template = files("nnbench.export").joinpath("template.m").read_text(encoding="utf-8")
    functions = "\n".join(_functions(about.plain))
    _check_name(name, template + functions)
    described = _help(about, name)
    parts = {
        "name": name,
        # A code page of two bytes a letter must not find a line's end in the middle of one: hence the blank.
        "help": "\n".join(f"% {line}".rstrip() if line.isascii() else f"% {line} " for line in described),
        "functions": functions,
        "model": "\n".join(f"  {line}" for line in _stored(about, described)),
    }
    return re.sub(r"<(\w+)>", lambda placeholder: parts[placeholder[1]], template)


def _check_name(name: str, code: str) -> None:
    """Refuse a function name that MATLAB cannot call, that is reserved, or that the `code` itself uses."""
    if not re.fullmatch(r"[A-Za-z]\w{0,62}", name, re.ASCII):
        raise UserError(
            f"MATLAB cannot call a function named '{name}'. Start with a letter, and use at most 63 English letters, "
            "digits and _, as in net.m."
        )
    bare = re.sub(r"<\w+>|(?<!\.)'[^'\n]*'|%.*", "", code)  # without placeholders, texts and comments
    if _RESERVED.fullmatch(name) or name in re.findall(r"(?<![.\w])\w+", bare):
        raise UserError(f"'{name}' is a word that the MATLAB code itself needs. Choose another name, such as net.m.")


def _help(about: ModelDescription, name: str) -> list[str]:
    """Return the lines of the MATLAB function's help: its title, the model's summary, its usage and its columns."""
    title = about.say("matlab_title", name=name.upper())
    call = about.say("matlab_call_for_classes" if about.plain.classes else "matlab_call", name=name)
    return [
        title,
        "",
        *about.summary(),
        "",
        call,
        *about.say("matlab_usage", name=name).splitlines(),
        "",
        *about.columns(),
    ]


def _functions(plain: PlainModel) -> Iterator[str]:
    """Yield a MATLAB function for each kind of step, activation and kernel that the model uses."""
    for step in plain.kinds_of_step:
        arguments = ", ".join(["x", *vars(step)])
        yield f"function x = step_{name_of(step)}({arguments})\n  x = {MATLAB.write_step(step, 'x')};\nend\n"
    for name, curve in plain.curves.items():
        yield f"function x = unit_{name}(x)\n  x = {MATLAB.write(curve, 'x')};\nend\n"


def _stored(about: ModelDescription, described: list[str]) -> Iterator[str]:
    """Yield the statements that fill the struct `stored` with the model. `described` is the text of its help."""
    plain = about.plain
    yield f"stored.help = {_literal(described)};"
    yield f"stored.width = {plain.width};"
    yield f"stored.gap_numbers = {_literal(plain.gap_numbers)};"
    yield f"stored.classes = {_literal(_as_numbers(plain.classes) or plain.classes)};"
    yield f"stored.class_names = {_literal([about.name(label) for label in plain.classes])};"
    yield f"stored.decision_weights = {_literal(plain.decision_weights)};"
    for key in _MESSAGES:
        yield f"stored.messages.{key} = {_literal(about.say(key, name='{name}', detail='{detail}'))};"
    for k, column in enumerate(plain.inputs, start=1):
        fields = asdict(column) | {"title": about.name(column.name)}
        yield from (f"column.{key} = {_literal(value)};" for key, value in fields.items())
        yield f"stored.inputs{{{k}}} = column;"
    for k, member in enumerate(plain.members, start=1):
        yield from (f"% Member {k}", "member = struct();", *_member(member), f"stored.members{{{k}}} = member;")


def _as_numbers(labels: Sequence[str]) -> list[float]:
    """Return the labels as numbers if all of them are plain numbers, and else an empty list."""
    numbers = [any_number(label) for label in labels]
    plain = all(abs(value) < 1e15 and spell(value) == label for value, label in zip(numbers, labels, strict=True))
    return numbers if plain else []


def _member(member: PlainMember) -> Iterator[str]:
    """Yield the MATLAB statements that fill the struct `member` with one member's weights and preprocessing."""
    yield f"member.columns = {_literal([feed.column for feed in member.feeds])};"
    yield from (f"member.inputs{{{k}}} = {_steps(feed.steps)};" for k, feed in enumerate(member.feeds, start=1))
    yield from (f"member.layers{{{k}}} = {_literal(layer)};" for k, layer in enumerate(member.layers, start=1))
    if basis := member.basis:
        yield f"member.basis = @basis_{basis.name};"
        yield from (f"member.{key} = {_literal(value)};" for key, value in basis.constants.items())
        if basis.kernel:
            yield f"member.kernel = @unit_{basis.kernel};"
    else:
        yield f"member.activation = @unit_{member.activation};"
    yield from (f"member.targets{{{k}}} = {_steps(steps)};" for k, steps in enumerate(member.targets, start=1))
    if member.classes:
        for key in ("softmax", "classes", "class_weights"):
            yield f"member.{key} = {_literal(getattr(member, key))};"


def _steps(steps: Steps) -> str:
    """Return a cell array that holds, for each step, its function and its constants."""
    cells = (", ".join([f"@step_{name_of(step)}", *map(_literal, vars(step).values())]) for step in steps)
    return "{" + ", ".join(f"{{{each}}}" for each in cells) + "}"


def _literal(value: Any) -> str:
    """Return the MATLAB literal of a truth value, a text, a number, a list of texts or of numbers, or a matrix."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        if value.isascii() and value.isprintable():
            return "'" + value.replace("'", "''") + "'"
        return f"from_utf8([{_row(list(value.encode()))}])"
    if isinstance(value, int | float):
        return spell(value).replace("nan", "NaN")
    if len(value) and isinstance(value[0], str):
        return "{" + ", ...\n    ".join(map(_literal, value)) + "}"
    if np.ndim(value) == 1:
        return f"[{_row(np.asarray(value).tolist())}]"
    return "[" + ";\n    ".join(map(_row, value)) + "]" if len(value) else "zeros({}, {})".format(*value.shape)


def _row(numbers: Any) -> str:
    """Return the numbers joined by commas, on continued lines if they are many."""
    return " ...\n      ".join(re.findall(r"(.{1,110})(?: |$)", ", ".join(map(_literal, numbers))))
