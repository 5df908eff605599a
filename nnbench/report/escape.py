"""These functions escape users' text, so that no output format takes it for markup or a formula."""

import re
from unicodedata import normalize

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*(e[+-]?\d+)?%?$)", re.IGNORECASE)
_SIGNS = "pm geq leq approx neq times cdot rightarrow infty"
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu mu nu xi pi rho sigma tau upsilon varphi "
    "chi psi omega"
)
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_LATEX = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{symbol: "{" + symbol + "}" for symbol in "[]*"},  # these would extend the \\ before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "†": r"\dag{}",
    # The text fonts lack these: pdfLaTeX would stop, and XeLaTeX leave them out.
    **{symbol: f"$\\{name}$" for symbol, name in zip("±≥≤≈≠×·→∞", _SIGNS.split(), strict=True)},
    **{symbol: f"$\\{name}$" for symbol, name in zip("αβγδεζηθικλμµνξπρστυφχψω", _GREEK.split(), strict=True)},
    **{symbol: f"$\\{name}$" for symbol, name in zip("ΓΔΘΛΞΠΣΦΨΩ", _CAPITALS.split(), strict=True)},
    **{symbol: rf"\textsuperscript{{{digit}}}" for digit, symbol in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{symbol: rf"\textsubscript{{{digit}}}" for digit, symbol in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{symbol: normalize("NFKC", symbol) for symbol in "ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ℃"},
    **{symbol: rf"\textsubscript{{{letter}}}" for symbol, letter in zip("ₐᵢₘₙₓ", "aimnx", strict=True)},
    "⁺": r"$^+$",
    "⁻": r"$^-$",
    "−": "$-$",
}


def one_line(text: str) -> str:
    """Replace each character that steers a terminal, breaks a row or is forbidden in XML by a space."""
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    """Return the text on one line, with a backslash before each character that is special in Markdown."""
    return re.sub(r"([\\`*_\[\]<>|&$#~])", r"\\\1", one_line(text))


def markdown_line(text: str) -> str:
    """Escape text that starts a line. There, indentation would also open a block of code, and "-" or "1." a list."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+]))", r"\1\\", markdown(text).strip())


def latex(text: str) -> str:
    """Return the text on one line, with LaTeX's special characters escaped and known symbols as commands."""
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(symbol, symbol) for symbol in one_line(text)))


def spreadsheet(text: str) -> str:
    """Put an apostrophe before a CSV cell that starts like a formula, since Excel would otherwise run it."""
    return "'" + text if _FORMULA.match(text) else text
