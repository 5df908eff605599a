"""Carries out the commands `list` and `check`."""

import inspect

from nnbench.cli import terminal
from nnbench.config.json_schema import schema_text
from nnbench.data import builtin
from nnbench.errors import UserError, listing
from nnbench.optimizers import registry
from nnbench.options import Options, option_rows
from nnbench.plugins.libraries import LIBRARIES
from nnbench.problems.function.competitions import WITHDRAWN
from nnbench.problems.function.entries import SUITES
from nnbench.problems.kinds import REFERENCE_MODELS
from nnbench.study.check import check


def show_catalogue() -> None:
    """Print the algorithms with their options, the libraries, reference models, suites and data sets."""
    terminal.out.print(
        terminal.text("Algorithms. A hyphen chains them, as in gsa-bp; each also takes `restarts`.", "bold")
    )
    for name in [*(kind.name for kind in registry.BUILT_IN), *registry.installed()]:
        try:
            kind = registry.find(name)
        except UserError as error:
            terminal.say(str(error))
        else:
            _show(name + (f" (also {', '.join(kind.aliases)})" if kind.aliases else ""), kind)
    _heading("Your own algorithms")
    _line("{file: ALG.m}", "A MATLAB function such as ALG(N, T, lb, ub, dim, fobj). Needs: GNU Octave")
    _line("{file: alg.py}", "Such a function in Python, or a class derived from nnbench.Optimizer.")
    _heading("Other libraries' algorithms")
    for prefix, library in LIBRARIES.items():
        _line(f"{prefix}:NAME", f"As in {library.examples}. Needs: {library.install}")
    _heading("Reference models, which stand among the algorithms")
    for name, summary in REFERENCE_MODELS.items():
        _line(name, summary)
    _heading("Suites of functions")
    for name, suite in SUITES.items():
        shown = 3 if name.startswith("cec") else 30  # a competition's functions have only numbers
        names = [function for function in suite.names.values() if function not in WITHDRAWN]
        _line(name, f"{len(names)} functions: {listing(names, shown)}.")
    _heading("Data sets")
    for name, source in builtin.BUILT_IN.items():
        _show(name, source)


def _heading(text: str) -> None:
    """Print an empty line, and then the text in bold."""
    terminal.out.print()
    terminal.out.print(terminal.text(text, "bold"))


def _line(name: str, summary: str) -> None:
    """Print "name: summary", with the name in bold."""
    terminal.out.print(terminal.text(name, "bold"), terminal.text(summary), sep=": ")


def _show(name: str, kind: type[Options]) -> None:
    """Print an algorithm's or data set's name and summary, and each option with its default and meaning."""
    terminal.out.print()
    _line(name, (inspect.getdoc(kind) or "").partition("\n")[0])
    for option, default, meaning in option_rows(kind):
        terminal.out.print(terminal.text(f"    {f'{option}: {default}':<32} {meaning}"))


def show_schema() -> None:
    """Print the JSON Schema of a config."""
    print(schema_text(), end="")


def show_checks(target: str) -> bool:
    """Check an optimizer, print each finding, and return whether all checks passed."""
    passed = True
    for finding in check(target):
        result = f"FAILED: {finding.fault}" if finding.fault else finding.information or "ok"
        terminal.out.print(terminal.text(f"{finding.optimizer}: {finding.check}: {result}"))
        passed &= finding.fault is None
    return passed
