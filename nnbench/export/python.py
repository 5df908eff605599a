"""Writes a model as a Python module, by setting its numbers and steps into template.py."""

import keyword
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files

from nnbench.data.steps import Steps
from nnbench.errors import UserError
from nnbench.export.about import ModelDescription
from nnbench.export.formulas import PYTHON, name_of
from nnbench.export.plain import PlainMember, PlainModel
from nnbench.problems.table.model import TableModel

_MESSAGES = ("missing", "unseen", "far", "no_number", "no_column", "shape", "no_classes")


def python_module(model: TableModel, name: str) -> str:
    """Return the source of a module that predicts as the model does with NumPy alone. Refuse an unfit `name`."""
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UserError(f"Python cannot import a file named '{name}'. Use letters, digits and _, as in net.py.")
    if name == "numpy" or name in sys.stdlib_module_names:
        raise UserError(f"{name}.py would hide Python's own module of that name. Choose another, such as net.py.")
    about = ModelDescription.of(model)
    template = files("nnbench.export").joinpath("template.py").read_text(encoding="utf-8")
    imports, _, code = re.split(r"# </?model>\n", template[template.index("import re") :])
    return "\n".join([_docstring(about), imports, *_functions(about.plain), *_constants(about), code])


def _docstring(about: ModelDescription) -> str:
    """Return the exported module's docstring, with its quotes: the model's summary, its usage and its columns."""
    usage = about.say("python_usage") + ("\n" + about.say("python_probabilities") if about.plain.classes else "")
    text = "\n".join([about.say("python_title"), "", *about.summary(), "", usage, "", *about.columns()])
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return f'"""{escaped}\n"""\n'


def _functions(plain: PlainModel) -> Iterator[str]:
    """Yield a Python function for each kind of step, activation and kernel that the model uses."""
    for step in plain.kinds_of_step:
        yield f"def _{name_of(step)}({', '.join(['x', *vars(step)])}):\n    return {PYTHON.write_step(step, 'x')}\n\n"
    for name, curve in plain.curves.items():
        yield f"def _{name}(x):\n    return {PYTHON.write(curve, 'x')}\n\n"


def _constants(about: ModelDescription) -> Iterator[str]:
    """Yield the lines that define the module's constants, which hold the model."""
    plain = about.plain
    yield "INPUTS = ["
    yield from (f"    {asdict(column) | {'title': about.name(column.name)}!r}," for column in plain.inputs)
    yield "]"
    yield f"TABLE_WIDTH = {plain.width}"
    yield f"DECIMAL_MARK = {plain.decimal!r}"
    yield f"GAP_NUMBERS = {plain.gap_numbers!r}"
    yield f"TARGETS = {plain.targets!r}"
    yield f"CLASSES = {plain.classes!r}"
    yield f"CLASS_NAMES = {[about.name(label) for label in plain.classes]!r}"
    yield f"DECISION_WEIGHTS = {plain.decision_weights!r}"
    yield "MESSAGES = {"
    yield from (f"    {key!r}: {about.say(key, name='{name}', detail='{detail}')!r}," for key in _MESSAGES)
    yield "}"
    yield f"# {about.say('layout')}"
    yield "MEMBERS = ["
    for member in plain.members:
        yield from ("    {", *(f"        {line}" for line in _member(member)), "    },")
    yield "]"


def _member(member: PlainMember) -> Iterator[str]:
    """Yield the source lines of the dict that holds one member's weights and preprocessing."""
    yield "'inputs': ["
    yield from (f"    ({feed.column}, {_steps(feed.steps)})," for feed in member.feeds)
    yield "],"
    yield "'layers': ["
    for layer in member.layers:
        yield from ("    [", *(f"        {unit!r}," for unit in layer.tolist()), "    ],")
    yield "],"
    if basis := member.basis:
        yield f"'basis': {basis.name!r},"
        yield from (f"{key!r}: np.array({value.tolist()!r})," for key, value in basis.constants.items())
        if basis.kernel:
            yield f"'kernel': _{basis.kernel},"
    else:
        yield f"'activation': _{member.activation},"
    if member.classes:
        yield from (f"{key!r}: {getattr(member, key)!r}," for key in ("softmax", "classes", "class_weights"))
    else:
        yield from ("'targets': [", *(f"    {_steps(steps)}," for steps in member.targets), "],")


def _steps(steps: Steps) -> str:
    """Return the code of a list that holds, for each step, its function and its constants."""
    lists = (", ".join([f"_{name_of(step)}", *map(repr, vars(step).values())]) for step in steps)
    return "[" + ", ".join(f"[{each}]" for each in lists) + "]"
