"""Writes NumPy arithmetic as the text of another language.

A `Formula` stands in for an array. NumPy hands it each operation (NEP 13 and 18), and it writes that down.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from numpy.lib.mixins import NDArrayOperatorsMixin

from nnbench.data.steps import Step
from nnbench.table_files.cells import spell

# How tightly the operators bind, in all three languages. Whatever is written as a call binds tightest.
_BINDING = {"equal": 0, "add": 1, "subtract": 1, "multiply": 2, "divide": 2, "power": 3}
_TIGHTEST = 4


@dataclass(frozen=True)
class Language:
    """How a language spells NumPy's operations, which are looked up by their names."""

    operators: Mapping[str, str]
    calls: Mapping[str, str]

    def symbol(self, text: str) -> "Formula":
        """Return a formula that is just a variable, or the address of a cell."""
        return Formula(self, text)

    def with_symbols(self, step: Any, texts: Mapping[str, str]) -> Step:
        """Return the step with a symbol in place of each of its constants. `texts` has the symbols by field name."""
        return replace(step, **{name: self.symbol(texts[name]) for name in vars(step)})

    def write(self, function: Callable[[Any], Any], x: str) -> str:
        """Return the text of what a NumPy function computes from the symbol `x`."""
        return function(self.symbol(x)).text

    def write_step(self, step: Step, x: str) -> str:
        """Return the text of what a step computes from `x`, with each constant written as its name."""
        return self.write(self.with_symbols(step, {name: name for name in vars(step)}), x)


PYTHON = Language(
    {"equal": " == ", "add": " + ", "subtract": " - ", "multiply": " * ", "divide": " / ", "power": " ** "},
    {name: f"np.{name}({{}})" for name in ("where", "isnan", "minimum", "maximum", "log", "exp", "tanh")},
)
MATLAB = Language(
    {"equal": " == ", "add": " + ", "subtract": " - ", "multiply": " .* ", "divide": " ./ ", "power": " .^ "},
    {"where": "where({})", "minimum": "min({})", "maximum": "max({})"}  # the template defines `where`
    | {name: f"{name}({{}})" for name in ("isnan", "log", "exp", "tanh")},
)
EXCEL = Language(
    {"equal": "=", "add": "+", "subtract": "-", "multiply": "*", "divide": "/"},
    {"where": "IF({})", "isnan": "NOT(ISNUMBER({}))", "minimum": "MIN({})", "maximum": "MAX({})", "log": "LN({})"}
    | {name: f"{name.upper()}({{}})" for name in ("power", "exp", "tanh")},
)


class Formula(NDArrayOperatorsMixin):
    """The text of an expression, and how tightly its outermost operator binds."""

    def __init__(self, language: Language, text: str, binding: int = _TIGHTEST) -> None:
        """Hold an expression's text. `binding` is its outermost operator's precedence; higher binds tighter."""
        self.language, self.text, self.binding = language, text, binding

    def __array_ufunc__(self, operation: Any, method: str, *operands: Any) -> "Formula":
        """Return the formula that spells a NumPy ufunc on these operands, in place of computing it."""
        return self._of(operation.__name__, operands)

    def __array_function__(self, operation: Any, types: Any, operands: Any, options: Any) -> "Formula":
        """Return the formula that spells a NumPy function on these operands, in place of computing it."""
        return self._of(operation.__name__, operands)

    def _of(self, name: str, operands: tuple[Any, ...]) -> "Formula":
        """Return the formula that applies the NumPy operation `name` to the operands."""
        language = self.language
        parts = [each if isinstance(each, Formula) else self._number(each) for each in operands]
        if name not in language.operators:
            return Formula(language, language.calls[name].format(", ".join(part.text for part in parts)))
        (left, right), binding = parts, _BINDING[name]
        # Brackets keep NumPy's order of operations, and so its rounding. The languages differ on a ** b ** c.
        texts = left._bracketed(binding + 1 if name == "power" else binding), right._bracketed(binding + 1)
        return Formula(language, language.operators[name].join(texts), binding)

    def _number(self, value: float) -> "Formula":
        """Return a number as a formula. A negative one gets brackets inside arithmetic."""
        return Formula(self.language, spell(value), _TIGHTEST if value >= 0 else 0)

    def _bracketed(self, binding: int) -> str:
        """Return the text, in brackets if it binds less tightly than `binding`."""
        return self.text if self.binding >= binding else f"({self.text})"


def name_of(step: Step) -> str:
    """Return the name of the step's class in lower case, which names its function in exported code."""
    return type(step).__name__.lower()
