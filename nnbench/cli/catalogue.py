"""The commands `list` and `check`."""

import inspect

from nnbench.cli import terminal
from nnbench.config.json_schema import schema_text
from nnbench.data import builtin
from nnbench.errors import UserError
from nnbench.optimizers import registry
from nnbench.options import Options, option_rows
from nnbench.study.check import check


def show_catalogue() -> None:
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
    terminal.out.print()
    terminal.out.print(terminal.text("Data sets", "bold"))
    for name, source in builtin.BUILT_IN.items():
        _show(name, source)


def _show(name: str, kind: type[Options]) -> None:
    terminal.out.print()
    summary = (inspect.getdoc(kind) or "").partition("\n")[0]
    terminal.out.print(terminal.text(name, "bold"), terminal.text(summary), sep=": ")
    for option, default, meaning in option_rows(kind):
        terminal.out.print(terminal.text(f"    {f'{option}: {default}':<32} {meaning}"))


def show_schema() -> None:
    print(schema_text(), end="")


def show_checks(target: str) -> bool:
    passed = True
    for finding in check(target):
        result = f"FAILED: {finding.fault}" if finding.fault else "ok"
        terminal.out.print(terminal.text(f"{finding.optimizer}: {finding.check}: {result}"))
        passed &= finding.fault is None
    return passed
