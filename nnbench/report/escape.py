"""Keeping users' text as text in each output."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"\s*[=@]|\s*[+-](?![\d.,]*(e[+-]?\d+)?%?$)", re.IGNORECASE)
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
    "²": r"\textsuperscript{2}",
    "±": r"$\pm$",
    "†": r"\dag{}",
}


def one_line(text: str) -> str:
    """Without the characters that steer a terminal or break a row."""
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$#~])", r"\\\1", one_line(text))


def latex(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(symbol, symbol) for symbol in one_line(text)))


def spreadsheet(text: str) -> str:
    """Excel runs a CSV cell that starts like a formula, unless an apostrophe comes first."""
    return "'" + text if _FORMULA.match(text) else text
