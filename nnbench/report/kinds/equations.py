"""This module writes a linear model or a response surface as an equation, in the table's own names and units."""

from collections.abc import Iterator, Sequence

from nnbench.problems.assessment import Equation, Factor, Term
from nnbench.report.document import Block, Paragraph
from nnbench.report.wording import Words

_MOST_TERMS_IN_TEXT = 28  # a full quadratic of six inputs; longer equations are a table
_POWERS = {0.0: "ln({})", 0.5: "√({})", 0.25: "√√({})"}


def equation_blocks(equations: Sequence[Equation], dataset: str, words: Words) -> Iterator[Block]:
    """Yield an introduction, and then the equations as paragraphs or, if they are long, as a table of coefficients."""
    if not equations:
        return
    factors = [factor for equation in equations for term in equation.terms for factor in term.factors]
    remarks = [words("equation.classes")] if equations[0].left.label is not None else []
    remarks += [words("equation.labels")] if any(factor.label is not None for factor in factors) else []
    if any(factor.power is not None for factor in (*factors, *(equation.left for equation in equations))):
        remarks.append(words("equation.held"))
    if floored := [_left(equation, words) for equation in equations if equation.is_floored]:
        remarks.append(words("equation.floored", targets=floored))
    if max(len(equation.terms) for equation in equations) <= _MOST_TERMS_IN_TEXT:
        yield Paragraph(words.join([words("equation.intro"), *remarks]))
        yield from (Paragraph(written(equation, words)) for equation in equations)
        return
    yield Paragraph(words.join([words("equation.in_table"), *remarks]))
    columns = [{_product(t, words) or "1": f"{t.coefficient:.{e.digits}g}" for t in e.terms} for e in equations]
    terms = dict.fromkeys(term for column in columns for term in column)
    rows = [[term, *(column.get(term, "0") for column in columns)] for term in terms]
    header = [words("column.term"), *(_left(equation, words) for equation in equations)]
    yield words.table("equation", dataset, header, rows, place="appendix")


def written(equation: Equation, words: Words) -> str:
    """Return the equation on one line, such as `y = 3.2 − 0.5·T + 0.01·T²`."""
    terms = []
    for term in equation.terms:
        product = "·".join(filter(None, [f"{abs(term.coefficient):.{equation.digits}g}", _product(term, words)]))
        terms.append(f"{'−' if term.coefficient < 0 else '+'} {product}")
    right = " ".join(terms)
    return f"{_left(equation, words)} = {right[2:] if right[0] == '+' else '−' + right[2:]}"


def _left(equation: Equation, words: Words) -> str:
    """Return the text of an equation's left side: the target with any transform, or the score of a class."""
    left = equation.left
    return _factor(left, words) if left.label is None else words("equation.class_score", label=left.label)


def _product(term: Term, words: Words) -> str:
    """Return a term's factors as text, such as `a·b` or `a²`, without its coefficient."""
    factors = [_factor(factor, words) for factor in term.factors]
    return f"{factors[0]}²" if len(factors) == 2 and factors[0] == factors[1] else "·".join(factors)


def _factor(factor: Factor, words: Words) -> str:
    """Return one factor as text: a column's name, its log or root, or `[column = label]` for a category."""
    name = words.name(factor.name)
    if factor.label is not None:
        return f"[{name} = {words.category(factor.label)}]"
    if factor.power is None:
        return name if name.isidentifier() else f"({name})"
    return _POWERS[factor.power].format(f"{name} + {factor.shift:.12g}" if factor.shift else name)
